"""Learning a merge table from word counts."""

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from sys import intern
from typing import TYPE_CHECKING

from bpelab.codes import Codes, Convention, ranks_of
from bpelab.errors import BpeError
from bpelab.kernels import CountedPair
from bpelab.schemes.alphabet import Alphabet
from bpelab.schemes.base import Task
from bpelab.support.arguments import check_type, whole_number, wrong_type
from bpelab.tokenizer import Tokenizer
from bpelab.training.plan import LearningPlan
from bpelab.training.slices import slice_budget
from bpelab.words import MAX_COUNT, WordCounts

if TYPE_CHECKING:
    from bpelab.training.languages import Standing

MERGES_PER_CALL = 2000  # the most that a kernel is asked for at once
DEFAULT_VOCAB_SIZE = 32_000
_REPLAYS_PER_CALL = 500


@dataclass(frozen=True)
class LearningLimits:
    """When learning stops."""

    merge_limit: int = 10_000
    min_frequency: int = 2
    # For a new tokeniser with ids, this takes the place of the merge limit.
    vocab_size: int = DEFAULT_VOCAB_SIZE

    @property
    def least_count(self) -> int:
        """The minimum frequency, within what a kernel can take."""
        return min(max(self.min_frequency, 1), MAX_COUNT)


def learning_alphabet(codes: Codes) -> Alphabet:
    """The alphabet in which to learn on from these codes. Those that can't be are refused."""
    tokenizer = Tokenizer.of(codes)
    tokenizer.require(Task.LEARN)
    return tokenizer.alphabet


class Learning:
    """One run of learning, from nothing or on from the table `base`."""

    def __init__(self, plan: LearningPlan, min_frequency: int, base: Codes) -> None:
        self.alphabet = learning_alphabet(base)
        self._base = base
        self._min_frequency = plan.least_count(min_frequency)
        self._merges = list(base.merges)
        self._frequencies = array("q")
        # The base's merges are made however rare they are here, so no pair may be dropped.
        floor = 1 if base else self._min_frequency
        self._learner = plan.batch_learner(min_frequency, floor)
        while (done := len(self._frequencies)) < len(base):
            ahead = base.merges[done : done + _REPLAYS_PER_CALL]
            self._frequencies.extend(self._learner.replay(ahead, slice_budget()))

    def letters(self) -> list[str]:
        """The symbols that the words start as."""
        return self._learner.alphabet()

    def run(self, symbols: int) -> Iterator[list[CountedPair]]:
        """Learn up to `symbols` merges, yielding them a slice at a time."""
        listed = ranks_of(self._base)
        budget = slice_budget()
        goal = len(self._base) + symbols
        while len(self._merges) < goal:
            wanted = min(goal - len(self._merges), MERGES_PER_CALL)
            merges = self._learner.learn(wanted, self._min_frequency, budget)
            if not merges:
                return
            if listed:  # a base that is out of order can leave one of its own pairs standing
                merges = [merge for merge in merges if merge[:2] not in listed]
            # Symbols recur in many merges, and one string for each saves memory.
            self._merges += [(intern(left), intern(right)) for left, right, _ in merges]
            self._frequencies.fromlist([count for _, _, count in merges])
            yield merges

    def standing(self) -> "Standing":
        """Where the plan's measured texts stand."""
        from bpelab.training.languages import standing_of

        return standing_of(self._learner)

    def finish(self) -> Codes:
        """End the run, and return the base's merges and the learned ones."""
        del self._learner  # its memory is free again before the table takes more
        return Codes(tuple(self._merges), self._base.convention, tuple(self._frequencies))


def starting_table(codes: Codes | None, convention: Convention | str, name: str) -> Codes:
    """The table that learning starts from: `codes`, the argument `name`, or else an empty one."""
    if codes is not None:
        check_type(codes, Codes, name)
        return codes
    if not isinstance(convention, Convention | str):
        raise wrong_type("convention", "a Convention", convention)
    try:
        return Codes((), Convention(convention))
    except ValueError:
        raise BpeError(f"the convention is 'attached' or 'textbook', not {convention!r}") from None


def learn(
    words: WordCounts | Mapping[str, int],
    symbols: int = 10_000,
    *,
    min_frequency: int = 2,
    convention: Convention | str = Convention.ATTACHED,
    extend: Codes | None = None,
) -> Codes:
    """Learn up to `symbols` merges, stopping early when no pair occurs `min_frequency` times.

    With `extend`, that table and its convention are kept, and the new merges follow it.
    """
    counts = words if isinstance(words, WordCounts) else WordCounts.of(words)
    symbols = whole_number(symbols, "symbols")
    min_frequency = whole_number(min_frequency, "min_frequency")
    base = starting_table(extend, convention, "extend")
    learning = Learning(LearningPlan([counts], learning_alphabet(base).end), min_frequency, base)
    for _ in learning.run(symbols):
        pass
    return learning.finish()
