"""A learner with a cursor: merges can be made, taken back, replayed and chosen by hand."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import NamedTuple

from bpelab import kernels
from bpelab.codes import Codes, Pair, with_merges
from bpelab.errors import BpeError
from bpelab.kernels.learn_rules import SYMBOL_SEPARATOR
from bpelab.schemes.alphabet import Alphabet
from bpelab.support.memo import Memo
from bpelab.training.languages import JointLearner, ParityLearner
from bpelab.training.learner import MERGES_PER_CALL, LearningLimits
from bpelab.training.plan import LearningPlan
from bpelab.training.slices import slice_budget
from bpelab.words import WordCounts, containing, counts_of, packed

NO_TURN = -1  # in the place of a language, for a merge that none chose

_MOST_TERMS = 40  # of the sum that makes up a pair's count


class Table(NamedTuple):
    """Merges for a stepper to go on from."""

    codes: Codes
    cursor: int = 0
    chosen: Iterable[int] = ()
    turns: Sequence[int] = ()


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

    Long work is a generator, which yields between slices. With `is_sized`, learning stops at the
    vocabulary size, and not at the merge limit.
    """

    learner: kernels.Learner  # once it is prepared

    def __init__(self, plan: LearningPlan, spelling: Alphabet, is_sized: bool = False) -> None:
        self.plan = plan
        self.spelling = spelling
        self.limits = LearningLimits()
        self.merges: list[Pair] = []
        self.frequencies: list[int] = []  # of the merges that have been made on these words
        self.chosen: frozenset[int] = frozenset()  # the ranks of merges made out of turn
        self.turns: list[int] = []  # for each merge the language that chose it, or NO_TURN
        self.cursor = 0
        self._is_sized = is_sized
        self._listed = WordCounts()  # the words that the learner's indexes refer to
        self._searched = WordCounts()  # the same, without the spaces between their symbols
        self._alphabet: tuple[str, ...] = ()
        self._given: frozenset[str] = frozenset()  # the tokens that a trainer starts with
        self._repeats: list[int] = []  # the ranks of the merges that make one of those again
        self._unspelled_tokens = 0
        self._budget = slice_budget()
        self._adopted = Codes()
        self._codes: Codes | None = None
        self._exhausted = False  # no pair is common enough to follow the last merge
        self._spare: Iterator[Pair] | None = None  # what the trainer goes on with then
        self._moves = 0  # how often the words' symbols have changed
        # Each takes a scan of all pairs or words, so its result is kept until the next move.
        self._top = Memo(_top_pairs)
        self._order = Memo(_word_order)

    def prepare(self) -> Iterator[float]:
        """Give the words to the learner, yielding the share that is done."""
        self.learner, self._listed = yield from self.plan.watched_learner(self.limits.min_frequency)
        self._searched = self._listed
        if start := self.plan.start:
            self._alphabet = tuple(start.tokens)
            self._given = frozenset(self._alphabet)
            self._unspelled_tokens = start.unspelled_tokens(self.plan.words)
            if start.rules.is_segmented:
                words, counts = packed(self._listed)
                self._searched = WordCounts(words.replace(SYMBOL_SEPARATOR.encode(), b""), counts)
        else:
            self._alphabet = tuple(sorted(self.learner.alphabet()))

    @property
    def codes(self) -> Codes:
        """All the merges, those that lie ahead too."""
        if self._codes is None:
            kind = self._adopted if self.plan.start else Codes((), self.spelling.convention)
            self._codes = with_merges(kind, tuple(self.merges), tuple(self.frequencies))
        return self._codes

    @property
    def alphabet(self) -> tuple[str, ...]:
        """The vocabulary's entries that no merge in force makes."""
        made = {"".join(self.merges[rank]) for rank in self._repeats if rank < self.cursor}
        if not made:
            return self._alphabet
        return tuple(token for token in self._alphabet if token not in made)

    @property
    def tokens(self) -> int:
        """The length of all the training text."""
        return self.learner.tokens + self._unspelled_tokens

    @property
    def lengths(self) -> tuple[int, ...]:
        """The length of each of the plan's measured texts."""
        learner = self.learner
        return learner.lengths if isinstance(learner, JointLearner | ParityLearner) else ()

    @property
    def floors(self) -> tuple[int, ...]:
        """The running words of each of those texts, which no merges can make it shorter than."""
        learner = self.learner
        return learner.floors if isinstance(learner, JointLearner | ParityLearner) else ()

    @property
    def turn(self) -> int:
        """The language that chooses the next merge, or NO_TURN if no turns are taken."""
        return self.learner.turn if isinstance(self.learner, ParityLearner) else NO_TURN

    @property
    def _vocab_size(self) -> int:
        """The size of the vocabulary with all the merges."""
        return len(self._alphabet) + len(self.merges) - len(self._repeats)

    @property
    def _room(self) -> int:
        """How many more merges may be learned."""
        if self._is_sized:
            return self.limits.vocab_size - self._vocab_size
        return self.limits.merge_limit - len(self.merges)

    @property
    def stopped(self) -> str | None:
        """Why no merge can follow, if none can."""
        limits = self.limits
        if self.cursor < len(self.merges):
            return None
        if self._room <= 0 and self._is_sized:
            return f"the size of {limits.vocab_size:,} is reached"
        if self._room <= 0:
            return f"the limit of {limits.merge_limit:,} merges is reached"
        if not self._exhausted:
            return None
        if self._is_sized and limits.least_count == 1:
            return f"the text fills only {self._vocab_size:,} of {limits.vocab_size:,}"
        return f"no pair has frequency >= {limits.least_count}"

    def adopt(self, table: Table, limits: LearningLimits) -> Iterator[None]:
        """Take another table for the same words, keeping the merges in force that both share."""
        codes = table.codes
        shared = _shared_length(self.merges[: self.cursor], codes.merges)
        yield from self.seek(shared)
        del self.frequencies[shared:]
        self._replace_from(0, codes.merges, table.turns)
        self._codes = self._adopted = codes
        self.chosen = frozenset(table.chosen)
        self.limits = limits
        self._forget_exhaustion()
        if isinstance(self.learner, ParityLearner):
            self.learner.least_count = self.plan.least_count(limits.min_frequency)
            self._moves += 1

    def _forget_exhaustion(self) -> None:
        self._exhausted = False
        self._spare = None

    def _replace_from(self, rank: int, merges: Sequence[Pair], turns: Sequence[int]) -> None:
        """Replace all the merges from `rank` on. Those beyond `turns` were nobody's turn."""
        self.merges[rank:] = merges
        if self.plan.balance.parity:
            self.turns[rank:] = islice(chain(turns, repeat(NO_TURN)), len(merges))
        if self._given:
            ranked = enumerate(map("".join, merges), rank)
            self._repeats = [earlier for earlier in self._repeats if earlier < rank]
            self._repeats += [later for later, token in ranked if token in self._given]
        self._codes = None

    def seek(self, target: int) -> Iterator[None]:
        """Move to `target`, learning what isn't known yet, or as far as learning goes."""
        while self.cursor != target and not (target > self.cursor and self.stopped):
            self._moves += 1
            if target < self.cursor:
                self.cursor -= self.learner.undo(self.cursor - target, self._budget)
            elif self.cursor < len(self.merges):
                self._replay(self.merges[self.cursor : min(target, self.cursor + MERGES_PER_CALL)])
            else:
                self._learn(min(target - self.cursor, self._room))
            yield

    def _replay(self, merges: list[Pair]) -> None:
        counts = self.learner.replay(merges, self._budget)
        self.frequencies[self.cursor : self.cursor + len(counts)] = counts
        self.cursor += len(counts)

    def _learn(self, limit: int) -> None:
        limit = min(limit, MERGES_PER_CALL)
        least = self.plan.least_count(self.limits.min_frequency)
        learned = self.learner.learn(limit, least, self._budget)
        if not learned:
            self._fill(limit)
            return
        turns = self.learner.turns[self.cursor :] if isinstance(self.learner, ParityLearner) else ()
        self._replace_from(self.cursor, [(left, right) for left, right, _ in learned], turns)
        self.frequencies += [count for _, _, count in learned]
        self.cursor = len(self.merges)

    def _fill(self, limit: int) -> None:
        """Go on with the merges that the trainer has for when no pair is left, if it has any."""
        if self._spare is None:
            self._spare = iter(self.plan.spare_merges(self.merges, self.limits.min_frequency))
        spare = list(islice(self._spare, limit))
        self._exhausted = not spare
        if spare:
            self._replace_from(self.cursor, spare, ())
            self.frequencies += [0] * len(spare)

    def choose(self, pair: Pair) -> Iterator[None]:
        """Merge this pair now. Whatever lay ahead of the cursor is dropped, unless it is next."""
        shown = " ".join(pair)
        if not self.learner.holders(*pair):
            raise BpeError(f"the pair {shown!r} stands nowhere in the corpus now")
        if self.merges[self.cursor : self.cursor + 1] != [pair]:
            *best, count = self.learner.top(1, "")[0]
            least = self.plan.least_count(self.limits.min_frequency)
            self.chosen = frozenset(rank for rank in self.chosen if rank < self.cursor)
            if tuple(best) != pair or count < least:
                self.chosen |= {self.cursor}
            self._replace_from(self.cursor, [pair], [self.turn])
            del self.frequencies[self.cursor :]
            self._forget_exhaustion()
        self._moves += 1
        self._replay([pair])
        yield

    def top(self, limit: int, text: str) -> list[kernels.CountedPair]:
        """List the commonest pairs that hold `text`."""
        return self._top(self.learner, self._moves, limit, text)

    def page(self, start: int, count: int, pair: Pair | None, text: str) -> WordsPage:
        """List some of the words that hold `text`. Those that hold `pair` come first."""
        first, holders = self._order(self.learner, self._moves, self._searched, text, *(pair or ()))
        counts = counts_of(self._listed)
        total = len(first) if text else len(self._listed)
        rows = []
        for row in range(start, min(start + count, total)):
            index = first[row] if row < len(first) else _nth_missing(first, row - len(first))
            rows.append((counts[index], tuple(self.learner.symbols(index))))
        terms = [counts[index] * times for index, times in islice(holders.items(), _MOST_TERMS)]
        return WordsPage(total, tuple(rows), tuple(terms), len(holders))
