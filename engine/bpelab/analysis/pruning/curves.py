"""The figures of a tokeniser with ids at a spread of settings, for plotting."""

from collections.abc import Iterable, Mapping

from bpelab.analysis.curves import Curve, merge_points, round_limit, threshold_points
from bpelab.analysis.pruning.figures import IdFigures
from bpelab.analysis.pruning.setting import Setting
from bpelab.analysis.pruning.tuner import IdTuner
from bpelab.io.stream import Progress


def _points(
    tuner: IdTuner, settings: Mapping[int, Setting], progress: Progress | None
) -> Iterable[tuple[int, IdFigures]]:
    for done, (value, setting) in enumerate(settings.items()):
        if progress:
            progress(done, len(settings))
        yield value, tuner.figures(setting, progress).shared


def useful_threshold(
    tuner: IdTuner, merges: int | None, at_least: int | None, progress: Progress | None = None
) -> int:
    """A round threshold at which a plot can end, since the text has grown too long by then."""
    tuner.follow_thresholds(merges, progress)

    def tokens(threshold: int | None) -> int:
        return tuner.figures(Setting(merges, (threshold,))).shared.tokens

    return round_limit(tokens, tuner.highest_count(merges), at_least)


def threshold_curve(
    tuner: IdTuner, merges: int | None, limit: int, progress: Progress | None = None
) -> Curve:
    """The shared figures with every language at one threshold, from off up to `limit`."""
    tuner.follow_thresholds(merges, progress)
    settings = {point: Setting(merges, (point or None,)) for point in threshold_points(limit)}
    return Curve("threshold", tuple(_points(tuner, settings, progress)), ())


def merges_curve(tuner: IdTuner, setting: Setting, progress: Progress | None = None) -> Curve:
    """The shared figures of a setting, from no merges up to all."""
    tuner.follow_merges(setting, progress)
    settings = {point: setting._replace(merges=point) for point in merge_points(tuner.table.merges)}
    return Curve("merges", tuple(_points(tuner, settings, progress)), ())
