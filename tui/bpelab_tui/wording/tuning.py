"""The tuning figures and their caveats, in words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bpelab.analysis.figures import Figures
from bpelab.analysis.joint import JointFigures, LastMerges
from bpelab.analysis.rules import FREQUENT_COUNT, VOLT_STEP, Rule
from bpelab.analysis.tuner import Misfit
from bpelab.analysis.unit_graph import Ints
from bpelab.support.display import enumerated, plural, visible

if TYPE_CHECKING:
    from bpelab.analysis.pruning.figures import IdJointFigures

SHARP_INFLATION = 0.10  # a threshold that adds a larger share of tokens gets a warning
UNVERIFIED = "With no corpus, the vocabulary must be get-vocab of all merges, unfiltered."
_LONGEST_EXAMPLE = 30
_MOST_NAMES = 3
_LACKS = {
    "unmet": "no setting qualifies",
    "low edge": "no answer, as its best is the smallest size tried",
    "high edge": "no answer, as its best is at the end of the table",
    "too few merges": "no answer from so few merges",
}


def percent(share: float) -> str:
    """A share to two places. Only none at all shows as 0.00%."""
    text = f"{share:.2%}"
    return "<0.01%" if share and text == "0.00%" else text


@dataclass(frozen=True)
class Figure:
    """One of the figures: its field in `Figures`, its label and how its value is written."""

    field: str
    label: str
    write: Callable[[Any], str]

    def show(self, figures: Figures) -> str:
        """This figure's value, as text; empty if it isn't known."""
        value = getattr(figures, self.field)
        return "" if value is None else self.write(value)


FIGURES = (
    Figure("types", "types", "{:,}".format),
    Figure("tokens", "tokens", "{:,}".format),
    Figure("tokens_per_word", "per word", "{:.3f}".format),
    Figure("rare_units", "rare units", "{:,}".format),
    Figure("whole_words", "left whole", "{:.1%}".format),
    Figure("held_out_tokens_per_word", "held-out", "{:.3f}".format),
    Figure("unknown_tokens", "unk. tokens", percent),
    Figure("unknown_types", "unk. types", percent),
)


def misfit(found: Misfit) -> str:
    """Why a given vocabulary makes the figures doubtful, or isn't used."""
    if found.kind == "foreign units":
        return (
            f"The vocabulary doesn't belong to these codes: they can't make {found.units:,} "
            f"of its {found.of_units:,} units, such as {visible(found.example)[:_LONGEST_EXAMPLE]}."
        )
    if found.kind == "early units":
        return (
            f"No unit of the vocabulary comes from after merge {found.units:,}. If it was made "
            "with only some of the merges, the figures for more merges are wrong."
        )
    if found.kind == "other counts":
        return (
            f"The vocabulary doesn't belong to these codes and this corpus: {found.units:,} "
            "units have other counts there. It is used as it is with all the merges; with fewer, "
            "the corpus's own is."
        )
    lack = "has no counts" if found.kind == "no counts" else "is empty"
    return f"The vocabulary {lack}, so the corpus's own is used instead."


def listed(names: Sequence[str]) -> str:
    """A few names, and how many more there are."""
    if len(names) > _MOST_NAMES:
        return enumerated([*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} more"])
    return enumerated(names)


def raises_unknown(unfiltered: Figures, filtered: Figures) -> bool:
    """Whether the filter makes a larger share of the held-out tokens unknown."""
    return (filtered.unknown_tokens or 0) > (unfiltered.unknown_tokens or 0)


def unknown_rise(unfiltered: Figures, filtered: Figures) -> str:
    """`from 0.30% to 0.48%`, with as many digits as it takes to tell the two apart."""
    for digits in range(2, 7):
        before, after = (f"{f.unknown_tokens or 0:.{digits}%}" for f in (unfiltered, filtered))
        if before != after:
            break
    return f"from {before} to {after}"


def growth(unfiltered: Figures, filtered: Figures) -> float:
    """The share of tokens that the filter adds to the training text."""
    return filtered.tokens / max(unfiltered.tokens, 1) - 1


def setting_warnings(
    names: Sequence[str], unfiltered: JointFigures, now: JointFigures
) -> list[str]:
    """Warnings about thresholds that do harm or nothing. Each kind names its worst language."""
    rows = list(zip(names, unfiltered.languages, now.languages, strict=True))
    is_one = len(rows) == 1
    warnings = []
    if idle := [name for name, _, new in rows if new.threshold is not None and new.filter_off]:
        where = "" if is_one else f" in {listed(idle)}"
        warnings.append(f"Nothing passes{where}: no count is so high, so the filter switches off.")
    if rising := [row for row in rows if raises_unknown(*row[1:])]:
        name, old, new = max(rising, key=lambda row: row[2].unknown_tokens or 0)
        where = "" if is_one else f" of {name}"
        more = f", and that of {len(rising) - 1} more" if len(rising) > 1 else ""
        warnings.append(
            f"The filter raises the unknown rate{where} {unknown_rise(old, new)}{more}."
        )
    name, old, new = max(rows, key=lambda row: growth(*row[1:]))
    if growth(old, new) > SHARP_INFLATION:
        what = "the text" if is_one else name
        warnings.append(f"This threshold makes {what} {growth(old, new):.0%} longer, in tokens.")
    return warnings


def flattery(names: Sequence[str], now: "JointFigures | IdJointFigures") -> str | None:
    """The warning that figures on training text alone are too good."""
    rows = zip(names, now.languages, strict=True)
    without = [name for name, figures in rows if figures.held_out_tokens is None]
    if not without:
        return None
    which = "" if len(without) == len(names) else f" for {listed(without)}"
    return f"No dev set{which}: expect worse figures on new text."


def rule_answer(rule: Rule) -> str:
    """What a published rule picks, or why it picks nothing."""
    if isinstance(rule.answer, int):
        return f"{rule.answer:,}"
    if rule.name == "VOLT" and rule.answer == "too few merges":
        return f"no answer under {4 * VOLT_STEP:,} merges"
    return _LACKS[rule.answer]


def plain_reading(last: LastMerges) -> str:
    """What the last merges saved, and how many of their units are rare."""
    if not last.merges:
        return "No merge is in force."
    saved = 1 - last.tokens_after / max(last.tokens_before, 1)
    text = "held-out" if last.is_held_out else "training"
    return (
        f"The last {plural(last.merges, 'merge')} saved {saved:.1%} of the {text} tokens. Of the "
        f"{plural(last.units, 'unit')} from them, {last.rare_units:,} "
        f"{'is' if last.rare_units == 1 else 'are'} rare (seen under {FREQUENT_COUNT} times)."
    )


def out_of_reach(setting: str, size: int, types: Ints) -> str:
    """Say that no value of a setting meets a size. `types` has the sizes that they do give."""
    fewest = f"; the fewest are {int(types.min()):,}" if len(types) else ""
    return f"no {setting} gives as few as {plural(size, 'type')}{fewest}"
