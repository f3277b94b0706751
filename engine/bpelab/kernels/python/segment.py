"""The segment kernel in Python: applying merges to a text, word by word.

>>> merges = [("l", "o"), ("lo", "w</w>")]
>>> segmenter = Segmenter(merges, "</w>", False, "@@", {}, "lines", None, cache_words=100)
>>> segmenter.segment("low slow lower", dropout=0, draw=None)
'low s@@ low lo@@ w@@ e@@ r'
"""

import copy
import random
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Self

from bpelab.kernels.protocols import Draw, Isolate, Layout, Pair, Resplits, UnitTally
from bpelab.kernels.python.encode import encode
from bpelab.kernels.rules import (
    LINE_SEPARATORS,
    MAX_DROPOUT_CHARACTERS,
    TOO_LONG_FOR_DROPOUT,
    check_length,
    unpack,
    word_delimiters,
    word_pattern,
)

_LONGEST_CACHED_WORD = 64  # characters
_CACHE_ENTRY_COST = 4  # an entry here takes the memory of this many native ones


def _extra_spaces_pattern(layout: Layout) -> re.Pattern[str]:
    """Return the pattern for two or more spaces between the words of a line, which become one."""
    if layout == "line":
        return re.compile("  +")
    delimiters = word_delimiters(layout == "columns")
    # It starts with a plain space and only then looks behind, which makes the search much faster.
    first_space = f" (?<=[^{delimiters}{LINE_SEPARATORS}] )"
    return re.compile(f"{first_space} ++(?=[^{delimiters}])")


class Segmenter:
    """Segments text, and remembers the words that it has seen. See `protocols.Segmenter`."""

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
        # Backwards, so that a merge that is listed twice keeps its first rank.
        self._ranks = {pair: rank for rank, pair in reversed(list(enumerate(merges)))}
        self._end = end
        self._is_end_separate = separate
        self._separator = separator
        self._resplits = resplits
        self._layout = layout
        self._isolate = isolate
        self._extra_spaces = _extra_spaces_pattern(layout)
        if layout == "line":
            self._word_pattern = re.compile("[^ ]+")
        else:
            self._word_pattern = word_pattern(layout == "columns")
        self._start_afresh(cache_words)

    def _start_afresh(self, cache_words: int) -> None:
        """Set all that changes during segmenting, and so can't be shared between threads."""
        self.saw_tab = False
        self.saw_separator = False
        self._cache: dict[str, str] = {}
        self._cache_limit = cache_words // _CACHE_ENTRY_COST

    def sibling(self, cache_words: int) -> Self:
        """Return a segmenter for another thread, with the same merges and a cache of its own."""
        sibling = copy.copy(self)
        sibling._start_afresh(cache_words)
        return sibling

    def partner(self) -> Self:
        """Return a segmenter for another thread, which shares this one's cache."""
        return copy.copy(self)

    def _encode(self, word: str, dropout: float, draw: Draw | None) -> list[str]:
        """Apply the merges and then the vocabulary filter to a word; return its units' texts."""
        if len(word) == 1:
            return [word]
        if dropout and len(word) > MAX_DROPOUT_CHARACTERS:
            raise ValueError(TOO_LONG_FOR_DROPOUT)
        if self._is_end_separate:
            characters = [*word, self._end]
        else:
            characters = [*word[:-1], word[-1] + self._end]
        symbols = encode(characters, self._ranks, dropout, draw)
        texts = [*symbols[:-1], symbols[-1].removesuffix(self._end)]
        if not texts[-1]:  # the word-end marker was left by itself
            del symbols[-1], texts[-1]
        if not self._resplits:
            return texts
        units: list[str] = []
        for number, (symbol, text) in enumerate(zip(symbols, texts, strict=True), 1):
            is_final = number == len(symbols)
            cuts = self._resplits.get((symbol, is_final), ())
            units += [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]
        return units

    def units(self, word: str, dropout: float = 0, draw: Draw | None = None) -> list[str]:
        """Return the word's units, without separators. What a glossary protects stays whole."""
        parts = self._isolate(word) if self._isolate else None
        if not parts:
            return self._encode(word, dropout, draw)
        units: list[str] = []
        for part, is_protected in parts:
            if is_protected:
                units.append(part)
            else:
                units += self._encode(part, dropout, draw)
        return units

    def _segment_word(self, word: str, dropout: float, draw: Draw | None) -> str:
        """Return the word as it is printed, with separators, and remember that."""
        check_length(word)
        if "\t" in word:
            self.saw_tab = True
        if self._separator and word.endswith(self._separator):
            self.saw_separator = True
        printed = f"{self._separator} ".join(self.units(word, dropout, draw))
        if not dropout and len(word) <= _LONGEST_CACHED_WORD:
            if len(self._cache) >= self._cache_limit:
                self._cache.clear()  # the frequent words are back within a few lines
            self._cache[word] = printed
        return printed

    def segment(self, text: str, dropout: float, draw: Draw | None) -> str:
        """Return the text with the separator and a space at each cut."""
        text.encode()  # refuses a lone surrogate, as the native kernel does
        if dropout and draw is None:
            draw = random.Random().random
        cache = {} if dropout else self._cache
        leading = trailing = ""
        if self._layout == "line":
            body = text.strip("\r\n ")
            start = text.index(body)
            leading = text[:start]
            trailing = text[start + len(body) :]
            text = body
        segmented = self._word_pattern.sub(
            lambda word: cache.get(word[0]) or self._segment_word(word[0], dropout, draw),
            self._extra_spaces.sub(" ", text),
        )
        return leading + segmented + trailing

    def segment_block(self, block: bytes, dropout: float, draw: Draw | None) -> tuple[bytes, int]:
        """Return the segmented block, and its number of line feeds."""
        segmented = self.segment(block.decode(), dropout, draw)
        return segmented.encode(), block.count(b"\n")

    def tally(self, words: bytes, counts: bytes) -> list[UnitTally]:
        """Segment a word list and count its units: (text, is_final, count, whole_word_count)."""
        unit_counts: dict[tuple[str, bool], int] = {}
        whole_word_counts: dict[tuple[str, bool], int] = {}
        for word, count in unpack(words, counts):
            texts = self.units(word)
            for number, text in enumerate(texts, 1):
                unit = (text, number == len(texts))
                unit_counts[unit] = unit_counts.get(unit, 0) + count
            if len(texts) == 1:
                whole_word_counts[word, True] = count
        return [
            (*unit, count, whole_word_counts.get(unit, 0)) for unit, count in unit_counts.items()
        ]


def restore_block(block: bytes, separator: str) -> tuple[bytes, int]:
    """Return the block with its segmentation undone, and its number of line feeds."""
    space_or_line_end = r"(?: |(?=[\r\n])|\Z)"
    restored = re.sub(re.escape(separator) + space_or_line_end, "", block.decode())
    return restored.encode(), block.count(b"\n")
