"""Long work for a learner, in slices between which a screen can be drawn."""

from collections.abc import Iterator

from bpelab import kernels
from bpelab.errors import BpeError
from bpelab.words import WordCounts, packed, slices

_NATIVE_BUDGET = 150_000
_PYTHON_BUDGET = 3_000


def slice_budget() -> int:
    """How many positions the kernels in use visit in about 10 ms."""
    return _NATIVE_BUDGET if kernels.active_name() == "native" else _PYTHON_BUDGET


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
