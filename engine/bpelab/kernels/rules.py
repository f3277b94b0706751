"""What a word is, and how a word list is packed."""

import re
from array import array
from collections.abc import Iterator, Mapping

MAX_WORD_BYTES = 1 << 20
# A character takes at most four bytes, so a word of up to this many needs no measuring.
SURELY_SHORT_CHARACTERS = MAX_WORD_BYTES // 4

# Dropout draws a number for every pair in every round, so a word costs its length squared. Seeded
# output must follow subword-nmt's stream of numbers, which leaves no shorter way.
MAX_DROPOUT_CHARACTERS = 10_000
TOO_LONG_FOR_DROPOUT = "word too long for dropout"  # the ValueError of both kernels
DROPOUT_LIMIT = f"a word has over {MAX_DROPOUT_CHARACTERS:,} characters, the limit for dropout"

# What `str.splitlines` takes as a line's end, besides CR and LF. subword-nmt splits lines there but
# doesn't strip them, so each ends its word and stays in it as the last character.
LINE_SEPARATORS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"

COUNT_BYTES = 8  # of each count in a word list


def word_delimiters(columns: bool) -> str:
    """Return the characters that stand between words and belong to none."""
    return " \r\n\t" if columns else " \r\n"


def word_pattern(columns: bool = False) -> re.Pattern[str]:
    """Return the pattern that matches one word. With `columns`, a tab separates words too."""
    letter = f"[^{word_delimiters(columns)}{LINE_SEPARATORS}]"
    line_separator = f"[{LINE_SEPARATORS}]"
    return re.compile(f"{letter}+{line_separator}?|{line_separator}")


def check_length(word: str) -> None:
    """Raise ValueError if the word has more than MAX_WORD_BYTES."""
    if len(word) > SURELY_SHORT_CHARACTERS and len(word.encode()) > MAX_WORD_BYTES:
        raise ValueError("word too long")


def is_dropout_refusal(error: ValueError) -> bool:
    """Whether a kernel raised this for a word of over MAX_DROPOUT_CHARACTERS."""
    return str(error) == TOO_LONG_FOR_DROPOUT


def pack(counts: Mapping[str, int]) -> tuple[bytes, bytes]:
    """Make a word list: the words, each followed by LF, and their counts as 64-bit integers."""
    words = "\n".join([*counts, ""])
    return words.encode(), array("q", counts.values()).tobytes()


def unpack(words: bytes, counts: bytes) -> Iterator[tuple[str, int]]:
    """Iterate over a word list as (word, count)."""
    texts = words.decode().split("\n")[:-1]
    return zip(texts, memoryview(counts).cast("q"), strict=True)
