"""A learner with a cursor: merges can be made, taken back, replayed and chosen by hand."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from bpelab import kernels
from bpelab.codes import Codes, Pair
from bpelab.errors import BpeError
from bpelab.schemes.alphabet import Alphabet
from bpelab.training.learner import MERGES_PER_CALL, LearningLimits, feed, slice_budget
from bpelab.words import WordCounts, containing, counts_of, ranked

_TERMS = 40
_FEW_WORDS = 50  # so few stay in the order in which they were written


@dataclass(frozen=True)
class WordsPage:
    """Some rows of the word list, and the count of the pair that was asked about."""

    total: int
    rows: tuple[tuple[int, tuple[str, ...]], ...]  # each word's count and its symbols
    terms: tuple[int, ...]  # what the first words that hold the pair add to its count
    holders: int  # how many words hold it


class Stepper:
    """`merges[:cursor]` are in force. Long work is a generator, which yields between slices."""

    def __init__(self, words: WordCounts, spelling: Alphabet) -> None:
        self.words = words
        self._listed = words if len(words) <= _FEW_WORDS else ranked(words)
        self.spelling = spelling
        self.limits = LearningLimits()
        self.merges: list[Pair] = []
        self.frequencies: list[int] = []  # of the merges that have been made on these words
        self.chosen: frozenset[int] = frozenset()
        self.cursor = 0
        self.alphabet: tuple[str, ...] = ()
        self.learner: kernels.Learner = kernels.active().Learner(spelling.end, 1, True)
        self._budget = slice_budget()
        self._codes: Codes | None = None
        self._exhausted = False
        self._order: tuple[object, list[int], Counter[int]] | None = None
        self._top: tuple[object, list[kernels.CountedPair]] | None = None

    def prepare(self) -> Iterator[float]:
        yield from feed(self.learner, self._listed)
        self.alphabet = tuple(sorted(self.learner.alphabet()))

    @property
    def codes(self) -> Codes:
        if self._codes is None:
            merges, frequencies = tuple(self.merges), tuple(self.frequencies)
            self._codes = Codes(merges, self.spelling.convention, frequencies)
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
        pairs = zip(self.merges[: self.cursor], codes.merges, strict=False)
        shared = sum(1 for _ in takewhile(lambda both: both[0] == both[1], pairs))
        yield from self.seek(shared)
        del self.frequencies[shared:]
        self.merges, self._codes = list(codes.merges), codes
        self.chosen = frozenset(chosen)
        self.limits = limits
        self._exhausted = False

    def seek(self, target: int) -> Iterator[None]:
        """Move to `target`, learning what isn't known yet, or as far as learning goes."""
        while self.cursor != target and not (target > self.cursor and self.stopped):
            self._order = self._top = None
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
            self.cursor, self._codes = len(self.merges), None

    def choose(self, pair: Pair) -> Iterator[None]:
        """Merge this pair now. Whatever lay ahead of the cursor is dropped, unless it is next."""
        if not self.learner.holders(*pair):
            raise BpeError(f"the pair {' '.join(pair)!r} stands nowhere in the corpus now")
        if self.merges[self.cursor : self.cursor + 1] != [pair]:
            *best, count = self.learner.top(1, "")[0]
            is_own = tuple(best) != pair or count < self.limits.min_frequency
            self.chosen = frozenset(rank for rank in self.chosen if rank < self.cursor)
            self.chosen |= {self.cursor} if is_own else set()
            self.merges[self.cursor :] = [pair]
            del self.frequencies[self.cursor :]
            self._codes, self._exhausted = None, False
        self._order = self._top = None
        self._replay([pair])
        yield

    def _ordered(self, pair: Pair | None, text: str) -> tuple[list[int], Counter[int]]:
        """The words that are listed first (or, for a search, alone), and the pair's holders."""
        if self._order is None or self._order[0] != (pair, text):
            holders = Counter(self.learner.holders(*pair) if pair else ())
            first = list(holders)
            if text:
                found = [index for index, _ in containing(self._listed, text)]
                first = sorted(found, key=lambda index: index not in holders)
            self._order = (pair, text), first, holders
        return self._order[1:]

    def top(self, limit: int, text: str) -> list[kernels.CountedPair]:
        """Kept until the next move, since it takes a scan of all pairs."""
        if self._top is None or self._top[0] != (limit, text):
            self._top = (limit, text), self.learner.top(limit, text)
        return self._top[1]

    def page(self, start: int, count: int, pair: Pair | None, text: str) -> WordsPage:
        first, holders = self._ordered(pair, text)
        weights = counts_of(self._listed)
        total = len(first) if text else len(self.words)

        def word_at(row: int) -> int:
            if row < len(first):
                return first[row]
            row -= len(first)  # the row-th word that is not in `first`, which is ascending
            return row + bisect_right(range(len(first)), row, key=lambda at: first[at] - at)

        indexes = map(word_at, range(start, min(start + count, total)))
        terms = zip(range(_TERMS), holders.items(), strict=False)
        return WordsPage(
            total,
            tuple((weights[index], tuple(self.learner.symbols(index))) for index in indexes),
            tuple(weights[index] * times for _, (index, times) in terms),
            len(holders),
        )
