"""A program on a pseudo-terminal, seen through a terminal emulator and, if asked, a slow link."""

import codecs
import os
import select
import time
from collections import deque

import pexpect
import pyte

RIGHT, LEFT, ESC, ENTER = "\x1b[C", "\x1b[D", "\x1b", "\r"
CTRL_C, CTRL_L, CTRL_P = "\x03", "\x0c", "\x10"
LEFT_TO_RIGHT_MARK = "\u200e"  # takes no cell, and pyte would drop the text after it
WHOLE_ESC = "\x1b[27u"  # Esc in the kitty protocol, which can't be taken with the key after it


def mouse(button, x, y, is_press=True):
    """A mouse report for a cell counted from 0. 0 is the left button, 32 a drag, 64 the wheel."""
    return f"\x1b[<{button};{x + 1};{y + 1}{'M' if is_press else 'm'}"


def click(x, y):
    return mouse(0, x, y) + mouse(0, x, y, is_press=False)


def paste(text):
    return f"\x1b[200~{text}\x1b[201~"


class Terminal:
    """`rate` is in bytes a second; `delay` is the round trip. The link buffers without limit, as
    SSH nearly does. With `answers` off, the terminal ignores questions about its cursor."""

    def __init__(self, command, size=(80, 24), rate=None, delay=0.0, answers=True, **environment):
        variables = {**os.environ, "TERM": "xterm-256color", **environment}
        command = list(map(str, command))
        self.started_at = time.perf_counter()
        self.process = pexpect.spawn(command[0], command[1:], dimensions=size[::-1], env=variables)
        self.screen = pyte.Screen(*size)
        self.received = b""
        self.arrived_at = 0.0
        self._stream = pyte.Stream(self.screen)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._rate, self._delay, self._free_at = rate, delay / 2, 0.0
        self._down, self._up = deque(), deque()
        if answers:
            self.screen.write_process_input = self.send

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.close(force=True)

    @property
    def text(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    @property
    def is_restored(self):
        """Out of the alternate screen, with the cursor shown and the mouse let go."""
        sent = self.received
        pairs = ((b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?1000h", b"?1000l"))
        return all(sent.rfind(undo) > sent.rfind(do) for do, undo in pairs)

    def place_of(self, text):
        """The cell where a text starts, in a row without wide characters."""
        self.until(text)
        rows = self.text.split("\n")
        return next((row.index(text), y) for y, row in enumerate(rows) if text in row)

    def send(self, keys):
        self._up.append((time.perf_counter() + self._delay, keys.encode(errors="surrogateescape")))
        self._deliver_keys()

    def _deliver_keys(self):
        while self._up and self._up[0][0] <= time.perf_counter():
            os.write(self.process.child_fd, self._up.popleft()[1])

    def pump(self, seconds=0.002):
        if select.select([self.process.child_fd], [], [], seconds)[0]:
            try:
                data = os.read(self.process.child_fd, 1 << 16)
            except OSError:  # the program has gone
                data = b""
                time.sleep(seconds)
            now = time.perf_counter()
            self._free_at = max(self._free_at, now) + (len(data) / self._rate if self._rate else 0)
            self._down.append((self._free_at + self._delay, data))
        while self._down and self._down[0][0] <= time.perf_counter():
            self.arrived_at, data = self._down.popleft()
            self.received += data
            self._stream.feed(self._decoder.decode(data).replace(LEFT_TO_RIGHT_MARK, ""))
        self._deliver_keys()

    def idle(self, seconds):
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            self.pump()

    def until(self, condition, timeout=60):
        """Returns when the bytes that met the condition arrived."""
        deadline, seen = time.perf_counter() + timeout, None
        while True:
            if seen != len(self.received) or not isinstance(condition, str):
                seen = len(self.received)
                if condition in self.text if isinstance(condition, str) else condition():
                    return self.arrived_at
            assert time.perf_counter() < deadline, f"never saw {condition!r} in:\n{self.text}"
            self.pump()

    def type(self, keys, then):
        self.send(keys)
        return self.until(then)

    def resize(self, width, height):
        self.screen.resize(height, width)
        self.process.setwinsize(height, width)

    def exit_status(self):
        self.until(lambda: not self.process.isalive())
        self.idle(0.05)
        return self.process.exitstatus
