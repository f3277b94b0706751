"""A Textual app that is fit for a remote terminal. It knows nothing of BPE."""

import asyncio
import os
import signal
import sys
from functools import partial

from textual import events
from textual.binding import Binding
from textual.notifications import SeverityLevel
from typing_extensions import override

from bpelab.support.display import visible
from bpelab_tui.tasks import Tasks
from bpelab_tui.terminal.driver import RemoteDriver, is_interrupt
from bpelab_tui.terminal.key_queue import KeyQueue
from bpelab_tui.terminal.textual_private import AppBase, use_terminal_widths

_CONFIRMATION_SECONDS = 3
_PROBLEM_SECONDS = 10
_CHARACTERS_A_SECOND = 15  # a long message stays until it can have been read
_LONGEST_SECONDS = 30
_SEVERITIES: dict[bool | None, SeverityLevel] = {
    None: "information",
    False: "warning",
    True: "error",
}
_SIGNAL_STATUS_BASE = 128  # a shell reports death by signal N as 128 + N


def _locale_is_utf8() -> bool:
    """Say whether the locale is UTF-8.

    Python switches to UTF-8 by itself under LANG=C, so this asks whether it had to.
    """
    is_forced = "PYTHONUTF8" in os.environ or "utf8" in sys._xoptions or sys.version_info >= (3, 15)
    return sys.getfilesystemencoding() == "utf-8" and (is_forced or not sys.flags.utf8_mode)


class TerminalApp(AppBase):
    """An app with our driver, ordered input, signal handling, messages and the clipboard.

    Ctrl+C exits at once, ahead of all queued input and without a question.
    """

    BINDINGS = [Binding("ctrl+z", "suspend_process", show=False, priority=True)]
    ALLOW_SELECT = False
    AUTO_FOCUS = None

    def __init__(self, is_ascii: bool) -> None:
        self.is_ascii = is_ascii or not _locale_is_utf8()
        if os.environ.get("NO_COLOR") == "":  # empty means unset, but Textual takes it for set
            del os.environ["NO_COLOR"]
        use_terminal_widths()
        super().__init__(driver_class=RemoteDriver)
        self.animation_level = "none"
        self.tasks = Tasks(self.tell, self.crash)
        self._key_queue = KeyQueue(self, self.tasks, self.must_wait, self.is_move_key)

    def must_wait(self, event: events.Event) -> bool:
        """Whether work that earlier input began should end before this input acts."""
        return False

    def is_move_key(self, event: events.Event) -> bool:
        """Whether this key only queues work that keeps its order, so that another may follow it."""
        return False

    @property
    def has_queued_input(self) -> bool:
        """Whether a key, a click or a paste has arrived and not yet acted."""
        return not self._key_queue.is_empty

    def leave_on_signals(self) -> None:
        """Exit in good order when the link drops or the process is told to end."""
        if not self.is_headless:
            for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
                leave = partial(self.exit, return_code=_SIGNAL_STATUS_BASE + number)
                asyncio.get_running_loop().add_signal_handler(number, leave)

    @override
    def delay_update(self, delay: float = 0.05) -> None:
        """Do nothing. Textual holds back a screen's first frame; ours is already laid out."""

    @override
    async def on_event(self, event: events.Event) -> None:
        if is_interrupt(event):
            if not self.is_leaving:  # an exit that is under way keeps its status and message
                self.exit()
        elif not self._key_queue.holds_back(event):
            await super().on_event(event)

    def tell(self, message: str, is_error: bool | None = None, topic: str = "") -> None:
        """Show a message for a while: an error (True), a warning (False) or a confirmation.

        It takes the place of any earlier one that has its `topic`.
        """
        text = visible(message)
        if any(notice.message == text for notice in self.notices):
            return
        seconds = _CONFIRMATION_SECONDS if is_error is None else _PROBLEM_SECONDS
        seconds = max(seconds, min(len(text) // _CHARACTERS_A_SECOND, _LONGEST_SECONDS))
        severity = _SEVERITIES[is_error]
        self.notify(text, title=topic, severity=severity, timeout=seconds, markup=False)

    def action_toggle_mouse(self) -> None:
        """Free the mouse for selecting text, or take it back."""
        if driver := self.terminal_driver:
            is_ours = driver.toggle_mouse()
            self.tell("The mouse works here again." if is_ours else "Select text now; M when done.")

    def action_repaint(self) -> None:
        """Send the whole screen again."""
        if isinstance(self.terminal_driver, RemoteDriver):
            self.terminal_driver.repaint()

    @override
    def copy_to_clipboard(self, text: str) -> None:
        """Copy to the clipboard of the machine that the user sits at."""
        from bpelab_tui.terminal import clipboard

        self.remember_copied(text)
        if driver := self.terminal_driver:
            driver.write(clipboard.sequences(text))
            self.tasks.spawn(self.tasks.in_thread(partial(clipboard.through_tmux, text)))
