"""Keys and clicks that arrive in a burst, as over a slow link, act as if they came one by one."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

from textual import events
from textual.screen import Screen

from bpelab_tui.tasks import Latest, Tasks
from bpelab_tui.terminal.textual_private import AppBase

_CALM_TURNS = 3  # turns of the event loop with nothing to do, after which an event has acted
_EAGER_TURNS = 50  # a wait that outlasts this many turns goes on with naps
_NAP_SECONDS = 0.001
_LONGEST_WAIT_SECONDS = 1.0
_DOUBLE_CLICK_CELLS = 2  # how far a hand may move between the clicks of a double click


def _is_from_terminal(event: events.Event) -> bool:
    """Say whether this is the user's input on its way in, rather than bubbling back up."""
    kinds = events.Key | events.MouseEvent | events.Paste | events.AppFocus | events.AppBlur
    return isinstance(event, kinds) and not event.is_forwarded


def _character(event: events.Event) -> str:
    """Return the printable character that an event types, or an empty string."""
    if isinstance(event, events.Key) and event.is_printable:
        return event.character or ""
    return ""


class _DoubleClicks:
    """Finds the rest of a double click whose first click has opened or closed a screen."""

    def __init__(self, app: AppBase) -> None:
        self._app = app
        self._last_press: events.MouseDown | None = None
        self._aimed_at: Screen[object] | None = None

    def _repeats_last_press(self, press: events.MouseDown) -> bool:
        last = self._last_press
        if last is None or press.time - last.time > self._app.CLICK_CHAIN_TIME_THRESHOLD:
            return False
        return press.screen_offset.get_distance_to(last.screen_offset) <= _DOUBLE_CLICK_CELLS

    def is_stray(self, event: events.Event) -> bool:
        """Say whether an event is part of a click that was aimed at another screen."""
        if isinstance(event, events.Key | events.Paste):
            self._last_press = None
        elif isinstance(event, events.MouseDown):
            if not self._repeats_last_press(event):
                self._aimed_at = self._app.screen
            self._last_press = event
        is_button = isinstance(event, events.MouseDown | events.MouseUp)
        return is_button and self._aimed_at is not self._app.screen


class KeyQueue:
    """Holds each key, click and paste back until the one before it has acted.

    Textual sends a key at once to the widget that has the focus, so the `8` of a quick `t8` would
    miss the prompt that the `t` opens.
    """

    def __init__(
        self,
        app: AppBase,
        tasks: Tasks,
        must_wait: Callable[[events.Event], bool],
        is_move_key: Callable[[events.Event], bool],
    ) -> None:
        """`must_wait` and `is_move_key` are the methods of `TerminalApp`."""
        self._app = app
        self._must_wait = must_wait
        self._is_move_key = is_move_key
        self._waiting: deque[events.Event] = deque()
        self._released: set[events.Event] = set()  # posted to the app, and not yet back here
        self._is_releasing = False
        self._double_clicks = _DoubleClicks(app)
        self._releaser = Latest(tasks, self._release_all)

    @property
    def is_empty(self) -> bool:
        """Whether all input so far has acted."""
        return not (self._waiting or self._released or self._is_releasing)

    def holds_back(self, event: events.Event) -> bool:
        """Queue an event if it is input whose turn has not come. Returns whether it was taken."""
        if not _is_from_terminal(event):
            return False
        if not self._is_open:
            return True
        if event in self._released:
            self._released.remove(event)
            return False
        follows_a_move = self._waiting and isinstance(self._waiting[-1], events.MouseMove)
        if isinstance(event, events.MouseMove) and follows_a_move:
            self._waiting.pop()  # only the end of a drag matters
        self._waiting.append(event)
        self._releaser.request()
        return True

    @property
    def _is_open(self) -> bool:
        return bool(self._app.screen_stack) and not self._app.is_leaving

    def _is_busy(self) -> bool:
        """Say whether the next event would meet a screen that is still changing."""
        return self._app.has_pending_messages or self._must_wait_for_layout()

    def _must_wait_for_app(self) -> bool:
        return bool(self._waiting) and self._must_wait(self._waiting[0])

    def _must_wait_for_layout(self) -> bool:
        """Say whether the next event is the mouse's, while widgets are about to move under it."""
        is_mouse_next = bool(self._waiting) and isinstance(self._waiting[0], events.MouseEvent)
        return is_mouse_next and self._app.has_pending_layout

    async def _wait_for_calm(self) -> None:
        """Wait until the screen is at rest, or has been restless for too long.

        The time that the app asks for doesn't count. Nor can one slow handler use the time up: the
        work that it starts still gets its turns.
        """
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        turns = calm_turns = 0
        while calm_turns < _CALM_TURNS and (turns < _EAGER_TURNS or time.monotonic() < deadline):
            turns += 1
            await asyncio.sleep(0 if turns < _EAGER_TURNS or calm_turns else _NAP_SECONDS)
            if not self._is_open:
                return
            if self._must_wait_for_app():
                deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
                calm_turns = 0
            elif self._is_busy():
                calm_turns = 0
            else:
                calm_turns += 1

    def _take_next(self) -> events.Event:
        """Take the next event. A run of characters bound for an input becomes one paste."""
        typed = []
        focused = self._app.focused
        if focused is not None and focused.check_consume_key("a", "a"):  # it takes letters as text
            while self._waiting and _character(self._waiting[0]):
                typed.append(self._waiting.popleft())
        if len(typed) > 1:
            return events.Paste("".join(map(_character, typed)))
        return typed[0] if typed else self._waiting.popleft()

    def _end_stale_drag(self) -> None:
        """Free the mouse from a widget whose screen a key has left in mid-drag."""
        holder = self._app.mouse_captured
        if holder is not None and self._app.screen not in holder.ancestors_with_self:
            self._app.capture_mouse(None)

    async def _release_all(self) -> None:
        while self._waiting and self._is_open:
            if self._must_wait_for_layout() or self._must_wait_for_app():
                await self._wait_for_calm()
                if not self._is_open:
                    return
            event = self._take_next()
            if self._double_clicks.is_stray(event):
                continue
            self._end_stale_drag()
            self._released.add(event)
            self._app.post_message(event)
            if self._waiting and self._is_move_key(event) and self._is_move_key(self._waiting[0]):
                continue  # a held key catches up, rather than wait for a frame at each repeat
            self._is_releasing = True
            await self._wait_for_calm()
            self._is_releasing = False
