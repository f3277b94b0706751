"""A text's tokens in rows, each above its id. One of them is chosen.

│In │␣  │202  │4  │␣token┊isers
 644 220▸2366  19  4037   12349
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget
from typing_extensions import override

from bpelab_tui.widgets.spans import Line, fit, scroll_mark, to_strip

_LINES_IN_A_ROW = 2
_ALL_THE_WAY = 1_000_000_000  # tokens


class Tile(NamedTuple):
    """A token as it is drawn."""

    edge: str  # one cell, for the boundary before it
    text: str
    label: str
    width: int  # the cells of the text or the label, whichever is wider
    ends_line: bool


class TokenFlow(Widget, can_focus=True):
    """Tiles that flow like text. Only the rows in view are drawn."""

    BINDINGS = [
        Binding("left,h", "step(-1)", show=False),
        Binding("right,l", "step(1)", show=False),
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", f"step(-{_ALL_THE_WAY})", show=False),
        Binding("end", f"step({_ALL_THE_WAY})", show=False),
        Binding("enter", "open", show=False),
    ]

    class Moved(Message):
        """Another token was chosen."""

    class Opened(Message):
        """The chosen token is to be opened, after Enter or a double click."""

    class Reflowed(Message):
        """The tokens were laid out for a new size."""

    def __init__(self) -> None:
        super().__init__()
        self.index = 0  # of the chosen token
        self._tiles: Sequence[Tile] = ()
        self._starts: list[int] = []  # each row's first token
        self._top = 0  # the first row in view

    @property
    def line_count(self) -> int:
        """The lines that all the tokens take."""
        return _LINES_IN_A_ROW * len(self._starts)

    @property
    def _row_width(self) -> int:
        return max(2, (self.size.width or self.app.size.width) - 2)  # a margin, a scroll bar

    @property
    def _page(self) -> int:
        return max(1, self.size.height // _LINES_IN_A_ROW)

    @property
    def _chosen_row(self) -> int:
        return max(0, bisect_right(self._starts, self.index) - 1)

    def show(self, tiles: Sequence[Tile], index: int) -> None:
        """Show these tokens, and choose one of them."""
        self._tiles = tiles
        self._starts = []
        width = self._row_width
        room = 0
        for place, tile in enumerate(tiles):
            if tile.width >= room:
                self._starts.append(place)
                room = width
            room = 0 if tile.ends_line else room - tile.width - 1
        self._choose(index)

    def _choose(self, index: int) -> None:
        self.index = max(0, min(index, len(self._tiles) - 1))
        row = self._chosen_row
        last_top = max(0, len(self._starts) - self._page)
        self._top = min(max(self._top, row - self._page + 1), row, last_top)
        self.refresh()

    def on_resize(self) -> None:
        """Lay the tokens out again."""
        self.show(self._tiles, self.index)
        self.post_message(self.Reflowed())

    def _places_in(self, row: int) -> range:
        starts = self._starts
        if row >= len(starts):
            return range(0)
        return range(starts[row], starts[row + 1] if row + 1 < len(starts) else len(self._tiles))

    def _choose_at(self, row: int, column: int) -> None:
        """Choose the token in that cell, or else the nearest."""
        places = self._places_in(max(0, min(row, len(self._starts) - 1)))
        for place in places:
            column -= self._tiles[place].width + 1
            if column < 0 or place == places[-1]:
                self.action_step(place - self.index)
                return

    def action_step(self, tokens: int) -> None:
        """Choose a later token, or with a negative number an earlier one."""
        before = self.index
        self._choose(before + tokens)
        if self.index != before:
            self.post_message(self.Moved())

    def action_move(self, rows: int) -> None:
        """Move down by this many rows, or up if it is negative."""
        row = self._chosen_row
        earlier = self._tiles[self._places_in(row).start : self.index]
        self._choose_at(row + rows, sum(tile.width + 1 for tile in earlier))

    def action_page(self, pages: int) -> None:
        """Move down by this many pages, or up if it is negative."""
        self.action_move(pages * self._page)

    def action_open(self) -> None:
        """Open the chosen token."""
        if self._tiles:
            self.post_message(self.Opened())

    def on_mouse_scroll_down(self) -> None:
        """Follow the wheel down."""
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        """Follow the wheel up."""
        self.action_move(-1)

    def on_click(self, event: events.Click) -> None:
        """Jump along the scroll bar, or choose a token; a double click opens it."""
        rows = len(self._starts)
        if event.x == self.size.width - 1 and rows > self._page:
            self._choose_at(round(event.y / max(1, self.size.height - 1) * (rows - 1)), 0)
            return
        self._choose_at(self._top + event.y // _LINES_IN_A_ROW, event.x - 1)
        if event.chain == 2:
            self.action_open()

    def _text_of(self, place: int) -> Line:
        tile = self._tiles[place]
        role = "second bold" if place % 2 else "accent bold"
        if place == self.index and self.has_focus:
            role += " reverse"
        return [(tile.edge, "dim"), *fit([(tile.text, role)], tile.width)]

    def _label_of(self, place: int) -> Line:
        tile = self._tiles[place]
        label = tile.label.ljust(tile.width)
        if place == self.index:
            return [("▸", "accent"), (label, "bold")]
        return [(f" {label}", "dim")]

    @override
    def render_line(self, y: int) -> Strip:
        row, part = divmod(y, _LINES_IN_A_ROW)
        draw = self._label_of if part else self._text_of
        is_whole_row = row < self._page  # a token is never shown without its id
        places = self._places_in(self._top + row) if is_whole_row else ()
        line = [span for place in places for span in draw(place)]
        mark = scroll_mark(row, self._top, self._page, len(self._starts))
        line = [(" ", ""), *fit(line, self._row_width), (mark, "line")]
        return to_strip(line, self.size.width, self.app.theme)
