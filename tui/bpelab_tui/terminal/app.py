"""A Textual app that is fit for a remote terminal. It knows nothing of BPE."""

import asyncio
import os
import signal
import sys
from functools import partial
from typing import Any

from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Input

from bpelab.display import visible
from bpelab_tui.keyboard import Keyboard
from bpelab_tui.tasks import Tasks
from bpelab_tui.terminal.driver import RemoteDriver


def _locale_is_utf8() -> bool:
    """Python switches to UTF-8 by itself under LANG=C, so ask whether it had to."""
    is_forced = "PYTHONUTF8" in os.environ or "utf8" in sys._xoptions or sys.version_info >= (3, 15)
    return sys.getfilesystemencoding() == "utf-8" and (is_forced or not sys.flags.utf8_mode)


class TerminalApp(App[str]):
    """The driver, the order of keys, signals, messages and the clipboard."""

    BINDINGS = [
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
    ]
    ALLOW_SELECT = False
    AUTO_FOCUS = None

    def __init__(self, is_ascii: bool) -> None:
        self.is_ascii = is_ascii or not _locale_is_utf8()
        super().__init__(driver_class=RemoteDriver)
        if self.no_color:  # Textual takes the variable away, and the driver needs it
            os.environ["NO_COLOR"] = "1"
        self.animation_level = "none"
        self.tasks = Tasks(self.tell, self._handle_exception)
        self._keyboard = Keyboard(self, self.tasks)

    def leave_on_signals(self) -> None:
        """Exit in good order when the link drops or the process is told to end."""
        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
                leave = partial(self.exit, return_code=128 + number)
                asyncio.get_running_loop().add_signal_handler(number, leave)

    def _display(self, screen: Screen[Any], renderable: Any) -> None:
        driver = self._driver
        if not (
            isinstance(driver, RemoteDriver) and isinstance(renderable, LayoutUpdate | ChopsUpdate)
        ):
            super()._display(screen, renderable)
        elif self._running and not self._closed and not self._batch_count:
            size = screen.outer_size
            driver.paint(renderable, size, size.clamp_offset(self.cursor_position))

    def delay_update(self, delay: float = 0.05) -> None:
        """Textual holds back the first frame of a screen to hide its layout; ours is settled."""

    async def on_event(self, event: events.Event) -> None:
        if not self._keyboard.holds_back(event):
            await super().on_event(event)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Input):  # the palette's; a blink is traffic
            event.widget.cursor_blink = False

    def tell(self, message: str, is_error: bool | None = None) -> None:
        """An error, a warning, or with None a confirmation."""
        self.notify(
            visible(message),
            severity="error" if is_error else "information" if is_error is None else "warning",
            timeout=3 if is_error is None else 10,
            markup=False,
        )

    def action_toggle_mouse(self) -> None:
        if isinstance(self._driver, RemoteDriver):
            is_ours = self._driver.toggle_mouse()
            self.tell("The mouse works here again." if is_ours else "Select text now; M when done.")

    def action_repaint(self) -> None:
        if isinstance(self._driver, RemoteDriver):
            self._driver.repaint()

    def copy_to_clipboard(self, text: str) -> None:
        from bpelab_tui.terminal import clipboard

        self._clipboard = text
        if isinstance(self._driver, RemoteDriver):
            self._driver.write(clipboard.sequences(text))
            self.tasks.spawn(self.tasks.in_thread(partial(clipboard.through_tmux, text)))
