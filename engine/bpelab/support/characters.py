"""Small questions about the characters of a text."""

import re
import sys
from itertools import islice

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


def is_whole_text(text: str) -> bool:
    """Whether the text has no lone surrogate, which stands for a byte outside any character."""
    return not _LONE_SURROGATE.search(text)


def unused_characters(text: str, count: int) -> list[str]:
    """Return this many characters that the text doesn't hold."""
    used = set(text)
    candidates = map(chr, range(sys.maxunicode, 0xDFFF, -1))
    return list(islice((char for char in candidates if char not in used), count))
