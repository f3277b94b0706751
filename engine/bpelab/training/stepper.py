"""A learner with a cursor: merges can be made, taken back, replayed and chosen by hand."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from bpelab import kernels
from bpelab.codes import Codes, Pair
from bpelab.errors import BpeError
from bpelab.schemes.alphabet import Alphabet
from bpelab.support.memo import Memo
from bpelab.training.learner import MERGES_PER_CALL, LearningLimits
from bpelab.training.slices import feed, slice_budget
from bpelab.words import WordCounts, containing, counts_of, ranked

_MOST_TERMS = 40  # of the sum that makes up a pair's count
_FEW_WORDS = 50  # so few stay in the order in which they were written


@dataclass(frozen=True)
class WordsPage:
    """Some rows of the word list, and the count of the pair that was asked about."""

    total: int
    rows: tuple[tuple[int, tuple[str, ...]], ...]  # each word's count and its symbols
    terms: tuple[int, ...]  # what the first words that hold the pair add to its count
    holders: int  # how many words hold it


class _WordOrder(NamedTuple):
    """How the words are listed, by their indexes."""

    first: list[int]  # those that come first; for a search, the only ones
    holders: Counter[int]  # how often each word holds the pair


def _top_pairs(
    learner: kernels.Learner, _moves: int, limit: int, text: str
) -> list[kernels.CountedPair]:
    return learner.top(limit, text)


def _word_order(
    learner: kernels.Learner, _moves: int, words: WordCounts, text: str, *pair: str
) -> _WordOrder:
    holders = Counter(learner.holders(*pair) if pair else ())
    if not text:
        return _WordOrder(list(holders), holders)
    found = [index for index, _ in containing(words, text)]
    return _WordOrder(sorted(found, key=lambda index: index not in holders), holders)


def _nth_missing(ascending: list[int], n: int) -> int:
    """Return the n-th number, from 0, that a list lacks. [0, 1, 4] lacks 2, 3, 5, 6 and so on."""
    # Below `ascending[at]`, `ascending[at] - at` numbers are missing.
    return n + bisect_right(range(len(ascending)), n, key=lambda at: ascending[at] - at)


def _shared_length(these: list[Pair], those: tuple[Pair, ...]) -> int:
    """Count the merges with which both tables begin."""
    for rank, (this, that) in enumerate(zip(these, those, strict=False)):
        if this != that:
            return rank
    return min(len(these), len(those))


class Stepper:
    """A learner with a cursor: `merges[:cursor]` are in force, and the rest lie ahead.

    Long work is a generator, which yields between slices.
    """

    def __init__(self, words: WordCounts, spelling: Alphabet) -> None:
        self.words = words
        self._listed = words if len(words) <= _FEW_WORDS else ranked(words)
        self.spelling = spelling
        self.limits = LearningLimits()
        self.merges: list[Pair] = []
        self.frequencies: list[int] = []  # of the merges that have been made on these words
        self.chosen: frozenset[int] = frozenset()  # the ranks of merges made out of turn
        self.cursor = 0
        self.alphabet: tuple[str, ...] = ()
        self.learner: kernels.Learner = kernels.active().Learner(spelling.end, 1, True)
        self._budget = slice_budget()
        self._codes: Codes | None = None
        self._exhausted = False  # no pair is common enough to follow the last merge
        self._moves = 0  # how often the words' symbols have changed
        # Each takes a scan of all pairs or words, so its result is kept until the next move.
        self._top = Memo(_top_pairs)
        self._order = Memo(_word_order)

    def prepare(self) -> Iterator[float]:
        """Give the words to the learner, yielding the share that is done."""
        yield from feed(self.learner, self._listed)
        self.alphabet = tuple(sorted(self.learner.alphabet()))

    @property
    def codes(self) -> Codes:
        """All the merges, those that lie ahead too."""
        if self._codes is None:
            convention = self.spelling.convention
            self._codes = Codes(tuple(self.merges), convention, tuple(self.frequencies))
        return self._codes

    @property
    def stopped(self) -> str | None:
        """Why no merge can follow, if none can."""
        if self.cursor < len(self.merges):
            return None
        if self.cursor >= self.limits.merge_limit:
            return f"the limit of {self.limits.merge_limit:,} merges is reached"
        least = self.limits.least_count
        return f"no pair has frequency >= {least}" if self._exhausted else None

    def adopt(self, codes: Codes, chosen: Iterable[int], limits: LearningLimits) -> Iterator[None]:
        """Take another table for the same words, keeping the merges in force that both share."""
        shared = _shared_length(self.merges[: self.cursor], codes.merges)
        yield from self.seek(shared)
        del self.frequencies[shared:]
        self.merges = list(codes.merges)
        self._codes = codes
        self.chosen = frozenset(chosen)
        self.limits = limits
        self._exhausted = False

    def seek(self, target: int) -> Iterator[None]:
        """Move to `target`, learning what isn't known yet, or as far as learning goes."""
        while self.cursor != target and not (target > self.cursor and self.stopped):
            self._moves += 1
            if target < self.cursor:
                self.cursor -= self.learner.undo(self.cursor - target, self._budget)
            elif self.cursor < len(self.merges):
                self._replay(self.merges[self.cursor : min(target, self.cursor + MERGES_PER_CALL)])
            else:
                self._learn(min(target, self.limits.merge_limit) - self.cursor)
            yield

    def _replay(self, merges: list[Pair]) -> None:
        counts = self.learner.replay(merges, self._budget)
        self.frequencies[self.cursor : self.cursor + len(counts)] = counts
        self.cursor += len(counts)

    def _learn(self, limit: int) -> None:
        least = self.limits.least_count
        learned = self.learner.learn(min(limit, MERGES_PER_CALL), least, self._budget)
        self._exhausted = not learned
        if learned:
            self.merges += [(left, right) for left, right, _ in learned]
            self.frequencies += [count for _, _, count in learned]
            self.cursor = len(self.merges)
            self._codes = None

    def choose(self, pair: Pair) -> Iterator[None]:
        """Merge this pair now. Whatever lay ahead of the cursor is dropped, unless it is next."""
        if not self.learner.holders(*pair):
            raise BpeError(f"the pair {' '.join(pair)!r} stands nowhere in the corpus now")
        if self.merges[self.cursor : self.cursor + 1] != [pair]:
            *best, count = self.learner.top(1, "")[0]
            is_out_of_turn = tuple(best) != pair or count < self.limits.min_frequency
            self.chosen = frozenset(rank for rank in self.chosen if rank < self.cursor)
            if is_out_of_turn:
                self.chosen |= {self.cursor}
            self.merges[self.cursor :] = [pair]
            del self.frequencies[self.cursor :]
            self._codes = None
            self._exhausted = False
        self._moves += 1
        self._replay([pair])
        yield

    def top(self, limit: int, text: str) -> list[kernels.CountedPair]:
        """List the commonest pairs that hold `text`."""
        return self._top(self.learner, self._moves, limit, text)

    def page(self, start: int, count: int, pair: Pair | None, text: str) -> WordsPage:
        """List some of the words that hold `text`. Those that hold `pair` come first."""
        first, holders = self._order(self.learner, self._moves, self._listed, text, *(pair or ()))
        counts = counts_of(self._listed)
        total = len(first) if text else len(self.words)
        rows = []
        for row in range(start, min(start + count, total)):
            index = first[row] if row < len(first) else _nth_missing(first, row - len(first))
            rows.append((counts[index], tuple(self.learner.symbols(index))))
        terms = [counts[index] * times for index, times in islice(holders.items(), _MOST_TERMS)]
        return WordsPage(total, tuple(rows), tuple(terms), len(holders))
