"""Remembering the latest result of a slow function whose arguments are too large to compare."""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


def are_same(these: Sequence[object], those: Sequence[object]) -> bool:
    """Whether both hold the very same objects. Numbers and strings need only be equal."""
    if len(these) != len(those):
        return False
    return all(
        this is that or (isinstance(this, int | str) and this == that)
        for this, that in zip(these, those, strict=True)
    )


class Memo(Generic[T]):
    """A function that runs again only when it gets other arguments than the last time.

    Arguments are compared by `are_same`. A second thread waits for the first one's result.
    """

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        self._latest: tuple[tuple[object, ...], T] | None = None
        self._lock = threading.Lock()

    def known(self, *arguments: object) -> T | None:
        """The result for these arguments if it is at hand, and otherwise None."""
        latest = self._latest
        return latest[1] if latest and are_same(latest[0], arguments) else None

    def __call__(self, *arguments: object) -> T:
        """Return the function's result, which is worked out only for new arguments."""
        with self._lock:
            if self._latest is None or not are_same(self._latest[0], arguments):
                self._latest = arguments, self._function(*arguments)
            return self._latest[1]
