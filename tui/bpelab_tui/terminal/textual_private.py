"""Every use of Textual's and Rich's private names, behind plain ones.

This is the module to check when either library is upgraded. Each override is marked, so that mypy
reports one whose original has gone.
"""

import asyncio
import codecs
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import rich.cells
from rich.console import RenderableType
from textual import events
from textual._compositor import ChopsUpdate, Compositor, LayoutUpdate
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.css.stylesheet import Stylesheet
from textual.drivers import linux_driver
from textual.drivers.linux_driver import LinuxDriver
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Offset, Region, Size
from textual.message import Message
from textual.notifications import Notification
from textual.screen import Screen
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget
from textual.worker import WorkerFailed
from typing_extensions import override

from bpelab.support.display import char_width
from bpelab.support.limits import explain_shortage
from bpelab_tui.terminal.painter import Patch
from bpelab_tui.terminal.pastes import Pasted, PasteFinder

T = TypeVar("T")

# Clicks with the wheel, drags, and coordinates of any size. Reports of every motion, which Textual
# asks for, would fill a slow link.
_MOUSE_ON = "\x1b[?1000h\x1b[?1002h\x1b[?1006h"
_MOUSE_IN_PIXELS = "\x1b[?1016h"
_MOUSE_OFF = "\x1b[?1002l\x1b[?1000l\x1b[?1006l\x1b[?1016l"
_ESC = "\x1b"
_OTHER_KEYS_AFTER_ESC = "[Obf"  # two start longer sequences; two are how macOS moves by a word
_CODE_POINTS = range(0x110000)
_FIRST_FRAME_WAIT_SECONDS = 0.15  # at most, for a new screen to settle
_RETRY_SECONDS = 0.002
_REPLACED_STYLES = {f"{name}.DEFAULT_CSS" for name in ("App", "Screen", "Widget", "Input")}


class _WidthTable:
    """`char_width` in the shape of Rich's table: sorted rows of (first, last, width)."""

    def __len__(self) -> int:
        return len(_CODE_POINTS)

    def __getitem__(self, row: int) -> tuple[int, int, int]:
        code = _CODE_POINTS[row]
        return code, code, char_width(chr(code))


def use_terminal_widths() -> None:
    """Make Rich, and so Textual's inputs and titles, measure text with `char_width`.

    Rich's own table gives no cell to a spacing mark, so Indic vowel signs would be drawn over.
    """
    widths: Any = _WidthTable()
    table = rich.cells.CellTable("terminal", widths, narrow_to_wide=frozenset())
    rich.cells.load_cell_table = lambda version: table  # type: ignore[attr-defined, assignment]
    rich.cells.get_character_cell_size.cache_clear()
    rich.cells.cached_cell_len.cache_clear()


def _patches(update: LayoutUpdate | ChopsUpdate) -> Iterator[Patch]:
    """Turn a whole or a partial frame of Textual's into plain patches."""
    if isinstance(update, LayoutUpdate):
        for y, strips in enumerate(update.strips, update.region.y):
            yield Patch(update.region.x, y, Strip.join(strips))
        return
    # A row is chopped at the edges of widgets. Outside the spans, a chop may hold what lies behind
    # a widget that was not redrawn.
    for y, start, end in update.spans:
        for x, strip in update.chops[y].items():
            if strip is not None and x < end and x + strip.cell_length > start:
                yield Patch(x, y, strip)


def _has_cell_size(cells: Sequence[int] | None, pixels: Sequence[int] | None) -> bool:
    """Say whether a terminal's report of its size tells how large a cell is. 0 means unknown."""
    return cells is not None and pixels is not None and all(cells) and all(pixels)


def _lenient_decoder(encoding: str) -> Callable[[], codecs.IncrementalDecoder]:
    """Make decoders that keep a stray byte, where Textual's would lose all that was read."""
    return partial(codecs.getincrementaldecoder(encoding), "surrogateescape")


class _Parser(XTermParser):
    """Textual's input parser, without three of its faults.

    It would take what follows an ESC in a paste for keys, divide a click's place by a pixel size
    of 0, and make one key of Esc and a character that a slow link delivers with it.
    """

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        self._pastes = PasteFinder()

    @override
    def feed(self, data: str) -> Iterable[Message]:
        if not data:  # the end of the input
            yield from super().feed(data)
        for part in self._pastes.divide(data):
            if isinstance(part, Pasted):
                yield events.Paste(part.text)
                continue
            for message in super().feed(part):
                if not isinstance(message, events.Paste):  # of the brackets, and so empty
                    yield message

    @override
    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        character = sequence.removeprefix(_ESC)
        is_after_escape = len(sequence) == 2 and len(character) == 1
        if is_after_escape and character.isprintable() and character not in _OTHER_KEYS_AFTER_ESC:
            return [events.Key("escape", _ESC), *super()._sequence_to_key_events(character)]
        return super()._sequence_to_key_events(sequence, alt)

    @override
    def parse_mouse_code(self, code: str) -> Message | None:
        self.mouse_pixels = _has_cell_size(self.terminal_size, self.terminal_pixel_size)
        return super().parse_mouse_code(code)


class DriverBase(LinuxDriver):
    """Textual's Unix driver with a quieter mouse. A subclass sends the frames, in `paint`."""

    def __init__(self, app: "AppBase", **settings: Any) -> None:
        super().__init__(app, **settings)
        linux_driver.XTermParser = _Parser  # type: ignore[attr-defined]
        linux_driver.getincrementaldecoder = _lenient_decoder  # type: ignore[attr-defined, assignment]
        self._crash = app.crash
        self._wants_pixels = False  # whether the parser reads the mouse's place as pixels

    def crash(self, error: Exception) -> None:
        """Hand an error of the input thread to the app."""
        self._app.call_later(self._crash, error)

    def paint(self, patches: Sequence[Patch], size: Size, cursor: Offset) -> None:
        """Show the parts of the screen that were redrawn."""
        raise NotImplementedError

    @property
    def loop(self) -> asyncio.AbstractEventLoop:
        """The app's event loop."""
        return self._loop

    @property
    def is_reading_input(self) -> bool:
        """Whether the input thread runs, which it does not while the job is in the background."""
        return self._key_thread is not None and self._key_thread.is_alive()

    @property
    def can_synchronize(self) -> bool:
        """Whether the terminal can hold a frame back until all of it has arrived (mode 2026)."""
        return self._app._sync_available

    def toggle_mouse(self) -> bool:
        """Give the mouse to the terminal or take it back. Returns whether the app has it."""
        self._disable_mouse_support()
        self._mouse = not self._mouse
        self._enable_mouse_support()
        return self._mouse

    @override
    def process_message(self, message: Message) -> None:
        # Once a terminal reports its size in pixels (mode 2048), Textual reads clicks as pixels.
        if isinstance(message, events.Resize):
            wants_pixels = _has_cell_size(message.size, message.pixel_size)
            if wants_pixels != self._wants_pixels:
                self._wants_pixels = wants_pixels
                self.loop.call_soon_threadsafe(self._renew_mouse_modes)
        super().process_message(message)

    def _renew_mouse_modes(self) -> None:
        if not self.exit_event.is_set():
            self._disable_mouse_support()
            self._enable_mouse_support()

    @override
    def _enable_mouse_support(self) -> None:
        if self._mouse:
            self.write(_MOUSE_ON)
            self._enable_mouse_pixels()

    @override
    def _enable_mouse_pixels(self) -> None:
        if self._mouse and self._wants_pixels:
            self.write(_MOUSE_IN_PIXELS)

    @override
    def _disable_mouse_support(self) -> None:
        self.write(_MOUSE_OFF)

    @override
    def _get_terminal_size(self) -> tuple[int, int]:
        """Ask the terminal. COLUMNS and LINES count only if it does not know its size."""
        with suppress(OSError):
            width, height = os.get_terminal_size(self.fileno)
            if width and height:
                return width, height
        return super()._get_terminal_size()


def _outside(region: Region, hole: Region) -> list[Region]:
    """Return the parts of a region that lie above, below, left and right of a hole."""
    if not region.overlaps(hole):
        return [region]
    hole = hole.intersection(region)
    parts = [
        Region.from_corners(region.x, region.y, region.right, hole.y),
        Region.from_corners(region.x, hole.bottom, region.right, region.bottom),
        Region.from_corners(region.x, hole.y, hole.x, hole.bottom),
        Region.from_corners(hole.right, hole.y, region.right, hole.bottom),
    ]
    return [part for part in parts if part.area]


class _Compositor(Compositor):
    """Draws only the widgets that are foremost in a changed cell. Textual's draws nearly all."""

    _changed: list[Region] | None = None  # while a partial frame is being made

    @override
    def render_partial_update(self) -> ChopsUpdate | None:
        self._changed = list(self._dirty_regions)
        try:
            return super().render_partial_update()
        finally:
            self._changed = None

    @override
    def _get_renders(
        self, crop: Region | None = None
    ) -> Iterable[tuple[Region, Region, list[Strip]]]:
        uncovered = [crop or self.size.region] if self._changed is None else self._changed
        for widget, (region, clip) in self.visible_widgets.items():  # from front to back
            shown = region.intersection(clip)
            if shown.area and any(map(shown.overlaps, uncovered)):
                uncovered = [part for each in uncovered for part in _outside(each, shown)]
                yield region, clip, widget.render_lines(shown.translate(-region.offset))


class ScreenBase(Screen[T]):
    """Textual's screen, without its widgets for tooltips and toasts, and with a whole first frame.

    Textual would draw a new screen several times over, while its widgets find their sizes.
    """

    _has_been_drawn = False
    _first_frame_due: float | None = None
    _next_try: Timer | None = None

    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._compositor = _Compositor()

    @property
    def is_filling(self) -> bool:
        """Whether what the widgets will show is still being worked out."""
        return False

    @property
    def is_acting(self) -> bool:
        """Whether all input should wait, because the screen is carrying out an earlier key."""
        return False

    def holds_back(self, key: str) -> bool:
        """Whether this key should wait a moment for something that it needs."""
        return False

    @override
    def _extend_compose(self, widgets: list[Widget]) -> None:
        pass

    @override
    def _screen_resized(self, size: Size) -> None:
        if self._has_been_drawn or size != self._size:  # a first layout reports its own size
            super()._screen_resized(size)

    def _is_settling(self) -> bool:
        """Say whether the first frame would be out of date in a moment."""
        now = time.monotonic()
        self._first_frame_due = self._first_frame_due or now + _FIRST_FRAME_WAIT_SECONDS
        if now > self._first_frame_due:
            return False
        nodes = self.walk_children(Widget, with_self=True)
        is_moving = any(node.message_queue_size or node._layout_required for node in nodes)
        return is_moving or self.is_filling

    @override
    def _compositor_refresh(self) -> None:
        if self._next_try:
            self._next_try.stop()
            self._next_try = None
        if not self._has_been_drawn and self._is_settling():
            self._next_try = self.set_timer(_RETRY_SECONDS, self._compositor_refresh)
            return
        self._has_been_drawn = True
        super()._compositor_refresh()


class _LeanStylesheet(Stylesheet):
    """A style sheet without Textual's longest default styles, which ours replace.

    They take long to parse, and are matched against each widget whenever the focus moves.
    """

    @override
    def add_source(
        self,
        css: str,
        read_from: tuple[str, str] | None = None,
        is_default_css: bool = False,
        tie_breaker: int = 0,
        scope: str = "",
    ) -> None:
        if read_from is None or read_from[1] not in _REPLACED_STYLES:
            super().add_source(css, read_from, is_default_css, tie_breaker, scope)


class AppBase(App[str]):
    """Textual's app, with its frames going to `DriverBase.paint`. It may exit with a message."""

    _shortage: str | None = None  # why the app is exiting, if memory or threads ran out

    def __init__(self, driver_class: type[DriverBase]) -> None:
        super().__init__(driver_class=driver_class)
        self.stylesheet = _LeanStylesheet(variables=self.get_css_variables())

    @property
    def terminal_driver(self) -> DriverBase | None:
        """The driver, unless the app runs without a terminal."""
        return self._driver if isinstance(self._driver, DriverBase) else None

    @property
    def is_leaving(self) -> bool:
        """Whether the app has been told to exit, or has stopped."""
        return self._exit or not self.is_running

    @property
    def has_pending_messages(self) -> bool:
        """Whether the app or a widget has a message to handle, or a widget is being mounted."""
        if self.message_queue_size:
            return True
        return any(
            (node.message_queue_size or not node._is_mounted) and not node._closing
            for node in self._registry
        )

    @property
    def has_pending_layout(self) -> bool:
        """Whether widgets on the top screen are about to move."""
        return self.screen._layout_required or self._resize_event is not None

    @override
    def get_line_filters(self) -> Sequence[LineFilter]:
        """Leave out the filter for the 16 named colours, which the themes don't use."""
        filters = super().get_line_filters()
        return [each for each in filters if not isinstance(each, ANSIToTruecolor)]

    @override
    def get_default_screen(self) -> Screen[Any]:
        return ScreenBase(id="_default")

    def crash(self, error: Exception) -> None:
        """Restore the terminal and exit: with one line for a shortage, or else a traceback."""
        self._handle_exception(error)

    @override
    def _handle_exception(self, error: Exception) -> None:
        cause = error.error if isinstance(error, WorkerFailed) else error
        self._shortage = self._shortage or explain_shortage(cause)
        if self._shortage is None:
            super()._handle_exception(error)
        else:  # any later error is taken for a consequence
            self.exit(self._shortage, return_code=1)
            self.panic()  # the widget that failed may never handle another message

    def load_styles_of(self, screen: Screen[Any]) -> None:
        """Load a new screen's styles, and say that it has missed no change of them.

        From Python 3.12, Textual starts tasks eagerly, so a screen is composed before Textual would
        load its styles. Textual mends that by parsing all styles twice more, which this saves.
        """
        self._load_screen_css(screen)
        screen._css_update_count = self._css_update_count

    @property
    def notices(self) -> list[Notification]:
        """The messages that have not expired, the oldest first. A title has only its newest."""
        newest = {notice.title: notice for notice in self._notifications}
        return [
            notice
            for notice in self._notifications
            if not notice.title or notice is newest[notice.title]
        ]

    def show_notices(self) -> None:
        """Bring the messages on the screen up to date."""
        raise NotImplementedError

    @override
    def _refresh_notifications(self) -> None:
        if not self._disable_notifications:
            self.show_notices()

    def remember_copied(self, text: str) -> None:
        """Keep a text for Ctrl+V to paste into an input."""
        self._clipboard = text

    @override
    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        driver = self.terminal_driver
        if driver is None or not isinstance(renderable, LayoutUpdate | ChopsUpdate):
            super()._display(screen, renderable)
            return
        if self._running and not self._closed and not self._batch_count:
            size = screen.outer_size
            driver.paint(list(_patches(renderable)), size, size.clamp_offset(self.cursor_position))
        self.post_display_hook()
