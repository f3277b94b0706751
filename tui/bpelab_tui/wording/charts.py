"""The tuning curves as charts: one figure each, with its axes, ticks and marks.

A chart is plain data. The Tune screen draws it in braille, and a report as SVG.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bpelab.analysis.curves import Curve
from bpelab_tui.wording.scales import Scale, brief

FREQUENCIES = "frequencies"  # the name of the chart of counts
_STEEP_START = 1 / 16  # of the merges: length falls so fast here that it would flatten the rest
_RANK_POINTS = 120


@dataclass(frozen=True)
class Axis:
    """What an axis measures, its range, and how a tick on it is written."""

    label: str
    scale: Scale
    tick_text: Callable[[float], str] = brief

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """At most `most` ticks, each as its place from 0 to 1 and its text."""
        return [(self.scale.share(tick), self.tick_text(tick)) for tick in self.scale.ticks(most)]


@dataclass(frozen=True)
class Mark:
    """A named place along the horizontal axis."""

    value: int
    name: str


@dataclass(frozen=True)
class Chart:
    """One line through `points`, which are in the axes' units. Some may lie above the chart."""

    name: str  # short enough for a file name
    x: Axis
    y: Axis
    points: tuple[tuple[float, float], ...]
    marks: tuple[Mark, ...] = ()


def percent_text(share: float) -> str:
    """A share as a tick."""
    return f"{100 * share:.4g}%"


def _threshold_text(value: float) -> str:
    return brief(value) if value else "off"


def threshold_axis(highest: int) -> Axis:
    """The axis of thresholds, which begins with off."""
    return Axis("threshold", Scale(0, highest, is_log=True), _threshold_text)


# Each chart's name, its field in `Figures`, its label and its ticks, the most telling first.
_MEASURES: tuple[tuple[str, str, str, Callable[[float], str]], ...] = (
    ("types", "types", "types", brief),
    ("held-out", "held_out_tokens_per_word", "held-out tokens/word", brief),
    ("unknown", "unknown_tokens", "unknown held-out tokens", percent_text),
    ("training", "tokens_per_word", "training tokens/word", brief),
)


def charts_for(curve: Curve) -> list[Chart]:
    """A chart of each figure that the curve has: without held-out text, two are missing."""
    last, _ = curve.points[-1]
    if curve.varies == "threshold":
        x = threshold_axis(last)
        useful_from = 0.0
    else:
        x = Axis("merges", Scale(0, last))
        useful_from = last * _STEEP_START
    marks = tuple(
        Mark(rule.value, rule.name)
        for rule in curve.rules
        if rule.value is not None and rule.value <= last
    )
    charts = []
    for name, field, label, tick_text in _MEASURES:
        points = tuple((setting, getattr(figures, field)) for setting, figures in curve.points)
        values = [value for _, value in points]
        if None in values:
            continue
        top = max(value for setting, value in points if setting >= useful_from)
        y = Axis(label, Scale(min(values), top), tick_text)
        charts.append(Chart(name, x, y, points, marks))
    return charts


def frequency_chart(counts: Sequence[int], noun: str = "units") -> Chart:
    """The units' counts, which are given from the commonest down."""
    x = Axis(f"{noun}, commonest first", Scale(0, max(len(counts) - 1, 1)))
    places = {x.scale.value((step / _RANK_POINTS) ** 2) for step in range(_RANK_POINTS + 1)}
    points = tuple((place, counts[place]) for place in sorted(places) if place < len(counts))
    y = Axis("count before the filter", Scale(0, max(counts, default=1), is_log=True))
    return Chart(FREQUENCIES, x, y, points)
