"""What `--pattern` means: the name of a well-known pattern, or a regular expression."""

import re

from bpelab.errors import BpeError
from bpelab.schemes.patterns import NAMED_PATTERNS, compile_pattern

# What the tokenisers that use the patterns are called.
_OTHER_NAMES = {
    "r50k": "gpt2",
    "r50k_base": "gpt2",
    "p50k": "gpt2",
    "p50k_base": "gpt2",
    "cl100k_base": "cl100k",
    "o200k_base": "o200k",
    "llama4": "o200k",
    "qwen": "qwen2",
}
# As a regular expression, such a text would match little but itself, and all else would be dropped.
_LOOKS_LIKE_A_NAME = r"\s*(\w[\w\s.,:/-]*)?"


def chosen_pattern(choice: str) -> str:
    """Return the regular expression that a user means, in tiktoken's syntax."""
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
    compile_pattern(choice, "tiktoken")
    return choice
