"""Charts as one SVG picture, side by side. It has its own background, so any page suits it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from math import ceil

from bpelab.support.display import visible
from bpelab_tui.wording.charts import Chart, Mark

_COLUMNS = 2
_HEADING_HEIGHT = 36
# One chart's panel, and the edges of the plot within it.
_PANEL_WIDTH, _PANEL_HEIGHT = 440, 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 64, 420, 30, 230
_X_TICKS, _Y_TICKS = 8, 6
_LINE_HEIGHT = 14
_GAP = 6  # between a text and what it names

_PAPER = "#ffffff"
_INK = "#24292f"
_GRID = "#dde1e6"
_CURVE = "#0b62c4"
_RULE_MARK = "#6a737d"
_SETTING_MARK = "#c2410c"


def _text(x: float, y: float, content: str, anchor: str, style: str = "") -> str:
    attributes = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {style}'.rstrip()
    return f"<text {attributes}>{escape(visible(content))}</text>"


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" {style}/>'


def _x_at(place: float) -> float:
    return _LEFT + place * (_RIGHT - _LEFT)


def _y_at(place: float) -> float:
    return _BOTTOM - place * (_BOTTOM - _TOP)


def _axes(chart: Chart) -> Iterator[str]:
    grid = f'stroke="{_GRID}"'
    for place, text in chart.y.ticks(_Y_TICKS):
        yield _line(_LEFT, _y_at(place), _RIGHT, _y_at(place), grid)
        yield _text(_LEFT - _GAP, _y_at(place) + 4, text, "end")
    for place, text in chart.x.ticks(_X_TICKS):
        yield _line(_x_at(place), _TOP, _x_at(place), _BOTTOM + 4, grid)
        yield _text(_x_at(place), _BOTTOM + _LINE_HEIGHT + 4, text, "middle")
    yield f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="{_INK}"/>'
    yield _text(_LEFT, _TOP - 2 * _GAP, chart.y.label, "start", 'font-weight="bold"')
    label = f"{chart.x.label} (log scale)" if chart.x.scale.is_log else chart.x.label
    yield _text(_x_at(0.5), _BOTTOM + 2 * _LINE_HEIGHT + _GAP, label, "middle")


def _curve(chart: Chart) -> Iterator[str]:
    points = [
        (_x_at(chart.x.scale.place(x)), _y_at(chart.y.scale.place(y))) for x, y in chart.points
    ]
    if len(points) == 1:
        yield f'<circle cx="{points[0][0]:.1f}" cy="{points[0][1]:.1f}" r="3" fill="{_CURVE}"/>'
        return
    listed = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    style = f'fill="none" stroke="{_CURVE}" stroke-width="2" clip-path="url(#plot)"'
    yield f'<polyline points="{listed}" {style}/>'


def _marks(chart: Chart, settings: Sequence[Mark]) -> Iterator[str]:
    """Draw a line at each marked value, with its names on a row of their own."""
    names = defaultdict(list)
    for mark in (*settings, *chart.marks):
        if mark.value <= chart.x.scale.high:
            names[mark.value].append(mark.name)
    labels = []
    for row, (value, named) in enumerate(names.items(), 1):
        place = chart.x.scale.share(value)
        x = _x_at(place)
        is_setting = any(mark.value == value for mark in settings)
        colour = _SETTING_MARK if is_setting else _RULE_MARK
        dashes = "none" if is_setting else "4 3"
        yield _line(x, _TOP, x, _BOTTOM, f'stroke="{colour}" stroke-dasharray="{dashes}"')
        shown = f"{value:,}" if value else chart.x.tick_text(value)
        text = f"{', '.join(named)}: {shown}"
        anchor, x = ("start", x + _GAP) if place < 0.5 else ("end", x - _GAP)
        y = _TOP + row * _LINE_HEIGHT
        # A halo keeps it legible where it crosses a line.
        labels.append(_text(x, y, text, anchor, f'stroke="{_PAPER}" stroke-width="4"'))
        labels.append(_text(x, y, text, anchor, f'fill="{colour}"'))
    yield from labels


def _panel(chart: Chart, number: int, settings: Sequence[Mark]) -> Iterator[str]:
    chart = replace(chart, y=replace(chart.y, scale=chart.y.scale.widened(_Y_TICKS)))
    row, column = divmod(number, _COLUMNS)
    left, top = column * _PANEL_WIDTH, _HEADING_HEIGHT + row * _PANEL_HEIGHT
    yield f'<g transform="translate({left} {top})">'
    yield from _axes(chart)
    yield from _curve(chart)
    yield from _marks(chart, settings)
    yield "</g>"


def as_svg(heading: str, charts: Sequence[Chart], settings: Sequence[Mark]) -> str:
    """Draw the charts. `settings` are marked on each, beside the chart's own marks."""
    width = _COLUMNS * _PANEL_WIDTH
    height = _HEADING_HEIGHT + ceil(len(charts) / _COLUMNS) * _PANEL_HEIGHT
    size = f'width="{width}" height="{height}"'
    plot = (
        f'x="{_LEFT - 1}" y="{_TOP - 1}" width="{_RIGHT - _LEFT + 2}" height="{_BOTTOM - _TOP + 2}"'
    )
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}"',
        f' role="img" font-family="sans-serif" font-size="12" fill="{_INK}">',
        f"<title>{escape(visible(heading))}</title>",
        f'<clipPath id="plot"><rect {plot}/></clipPath>',
        f'<rect {size} rx="6" fill="{_PAPER}"/>',
        _text(width / 2, _HEADING_HEIGHT - 2 * _GAP, heading, "middle", 'font-size="15"'),
    ]
    for number, chart in enumerate(charts):
        lines += _panel(chart, number, settings)
    return "".join(f"{line}\n" for line in [*lines, "</svg>"])
