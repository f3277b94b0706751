"""The Tune screen's panes, as lines."""

from collections.abc import Sequence
from typing import NamedTuple

from bpelab.support.display import text_width, visible_symbol
from bpelab_tui.screens.tune.state import Effect, Lengths, TuneState
from bpelab_tui.widgets.spans import Line, apart, fit, paragraph, right, width_of
from bpelab_tui.wording import tuning
from bpelab_tui.wording.tuning_tables import TextTable

_CHANGE_WIDTH = 8
_TINY_CHANGE = 0.0005  # a smaller share would show as 0.0%, so the difference is given instead
_HUGE_CHANGE = 10  # a larger share is given as a factor
_COUNT_WIDTH = 7
_LEAST_GAP = 2  # between a table's columns
_WIDEST_GAP = 4
_PERCENTILE = 95
_WARNINGS_OVERRUN = 2  # how many times the usual lines the warnings may take


# ---- The tables of languages and pins ----


class _Layout(NamedTuple):
    """One way to set a table: which names it has, and which of its other columns."""

    names: Sequence[str]
    name_width: int  # with the heading
    columns: Sequence[int]
    gap: int


class TableLines:
    """A table whose columns fit its cells. No heading is cut to make room.

    Where room is short, the names take their short forms, the spare columns go, the others close
    up, and at last the names are cut.
    """

    def __init__(
        self, table: TextTable, marks: Sequence[str] = (), short_names: Sequence[str] = ()
    ) -> None:
        """`marks` follow each row's last figure, and `short_names` are for the first rows."""
        self._table = table
        self._marks = marks
        columns = zip(table.headings, *table.rows, strict=True)
        self._widths = [_widest(column) for column in columns]
        names = [row[0] for row in table.rows]
        namings = names, [*short_names, *names[len(short_names) :]]
        every = range(1, len(table.headings))
        needed = [column for column in every if column not in table.spare_columns]
        self._layouts = [
            _Layout(naming, _widest([table.headings[0], *naming]), shown, gap)
            for gap in (_LEAST_GAP, 1)
            for shown in (every, needed)
            for naming in namings
        ]

    def _width_of(self, layout: _Layout) -> int:
        """The cells that a row takes, with one for a mark."""
        return layout.name_width + sum(self._widths[n] + layout.gap for n in layout.columns) + 1

    @property
    def least_width(self) -> int:
        """The cells that a row needs for all but its spare columns to stand well apart."""
        return min(self._width_of(each) for each in self._layouts if each.gap == _LEAST_GAP)

    def _layout(self, width: int) -> _Layout:
        for layout in self._layouts:
            if (spare := width - self._width_of(layout)) >= 0:
                wider = layout.gap + spare // len(layout.columns)
                return layout._replace(gap=min(_WIDEST_GAP, wider))
        heading = _widest(self._table.headings[:1])
        return layout._replace(name_width=max(heading, layout.name_width + spare))

    def _line(self, layout: _Layout, name: str, cells: Sequence[str], role: str) -> Line:
        numbers = (right(cells[n], self._widths[n] + layout.gap, role) for n in layout.columns)
        return [*fit([(name, role)], layout.name_width), *numbers]

    def header(self, width: int) -> Line:
        """The headings."""
        headings = self._table.headings
        return self._line(self._layout(width), headings[0], headings, "dim")

    def row(self, index: int, width: int) -> Line:
        """One row. The last of several stands out, as it is the sum or the setting in force."""
        rows, layout = self._table.rows, self._layout(width)
        role = "bold" if 0 < index == len(rows) - 1 else ""
        *start, (last, _) = self._line(layout, layout.names[index], rows[index], role)
        mark = self._marks[index] if index < len(self._marks) else ""
        return [*start, (last, "warn" if mark else role), (mark, "warn bold")]


def _widest(cells: Sequence[str]) -> int:
    return max(width_of([(cell, "")]) for cell in cells)


def types_summary(state: TuneState, types: int) -> str:
    """The shared types, against the budget if there is one."""
    budget = state.workspace.budget
    noun = "shared types" if len(state.members) > 1 else "types"
    if budget is None:
        return f"{types:,} {noun}"
    if types > budget:
        return f"{types:,} {noun}, {types - budget:,} over the budget"
    return f"{types:,} of {budget:,} {noun}"


# ---- The chosen language ----


def change(before: float, after: float) -> str:
    """How far a figure has moved; empty if it has not."""
    if before == after or not before:
        return ""
    share = after / before - 1
    if abs(share) < _TINY_CHANGE:
        text = f"{after - before:+,}"
    else:
        text = f"{share:+.1%}" if abs(share) < _HUGE_CHANGE else f"{after / before:.0f}x"
    return text.replace("-", "−")


def lengths_text(lengths: Lengths) -> str:
    """The lengths of lines at the setting, and before it."""
    before, after, limit = lengths.before, lengths.after, lengths.limit
    longest = f"{after.percentile(_PERCENTILE):,} (was {before.percentile(_PERCENTILE):,})"
    now, was = (tuning.percent(side.share_over(limit)) for side in (after, before))
    return f"Tokens a line: {_PERCENTILE}% within {longest}; over {limit:,}: {now} (was {was})"


def effect_lines(effects: Sequence[Effect], width: int) -> list[Line]:
    """The chosen language's figures, before and after. The first of them holds the headings.

    A long label runs on into the cells that its own figure leaves free.
    """
    after_width = max(len(effect.after) for effect in effects) + 1
    start_width = max(len(effect.label) + 1 + len(effect.before) for effect in effects)
    room = width - start_width - after_width
    longest_change = max(len(effect.change) for effect in effects) + 1
    change_width = max(longest_change, min(_CHANGE_WIDTH, room))
    spare = max(0, room - change_width) // 3
    start_width = min(start_width + spare, width - after_width - change_width)
    lines = []
    for effect in effects:
        is_heading = effect is effects[0]
        change_role = "second" if effect.label in ("tokens", "held-out") else "accent"
        before = [(f" {effect.before}", "dim" if is_heading else "")]
        lines.append(
            [
                *apart([(effect.label, "dim")], before, start_width),
                right(effect.after, after_width + spare, "dim" if is_heading else "bold"),
                right(effect.change, change_width + spare, change_role),
            ]
        )
    return lines


def _unit_width(width: int) -> int:
    """Two fifths of what the count leaves, within bounds."""
    return max(8, min(20, (width - _COUNT_WIDTH - 3) * 2 // 5))


def unit_header(noun: str, has_parts: bool, width: int) -> Line:
    """The headings of the list of units."""
    unit = fit([(noun, "dim")], _unit_width(width))
    line = [right("count", _COUNT_WIDTH, "dim"), ("   ", ""), *unit]
    return [*line, ("   becomes", "dim")] if has_parts else line


def unit_row(count: int, text: str, parts: str | None, is_changed: bool, width: int) -> Line:
    """A unit with its count and, if it is split, its parts. `•` marks one that just changed."""
    role = "accent" if is_changed else ""
    line = [right(f"{count:,}", _COUNT_WIDTH, "dim"), (" • " if is_changed else "   ", "accent")]
    unit = [(text, role)]
    if parts is None:
        return [*line, *unit]
    becomes = [(" → ", "dim"), (parts, role)]
    column = min(_unit_width(width), width - width_of([*line, *becomes]))
    return [*line, *fit(unit, max(column, min(width_of(unit), width // 2))), *becomes]


def examples_text(examples: Sequence[str], width: int) -> str:
    """As many whole example words as fit in a border."""
    shown = list(map(visible_symbol, examples))
    while len(shown) > 1 and text_width(f"in {', '.join(shown)}") > width:
        shown.pop()
    return f"in {', '.join(shown)}"


# ---- Notices ----


def notice_lines(state: TuneState, lengths: Lengths | None, most: int, width: int) -> list[Line]:
    """The lengths of lines, the warnings, and within `most` lines what else may mislead."""
    warnings, notes = state.notices()
    names = enumerate(state.workspace.language_names)
    if left_out := [name for index, name in names if index not in state.members]:
        warnings = [f"No figures for {tuning.listed(left_out)}: choose it to see why.", *warnings]
    lines = paragraph(lengths_text(lengths), width - 2, "second") if lengths else []
    lines += [line for text in warnings for line in paragraph(f"! {text}", width - 2, "warn")]
    for text in notes:
        if len(lines) + len(note := paragraph(text, width - 2, "dim")) <= most:
            lines += note
    return [[(" ", ""), *line] for line in lines[: most * _WARNINGS_OVERRUN]]
