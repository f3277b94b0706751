"""The `LearningPlan`: from languages' words, a trainer and a balance to a learner."""

from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from bpelab import kernels
from bpelab.codes import Pair
from bpelab.errors import BpeError
from bpelab.kernels.learn_rules import SUBWORD_NMT_RULES
from bpelab.training.balance import NO_BALANCE, Balance, weighting_of
from bpelab.training.slices import feed
from bpelab.words import MAX_COUNT, WordCounts, combine, concatenated, multiplied, ranked

if TYPE_CHECKING:
    from bpelab.schemes.trainers.base import Start, Trainer
    from bpelab.training.languages import Gauge

_FEW_WORDS = 50  # so few are listed in the order in which they were written


class _Unfed(NamedTuple):
    """A learner, and each of the kernels' learners inside it with the words that it is to get."""

    learner: kernels.Learner
    meals: list[tuple[kernels.Learner, WordCounts]]

    def feed(self) -> Iterator[float]:
        """Add all the words, yielding the share that is done."""
        total = sum(len(words) for _, words in self.meals)
        done = 0
        for learner, words in self.meals:
            for share in feed(learner, words):
                yield (done + share * len(words)) / total
            done += len(words)


class Watched(NamedTuple):
    """A learner that can undo, and the words, as it spells them, that its indexes refer to."""

    learner: kernels.Learner
    words: WordCounts


def _for_listing(words: WordCounts) -> WordCounts:
    return words if len(words) <= _FEW_WORDS else ranked(words)


class LearningPlan:
    """What is learned from, and by which rules.

    `texts` has each language's words. For subword-nmt's codes `end` is the word-end marker; for a
    tokeniser with ids there is a `trainer`, whose reading gave the words. `measured` has a text for
    each language, whose length is followed: under parity, its parallel dev text.
    """

    def __init__(
        self,
        texts: Sequence[WordCounts],
        end: str = "",
        *,
        trainer: "Trainer | None" = None,
        balance: Balance = NO_BALANCE,
        measured: Sequence[WordCounts] = (),
    ) -> None:
        self.balance = balance
        self.weighting = weighting_of(balance, texts)
        if balance.parity and (len(measured) != len(texts) or not all(measured)):
            raise BpeError("parity needs a dev text with words in it for each language")
        self.words = combine(map(multiplied, texts, self.weighting.factors))
        self.start: Start | None = trainer.start(self.words) if trainer else None
        self._end = end
        self._texts = texts if balance.parity else ()
        self._measured = measured

    def least_count(self, min_frequency: int) -> int:
        """The learner's count for a minimum frequency, which is one of the weighted text."""
        if min_frequency <= 1:  # no minimum, even for a pair of a language with a weight below 1
            return 1
        return min(min_frequency * self.weighting.scale, MAX_COUNT)

    def _spelled(self, words: WordCounts) -> WordCounts:
        return self.start.spell(words) if self.start else words

    @cached_property
    def _training_texts(self) -> list[WordCounts]:
        """The words of each learner that chooses merges, as it takes them."""
        return [self._spelled(words) for words in self._texts or [self.words]]

    def spare_merges(self, merges: Sequence[Pair], min_frequency: int) -> Sequence[Pair]:
        """Return what the trainer goes on with, if anything, once `merges` have left no pair."""
        if self.start is None or min_frequency > 1:
            return ()
        from bpelab.schemes.trainers.base import FillingStart

        if not isinstance(self.start, FillingStart):
            return ()
        return self.start.spare_merges(self.start.spell(self.words), merges)

    def _new_kernel(self, floor: int, undoable: bool) -> kernels.Learner:
        rules = self.start.rules if self.start else SUBWORD_NMT_RULES
        return kernels.active().Learner(self._end, floor, undoable, rules)

    def _new_gauge(self, words: WordCounts, spelled: WordCounts, undoable: bool) -> "Gauge":
        from bpelab.training.languages import Gauge

        unspelled = self.start.unspelled_tokens(words) if self.start else 0
        return Gauge(self._new_kernel(1, undoable), unspelled, spelled.total + unspelled)

    def _unfed(
        self, texts: list[WordCounts], min_frequency: int, floor: int, undoable: bool
    ) -> _Unfed:
        # Under parity, a language makes the others' merges however rare they are in it.
        learners = [self._new_kernel(1 if self.balance.parity else floor, undoable) for _ in texts]
        meals = list(zip(learners, texts, strict=True))
        if not self._measured:
            return _Unfed(learners[0], meals)
        from bpelab.training.languages import JointLearner, ParityLearner

        gauges = []
        for words in self._measured:
            spelled = self._spelled(words)
            gauges.append(self._new_gauge(words, spelled, undoable))
            meals.append((gauges[-1].learner, spelled))
        if not self.balance.parity:
            return _Unfed(JointLearner(learners[0], gauges), meals)
        sizes = list(map(len, texts))
        return _Unfed(
            ParityLearner(learners, sizes, gauges, self.least_count(min_frequency)), meals
        )

    def batch_learner(self, min_frequency: int, floor: int) -> kernels.Learner:
        """Make a learner for one run. It may drop the pairs with a count under `floor`."""
        unfed = self._unfed(self._training_texts, min_frequency, floor, undoable=False)
        for _ in unfed.feed():
            pass
        return unfed.learner

    def watched_learner(self, min_frequency: int) -> Generator[float, None, Watched]:
        """Make a learner that can be stepped and questioned, yielding the share that is done.

        With `measured` texts it is a `JointLearner` or a `ParityLearner`, which tell their lengths.
        """
        texts = list(map(_for_listing, self._training_texts))
        unfed = self._unfed(texts, min_frequency, floor=1, undoable=True)
        yield from unfed.feed()
        return Watched(unfed.learner, texts[0] if len(texts) == 1 else concatenated(texts))
