"""The curves of a tokeniser with ids as charts."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bpelab.analysis.pruning.figures import IdFigures
from bpelab_tui.wording.charts import Axis, Chart, percent_text
from bpelab_tui.wording.scales import Scale, brief

_STEEPEST_GROWTH = 0.5  # a chart of length ends here, or it would flatten the part that matters


class _Measure(NamedTuple):
    name: str
    label: str
    value: Callable[[IdFigures], float | None]
    is_growth: bool = False


def _growth(tokens: int | None, whole: int | None) -> float | None:
    return tokens / whole - 1 if tokens is not None and whole else None


def _measures(whole: IdFigures, shows_size: bool) -> list[_Measure]:
    def held_out(figures: IdFigures) -> float | None:
        return _growth(figures.held_out_tokens, whole.held_out_tokens)

    first = _Measure("types", "tokens in use", lambda figures: figures.types)
    if shows_size:
        first = _Measure("size", "vocabulary size", lambda figures: figures.vocab_size)
    return [
        first,
        _Measure("held-out", "held-out text, longer by", held_out, True),
        _Measure("training", "text, longer by", lambda f: _growth(f.tokens, whole.tokens), True),
        _Measure("bytes", "bytes/token", lambda figures: figures.bytes_per_token),
    ]


def id_charts(
    x: Axis, points: Sequence[tuple[int, IdFigures]], whole: IdFigures, shows_size: bool
) -> list[Chart]:
    """A chart of each figure that the points have. Lengths are held against the `whole` table's."""
    charts = []
    for measure in _measures(whole, shows_size):
        values = ((setting, measure.value(figures)) for setting, figures in points)
        line = tuple((setting, value) for setting, value in values if value is not None)
        if len(line) < len(points):
            continue
        low, top = min(value for _, value in line), max(value for _, value in line)
        if measure.is_growth:
            if x.label != "threshold":  # that axis ends where the text has grown too long
                top = min(top, low + _STEEPEST_GROWTH)
            y = Axis(measure.label, Scale(low, top), percent_text)
        else:
            y = Axis(measure.label, Scale(low, top), brief)
        charts.append(Chart(measure.name, x, y, line))
    return charts
