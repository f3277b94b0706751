"""Output that never blocks the app, and never runs far ahead of a slow link."""

import threading
import time
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue

from bpelab.errors import BpeError
from bpelab.io.atomic import STDOUT, writing
from bpelab.support.limits import start_thread

PROBE = "\x1b[6n"  # asks for the cursor's position; the answer shows that all before it arrived
SLOWEST_RATE = 26_000  # bytes a second that are assumed to get through: 256 kbit/s, less overhead
WINDOW = 4_000  # a frame waits while more than this may still be on its way
_MOST_PROBES = 8  # that wait for an answer at one time
_SILENT_TERMINAL_SECONDS = 0.3  # the wait at exit for a terminal that has never answered
_POLL_SECONDS = 0.002


class Outlet:
    """Writes on a thread of its own, since a terminal that stops reading blocks the writer."""

    def __init__(self, on_hang_up: Callable[[], None]) -> None:
        self._on_hang_up = on_hang_up
        self._queue: SimpleQueue[bytes] = SimpleQueue()
        self._queued = 0
        self._written = 0
        start_thread(threading.Thread(target=self._pump, name="bpelab-output", daemon=True))

    @property
    def unwritten(self) -> int:
        """The number of bytes that the terminal has yet to take."""
        return self._queued - self._written

    def write(self, text: str) -> None:
        """Queue text for the terminal, and return at once."""
        data = text.encode(errors="replace")
        self._queued += len(data)
        self._queue.put(data)

    def _pump(self) -> None:
        with writing(STDOUT) as write:
            while True:
                data = self._queue.get()
                try:
                    write(data)
                except (BpeError, BrokenPipeError):
                    self._on_hang_up()
                self._written += len(data)

    def drain(self, seconds: float) -> None:
        """Wait until all is written, for at most this long."""
        deadline = time.monotonic() + seconds
        while self.unwritten and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


class Pacer:
    """Estimates how far behind the link is, and so when the next frame may go.

    SSH buffers megabytes, so a slow link gives no sign of being behind. Bytes are taken to
    arrive at the slowest rate, unless the terminal's answer to a probe shows that they are there.
    """

    def __init__(self) -> None:
        self._sent = 0
        self._arrived = 0.0
        self._checked = time.monotonic()
        self._probes: deque[int] = deque()
        self._answers = 0

    def _in_flight(self) -> float:
        now = time.monotonic()
        self._arrived = min(self._sent, self._arrived + (now - self._checked) * SLOWEST_RATE)
        self._checked = now
        return self._sent - self._arrived

    def delay(self) -> float:
        """Seconds until the next frame may go."""
        return max(0.0, (self._in_flight() - WINDOW) / SLOWEST_RATE)

    def sending(self, size: int) -> bool:
        """Note a frame; say whether a probe should follow it."""
        in_flight = self._in_flight() + size
        self._sent += size
        if in_flight < WINDOW / 2 or len(self._probes) >= _MOST_PROBES:
            return False
        self._probes.append(self._sent)
        return True

    def answered(self) -> None:
        """Note the answer to the oldest probe."""
        if self._probes:
            self._answers += 1
            self._arrived = max(self._arrived, self._probes.popleft())

    def await_answers(self, seconds: float) -> None:
        """Wait for the answers to all probes: one that came after exit would go to the shell."""
        if not self._answers:
            seconds = min(seconds, _SILENT_TERMINAL_SECONDS)
        deadline = time.monotonic() + seconds
        while self._probes and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        self._probes.clear()
