"""The count kernel in Python: from a text to its distinct words and their counts.

Kernels hand words over as a *word list*: two byte strings, which `rules.pack` makes from a dict.
"""

import collections
from collections.abc import Iterable
from operator import itemgetter
from typing import Self

from bpelab.kernels.rules import check_length, pack, unpack, word_pattern


class Counter:
    """Counts words, and keeps where each was first seen. See `protocols.Counter`."""

    def __init__(self, columns: bool) -> None:
        """With `columns`, a tab separates words too."""
        self._word_pattern = word_pattern(columns)
        self._counts: dict[str, int] = {}
        self._first_positions: dict[str, int] = {}

    def _add_word(self, word: str, count: int, position: int) -> None:
        self._counts[word] = self._counts.get(word, 0) + count
        self._first_positions[word] = min(position, self._first_positions.get(word, position))

    def _add_in_order(self, counts: Iterable[tuple[str, int]], start: int) -> None:
        """Add distinct words. Only their order matters, so they are numbered from `start`.

        That is the block's place in the text, in bytes. A block has fewer words than bytes, so its
        numbers stay below those of the next block.
        """
        for position, (word, count) in enumerate(counts, start):
            check_length(word)
            self._add_word(word, count, position)

    def add(self, block: bytes, position: int) -> int:
        """Count the words of a block, and return its number of line feeds."""
        words = self._word_pattern.findall(block.decode())
        self._add_in_order(collections.Counter(words).items(), position)
        return block.count(b"\n")

    def add_counts(self, words: bytes, counts: bytes, position: int) -> None:
        """Add a word list."""
        self._add_in_order(unpack(words, counts), position)

    def add_characters(self, words: bytes, counts: bytes) -> None:
        """Add the characters of a word list."""
        for word, count in unpack(words, counts):
            for char in word:
                self._add_word(char, count, ord(char))

    def absorb(self, other: Self) -> None:
        """Add all that another counter has counted."""
        for word, count in other._counts.items():
            self._add_word(word, count, other._first_positions[word])

    def result(self) -> tuple[bytes, bytes]:
        """Return the word list, in order of first occurrence."""
        in_order = sorted(self._counts, key=self._first_positions.__getitem__)
        return pack({word: self._counts[word] for word in in_order})


def rank_words(words: bytes, counts: bytes) -> tuple[bytes, bytes]:
    """Sort a word list by falling count. Words that tie keep their order."""
    by_count = sorted(unpack(words, counts), key=itemgetter(1), reverse=True)
    return pack(dict(by_count))
