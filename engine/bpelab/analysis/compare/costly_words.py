"""The words that cost one tokeniser most against the others.

Pre-tokenizers differ, so all are given the same words: what stands between spaces, each as it
would stand in mid-sentence.
"""

import heapq
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bpelab.analysis.compare.cutters import Cutter
from bpelab.analysis.compare.texts import Text
from bpelab.words import WordCounts

_WORDS_AT_ONCE = 20_000


class CostlyWord(NamedTuple):
    """A word, and the tokens that it costs one tokeniser over the best of the others."""

    word: str
    occurrences: int
    lengths: tuple[int, ...]  # its tokens under each tokeniser
    extra: int  # over all its occurrences
    are_lossy: tuple[bool, ...]  # whether each tokeniser drops or doesn't know some of it


class WordCosts:
    """The length of every distinct word of a corpus, under each tokeniser.

    `advance` is called now and then with the share that is done, and may raise Cancelled.
    """

    def __init__(
        self,
        words: WordCounts,
        cutters: Sequence[Cutter],
        advance: Callable[[float], None] = lambda share: None,
    ) -> None:
        counts = dict(words)
        self._words = list(counts)
        self._counts = np.array(list(counts.values()), np.int64)
        self._lengths = np.zeros((len(cutters), len(counts)), np.int64)
        self._are_lossy = np.zeros(self._lengths.shape, np.bool_)
        for start in range(0, len(counts), _WORDS_AT_ONCE):
            some = slice(start, start + _WORDS_AT_ONCE)
            for row, cutter in enumerate(cutters):
                advance(start / len(counts))
                measured = cutter.word_lengths(self._words[some])
                self._lengths[row, some] = measured.lengths
                self._are_lossy[row, some] = measured.are_lossy

    def lossy_words(self, tokenizer: int) -> int:
        """The number of distinct words of which a tokeniser loses some text."""
        return int(np.count_nonzero(self._are_lossy[tokenizer]))

    def _costly_word(self, place: int, extra: int) -> CostlyWord:
        lengths, are_lossy = (
            tuple(table[:, place].tolist()) for table in (self._lengths, self._are_lossy)
        )
        return CostlyWord(self._words[place], int(self._counts[place]), lengths, extra, are_lossy)

    def costliest(self, tokenizer: int, limit: int, containing: str = "") -> list[CostlyWord]:
        """The words that cost a tokeniser most. One that is alone is held to a token a word.

        A rival that loses some of a word sets no standard for it.
        """
        fair = np.where(self._are_lossy, self._lengths[tokenizer], self._lengths)
        others = np.delete(fair, tokenizer, axis=0)
        fewest = others.min(axis=0) if len(others) else 1
        extras = (self._lengths[tokenizer] - fewest) * self._counts
        costly = np.flatnonzero(extras > 0)
        ranked = (
            (-extra, self._words[place], place)
            for place, extra in zip(costly.tolist(), extras[costly].tolist(), strict=True)
            if containing in self._words[place]
        )
        return [self._costly_word(at, -extra) for extra, _, at in heapq.nsmallest(limit, ranked)]


def word_costs(
    text: Text, cutters: Sequence[Cutter], advance: Callable[[float], None] = lambda share: None
) -> WordCosts:
    """Count a corpus's words, and measure them."""
    return WordCosts(text.spaced_words().words, cutters, advance)
