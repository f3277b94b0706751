"""What a word is, and how a word list is packed."""

import re
from array import array
from collections.abc import Iterator, Mapping

MAX_WORD_BYTES = 1 << 20
# Dropout draws a number for every pair in every round, so a word costs its length squared. Seeded
# output must follow subword-nmt's stream of numbers, which leaves no shorter way.
MAX_DROPOUT_CHARACTERS = 10_000
TOO_LONG_FOR_DROPOUT = "word too long for dropout"  # the ValueError of both kernels
DROPOUT_LIMIT = f"a word has over {MAX_DROPOUT_CHARACTERS:,} characters, the limit for dropout"
ENDERS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # each closes its word, and stays in it


def word_pattern(columns: bool = False) -> re.Pattern[str]:
    delimiters = " \r\n\t" if columns else " \r\n"
    return re.compile(f"[^{delimiters}{ENDERS}]+[{ENDERS}]?|[{ENDERS}]")


def check_length(word: str) -> None:
    if len(word) > MAX_WORD_BYTES // 4 and len(word.encode()) > MAX_WORD_BYTES:
        raise ValueError("word too long")


def is_dropout_refusal(error: ValueError) -> bool:
    """Whether a kernel raised this for a word of over MAX_DROPOUT_CHARACTERS."""
    return str(error) == TOO_LONG_FOR_DROPOUT


def pack(counts: Mapping[str, int]) -> tuple[bytes, bytes]:
    return "\n".join([*counts, ""]).encode(), array("q", counts.values()).tobytes()


def unpack(words: bytes, counts: bytes) -> Iterator[tuple[str, int]]:
    return zip(words.decode().split("\n")[:-1], memoryview(counts).cast("q"), strict=True)
