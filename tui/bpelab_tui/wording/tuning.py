"""The tuning figures and their caveats, in words."""

from dataclasses import dataclass

from bpelab.analysis.thresholds import Figures
from bpelab.analysis.tuner import Misfit
from bpelab.support.display import plural, visible

SHARP_INFLATION = 0.10  # a threshold that adds a larger share of tokens gets a warning
UNVERIFIED = "With no corpus, this holds if the vocabulary is get-vocab of unfiltered output."
_LONGEST_EXAMPLE = 30


@dataclass(frozen=True)
class Figure:
    """One of the figures: its field in `Figures`, its label and its number format."""

    field: str
    label: str
    style: str

    def show(self, figures: Figures) -> str:
        """This figure's value, as text."""
        return format(getattr(figures, self.field), self.style)


FIGURES = (
    Figure("types", "types", ","),
    Figure("tokens", "tokens", ","),
    Figure("tokens_per_word", "per word", ".3f"),
    Figure("rare_units", "rare units", ","),
    Figure("whole_words", "left whole", ".1%"),
    Figure("unknown_tokens", "unk. tokens", ".2%"),
    Figure("unknown_types", "unk. types", ".2%"),
)


def misfit(found: Misfit) -> str:
    """Why a given vocabulary makes the figures doubtful, or isn't used."""
    if found.kind == "foreign units":
        return (
            f"The vocabulary doesn't belong to these codes: they can't make {found.units:,} "
            f"of its {found.of_units:,} units, such as {visible(found.example)[:_LONGEST_EXAMPLE]}."
        )
    if found.kind == "other counts":
        return (
            f"The vocabulary doesn't belong to these codes and this corpus: {found.units:,} "
            "units have other counts there. It is used as it is."
        )
    lack = "has no counts" if found.kind == "no counts" else "is empty"
    return f"The vocabulary {lack}, so the corpus's own is used instead."


def setting_warning(unfiltered: Figures, filtered: Figures, highest_count: int) -> str | None:
    """A warning about a threshold that is surely too high."""
    if filtered.threshold is not None and filtered.filter_off:
        return (
            f"Nothing passes (the highest count is {highest_count:,}), so the filter switches off."
        )
    growth = filtered.tokens / max(unfiltered.tokens, 1) - 1
    if growth > SHARP_INFLATION:
        return f"This threshold makes the text {growth:.0%} longer, in tokens."
    return None


def out_of_reach(setting: str, size: int) -> str:
    """Say that no value of a setting meets a size."""
    return f"no {setting} gives as few as {plural(size, 'type')}"
