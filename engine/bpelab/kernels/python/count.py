"""The count kernel in Python."""

import collections
from collections.abc import Iterable
from operator import itemgetter
from typing import Self

from bpelab.kernels.rules import check_length, pack, unpack, word_pattern


class Counter:
    def __init__(self, columns: bool) -> None:
        self._words = word_pattern(columns)
        self._counts: dict[str, int] = {}
        self._first: dict[str, int] = {}  # orders the words by first occurrence

    def _add(self, word: str, count: int, first: int) -> None:
        self._counts[word] = self._counts.get(word, 0) + count
        self._first[word] = min(first, self._first.get(word, first))

    def _add_in_order(self, counts: Iterable[tuple[str, int]], position: int) -> None:
        for first, (word, count) in enumerate(counts, position):
            check_length(word)
            self._add(word, count, first)

    def add(self, block: bytes, position: int) -> int:
        counts = collections.Counter(self._words.findall(block.decode()))
        self._add_in_order(counts.items(), position)
        return block.count(b"\n")

    def add_counts(self, words: bytes, counts: bytes, position: int) -> None:
        self._add_in_order(unpack(words, counts), position)

    def absorb(self, other: Self) -> None:
        for word, count in other._counts.items():
            self._add(word, count, other._first[word])

    def result(self) -> tuple[bytes, bytes]:
        order = sorted(self._counts, key=self._first.__getitem__)
        return pack({word: self._counts[word] for word in order})


def rank_words(words: bytes, counts: bytes) -> tuple[bytes, bytes]:
    return pack(dict(sorted(unpack(words, counts), key=itemgetter(1), reverse=True)))
