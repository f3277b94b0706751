"""Tokens that no text can produce, because the steps before the model never let their text through.

Only what can be proved is claimed. A step that isn't understood here blocks nothing.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import accumulate, product

from bpelab.schemes.patterns import WHITESPACE, Pattern, category
from bpelab.schemes.pipeline import normalizers, pre_tokenizers
from bpelab.schemes.pipeline.decoders import spelled_bytes
from bpelab.schemes.pipeline.definition import Pipeline, PreTokenizer
from bpelab.schemes.pipeline.models import MergeModel

Blocks = Callable[[str], bool]  # whether a step keeps this text out of every word

NOT_UTF8 = "UTF-8"  # in the place of a step's name: no text has the token's bytes
ADDED_TOKEN = "added token"  # in the place of a step's name: one is found in the token's text

# If a well-known pattern keeps a text in one word anywhere, it does between two of these.
_BEFORE = ("", "a", "a'", "!!")
_AFTER = ("", "s", "l", "e", "\n")
# These leave no character that they would change if it stood alone.
_CHARACTER_NORMALIZERS = (
    normalizers.NFC,
    normalizers.NFD,
    normalizers.NFKC,
    normalizers.NFKD,
    normalizers.Lowercase,
)
# Up to three bytes that end a character, then whole characters, then the start of another.
_ENDS_OF_CHARACTERS = re.compile("[\udc80-\udcbf]{0,3}([^\udc80-\udcff]*)([\udc80-\udcff]*)")
_LAST_BYTES = [bytes([byte]) * count for byte in (0x80, 0xBF) for count in (1, 2, 3)]


@cache
def _starts_character(data: bytes) -> bool:
    return any(len((data + rest).decode(errors="surrogateescape")) == 1 for rest in _LAST_BYTES)


def whole_characters(data: bytes) -> str | None:
    """The whole characters in a stretch of UTF-8. It is None if no UTF-8 holds these bytes."""
    match = _ENDS_OF_CHARACTERS.fullmatch(data.decode(errors="surrogateescape"))
    if not match or (match[2] and not _starts_character(match[2].encode(errors="surrogateescape"))):
        return None
    return match[1]


def is_always_cut(pattern: Pattern, text: str) -> bool:
    """Whether a well-known pattern never has this text inside one match.

    CLIP's is not among them, since it leaves gaps.
    """
    if len(text) < 2 or len(pattern.matches(text)) == 1:
        return False
    for before, after in product(_BEFORE, _AFTER):
        ends = accumulate(map(len, pattern.matches(before + text + after)))
        if not any(len(before) < end < len(before + text) for end in ends):
            return False
    return True


def _has_whitespace(text: str) -> bool:
    return any(char in WHITESPACE for char in text)


def _has_numeral_in_company(text: str) -> bool:
    return len(text) > 1 and any(category(char).startswith("N") for char in text)


def _test_for(step: PreTokenizer) -> Blocks | None:
    """The test for texts that this step never leaves in one word, if one is known."""
    match step:
        case pre_tokenizers.ByteLevel(use_regex=True):
            return partial(is_always_cut, pre_tokenizers.GPT2_WORDS.pattern)
        case pre_tokenizers.Split(behavior="Isolated" | "Removed"):
            pattern = step.pattern.pattern
            if pattern.scanner not in (None, "clip"):
                return partial(is_always_cut, pattern)
        case pre_tokenizers.Digits(individual_digits=True):
            return _has_numeral_in_company
        case pre_tokenizers.Metaspace(split=True, replacement=mark):
            return lambda text: mark in text[1:]
        case pre_tokenizers.WhitespaceSplit() | pre_tokenizers.Whitespace():
            return _has_whitespace
    return None


def _adds_characters(step: PreTokenizer) -> bool:
    if isinstance(step, pre_tokenizers.ByteLevel):
        return step.add_prefix_space
    return isinstance(step, pre_tokenizers.Metaspace)


def _tests(pipeline: Pipeline) -> Iterator[tuple[str, Blocks]]:
    """Yield the steps' names and tests, from the model backwards, while the text stays the same."""
    for step in reversed(pipeline.pre_tokenizers):
        if blocks := _test_for(step):
            yield step.name, blocks
        if _adds_characters(step):
            return
    added = pipeline.added_tokens
    if not any(token.single_word for token in added):
        # Special tokens can be turned off, and an earlier search doesn't see the normalised text.
        found = [
            re.escape(spelling)
            for token in added
            if token.matches_text and not token.special
            if token.normalized or not pipeline.normalizers
            if (spelling := pipeline.spelling_of(token))
        ]
        if found:
            any_token = re.compile("|".join(found))
            yield ADDED_TOKEN, lambda text: bool(any_token.search(text))
    if pipeline.normalizers and isinstance(pipeline.normalizers[-1], _CHARACTER_NORMALIZERS):
        last = pipeline.normalizers[-1]
        is_changed = cache(lambda char: last.apply(char) != char)
        yield last.name, lambda text: any(map(is_changed, text))


def blocked_tokens(pipeline: Pipeline, tokens: list[str], drops_letters: bool) -> dict[str, str]:
    """Those of the model's tokens that no text can produce, each with the step that is the cause.

    `drops_letters` says that the model drops some letters, whose neighbours can then merge.
    """
    model = pipeline.model
    spellers = [
        step
        for step in pipeline.normalizers + pipeline.pre_tokenizers
        if isinstance(step, normalizers.SpellBytes | pre_tokenizers.ByteLevel)
    ]
    if spellers and spellers != list(pipeline.pre_tokenizers[-1:]):
        return {}  # later steps work on the spelled bytes
    if isinstance(model, MergeModel) and model.continuing_subword_prefix:
        return {}
    suffix = model.end_of_word_suffix or "" if isinstance(model, MergeModel) else ""
    tests = list(_tests(pipeline))
    blocked = {}
    for token in tokens:
        letters = token.removesuffix(suffix)
        if drops_letters and len(letters) > 1:
            continue
        text = whole_characters(spelled_bytes(letters)) if spellers else letters
        if text is None:
            blocked[token] = NOT_UTF8
        elif cause := next((name for name, blocks in tests if blocks(text)), None):
            blocked[token] = cause
    return blocked
