"""A list of any length: only the rows in view are ever made."""

from collections.abc import Callable

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget
from typing_extensions import override

from bpelab_tui.widgets.spans import (
    Line,
    LinesForWidth,
    fit,
    paragraph,
    scroll_mark,
    title,
    to_strip,
    width_of,
)

DrawRow = Callable[[int, int], Line]  # from a row's index and the width

_WHEEL_ROWS = 3
_MARGINS = 2  # cells: the marker and the scroll bar
_FOOTING_START = 3  # cells: the corner, a dash and a space
_LABEL_MARGINS = 4  # cells of the border that stay beside a text in it
_ALL_THE_WAY = 1_000_000_000  # rows


class Rows(Widget, can_focus=True):
    """A list with a selection and a scroll bar, which asks for the rows in view as it draws.

    It scrolls by itself, because Textual's scroll views lay the screen out again when they grow.
    """

    BINDINGS = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", f"move(-{_ALL_THE_WAY})", show=False),
        Binding("end", f"move({_ALL_THE_WAY})", show=False),
        Binding("enter", "choose", show=False),
    ]

    class Moved(Message):
        """The selection or the view has moved, or the size has changed."""

        def __init__(self, rows: "Rows") -> None:
            super().__init__()
            self.rows = rows

        @property
        def control(self) -> "Rows":
            """The list, for `@on` to match."""
            return self.rows

    class Chosen(Message):
        """A row was chosen, with Enter or a double click."""

        def __init__(self, rows: "Rows") -> None:
            super().__init__()
            self.rows = rows
            self.index = rows.index

        @property
        def control(self) -> "Rows":
            """The list, for `@on` to match."""
            return self.rows

    def __init__(
        self, *, id: str | None = None, classes: str = "pane", selects: bool = True
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.selects = selects
        self.count = 0
        self.index = 0  # of the selected row
        self.top = 0  # the index of the first row in view
        self.watcher: Callable[[], None] = lambda: None  # is called when those may have moved
        self._held: tuple[int, int] | None = None  # an index and a top
        self._draw_row: DrawRow = lambda index, width: []
        self._header: Callable[[int], Line] | None = None
        self._layout: LinesForWidth | None = None
        self._empty = ""
        self.footing_actions: dict[str, str] = {}  # of the hints that the bottom border may show
        self._labels = ("", "")

    @property
    def row_width(self) -> int:
        """The cells that a row may use."""
        return max(1, self.size.width - _MARGINS)

    @property
    def label_width(self) -> int:
        """The cells that a text in the border may use."""
        return (self.size.width or self.screen.size.width) - _LABEL_MARGINS

    @property
    def _header_height(self) -> int:
        return 0 if self._header is None else 1

    @property
    def page(self) -> int:
        """The number of rows in view."""
        return max(1, self.size.height - self._header_height)

    @property
    def heading(self) -> str:
        """The text in the top border."""
        return self._labels[0]

    @property
    def is_held(self) -> bool:
        """Whether it stays at one place: see `hold`."""
        return self._held is not None

    @property
    def place(self) -> tuple[int, int]:
        """The selected row and the first in view; while it is held, those that it is held at."""
        return self._held or (self.index, self.top)

    def hold(self, index: int, top: int) -> None:
        """Stay as near to this place as the rows allow, until it is released or moved by hand."""
        self._held = index, top
        self.select(index)

    def release(self) -> None:
        """Let `select` move it again."""
        self._held = None
        self.watcher()

    def label(self, heading: str, footing: str = "") -> None:
        """Set the texts in the top and bottom borders."""
        if (heading, footing) != self._labels:
            self._labels = heading, footing
            self.border_title = title(heading)
            self.border_subtitle = title(footing)

    def show(
        self, count: int, row: DrawRow, header: Callable[[int], Line] | None = None, empty: str = ""
    ) -> None:
        """Show `count` rows, each drawn by `row`; with none, show the text `empty`."""
        self.count = count
        self._draw_row = row
        self._header = header
        self._empty = empty
        self._layout = None
        self.select(self.index)

    def show_lines(self, layout: LinesForWidth, empty: str = "") -> None:
        """Show text that is laid out for the width, and again when that changes."""
        lines = layout(self.row_width)
        self.show(len(lines), lambda index, width: lines[index], empty=empty)
        self._layout = layout

    def select(self, index: int) -> None:
        """Move to a row, without a message. A list that doesn't select scrolls instead."""
        if self._held:
            index, self.top = self._held
        last_top = max(0, self.count - self.page)
        if self.selects:
            self.index = max(0, min(index, self.count - 1))
            # That top has the selection on the last row. A hidden list has no last row yet.
            least_top = self.index - self.page + 1 if self.size.height else 0
            self.top = min(max(self.top, least_top), self.index, last_top)
        else:
            self.top = self.index = max(0, min(index, last_top))
        self.watcher()
        self.refresh()

    def centre_on(self, index: int) -> None:
        """Move to a row, without a message, and put it in the middle of the view."""
        self.top = max(0, index - self.page // 2)
        self.select(index)

    def action_move(self, rows: int) -> None:
        """Move down by this many rows, or up if it is negative."""
        before = self.index
        self.release()
        self.select(self.index + rows)
        if self.index != before:
            self.post_message(self.Moved(self))

    def action_page(self, pages: int) -> None:
        """Move down by this many pages, or up if it is negative."""
        self.top = max(0, self.top + pages * self.page)
        self.action_move(pages * self.page)

    def action_choose(self) -> None:
        """Choose the selected row."""
        if self.count and self.selects:
            self.post_message(self.Chosen(self))

    def on_resize(self) -> None:
        """Lay the text out again, and keep the selection in view."""
        if self._layout:
            self.show_lines(self._layout, self._empty)
        self.select(self.index)
        self.post_message(self.Moved(self))

    def on_mouse_scroll_down(self) -> None:
        """Follow the wheel down."""
        self.action_move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        """Follow the wheel up."""
        self.action_move(-_WHEEL_ROWS)

    def _action_in_footing(self, x: int) -> str | None:
        """The action of the hint at this cell of the bottom border, if there is one."""
        footing = self._labels[1]
        for hint, action in self.footing_actions.items():
            before, found, _ = footing.partition(hint)
            start = _FOOTING_START + width_of([(before, "")])
            if found and start <= x < start + len(hint):
                return action
        return None

    def on_click(self, event: events.Click) -> None:
        """Run a hint, jump along the scroll bar, or select a row; a double click chooses it."""
        if (at := event.get_content_offset(self)) is None:
            is_on_footing = event.y == self.outer_size.height - 1
            if is_on_footing and (action := self._action_in_footing(event.x)):
                self.call_later(self.app.run_action, action, self.screen)
            return
        y = at.y - self._header_height
        if at.x == self.size.width - 1 and self.count > self.page:
            self.action_move(round(y / max(1, self.page - 1) * (self.count - 1)) - self.index)
        elif self.selects and 0 <= y < self.count - self.top:
            self.action_move(self.top + y - self.index)
            if event.chain == 2:
                self.action_choose()

    @override
    def render_line(self, y: int) -> Strip:
        width, height = self.size  # which takes Textual a while to look up
        row_width = max(1, width - _MARGINS)
        theme = self.app.theme
        if not self.count:
            lines = paragraph(self._empty, row_width, "dim")
            return to_strip([(" ", ""), *lines[y]] if y < len(lines) else [], width, theme)
        if self._header and y == 0:
            return to_strip([(" ", ""), *self._header(row_width)], width, theme)
        y -= self._header_height
        index = self.top + y
        is_current = self.selects and index == self.index
        body = self._draw_row(index, row_width) if index < self.count else []
        marker = ("▸" if is_current else " ", "accent" if self.has_focus else "dim")
        mark = scroll_mark(y, self.top, max(1, height - self._header_height), self.count)
        line = [marker, *fit(body, row_width), (mark, "line")]
        return to_strip(line, width, theme, is_current and self.has_focus)
