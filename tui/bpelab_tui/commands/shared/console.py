"""What commands print: data on standard output, and all else on standard error."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from bpelab.io.atomic import STDOUT, writing
from bpelab.io.stream import Progress
from bpelab.support.display import text_width, visible

STDOUT_DESCRIPTOR = 1

# In seconds.
_BAR_DELAY = 0.3
_BAR_INTERVAL = 0.1
_LOG_INTERVAL = 5.0
_SHORTEST_TIME = 0.001  # that a rate is worked out from


def say_raw(line: str) -> None:
    """Print a line of a log that scripts compare with subword-nmt's. A terminal gets no escapes."""
    if sys.stderr is None:
        return
    line = visible(line) if sys.stderr.isatty() else line
    with suppress(OSError):
        if hasattr(sys.stderr, "rich_proxied_file"):  # a bar is showing, and stays below
            print(line, file=sys.stderr)
        else:
            sys.stderr.buffer.write(f"{line}\n".encode(errors="backslashreplace"))
            sys.stderr.flush()


def say(line: str) -> None:
    """Print a message on standard error, with control characters made visible."""
    say_raw(visible(line))


def show(lines: Iterable[str]) -> None:
    """Print a report, in UTF-8 whatever the locale."""
    with writing(STDOUT) as write:
        write("".join(f"{visible(line).rstrip()}\n" for line in lines).encode())


def show_json(value: object) -> None:
    """Print JSON, in UTF-8, with nothing in it that a terminal would act on."""
    from bpelab_tui.wording.json_text import safe_json

    with writing(STDOUT) as write:
        write(safe_json(value).encode())


def columns(rows: Sequence[Sequence[str]], alignments: str, indent: str = "") -> list[str]:
    """Lay rows out as lines. `alignments` has a `<` or `>` for each column."""
    rows = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(text_width, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, alignment: str) -> str:
        padding = " " * (width - text_width(cell))
        return cell + padding if alignment == "<" else padding + cell

    return [indent + "  ".join(map(padded, row, widths, alignments)) for row in rows]


class _Meter:
    """Shows the progress that it is called with, as a bar or as plain lines."""

    def __init__(self, label: str, unit: str, as_lines: bool) -> None:
        self._label = label
        self._unit = unit
        self._as_lines = as_lines
        self._start = time.monotonic()
        self._due = self._start + (0 if as_lines else _BAR_DELAY)
        self._latest: tuple[int, int | None] | None = None
        self._bar: Any = None

    def _amount(self, done: float) -> str:
        return f"{done / 1e6:,.1f}" if self._unit == "MB" else f"{done:,.0f}"

    def _describe(self, done: int, total: int | None) -> str:
        rate = self._amount(done / max(time.monotonic() - self._start, _SHORTEST_TIME))
        of_total = f" of {self._amount(total)}" if total else ""
        return f"{self._amount(done)}{of_total} {self._unit}, {rate} {self._unit}/s"

    def _draw(self, done: int, total: int | None) -> None:
        if self._bar is None:
            from rich import progress
            from rich.console import Console

            parts = self._label, progress.BarColumn(), "{task.description}"
            console = Console(stderr=True, markup=False, highlight=False, emoji=False)
            self._bar = progress.Progress(
                *parts, console=console, transient=True, redirect_stdout=False, auto_refresh=False
            )
            self._bar.add_task("", total=total)
            self._bar.start()
        self._bar.update(0, completed=done, description=self._describe(done, total), refresh=True)

    def __call__(self, done: int, total: int | None) -> None:
        self._latest = done, total
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + (_LOG_INTERVAL if self._as_lines else _BAR_INTERVAL)
        if self._as_lines:
            self._latest = None
            say(f"{self._label}: {self._describe(done, total)}")
        else:
            self._draw(done, total)

    def close(self) -> None:
        """Remove the bar, or log the last progress that hasn't been logged."""
        if self._bar:
            self._bar.stop()
        elif self._as_lines and self._latest:
            say(f"{self._label}: {self._describe(*self._latest)}")


@contextmanager
def meter(label: str, unit: str, as_lines: bool, bar: bool = True) -> Iterator[Progress | None]:
    """Show progress: as a bar on a terminal, once the work has lasted a moment, or as lines."""
    if not (as_lines or (bar and sys.stderr and sys.stderr.isatty())):
        yield None
        return
    shown = _Meter(label, unit, as_lines)
    try:
        yield shown
    finally:
        shown.close()
