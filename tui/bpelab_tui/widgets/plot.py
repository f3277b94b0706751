"""Curves with a cursor and named marks. plotext draws the curves, once; the cursor goes on top."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import plotext
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from bpelab_tui.widgets.spans import Line, Span, title, to_strip, wrap


@dataclass(frozen=True)
class Curve:
    """A named line whose points run from 0 to 1 across. It fills the height with its own range."""

    name: str
    extent: str
    points: tuple[tuple[float, float], ...]
    is_dotted: bool = False  # so that two curves differ in more than colour

    @property
    def key(self) -> str:
        """The character that stands for the curve in the legend."""
        return "•" if self.is_dotted else "⠒"


@dataclass(frozen=True)
class Chart:
    """Curves, the label of their axis, and named marks along it."""

    curves: tuple[Curve, ...]
    axis: str
    marks: tuple[tuple[float | None, str], ...] = ()  # None for a rule that nothing meets


@lru_cache(8)
def _drawn(curve: Curve, width: int, height: int) -> list[str]:
    xs, ys = zip(*curve.points, strict=True)
    plotext.clear_figure()
    plotext.limit_size(False, False)
    plotext.plot_size(width, height)
    plotext.frame(False)
    plotext.xticks([])
    plotext.yticks([])
    plotext.xlim(0, 1)
    plotext.ylim(min(ys), max(max(ys), min(ys) + 1))
    plotext.plot(xs, ys, marker="•" if curve.is_dotted else "braille")
    rows: list[str] = plotext.uncolorize(plotext.build()).split("\n")
    return rows[:height]


class Plot(Widget, can_focus=True):
    """A pane that shows a chart with a cursor."""

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self._chart: Chart | None = None
        self._cursor = 0.0
        self._heading = ""
        self._lines: list[Line] | None = None

    def show(self, heading: str, chart: Chart | None, cursor: float) -> None:
        """Show a chart, or None while it is computed, with the cursor at a place from 0 to 1."""
        if (heading, chart) != (self._heading, self._chart):
            keys = [
                (f"{curve.key} {curve.name} ", "$secondary" if curve.is_dotted else "$accent")
                for curve in (chart.curves if chart else ())
            ]
            self.border_title = Content.assemble(*keys, heading)
            self.border_subtitle = title(chart.axis if chart else "")
        if (heading, chart, cursor) != (self._heading, self._chart, self._cursor):
            self._heading = heading
            self._chart = chart
            self._cursor = cursor
            self.on_resize()

    def on_resize(self) -> None:
        """Have the chart drawn again."""
        self._lines = None
        self.refresh()

    def _canvas(self, chart: Chart, width: int, height: int) -> list[Line]:
        cells: list[list[Span]] = [[(" ", "")] * width for _ in range(height)]
        rules = [(number, at) for number, (at, _) in enumerate(chart.marks, 1) if at is not None]
        for at, stroke in [*((at, ("┊", "good")) for _, at in rules), (self._cursor, ("│", ""))]:
            for row in cells:
                row[round(at * (width - 1))] = stroke
        for curve in reversed(chart.curves):
            role = "second" if curve.is_dotted else "accent"
            for row, drawn in zip(cells, _drawn(curve, width, height), strict=False):
                for x, char in enumerate(drawn[:width]):
                    if char not in " \u2800":
                        row[x] = char, role
        for number, at in rules:
            cells[min(number, height) - 1][round(at * (width - 1))] = str(number), "good bold"
        return [
            [("".join(text for text, _ in run), role) for role, run in groupby(row, lambda c: c[1])]
            for row in cells
        ]

    def _layout(self, width: int, height: int) -> list[Line]:
        if (chart := self._chart) is None:
            return [[("…", "dim")]]
        extents = [
            [(f"{c.name} {c.extent}", "second" if c.is_dotted else "accent")] for c in chart.curves
        ]
        names = [
            [(f"{number} ", "good bold"), (name, "dim")] if at is not None else [(name, "dim")]
            for number, (at, name) in enumerate(chart.marks, 1)
        ]
        groups = [*extents, *names] if height > 10 or not names else names
        legend = wrap(groups, width, "  ")[: max(0, height - 3)]
        return [*self._canvas(chart, width, max(2, height - len(legend))), *legend]

    def render_line(self, y: int) -> Strip:
        """Draw one line of the chart or its legend."""
        if self._lines is None:
            self._lines = self._layout(max(4, self.size.width - 2), self.size.height)
        line = [(" ", ""), *self._lines[y]] if y < len(self._lines) else []
        return to_strip(line, self.size.width, self.app.theme)
