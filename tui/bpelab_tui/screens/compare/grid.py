"""The table: a list of rows in which a column is chosen too."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events
from typing_extensions import override

from bpelab_tui.screens.compare.names import shortened, widest
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line, bar, fit, right

_LONGEST_NAME = 28  # cells
_NARROW_NAME = 17  # to which a name is cut, if that brings more columns into view
_WIDEST_COLUMN = 48
_SHORTEST_BAR = 4
_MARK_WIDTH = 1  # of a figure's mark, of the gap after a name, and of an arrow in the header


class Cell(NamedTuple):
    """A figure, with a sign after it if it needs a note, and a bar for its `share`."""

    text: str
    role: str = ""
    mark: str = " "
    share: float | None = None


class GridRow(NamedTuple):
    """A label, and a cell for each column."""

    label: str
    cells: Sequence[Cell]
    is_summary: bool = False


class _Layout(NamedTuple):
    """The widths in cells, and the columns that are in view."""

    label: int
    column: int
    figure: int
    in_view: range


def _fitted_name(name: str, role: str, width: int) -> Line:
    return fit([(shortened(name, width), role)], width)


class Grid(Rows):
    """Rows of cells that scroll sideways. It tells `chosen` the column and the row at once."""

    def __init__(self, chosen: Callable[[int, int], None]) -> None:
        super().__init__(id="grid")
        self._chosen = chosen
        self._names: Sequence[str] = ()
        self._rows: Sequence[GridRow] = ()
        self._column = 0
        self._first = 0  # of the columns in view
        self._name_width = self._label_width = self._figure_width = 0

    def show_cells(
        self, names: Sequence[str], rows: Sequence[GridRow], column: int, row: int, empty: str
    ) -> None:
        """Show rows under the columns' names, and select a cell."""
        self._names = names
        self._rows = rows
        self._column = column
        self._name_width = min(widest(names), _LONGEST_NAME)
        self._label_width = min(widest([each.label for each in rows]), _LONGEST_NAME)
        self._figure_width = widest([cell.text for each in rows for cell in each.cells])
        self.index = row
        self.show(len(rows), self._row, self._heading, empty)

    def _laid_out(self, width: int) -> _Layout:
        """Fit as many columns as there is room for, the chosen one among them."""
        label = min(self._label_width, width // 3) + _MARK_WIDTH
        room = max(1, width - label)
        figure = self._figure_width + _MARK_WIDTH
        least = max(min(self._name_width, _NARROW_NAME), figure + _SHORTEST_BAR) + _MARK_WIDTH
        count = max(1, min(len(self._names), room // least))
        earliest = self._column - count + 1
        self._first = min(max(self._first, earliest), self._column, len(self._names) - count)
        in_view = range(self._first, self._first + count)
        return _Layout(label, min(room // count, _WIDEST_COLUMN), self._figure_width, in_view)

    def _heading(self, width: int) -> Line:
        layout = self._laid_out(width)
        line = [right("‹" if layout.in_view.start else "", layout.label, "accent")]
        for place in layout.in_view:
            role = "accent bold" if place == self._column else "dim"
            line += [
                *_fitted_name(self._names[place], role, layout.column - _MARK_WIDTH),
                (" ", ""),
            ]
        if layout.in_view.stop < len(self._names):
            line[-1] = "›", "accent"
        return line

    def _row(self, index: int, width: int) -> Line:
        layout, row = self._laid_out(width), self._rows[index]
        line = _fitted_name(row.label, "dim" if row.is_summary else "", layout.label - _MARK_WIDTH)
        line.append((" ", ""))
        room = layout.column - layout.figure - 2 * _MARK_WIDTH
        for place in layout.in_view:
            cell = row.cells[place]
            is_chosen = (place, index) == (self._column, self.index)
            role = f"{cell.role} reverse" if is_chosen else cell.role
            drawn = bar(cell.share, room) if cell.share and room > 0 else ""
            spans = [right(cell.text, layout.figure, role), (cell.mark, "warn"), (drawn, "second")]
            line += fit(spans, layout.column)
        return line

    @override
    def action_move(self, rows: int) -> None:
        super().action_move(rows)
        self._chosen(self._column, self.index)

    @override
    def on_click(self, event: events.Click) -> None:
        """Choose the column. The base class is called too, and chooses the row."""
        at = event.get_content_offset(self)
        if at is None or not self.count:
            return
        layout = self._laid_out(self.row_width)
        place = (at.x - _MARK_WIDTH - layout.label) // layout.column
        if 0 <= place < len(layout.in_view):
            self._column = layout.in_view[place]
            self._chosen(self._column, self.index)
