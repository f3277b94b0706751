"""Learners for several languages. They are made of kernels' learners, and can stand in for one."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from bpelab import kernels
from bpelab.kernels.protocols import CountedPair, Pair

_WHOLE_BUDGET = 1 << 62
_FAIR_RATIO = 1.1
_WORK_OF_A_TURN = 100  # for each learner, in the units of a budget


class Gauge(NamedTuple):
    """A text whose length is followed, as the merges are made in it too."""

    learner: kernels.Learner
    unspelled_tokens: int  # those that the learner doesn't hold
    floor: int  # its length if every word were one token

    @property
    def length(self) -> int:
        """The text's running tokens now."""
        return self.learner.tokens + self.unspelled_tokens


class Standing(NamedTuple):
    """Where the languages stand. The fields are empty if no text is measured."""

    lengths: tuple[int, ...] = ()
    turns: tuple[int, ...] = ()  # under parity, the language whose turn each merge was
    floors: tuple[int, ...] = ()  # the lengths that no merges can go below

    def held_back(self) -> list[int]:
        """The languages whose words alone are well more than the shortest language's tokens."""
        shortest = min(self.lengths, default=0)
        return [n for n, floor in enumerate(self.floors) if floor > _FAIR_RATIO * shortest]


def standing_of(learner: kernels.Learner) -> Standing:
    """Return where the languages of any learner stand."""
    if isinstance(learner, _Languages):
        return Standing(learner.lengths, tuple(learner.turns), learner.floors)
    return Standing()


class _Languages:
    """Keeps several learners in step: every merge is made in all, and taken back in all."""

    def __init__(self, learners: Sequence[kernels.Learner], gauges: Sequence[Gauge]) -> None:
        self._learners = learners
        self._gauges = gauges
        self._all = [*learners, *(gauge.learner for gauge in gauges)]
        self.floors = tuple(gauge.floor for gauge in gauges)
        self.turns: list[int] = []  # whose turn each merge in force was, if turns are taken

    @property
    def tokens(self) -> int:
        """The number of symbols in all the training text."""
        return sum(learner.tokens for learner in self._learners)

    @property
    def lengths(self) -> tuple[int, ...]:
        """The length of each language's measured text, in tokens."""
        return tuple(gauge.length for gauge in self._gauges)

    def add(self, words: bytes, counts: bytes, /) -> None:
        """Refuse words: each language's learner has its own."""
        raise TypeError("add words to a language's own learner")

    def _follow(self, leader: kernels.Learner, merges: Sequence[Pair]) -> None:
        """Make in all the other learners the merges that one has made."""
        for learner in self._all:
            if learner is not leader:
                learner.replay(merges, _WHOLE_BUDGET)

    def undo(self, limit: int, budget: int, /) -> int:
        """Take back up to `limit` of the latest merges, and return how many were taken back."""
        first, *others = self._all
        undone = first.undo(limit, budget // len(self._all))
        for learner in others:
            learner.undo(undone, _WHOLE_BUDGET)
        del self.turns[len(self.turns) - undone :]
        return undone

    def alphabet(self) -> list[str]:
        """Return the symbols that the training words had before any merge."""
        return list(dict.fromkeys(s for learner in self._learners for s in learner.alphabet()))


class JointLearner(_Languages):
    """Learns on the languages' words added up, and follows the length of each language."""

    turn = None  # no language chooses

    def __init__(self, learner: kernels.Learner, gauges: Sequence[Gauge]) -> None:
        super().__init__([learner], gauges)
        self._learner = learner
        self.best_count = learner.best_count
        self.top = learner.top
        self.holders = learner.holders
        self.symbols = learner.symbols

    def learn(self, limit: int, min_frequency: int, budget: int, /) -> list[CountedPair]:
        """Merge the best pair up to `limit` times; return the merges with their counts."""
        learned = self._learner.learn(limit, min_frequency, budget // 2)
        self._follow(self._learner, [(left, right) for left, right, _ in learned])
        return learned

    def replay(self, merges: Sequence[Pair], budget: int, /) -> list[int]:
        """Make the given merges in order, and return the count of each one that was made."""
        counts = self._learner.replay(merges, budget // 2)
        self._follow(self._learner, merges[: len(counts)])
        return counts


class ParityLearner(_Languages):
    """Parity-aware learning (Foroutan et al. 2025, arXiv 2508.04796).

    It is the turn of the language whose parallel dev text is longest in tokens; of two that tie,
    the first. Its commonest training pair is merged in all the languages. A language that has no
    pair with `least_count` is passed over.

    Pairs and their counts are always those of the language whose turn it is. Words are numbered
    through all the languages, which have `sizes` of them.
    """

    def __init__(
        self,
        learners: Sequence[kernels.Learner],
        sizes: Sequence[int],
        gauges: Sequence[Gauge],
        least_count: int,
    ) -> None:
        super().__init__(learners, gauges)
        self._first_words = [0, *accumulate(sizes)]
        self.least_count = least_count

    @property
    def turn(self) -> int:
        """The language that chooses next. If none has a pair left, the longest."""
        lengths = self.lengths
        longest_first = sorted(range(len(lengths)), key=lambda language: -lengths[language])
        for language in longest_first:
            if self._learners[language].best_count() >= self.least_count:
                return language
        return longest_first[0]

    def _turns_within(self, budget: int) -> int:
        return 1 + budget // (_WORK_OF_A_TURN * len(self._all))

    def best_count(self) -> int:
        """Return the count of the pair that would be merged next."""
        return self._learners[self.turn].best_count()

    def learn(self, limit: int, min_frequency: int, budget: int, /) -> list[CountedPair]:
        """Take up to `limit` turns; return the merges with their counts."""
        self.least_count = min_frequency
        learned: list[CountedPair] = []
        for _ in range(min(limit, self._turns_within(budget))):
            turn = self.turn
            merges = self._learners[turn].learn(1, min_frequency, 0)
            if not merges:
                break
            self._follow(self._learners[turn], [merges[0][:2]])
            self.turns.append(turn)
            learned += merges
        return learned

    def replay(self, merges: Sequence[Pair], budget: int, /) -> list[int]:
        """Make the given merges in order, and return the count of each one that was made."""
        counts: list[int] = []
        for pair in merges[: self._turns_within(budget)]:
            turn = self.turn
            counts += self._learners[turn].replay([pair], 0)
            self._follow(self._learners[turn], [pair])
            self.turns.append(turn)
        return counts

    def top(self, limit: int, containing: str, /) -> list[CountedPair]:
        """Return up to `limit` pairs whose text holds `containing`, best first."""
        return self._learners[self.turn].top(limit, containing)

    def holders(self, left: str, right: str, /) -> list[int]:
        """Return the index of the word for each occurrence of the pair, in ascending order."""
        turn = self.turn
        first = self._first_words[turn]
        return [first + word for word in self._learners[turn].holders(left, right)]

    def symbols(self, word: int, /) -> list[str]:
        """Return the present symbols of the word with this index."""
        language = bisect_right(self._first_words, word) - 1
        return self._learners[language].symbols(word - self._first_words[language])
