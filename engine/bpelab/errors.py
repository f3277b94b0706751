"""The one error family, and the one way to warn."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class BpeError(Exception):
    """Bad input. `file` and `line` say where, when that is known."""

    def __init__(self, reason: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(reason, file, line)
        self.reason = reason
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = [self.file] if self.file else []
        if self.line is not None:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.reason}" if place else self.reason


class BpeWarning(UserWarning):
    """The work goes on, but the result may not be what was meant."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that calls it."""


_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def warn(message: str) -> None:
    """Give a warning: to this thread's listener if it has one, and otherwise as a BpeWarning."""
    listener = _listener.get()
    if listener is None:
        warnings.warn(message, BpeWarning, stacklevel=3)
    else:
        listener(message)


class DistinctWarnings:
    """Gives each warning once, however many blocks or workers report it."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def give(self, messages: Iterable[str]) -> None:
        """Warn with each message that hasn't been given yet."""
        for message in messages:
            if message not in self._given:
                self._given.add(message)
                warn(message)


@contextmanager
def warnings_to(listener: Callable[[str], None]) -> Iterator[None]:
    """Send this thread's warnings to `listener`; `warnings.catch_warnings` isn't thread-safe."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def os_errors(action: str, file: str) -> Iterator[None]:
    """Turn the system's errors into ours. A closed pipe is no fault, and passes through."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = error.strerror or str(error)
        raise BpeError(f"cannot {action}: {cause[:1].lower()}{cause[1:]}", file) from error
