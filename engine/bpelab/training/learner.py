"""Learning a merge table from word counts."""

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from sys import intern

from bpelab import kernels
from bpelab.codes import Codes, Convention, ranks_of
from bpelab.errors import BpeError
from bpelab.kernels import CountedPair
from bpelab.schemes.alphabet import Alphabet
from bpelab.schemes.base import Task
from bpelab.support.arguments import check_type, whole_number, wrong_type
from bpelab.tokenizer import Tokenizer
from bpelab.words import MAX_COUNT, WordCounts, packed, slices

MERGES_PER_CALL = 2000  # the most that a kernel is asked for at once
_REPLAYS_PER_CALL = 500
_NATIVE_BUDGET = 150_000
_PYTHON_BUDGET = 3_000


@dataclass(frozen=True)
class LearningLimits:
    """When learning stops."""

    merge_limit: int = 10_000
    min_frequency: int = 2

    @property
    def least_count(self) -> int:
        """The minimum frequency, within what a kernel can take."""
        return min(max(self.min_frequency, 1), MAX_COUNT)


def slice_budget() -> int:
    """How many positions the kernels in use visit in about 10 ms."""
    return _NATIVE_BUDGET if kernels.active_name() == "native" else _PYTHON_BUDGET


def learning_alphabet(codes: Codes) -> Alphabet:
    """The alphabet in which to learn on from these codes. Those that can't be are refused."""
    tokenizer = Tokenizer.of(codes)
    tokenizer.require(Task.LEARN)
    return tokenizer.alphabet


def feed(learner: kernels.Learner, words: WordCounts) -> Iterator[float]:
    """Add the words a slice at a time, yielding the share that is done."""
    done = 0
    for batch in slices(words, 2 * slice_budget()):
        try:
            learner.add(*packed(batch))
        except OverflowError as error:
            reason = f"too much to learn from ({error}); --min-word-count drops rare words"
            raise BpeError(reason) from error
        done += len(batch)
        yield done / len(words)


class Learning:
    """One run of learning, from nothing or on from the table `base`."""

    def __init__(self, words: WordCounts, min_frequency: int, base: Codes) -> None:
        self.alphabet = learning_alphabet(base)
        self._base = base
        self._min_frequency = LearningLimits(min_frequency=min_frequency).least_count
        self._merges = list(base.merges)
        self._frequencies = array("q")
        # The base's merges are made however rare they are here, so no pair may be dropped.
        floor = 1 if base else self._min_frequency
        self._learner = kernels.active().Learner(self.alphabet.end, floor, False)
        for _ in feed(self._learner, words):
            pass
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
    learning = Learning(counts, min_frequency, starting_table(extend, convention, "extend"))
    for _ in learning.run(symbols):
        pass
    return learning.finish()
