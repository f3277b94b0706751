"""The Tune screen's panes, as lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bpelab.analysis.lengths import LineLengths
from bpelab.analysis.queries import Listing
from bpelab.analysis.unit_lists import UnitRow
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab_tui.screens.tune.model import Advice, Chosen, TuneState
from bpelab_tui.widgets.spans import Line, fit, labelled, paragraph, right, width_of
from bpelab_tui.wording import phrases, tuning
from bpelab_tui.wording.approximation import approximation_note
from bpelab_tui.wording.tuning_tables import Table
from bpelab_tui.wording.workspaces import threshold

_CHANGE_WIDTH = 8
_LEAST_LABEL_WIDTH = 6
_TINY_CHANGE = 0.0005  # a smaller share would show as 0.0%, so the difference is given instead
_HUGE_CHANGE = 10  # a larger share is given as a factor
_COUNT_WIDTH = 7
_LEAST_GAP = 2  # between a table's columns
_WIDEST_GAP = 4
_PERCENTILE = 95


# ---- The tables of languages and pins ----


class TableLines:
    """A table whose columns fit its cells. The names in the first column give way."""

    def __init__(self, table: Table, marks: Sequence[str] = ()) -> None:
        """`marks` has a mark, or an empty string, to follow each row's last figure."""
        self._table = table
        self._marks = marks
        rows = [table.headings, *(row.cells for row in table.rows)]
        self._widths = [
            max(width_of([(cell, "")]) for cell in column) for column in zip(*rows, strict=True)
        ]

    def _line(self, cells: Sequence[str], roles: Sequence[str], width: int) -> Line:
        name_width, *widths = self._widths
        room = width - 1 - sum(widths)  # the last cell is for a mark
        gap = min(_WIDEST_GAP, max(_LEAST_GAP, (room - name_width) // len(widths)))
        if room - gap * len(widths) < min(name_width, _LEAST_LABEL_WIDTH):
            gap = 1
        name = fit([(cells[0], roles[0])], max(3, min(name_width, room - gap * len(widths))))
        numbers = zip(cells[1:], widths, roles[1:], strict=True)
        return [*name, *(right(cell, size + gap, role) for cell, size, role in numbers)]

    def header(self, width: int) -> Line:
        """The headings."""
        return self._line(self._table.headings, ["dim"] * len(self._widths), width)

    def row(self, index: int, width: int) -> Line:
        """One row. The last of several stands out, as it is the sum or the setting in force."""
        rows = self._table.rows
        roles = ["bold" if 0 < index == len(rows) - 1 else ""] * len(self._widths)
        mark = self._marks[index] if index < len(self._marks) else ""
        if mark:
            roles[-1] = "warn"
        return [*self._line(rows[index].cells, roles, width), (mark, "warn bold")]


def unknown_marks(state: TuneState) -> list[str]:
    """A `!` for each language whose filter raises its unknown rate."""
    pairs = zip(state.unfiltered.languages, state.figures.languages, strict=True)
    return ["!" if tuning.raises_unknown(*pair) else "" for pair in pairs]


def shared_summary(state: TuneState) -> str:
    """The line under the languages: the shared types against the budget, and the common ones."""
    types, budget = state.figures.shared.types, state.workspace.budget
    noun = "shared types" if len(state.members) > 1 else "types"
    if budget is None:
        parts = [f"{types:,} {noun}"]
    elif types > budget:
        parts = [f"{types:,} {noun}, {types - budget:,} over the budget"]
    else:
        parts = [f"{types:,} of {budget:,} {noun}"]
    if len(state.members) > 1:
        parts.append(f"{state.figures.common_types:,} in every language")
    return " · ".join(parts)


def advice_lines(advice: Advice, width: int) -> list[Line]:
    """The plain reading of the curve, and then each published rule."""
    rules = [(f"{rule.name}:", tuning.rule_answer(rule)) for rule in advice.rules]
    return [*paragraph(tuning.plain_reading(advice.last_merges), width), *labelled(rules, width)]


# ---- The chosen language ----


@dataclass(frozen=True)
class Lengths:
    """Line lengths before and after, and the figures that they were measured at."""

    of: Chosen
    limit: int
    before: LineLengths
    after: LineLengths

    def fit(self, now: Chosen) -> bool:
        """Whether they are those of this setting."""
        return (self.of.tuner, self.of.before, self.of.after) == (now.tuner, now.before, now.after)


class _Effect(NamedTuple):
    label: str
    before: str
    after: str
    change: str = ""


def _change(before: float, after: float) -> str:
    if before == after or not before:
        return ""
    share = after / before - 1
    if abs(share) < _TINY_CHANGE:
        text = f"{after - before:+,}"
    else:
        text = f"{share:+.1%}" if abs(share) < _HUGE_CHANGE else f"{after / before:.0f}x"
    return text.replace("-", "−")


def _effects(chosen: Chosen, is_pinned: bool, lengths: Lengths | None) -> list[_Effect]:
    before, after = chosen.before, chosen.after
    now = "filter off" if chosen.threshold is None else f"at {chosen.threshold:,}"
    if is_pinned:
        effects = [_Effect("pinned", f"{before.merges:,}/{threshold(before.threshold)}", now)]
    else:
        effects = [_Effect("", "no filter", now)]
    for figure in tuning.FIGURES:
        old, new = figure.show(before), figure.show(after)
        if figure.field == "rare_units" and before.threshold is None:
            old = ""
        change = ""
        if figure.field in ("types", "tokens"):
            change = _change(getattr(before, figure.field), getattr(after, figure.field))
        if new:
            effects.append(_Effect(figure.label, old, new, change))
    if lengths and lengths.fit(chosen):
        sides = lengths.before, lengths.after
        longest = (f"{side.percentile(_PERCENTILE):,}" for side in sides)
        over = (tuning.percent(side.share_over(lengths.limit)) for side in sides)
        effects.append(_Effect(f"{_PERCENTILE}% of lines", *longest))
        effects.append(_Effect(f"over {lengths.limit:,}", *over))
    if chosen.tuner.words is not None:
        effects.append(_Effect("raw types", "", f"{len(chosen.tuner.words):,}"))
    return effects


def effect_lines(state: TuneState, lengths: Lengths | None, width: int) -> list[Line]:
    """The chosen language's figures, beside those with no filter or at the newest pin."""
    effects = _effects(state.chosen, bool(state.workspace.pins), lengths)
    before_width = max(len(effect.before) for effect in effects) + 1
    after_width = max(len(effect.after) for effect in effects) + 1
    room = width - before_width - after_width - _CHANGE_WIDTH
    label_width = min(max(len(effect.label) for effect in effects), max(_LEAST_LABEL_WIDTH, room))
    spare = max(0, room - label_width) // 3
    lines = []
    for effect in effects:
        is_heading = effect is effects[0]
        change_role = "second" if effect.label == "tokens" else "accent"
        lines.append(
            [
                *fit([(effect.label, "dim")], label_width),
                right(effect.before, before_width + spare, "dim" if is_heading else ""),
                right(effect.after, after_width + spare, "dim" if is_heading else "bold"),
                right(effect.change, _CHANGE_WIDTH + spare, change_role),
            ]
        )
    return lines


def units_heading(name: str, chosen: Chosen, search: str) -> str:
    """The title of the list of units."""
    setting = (
        f"{name}, filter off" if chosen.threshold is None else f"{name} at {chosen.threshold:,}"
    )
    heading = f"{setting} · {plural(len(chosen.units), 'unit')}"
    return f"{heading} · /{search}" if search else heading


def _unit_width(width: int) -> int:
    """Two fifths of what the count leaves, within bounds."""
    return max(8, min(20, (width - _COUNT_WIDTH - 3) * 2 // 5))


def unit_header(listing: Listing, width: int) -> Line:
    """The headings of the list of units."""
    unit = fit([("unit", "dim")], _unit_width(width))
    line = [right("count", _COUNT_WIDTH, "dim"), ("   ", ""), *unit]
    return [*line, ("   becomes", "dim")] if listing == "split" else line


def unit_row(row: UnitRow, listing: Listing, tokenizer: Tokenizer, width: int) -> Line:
    """A unit with its count and, if it is split, its parts. `•` marks one that just changed."""
    role = "accent" if row.is_changed else ""
    count = right(f"{row.count:,}", _COUNT_WIDTH, "dim")
    line = [count, (" • " if row.is_changed else "   ", "accent")]
    unit = [(phrases.units([row.unit], tokenizer), role)]
    if listing != "split":
        return [*line, *unit]
    unit = fit(unit, max(_unit_width(width), min(width_of(unit), width // 2)))
    return [*line, *unit, (" → ", "dim"), (phrases.units(row.becomes, tokenizer), role)]


# ---- Notices ----


def notice_lines(state: TuneState, width: int) -> list[Line]:
    """The warnings, and then what else may mislead."""
    names, tuners = state.names, state.joint.tuners
    warnings = []
    if state.left_out:
        warnings.append(f"No figures for {tuning.listed(state.left_out)}: choose it to see why.")
    warnings += tuning.setting_warnings(names, state.unfiltered, state.figures)
    for name, tuner in zip(names, tuners, strict=True):
        if tuner.misfit:
            text = tuning.misfit(tuner.misfit)
            warnings.append(f"{name}: {text}" if len(names) > 1 else text)
    if note := approximation_note(state.chosen.tuner.tokenizer):
        warnings.append(note)
    notes = [tuning.flattery(names, state.figures)]
    if any(tuner.words is None and not tuner.misfit for tuner in tuners):
        notes.insert(0, tuning.UNVERIFIED)
    lines = [line for text in warnings for line in paragraph(f"! {text}", width - 2, "warn")]
    lines += [line for text in filter(None, notes) for line in paragraph(text, width - 2, "dim")]
    return [[(" ", ""), *line] for line in lines]
