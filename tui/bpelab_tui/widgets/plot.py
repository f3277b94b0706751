"""One chart in a pane, with ticks, named marks and a cursor that the mouse can move."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget
from typing_extensions import override

from bpelab_tui.widgets.braille import Cell, braille_line
from bpelab_tui.widgets.spans import Line, Span, right, title, to_strip
from bpelab_tui.wording.charts import Chart

_CELLS_PER_TICK = 6  # along the horizontal axis
_ROWS_PER_TICK = 2
_LEAST_WIDTH = 4


@dataclass(frozen=True)
class _Drawing:
    """A chart at one size, without its cursor."""

    margin: int  # the cells left of the canvas
    width: int  # of the canvas
    labels: list[Line]  # for each of its rows, the vertical axis
    cells: dict[Cell, Span]
    axis: Line


def _column(share: float, width: int) -> int:
    return round(share * (width - 1))


def _horizontal_axis(chart: Chart, margin: int, width: int) -> Line:
    """The line under the canvas. Each tick's text stands on it, centred where there is room."""
    line: Line = [(" " * (margin - 1) + "└", "line")]
    used = 0
    for share, text in chart.x.ticks(max(2, width // _CELLS_PER_TICK)):
        start = max(0, min(_column(share, width) - len(text) // 2, width - len(text)))
        if start > used or not used:
            line += [("─" * (start - used), "line"), (text, "dim")]
            used = start + len(text)
    return [*line, ("─" * (width - used), "line")]


def _add_marks(chart: Chart, cells: dict[Cell, Span], width: int, height: int) -> None:
    """Draw each mark as a dotted line, with its name beside it in the row that has most room."""
    columns = [_column(chart.x.scale.share(mark.value), width) for mark in chart.marks]
    for column in columns:
        for row in range(height):
            cells.setdefault((row, column), ("┊", "good"))
    for mark, column in zip(chart.marks, columns, strict=True):
        size = len(mark.name)
        starts = [start for start in (column + 1, column - size) if 0 <= start <= width - size]
        places = [(row, start) for row in range(height) for start in starts or [0]]
        row, start = min(
            places, key=lambda at: sum((at[0], at[1] + n) in cells for n in range(size))
        )
        for offset, char in enumerate(mark.name[:width]):
            cells[row, start + offset] = char, "good"


@lru_cache(8)
def _draw(chart: Chart, full_width: int, height: int, role: str) -> _Drawing:
    scale = chart.y.scale
    if scale.is_log:
        values = scale.ticks(max(2, (height + 1) // _ROWS_PER_TICK))
    else:
        scale, values = scale.on_rows(height)
    ticks = {round((1 - scale.share(v)) * (height - 1)): chart.y.tick_text(v) for v in values}
    margin = max(map(len, ticks.values()), default=0) + 2
    width = max(_LEAST_WIDTH, full_width - margin - 1)
    labels = [
        [right(ticks.get(row, ""), margin - 1, "dim"), ("┤" if row in ticks else "│", "line")]
        for row in range(height)
    ]
    points = [(chart.x.scale.share(across), scale.place(up)) for across, up in chart.points]
    cells = {cell: (dots, role) for cell, dots in braille_line(points, width, height).items()}
    _add_marks(chart, cells, width, height)
    return _Drawing(margin, width, labels, cells, _horizontal_axis(chart, margin, width))


class Plot(Widget, can_focus=True):
    """Shows a chart. A click or a drag asks for the setting under the mouse."""

    class Pointed(Message):
        """The mouse asks for this value on the chart's horizontal axis."""

        def __init__(self, chart: Chart, value: int) -> None:
            super().__init__()
            self.chart = chart
            self.value = value

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self.chart: Chart | None = None
        self._subject = ""
        self._cursor: int | None = None
        self._is_stale = True
        self._is_dragging = False

    def show(self, chart: Chart | None, subject: str, cursor: int | None) -> None:
        """Show a chart of `subject`, with the cursor at that value on its horizontal axis.

        With None, the last chart stays, dimmed and without a cursor, until the next is ready.
        """
        before = self.chart, self._subject, self._is_stale
        self._is_stale = chart is None
        if chart:
            self.chart, self._subject = chart, subject
        if (self.chart, self._subject, self._is_stale) != before:
            self.border_title = title(self.chart.y.label if self.chart else "")
            axis = f"{self._subject} by {self.chart.x.label}".strip() if self.chart else ""
            self.border_subtitle = title("updating…" if self._is_stale else axis)
        elif self._cursor_column(cursor) == self._cursor_column(self._cursor):
            self._cursor = cursor
            return
        self._cursor = cursor
        self.refresh()

    def _cursor_column(self, cursor: int | None) -> int | None:
        if cursor is None or self.chart is None or self._is_stale or not self.size:
            return None
        return _column(self.chart.x.scale.share(cursor), self._drawing(self.chart).width)

    def _drawing(self, chart: Chart) -> _Drawing:
        role = "line" if self._is_stale else "accent"
        return _draw(chart, self.size.width, max(2, self.size.height - 1), role)

    def _row(self, chart: Chart, row: int) -> Line:
        drawing = self._drawing(chart)
        if row >= len(drawing.labels):
            return drawing.axis if row == len(drawing.labels) else []
        cells = [drawing.cells.get((row, column), (" ", "")) for column in range(drawing.width)]
        if (column := self._cursor_column(self._cursor)) is not None:
            text, _ = cells[column]
            cells[column] = ("│", "second") if text in " ┊" else (text, "second bold")
        runs = groupby(cells, key=lambda cell: cell[1])
        return drawing.labels[row] + [
            ("".join(text for text, _ in run), role) for role, run in runs
        ]

    def _waiting_row(self, row: int) -> Line:
        """A row of the pane before its first chart is ready."""
        is_middle = row == (self.size.height - 1) // 2
        return [("Working…".center(self.size.width), "dim")] if is_middle else []

    @override
    def render_line(self, y: int) -> Strip:
        line = self._row(self.chart, y) if self.chart else self._waiting_row(y)
        return to_strip(line, self.size.width, self.app.theme)

    def _point(self, event: events.MouseEvent) -> None:
        if self.chart:
            drawing = self._drawing(self.chart)
            column = event.screen_x - self.content_region.x - drawing.margin
            value = self.chart.x.scale.value(column / (drawing.width - 1))
            self.post_message(self.Pointed(self.chart, value))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Start a drag, unless the click is on the border."""
        if event.get_content_offset(self) is not None:
            self._is_dragging = True
            self.capture_mouse()
            self._point(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        """Follow a drag."""
        if self._is_dragging:
            self._point(event)

    def on_mouse_up(self) -> None:
        """End a drag."""
        self._is_dragging = False
        self.release_mouse()

    def on_mouse_release(self) -> None:
        """End a drag from which the mouse was taken away."""
        self._is_dragging = False
