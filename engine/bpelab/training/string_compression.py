"""Byte-pair encoding as it began: compressing a string."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from string import ascii_lowercase, ascii_uppercase

from bpelab.errors import BpeError

# Each step holds the whole string, so the result itself grows as the square of the length.
MAX_CHARACTERS = 5_000
_FIRST_NON_ASCII_LETTER = ord("À")


@dataclass(frozen=True)
class Replacement:
    """One step: a pair that occurs `count` times gives way to a letter."""

    pair: str
    letter: str
    count: int
    text: str  # after this step


def _fresh_letters(text: str) -> Iterator[str]:
    """Yield the letters that the text doesn't use: Z to A, z to a, and then all others."""
    others = filter(str.isalpha, map(chr, range(_FIRST_NON_ASCII_LETTER, sys.maxunicode)))
    used = set(text)
    letters = chain(reversed(ascii_uppercase), reversed(ascii_lowercase), others)
    return (letter for letter in letters if letter not in used)


def _count_pairs(text: str) -> dict[str, int]:
    """Count pairs without overlap, since only those save space: `aaa` holds `aa` once."""
    counts: dict[str, int] = {}
    free_from: dict[str, int] = {}
    for at in range(len(text) - 1):
        pair = text[at : at + 2]
        if at >= free_from.get(pair, 0):
            counts[pair] = counts.get(pair, 0) + 1
            free_from[pair] = at + 2
    return counts


def compress(text: str) -> list[Replacement]:
    """Replace the commonest pair by a fresh letter until none recurs; the first wins a tie."""
    if len(text) > MAX_CHARACTERS:
        raise BpeError(
            f"the string has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}, "
            "since every step shows all of it"
        )
    steps = []
    for letter in _fresh_letters(text):
        counts = _count_pairs(text)
        pair = max(counts, key=counts.__getitem__, default="")
        if counts.get(pair, 0) < 2:
            break
        text = text.replace(pair, letter)
        steps.append(Replacement(pair, letter, counts[pair], text))
    return steps


def expand(steps: Sequence[Replacement]) -> list[Replacement]:
    """The way back from the last step's text, through the table in reverse."""
    undone = []
    text = steps[-1].text if steps else ""
    for step in reversed(steps):
        text = text.replace(step.letter, step.pair)
        undone.append(Replacement(step.pair, step.letter, step.count, text))
    return undone
