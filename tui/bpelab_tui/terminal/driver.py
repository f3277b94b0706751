"""Textual's driver, with its frames going through the painter and the pacer."""

import asyncio
import os
import signal
from collections.abc import Sequence
from typing import Any

from rich.color import ColorSystem
from textual import events
from textual.geometry import Offset, Size
from textual.message import Message
from typing_extensions import override

from bpelab_tui.terminal.link import PROBE, Outlet, Pacer
from bpelab_tui.terminal.painter import Painter, Patch, move_to
from bpelab_tui.terminal.textual_private import DriverBase

_TERMS_WITH_256_COLOURS = ("256", "direct", "kitty", "alacritty", "foot", "ghostty", "wezterm")
_BEGIN_FRAME = "\x1b[?2026h"
_END_FRAME = "\x1b[?2026l"
_RESET_LOOK = "\x1b[0m"
# ECMA-48's BDSM. A terminal that reorders right-to-left text would move it across our columns.
_KEEP_OUR_ORDER = "\x1b[8l"
_REORDER_TEXT = "\x1b[8h"
_STALLED_BYTES = 2000  # with more than this unwritten, the terminal has stopped reading
_STALLED_RETRY_SECONDS = 0.02
_LAST_ANSWERS_SECONDS = 1.5
_LAST_OUTPUT_SECONDS = 2.0


def is_interrupt(message: Message) -> bool:
    """Say whether a message is the key Ctrl+C."""
    return isinstance(message, events.Key) and message.key == "ctrl+c"


def _colours() -> ColorSystem | None:
    """Choose the colours to send. The themes use xterm's 256, so more would only cost bytes."""
    if os.environ.get("NO_COLOR"):
        return None
    term = os.environ.get("TERM", "")
    if os.environ.get("COLORTERM") or any(name in term for name in _TERMS_WITH_256_COLOURS):
        return ColorSystem.EIGHT_BIT
    return ColorSystem.STANDARD


class RemoteDriver(DriverBase):
    """A driver that sends only changed cells, and skips frames while the link is behind."""

    def __init__(self, app: Any, **settings: Any) -> None:
        super().__init__(app, **settings)
        self._painter = Painter(_colours(), app.is_ascii)
        self._outlet = Outlet(self._hang_up)
        self._pacer = Pacer()
        self._cursor = Offset()
        self._retry: asyncio.TimerHandle | None = None
        self._is_active = False
        self._is_gone = False
        self._is_interrupted = False

    def _hang_up(self) -> None:
        """Act on a terminal that has gone, whether or not a signal says so."""
        if not self._is_gone:
            self._is_gone = True
            os.kill(os.getpid(), signal.SIGHUP)

    # ---- Output ----

    @override
    def write(self, data: str) -> None:
        self._outlet.write(data)

    @override
    def paint(self, patches: Sequence[Patch], size: Size, cursor: Offset) -> None:
        self._painter.take(patches, size.width, size.height)
        self._cursor = cursor
        self._send()

    def repaint(self) -> None:
        """Send the whole screen again."""
        self._painter.forget()
        self._send()

    def _send(self) -> None:
        """Send what has changed, or try again later if the link is behind."""
        if self._retry:
            self._retry.cancel()
        if not self._is_active:
            return
        delay = self._pacer.delay()
        if self._outlet.unwritten > _STALLED_BYTES:
            delay = max(delay, _STALLED_RETRY_SECONDS)
        if delay:
            self._retry = self.loop.call_later(delay, self._send)
        elif frame := self._painter.difference():
            frame += move_to(self._cursor.x, self._cursor.y)  # input methods open here
            if self.can_synchronize:
                frame = _BEGIN_FRAME + frame + _END_FRAME
            needs_probe = self._pacer.sending(len(frame.encode(errors="replace")))
            self.write(frame + PROBE if needs_probe else frame)

    # ---- Input, on its own thread ----

    @override
    def process_message(self, message: Message) -> None:
        if isinstance(message, events.CursorPosition):
            self._pacer.answered()
            self.loop.call_soon_threadsafe(self._send)
        elif not self._is_interrupted:  # what follows Ctrl+C could only delay the exit
            self._is_interrupted = is_interrupt(message)
            super().process_message(message)

    @override
    def run_input_thread(self) -> None:
        try:
            super().run_input_thread()
        except OSError:
            self._hang_up()
        except MemoryError as error:
            self.crash(error)

    # ---- Starting and stopping ----

    @override
    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.write(_KEEP_OUR_ORDER)
        self._is_active = self.is_reading_input
        self._painter.forget()
        self.loop.call_soon_threadsafe(self._send)

    @override
    def disable_input(self) -> None:
        self._is_active = False
        self._pacer.await_answers(0 if self._is_gone else _LAST_ANSWERS_SECONDS)
        super().disable_input()

    @override
    def stop_application_mode(self) -> None:
        self.write(_RESET_LOOK + _REORDER_TEXT)
        super().stop_application_mode()

    @override
    def close(self) -> None:
        self._outlet.drain(_LAST_OUTPUT_SECONDS)
        super().close()
