"""Random `tokenizer.json` files, built with `tokenizers`, and texts to try them on."""

import json

from bpelab.encoding.ids.segments import pre_tokenize
from bpelab.formats.tokenizers.huggingface_pipeline import pipeline_of
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.pipeline.step import Segment

FRAGMENTS = [
    *[
        "the",
        "then",
        "cat",
        "Cat",
        "a",
        "b",
        "ab",
        "aab",
        "x",
        "I'm",
        "don't",
        "'S",
        "12",
        "2024",
        "½",
        "٣",
        ".",
        ",",
        "!!",
        "-",
        "_",
        "'",
        "##",
        "▁",
    ],
    *[
        "é",
        "é",
        "İ",
        "ß",
        "ΟΔΟΣ",
        "ﬁ",
        "Ａ",
        "한",
        "하",
        "中",
        "文",
        "。",
        "，",
        "नमस्ते",
        "😀",
        "👩\u200d💻",
        "\xad",
        "�",
    ],
    *[" "] * 12,
    *["  ", "\t", "\n", "\r\n", "\n\n", "\u00a0", "\u3000", "\u2028", "\x00", "\x04", "\x1c"],
    *["<s>", "</s>", "<mask>", "[X]", "<unk>", "</w>", "<0x41>"],
]
BEHAVIORS = ["removed", "isolated", "contiguous", "merged_with_previous", "merged_with_next"]
REGEXES = [r"\s+", " {2,}", r"\d{1,3}", r"\p{L}+", "a*", "[.,]", r"^\w", "b|ab", r"\p{Han}"]


def random_text(random, most=14):
    return "".join(random.choices(FRAGMENTS, k=random.randint(0, most)))


def _flag(random):
    return random.random() < 0.5


def _sought(random):
    from tokenizers import Regex

    if _flag(random):
        return random.choice([" ", " ", "a", "ab", ".", "▁", "  "])
    return Regex(random.choice(REGEXES))


def _metaspace(module, random):
    return module.Metaspace("▁", random.choice(["always", "first", "never"]), _flag(random))


def _normalizer(random):
    from tokenizers import normalizers as steps

    accents = random.choice([None, True, False])
    return random.choice(
        [
            *[steps.NFC(), steps.NFD(), steps.NFKC(), steps.NFKD(), steps.Nmt()],
            *[steps.Lowercase(), steps.StripAccents(), steps.ByteLevel()],
            steps.Strip(_flag(random), _flag(random)),
            steps.Prepend(random.choice(["▁", " ", "x."])),
            steps.Replace(" ", "▁"),
            steps.Replace(_sought(random), random.choice(["", " ", "▁", "\\1$0"])),
            steps.BertNormalizer(_flag(random), _flag(random), accents, _flag(random)),
        ]
    )


def _pre_tokenizer(random):
    from tokenizers import Regex
    from tokenizers import pre_tokenizers as steps

    return random.choice(
        [
            *[steps.Whitespace(), steps.WhitespaceSplit(), steps.BertPreTokenizer()],
            *[steps.ByteLevel(add_prefix_space=_flag(random), use_regex=_flag(random))] * 3,
            *[_metaspace(steps, random)] * 3,
            *[steps.Split(_sought(random), random.choice(BEHAVIORS), _flag(random))] * 2,
            steps.Split(Regex(random.choice(list(NAMED_PATTERNS.values()))), "isolated"),
            steps.Digits(_flag(random)),
            steps.Punctuation(random.choice(BEHAVIORS)),
            steps.CharDelimiterSplit(random.choice(" a")),
            steps.FixedLength(random.randint(1, 6)),
        ]
    )


def _decoder(random):
    from tokenizers import decoders as steps

    return random.choice(
        [
            *[steps.ByteLevel(), steps.ByteFallback(), steps.Fuse(), steps.BPEDecoder("</w>")],
            _metaspace(steps, random),
            steps.Replace(_sought(random), " "),
            steps.Strip(random.choice(" a"), random.randint(0, 2), 0),
            steps.WordPiece("##", _flag(random)),
        ]
    )


def _post_processor(random):
    from tokenizers import processors as steps

    template = random.choice(
        [
            steps.RobertaProcessing(("</s>", 2), ("<s>", 1)),
            steps.BertProcessing(("</s>", 2), ("<s>", 1)),
            steps.TemplateProcessing("<s> <s> $A", special_tokens=[("<s>", 1)]),
            steps.TemplateProcessing("$A </s>", special_tokens=[("</s>", 2)]),
            steps.ByteLevel(),
        ]
    )
    return steps.Sequence([steps.ByteLevel(), template]) if _flag(random) else template


def _added_tokens(random):
    contents = ["<s>", "</s>", "<mask>", "[X]", "cat", "the", "then", "Cat", "a b", "中文", "é"]
    return [
        {
            "id": random.randrange(999),  # it is ignored
            "content": content,
            **{
                key: random.random() < 0.35
                for key in ("single_word", "lstrip", "rstrip", "normalized", "special")
            },
        }
        for content in random.sample(contents, random.randint(0, 4))
    ]


def _model(random, words):
    """Random merges over the words' own symbols, so that most of them fire."""
    prefix = "##" if random.random() < 0.1 else ""
    suffix = "</w>" if random.random() < 0.2 else ""
    spelled = [[word[0], *(prefix + char for char in word[1:])] for word in words if word]
    for symbols in spelled:
        symbols[-1] += suffix
    tokens = ["<unk>", *(symbol for symbols in spelled for symbol in symbols)]
    merges = []
    for symbols in random.choices(spelled, k=80) if spelled else ():
        if len(symbols) > 1:
            at = random.randrange(len(symbols) - 1)
            merges.append(symbols[at : at + 2])
            symbols[at : at + 2] = [symbols[at] + symbols[at + 1][len(prefix) :]]
            tokens.append(symbols[at])
    if random.random() < 0.3:
        random.shuffle(merges)
    tokens += ["".join(word) for word in random.sample(words, min(3, len(words)))]
    tokens += [f"<0x{byte:02X}>" for byte in range(256) if random.random() < 0.9]
    return {
        "type": "BPE",
        "vocab": {token: number for number, token in enumerate(dict.fromkeys(tokens))},
        "merges": merges,
        "unk_token": random.choice(["<unk>", None]),
        "continuing_subword_prefix": prefix or None,
        "end_of_word_suffix": suffix or None,
        "fuse_unk": _flag(random),
        "byte_fallback": _flag(random),
        "ignore_merges": random.random() < 0.3,
    }


def random_document(random):
    """A random tokenizer.json, parsed."""
    import tokenizers

    def some(make, most):
        return [make(random) for _ in range(random.randint(0, most))]

    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.normalizer = tokenizers.normalizers.Sequence(some(_normalizer, 2))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(some(_pre_tokenizer, 3))
    tokenizer.post_processor = _post_processor(random)
    if random.random() < 0.9:
        tokenizer.decoder = tokenizers.decoders.Sequence(some(_decoder, 3))
    document = json.loads(tokenizer.to_str())
    # The words come from our own steps, since they only have to be likely ones.
    pipeline = pipeline_of(document, "random.json")
    segments = [pipeline.normalize(Segment(random_text(random), 1)) for _ in range(12)]
    words = [
        word.text
        for segment in segments
        if segment.text
        for word in pre_tokenize(segment, pipeline.pre_tokenizers)
    ]
    return document | {"model": _model(random, words), "added_tokens": _added_tokens(random)}
