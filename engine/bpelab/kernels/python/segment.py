"""The segment kernel in Python."""

import copy
import random
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

from bpelab.kernels import Draw, Isolate, Layout, Pair, Resplits
from bpelab.kernels.python.encode import encode
from bpelab.kernels.rules import (
    ENDERS,
    MAX_DROPOUT_CHARACTERS,
    TOO_LONG_FOR_DROPOUT,
    check_length,
    unpack,
    word_pattern,
)

_LONGEST_CACHED = 64


class Segmenter:
    def __init__(
        self,
        merges: Sequence[Pair],
        end: str,
        separate: bool,
        separator: str,
        resplits: Resplits,
        layout: Layout,
        isolate: Isolate | None,
        cache_words: int,
    ) -> None:
        self.saw_tab = self.saw_separator = False
        self._ranks = {pair: rank for rank, pair in reversed(list(enumerate(merges)))}
        self._end, self._separate, self._separator = end, separate, separator
        self._resplits, self._layout, self._isolate = resplits, layout, isolate
        self._cache: dict[str, str] = {}
        self._cache_words = cache_words // 4  # an entry is that much larger than a native one
        if layout == "line":
            self._words, self._spaces = re.compile("[^ ]+"), re.compile("  +")
        else:
            edges = " \r\n\t" if layout == "columns" else " \r\n"
            self._words = word_pattern(layout == "columns")
            self._spaces = re.compile(f" (?<=[^{edges}{ENDERS}] ) ++(?=[^{edges}])")

    def sibling(self, cache_words: int) -> Self:
        twin = copy.copy(self)
        twin._cache, twin._cache_words = {}, cache_words // 4
        twin.saw_tab = twin.saw_separator = False
        return twin

    def _encode(self, word: str, dropout: float, draw: Draw | None) -> list[str]:
        if len(word) == 1:
            return [word]
        if dropout and len(word) > MAX_DROPOUT_CHARACTERS:
            raise ValueError(TOO_LONG_FOR_DROPOUT)
        start = [*word, self._end] if self._separate else [*word[:-1], word[-1] + self._end]
        symbols = encode(start, self._ranks, dropout, draw)
        texts = [*symbols[:-1], symbols[-1].removesuffix(self._end)]
        if not texts[-1]:  # a bare word-end marker
            del symbols[-1], texts[-1]
        if not self._resplits:
            return texts
        units: list[str] = []
        for place, (symbol, text) in enumerate(zip(symbols, texts, strict=True), 1):
            cuts = self._resplits.get((symbol, place == len(symbols)), ())
            units += [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
        return units

    def units(self, word: str, dropout: float = 0, draw: Draw | None = None) -> list[str]:
        """The word's units, without separators."""
        units: list[str] = []
        for piece, protected in (self._isolate and self._isolate(word)) or [(word, False)]:
            units += [piece] if protected else self._encode(piece, dropout, draw)
        return units

    def _print(self, word: str, dropout: float, draw: Draw | None) -> str:
        check_length(word)
        self.saw_tab |= "\t" in word
        self.saw_separator |= bool(self._separator) and word.endswith(self._separator)
        printed = f"{self._separator} ".join(self.units(word, dropout, draw))
        if not dropout and len(word) <= _LONGEST_CACHED:
            if len(self._cache) >= self._cache_words:
                self._cache.clear()
            self._cache[word] = printed
        return printed

    def segment(self, text: str, dropout: float, draw: Draw | None) -> str:
        text.encode()  # refuses a lone surrogate, as the native kernel does
        if dropout and draw is None:
            draw = random.Random().random
        cache = {} if dropout else self._cache
        head = tail = ""
        if self._layout == "line":
            body = text.strip("\r\n ")
            start = text.index(body)
            head, text, tail = text[:start], body, text[start + len(body) :]
        body = self._words.sub(
            lambda found: cache.get(found[0]) or self._print(found[0], dropout, draw),
            self._spaces.sub(" ", text),
        )
        return head + body + tail

    def segment_block(self, block: bytes, dropout: float, draw: Draw | None) -> tuple[bytes, int]:
        return self.segment(block.decode(), dropout, draw).encode(), block.count(b"\n")

    def tally(self, words: bytes, counts: bytes) -> list[tuple[str, bool, int, int]]:
        totals: dict[tuple[str, bool], int] = {}
        whole: dict[tuple[str, bool], int] = {}
        for word, count in unpack(words, counts):
            units = self.units(word)
            for place, text in enumerate(units, 1):
                unit = text, place == len(units)
                totals[unit] = totals.get(unit, 0) + count
            if len(units) == 1:
                whole[word, True] = count
        return [(*unit, count, whole.get(unit, 0)) for unit, count in totals.items()]


def restore_block(block: bytes, separator: str) -> tuple[bytes, int]:
    restored = re.sub(rf"{re.escape(separator)}(?: |(?=[\r\n])|\Z)", "", block.decode())
    return restored.encode(), block.count(b"\n")
