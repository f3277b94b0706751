"""Learning a merge table from word counts."""

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from sys import intern

from bpelab import kernels
from bpelab.codes import SEPARATOR, Codes, Convention, end_of, ranks_of, require_plain
from bpelab.errors import BpeError
from bpelab.kernels import CountedPair
from bpelab.support.arguments import check_type, whole_number, wrong_type
from bpelab.words import MAX_COUNT, WordCounts, packed, slices


@dataclass(frozen=True)
class Settings:
    symbols: int = 10_000
    min_frequency: int = 2
    convention: Convention = Convention.ATTACHED
    separator: str = SEPARATOR


def slice_budget() -> int:
    """How many positions the kernels in use visit in about 10 ms."""
    return 150_000 if kernels.active_name() == "native" else 3_000


def new_learner(convention: Convention, floor: int, undoable: bool) -> kernels.Learner:
    if convention is Convention.SEPARATE:
        raise BpeError("codes with a separate word-end symbol (0.1) can be applied, not learned")
    return kernels.active().Learner(end_of(convention), min(max(floor, 1), MAX_COUNT), undoable)


def feed(learner: kernels.Learner, words: WordCounts) -> Iterator[float]:
    """Add the words a slice at a time, yielding the share that is done."""
    done = 0
    for part in slices(words, 2 * slice_budget()):
        try:
            learner.add(*packed(part))
        except OverflowError as error:
            reason = f"too much to learn from ({error}); --min-word-count drops rare words"
            raise BpeError(reason) from error
        done += len(part)
        yield done / len(words)


class Learning:
    """One run of learning, from nothing or on from the table `base`."""

    def __init__(self, words: WordCounts, min_frequency: int, base: Codes) -> None:
        require_plain(base, "learning on")
        self._base = base
        self._min_frequency = min(max(min_frequency, 1), MAX_COUNT)
        self._merges = list(base.merges)
        self._frequencies = array("q")
        # The base's merges are made however rare they are here, so no pair may be dropped.
        self._learner = new_learner(base.convention, 1 if base else min_frequency, False)
        for _ in feed(self._learner, words):
            pass
        while (done := len(self._frequencies)) < len(base):
            ahead = base.merges[done : done + 500]
            self._frequencies.extend(self._learner.replay(ahead, slice_budget()))

    def alphabet(self) -> list[str]:
        return self._learner.alphabet()

    def run(self, symbols: int) -> Iterator[list[CountedPair]]:
        """Learn up to `symbols` merges, yielding them a slice at a time."""
        listed, budget = ranks_of(self._base), slice_budget()
        while (wanted := min(len(self._base) + symbols - len(self._merges), 2000)) > 0:
            merges = self._learner.learn(wanted, self._min_frequency, budget)
            if not merges:
                return
            if listed:  # a base that is out of order can leave one of its own pairs standing
                merges = [merge for merge in merges if merge[:2] not in listed]
            # Symbols recur in many merges, and one string for each saves memory.
            self._merges += [(intern(left), intern(right)) for left, right, _ in merges]
            self._frequencies.extend(count for _, _, count in merges)
            yield merges

    def finish(self) -> Codes:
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
