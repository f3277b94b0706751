"""What `--pattern` means: the name of a well-known pattern, or a regular expression."""

import re

from bpelab.errors import BpeError
from bpelab.schemes.patterns.known import NAMED_PATTERNS, SPELLINGS, scanner_for
from bpelab.schemes.patterns.pattern import compile_pattern

# What the tokenisers that use the patterns are called.
_OTHER_NAMES = {
    "r50k": "gpt2",
    "r50k_base": "gpt2",
    "p50k": "gpt2",
    "p50k_base": "gpt2",
    "cl100k_base": "cl100k",
    "gpt4": "cl100k",
    "gpt-4": "cl100k",
    "o200k_base": "o200k",
    "gpt4o": "o200k",
    "gpt-4o": "o200k",
    "llama4": "o200k",
    "qwen": "qwen2",
}
# As a regular expression, such a text would match little but itself, and all else would be dropped.
_LOOKS_LIKE_A_NAME = r"\s*(\w[\w\s.,:/-]*)?"


def _named_pattern(choice: str) -> str | None:
    """Return the well-known pattern of this name, or None for a regular expression."""
    name = _OTHER_NAMES.get(choice, choice)
    if name in NAMED_PATTERNS:
        return NAMED_PATTERNS[name]
    if re.fullmatch(_LOOKS_LIKE_A_NAME, choice):
        from difflib import get_close_matches

        close = get_close_matches(choice.lower(), [*NAMED_PATTERNS, *_OTHER_NAMES], n=1)
        hint = f" (did you mean {close[0]}?)" if close else ""
        raise BpeError(
            f"no pattern is named {choice!r}{hint}: --pattern takes "
            f"{', '.join(NAMED_PATTERNS)} or a regular expression"
        )
    return None


def chosen_pattern(choice: str) -> str:
    """Return the regular expression that a user means, in tiktoken's syntax."""
    if named := _named_pattern(choice):
        return named
    compile_pattern(choice, "tiktoken")
    return choice


def pattern_for_tokenizers(choice: str) -> str:
    """Return the regular expression that a user means, in the syntax of tokenizers.

    A well-known pattern keeps its meaning: cl100k's, pasted as it is, would not.
    """
    source = _named_pattern(choice) or choice
    name = SPELLINGS.get(source)
    if name and not scanner_for(source, "oniguruma"):
        return next(other for other in SPELLINGS if scanner_for(other, "oniguruma") == name)
    compile_pattern(source, "oniguruma")
    return source
