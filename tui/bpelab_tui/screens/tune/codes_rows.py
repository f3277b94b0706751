"""The figures and the units of subword-nmt codes, as rows of the Tune screen."""

from collections.abc import Sequence
from functools import partial

from bpelab.analysis.figures import Figures
from bpelab.analysis.joint import LastMerges
from bpelab.analysis.queries import Listing
from bpelab.analysis.rules import Rule
from bpelab.analysis.unit_lists import UnitList
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab_tui.screens.tune import rows
from bpelab_tui.screens.tune.state import Effect, UnitTable
from bpelab_tui.widgets.spans import Line, labelled, paragraph
from bpelab_tui.wording import phrases, tuning
from bpelab_tui.wording.workspaces import threshold

_LISTINGS: dict[Listing, tuple[str, str]] = {
    "split": ("Split", "Nothing is split."),
    "rare": ("Still rare", "No unit in the output is rarer than the threshold."),
    "unknown": ("Unknown", "No held-out unit is unknown. (--held-out or o adds a dev set.)"),
}


def advice_lines(rules: Sequence[Rule], last_merges: LastMerges, width: int) -> list[Line]:
    """The plain reading of the curve, and then each published rule."""
    answers = [(f"{rule.name}:", tuning.rule_answer(rule)) for rule in rules]
    return [*paragraph(tuning.plain_reading(last_merges), width), *labelled(answers, width)]


def effects(before: Figures, after: Figures, is_pinned: bool) -> list[Effect]:
    """The headings, and a language's figures beside those with no filter or at a pin."""
    now = "now" if after.threshold is None else f"at {after.threshold:,}"
    if is_pinned:
        found = [Effect("pinned", f"{before.merges:,}/{threshold(before.threshold)}", now)]
    else:
        found = [Effect("", "no filter", now)]
    for figure in tuning.FIGURES:
        old, new = figure.show(before), figure.show(after)
        if figure.field == "rare_units" and before.threshold is None:
            old = ""
        change = ""
        if figure.field in ("types", "tokens"):
            change = rows.change(getattr(before, figure.field), getattr(after, figure.field))
        if new:
            found.append(Effect(figure.label, old, new, change))
    return found


def unit_table(
    units: UnitList,
    listing: Listing,
    is_searched: bool,
    threshold: int | None,
    tokenizer: Tokenizer,
    hint: str,
) -> UnitTable:
    """The units of the user's list, with any parts. `hint` says how to have some split."""
    name, empty = _LISTINGS[listing]
    setting = f"{name}, filter off" if threshold is None else f"{name} at {threshold:,}"
    has_parts = listing == "split"
    if has_parts:
        empty += f" {hint}"

    def row(index: int, width: int) -> Line:
        found = units[index]
        unit = phrases.units([found.unit], tokenizer)
        parts = phrases.units(found.becomes, tokenizer) if has_parts else None
        return rows.unit_row(found.count, unit, parts, found.is_changed, width)

    return UnitTable(
        f"{setting} · {plural(len(units), 'unit')}",
        len(units),
        row,
        partial(rows.unit_header, "unit", has_parts),
        "No unit holds that." if is_searched else empty,
    )
