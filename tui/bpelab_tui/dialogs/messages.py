"""Dialogs that mostly tell: a question, progress, the help."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding

from bpelab import kernels
from bpelab_tui.dialogs.dialog import Dialog
from bpelab_tui.dialogs.key_list import Entry, KeyList
from bpelab_tui.keys import Key
from bpelab_tui.tasks import ReadingProgress
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line, bar, paragraph
from bpelab_tui.widgets.text_block import TextBlock

_MOVING = (
    Key("", "↑ ↓ j k", "", "Move; also PgUp, PgDn, Home, End and the wheel"),
    Key("", "Ctrl+C", "", "Quit, from anywhere"),
)
_PROGRESS_SECONDS = 0.2
_MEGABYTE = 1e6
_LONGEST_USAGE = 2000  # characters; a longer line is only there to be copied


class Confirm(Dialog[bool]):
    """A question. Yes answers True, and no answers None."""

    BINDINGS = [
        Binding("y,enter", "agree", show=False, priority=True),
        Binding("n", "cancel", show=False),
    ]
    AUTO_FOCUS = "Rows"
    BUTTONS = (("y yes", "agree"), ("n no", "cancel"))

    def __init__(self, heading: str, question: str) -> None:
        super().__init__(heading)
        self._question = question

    def body(self) -> ComposeResult:
        """Yield the question."""
        text = Rows(classes="", selects=False)
        yield text
        text.show_lines(lambda width: paragraph(self._question, width))
        self.stretch(text, lambda: text.count)

    def action_agree(self) -> None:
        """Answer yes."""
        self.close(True)


class Loading(Dialog[bool]):
    """A progress bar, which answers True by itself when `work` ends."""

    BUTTONS = (("Esc cancel", "cancel"),)

    def __init__(
        self, progress: Callable[[], ReadingProgress], work: "asyncio.Future[Any]"
    ) -> None:
        super().__init__("Opening")
        self._progress = progress
        self._work = work
        self._text = TextBlock(grows=True)

    def body(self) -> ComposeResult:
        """Yield the bar."""
        yield self._text

    def on_mount(self) -> None:
        """Start to follow the work."""
        self._work.add_done_callback(lambda _: self.call_later(self._tick))
        self.set_interval(_PROGRESS_SECONDS, self._tick)
        self._text.show(self._draw)

    def _draw(self, width: int) -> list[Line]:
        name, done, total = self._progress()
        amount = f"{done / _MEGABYTE:,.0f}"
        filled = ""
        if total:
            amount += f" of {total / _MEGABYTE:,.0f}"
            filled = bar(done / total, width)
        return [
            *paragraph(f"Counting {name}: {amount} MB" if name else "Reading…", width),
            [(filled, "accent"), ("─" * (width - len(filled)), "line")],
        ]

    def _tick(self) -> None:
        self._text.show(self._draw)
        if self._work.done():
            self.close(True)


class ExportNotes(Dialog[None]):
    """What an export wrote, what its files lack, and any lines that a tool must be given."""

    BINDINGS = [
        Binding("enter", "cancel", show=False, priority=True),
        Binding("y", "copy", show=False),
    ]
    AUTO_FOCUS = "Rows"

    def __init__(self, message: str, notes: Sequence[str], usage: Sequence[str]) -> None:
        super().__init__("Exported")
        self._sentences = [f"{message}.", *(f"Note: {note}." for note in notes)]
        self._usage = usage
        if usage:
            self.BUTTONS = (("y copy the lines", "copy"), *self.BUTTONS)

    def _layout(self, width: int) -> list[Line]:
        lines = [line for text in self._sentences for line in paragraph(text, width)]
        for text in self._usage:
            lines += (
                paragraph(text, width, "dim") if len(text) <= _LONGEST_USAGE else [[(text, "dim")]]
            )
        return lines

    def body(self) -> ComposeResult:
        """Yield the text."""
        text = Rows(classes="", selects=False)
        yield text
        text.show_lines(self._layout)
        self.stretch(text, lambda: text.count)

    def action_copy(self) -> None:
        """Copy the lines in full, and close."""
        if self._usage:
            self.app.copy_to_clipboard("\n".join(self._usage))
            self.close(None)


class Help(Dialog[str]):
    """A few words about a screen, and its keys by section. A click on one answers its action."""

    BINDINGS = [Binding("question_mark,q", "cancel", show=False)]
    AUTO_FOCUS = "Rows"

    def __init__(self, about: str, sections: Mapping[str, Sequence[Key]]) -> None:
        super().__init__("Help")
        self._entries: list[Entry] = [
            *(entry for part in about.split("\n") for entry in ((part, ""), ("", ""))),
            ("A click on a row below does what its key does.", "dim"),
        ]
        for heading, keys in {**sections, "In any list": _MOVING}.items():
            self._entries += [("", ""), (heading, "bold"), *keys]
        self._entries += [("", ""), (f"The {kernels.active_name()} kernels are in use.", "dim")]

    def body(self) -> ComposeResult:
        """Yield the scrolling text."""
        keys = KeyList(self.close, selects=False)
        yield keys
        keys.show_keys(self._entries)
        self.stretch(keys, lambda: keys.count)
