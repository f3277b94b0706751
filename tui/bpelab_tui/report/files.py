"""The files of the report, made from the tables and charts that the Tune screen shows."""

from collections.abc import Callable, Sequence

from bpelab.analysis.curves import merges_curve, threshold_curve, useful_threshold
from bpelab.support.display import plural
from bpelab.workbench.folder.writer import Contents
from bpelab.workspace.languages import Threshold
from bpelab.workspace.open_tokenizer import Pin
from bpelab_tui.report.markdown import report_text
from bpelab_tui.report.svg import as_svg
from bpelab_tui.report.tables import as_csv, as_latex
from bpelab_tui.wording.charts import Mark, charts_for
from bpelab_tui.wording.tuning_tables import language_table, pin_table, thresholds_of

_EXPORTED = "exported"


def _spelled(thresholds: Sequence[Threshold]) -> str:
    """Write thresholds for a program to read: one if they are all alike, or else each in turn."""
    texts = ["off" if threshold is None else str(threshold) for threshold in thresholds]
    return texts[0] if len(set(texts)) == 1 else " ".join(texts)


def _subject(contents: Contents) -> str:
    return "The shared figures" if len(contents.layout.languages) > 1 else "The figures"


def _merges_svg(contents: Contents, setting: Pin, between_points: Callable[[], None]) -> str:
    curve = merges_curve(contents.joint, setting.thresholds, between_points)
    heading = f"{_subject(contents)} by merge count (threshold: {thresholds_of(setting)})"
    return as_svg(heading, charts_for(curve), [Mark(setting.merges, _EXPORTED)])


def _threshold_svg(contents: Contents, setting: Pin, between_points: Callable[[], None]) -> str:
    values = {threshold or 0 for threshold in setting.thresholds}
    limit = useful_threshold(contents.joint, setting.merges, at_least=max(values))
    curve = threshold_curve(contents.joint, setting.merges, limit, between_points)
    varying = "one threshold for all languages" if len(setting.thresholds) > 1 else "threshold"
    heading = f"{_subject(contents)} by {varying}, at {plural(setting.merges, 'merge')}"
    # Where the languages' thresholds differ, the exported setting is not on this curve.
    marks = [Mark(max(values), _EXPORTED)] if len(values) == 1 else []
    return as_svg(heading, charts_for(curve), marks)


def report_files(contents: Contents, between_points: Callable[[], None]) -> dict[str, str]:
    """Return the text of each of the report's files. `between_points` may raise Cancelled."""
    joint = contents.joint
    setting = contents.narrowed(contents.workspace.setting)
    names = [files.name for files in contents.layout.languages]
    languages = language_table(names, joint.figures(setting.merges, setting.thresholds))
    language_thresholds = [_spelled([threshold]) for threshold in setting.thresholds]
    if len(names) > 1:
        language_thresholds.append(_spelled(setting.thresholds))
    pinned = list(map(contents.narrowed, contents.workspace.pins))
    pins = pin_table(joint, pinned, setting)
    return {
        "report.md": report_text(contents, languages, pins),
        "languages.csv": as_csv(languages, language_thresholds),
        "languages.tex": as_latex(languages),
        "pins.csv": as_csv(pins, [_spelled(pin.thresholds) for pin in (*pinned, setting)]),
        "pins.tex": as_latex(pins),
        "merges.svg": _merges_svg(contents, setting, between_points),
        "threshold.svg": _threshold_svg(contents, setting, between_points),
    }
