"""What the real libraries match, and random patterns to ask them about."""

import pytest

MARK = "\ue000"


def tokenizers_finder(source):
    """Return a function from a text to its non-empty matches, and the text with all marked."""
    tokenizers = pytest.importorskip("tokenizers")
    pattern = tokenizers.Regex(source)
    split = tokenizers.pre_tokenizers.Split(pattern, "removed", invert=True)
    replace = tokenizers.normalizers.Replace(pattern, MARK)
    return lambda text: (
        [span for _, span in split.pre_tokenize_str(text)],
        replace.normalize_str(text),
    )


def tiktoken_finder(source, texts):
    """Return a function from one of the texts to its matches, each of which is made a token."""
    tiktoken = pytest.importorskip("tiktoken")
    pieces = list(
        {
            text[start:end]
            for text in texts
            for end in range(len(text) + 1)
            for start in range(end + 1)
        }
    )
    ranks = {piece.encode(): rank for rank, piece in enumerate(pieces)}
    encoding = tiktoken.Encoding("test", pat_str=source, mergeable_ranks=ranks, special_tokens={})
    return lambda text: [pieces[rank] for rank in encoding.encode(text)]


def library_results(source, syntax, texts):
    """Return what the library shows of its matches in each text, or None if it refuses."""
    try:
        find = tiktoken_finder(source, texts) if syntax == "tiktoken" else tokenizers_finder(source)
        return [find(text) for text in texts]
    except Exception:  # `tokenizers` raises nothing narrower
        return None


def as_library_shows(spans, syntax, text):
    """Return as much of these matches as `library_results` shows."""
    if syntax == "tiktoken":
        return [text[start:end] for start, end in spans]
    starts = [*(start for start, _ in spans), len(text)]
    ends = [0, *(end for _, end in spans)]
    gaps = [text[end:start] for end, start in zip(ends, starts, strict=True)]
    return [(start, end) for start, end in spans if start < end], MARK.join(gaps)


CHARS = "aaaabbbAsSß  \n\n\r1²é中-]_ſ\u200d"
ATOMS = [
    *"aaaaabbbAs 1é.-]{",
    *[
        r"\s",
        r"\S",
        r"\w",
        r"\W",
        r"\d",
        r"\h",
        r"\n",
        r"\R",
        r"\N",
        r"\p{L}",
        r"\P{Lu}",
        r"\p{Han}",
        r"\p{^Ll}",
        r"\x61",
        r"\x{e9}",
        r"\u4e2d",
        r"\-",
        r"\1",
        r"\2",
    ],
]
ASSERTIONS = [
    r"^",
    r"$",
    r"\A",
    r"\z",
    r"\Z",
    r"\b",
    r"\B",
    r"\<",
    r"\>",
    r"(?i)",
    r"(?m)",
    r"(?-i)",
    r"(?x)",
]
MEMBERS = [
    *"aabAs 1é-]^&~",
    *[
        r"a-b",
        r"A-Z",
        r"\s",
        r"\S",
        r"\w",
        r"\W",
        r"\d",
        r"\n",
        r"\p{Ll}",
        r"\P{Lu}",
        r"\p{Han}",
        r"\]",
        r"&&",
        r"--",
        r"~~",
        r"[:alpha:]",
        r"[:^lower:]",
    ],
]
COUNTS = [
    "?",
    "*",
    "+",
    "?",
    "*",
    "+",
    "{2}",
    "{1,2}",
    "{0,2}",
    "{,2}",
    "{2,}",
    "{1}",
    "{0}",
    "{,}",
    "{0,1}",
    "{1,}",
]
OPENINGS = [
    "(",
    "(",
    "(?:",
    "(?:",
    "(?:",
    "(?>",
    "(?=",
    "(?!",
    "(?<=",
    "(?<!",
    "(?i:",
    "(?m:",
    "(?s:",
    "(?U:",
]


def random_class(rng, depth):
    members = [
        random_class(rng, depth - 1) if depth and rng.random() < 0.15 else rng.choice(MEMBERS)
        for _ in range(rng.randint(1, 4))
    ]
    return f"[{rng.choice(['', '', '^'])}{''.join(members)}]"


def random_item(rng, depth):
    draw = rng.random()
    if draw < 0.1:
        return rng.choice(ASSERTIONS)
    if draw < 0.25:
        item = random_class(rng, 2)
    elif draw < 0.55 and depth:
        item = f"{rng.choice(OPENINGS)}{random_pattern(rng, depth - 1)})"
    else:
        item = rng.choice(ATOMS)
    while rng.random() < (0.1 if item[-1] in "?*+}" else 0.45):
        item += rng.choice(COUNTS) + rng.choice(["", "", "", "?", "+"])
    return item


def random_pattern(rng, depth=2):
    return "|".join(
        "".join(random_item(rng, depth) for _ in range(rng.choice([0, 1, 1, 1, 1, 2, 2, 2, 3])))
        for _ in range(rng.choice([1, 1, 1, 2, 3]))
    )


def random_texts(rng, count):
    alphabets = [CHARS, CHARS, "ab", "aab \n"]
    return ["".join(rng.choices(rng.choice(alphabets), k=rng.randint(0, 9))) for _ in range(count)]
