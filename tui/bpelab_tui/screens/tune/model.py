"""Everything that the Tune screen shows, worked out from a workspace. It runs on a thread."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bpelab.analysis.lengths import LineLengths
from bpelab.analysis.queries import Listing
from bpelab.analysis.sizes import Rule, threshold_rules
from bpelab.analysis.thresholds import Figures, ThresholdCurve
from bpelab.analysis.tuner import Tuner, overlap
from bpelab.analysis.unit_graph import Ints
from bpelab.analysis.unit_lists import UnitList
from bpelab.errors import BpeError, Cancelled, warnings_to
from bpelab.io.stream import Progress
from bpelab.schemes.base import Task
from bpelab.workbench.segmented_text import segment_corpus
from bpelab.workbench.shell_command import NoCommand, ShellCommand, reproducing_command
from bpelab.workbench.tuners import Tuners
from bpelab.workspace.model import Workspace
from bpelab_tui.widgets.plot import Chart, Curve
from bpelab_tui.widgets.sliders import Scale

PlotKind = Literal["merges", "threshold", "frequencies"]


@dataclass(frozen=True)
class Outcome:
    """`before` is the pinned setting's figures, or those with no filter."""

    workspace: Workspace
    tuner: Tuner
    curve: ThresholdCurve
    unfiltered: Figures
    before: Figures
    after: Figures
    units: UnitList
    command: ShellCommand | NoCommand

    @property
    def threshold(self) -> int | None:
        return self.workspace.languages[self.workspace.place.language].threshold


def _brief(number: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M")):
        if number >= size:
            return f"{number / size:.3g}{suffix}"
    return f"{number / 1e3:.3g}k" if 1e4 <= number < 999_500 else f"{number:,.0f}"


def _chart(scale: Scale, xs: list[int], rows: list[tuple[int, int]], rules: list[Rule]) -> Chart:
    curves = tuple(
        Curve(
            name,
            f"{_brief(min(ys))} to {_brief(max(ys))}",
            tuple(zip(map(scale.share, xs), ys, strict=True)),
            name == "tokens",
        )
        for name, ys in zip(("types", "tokens"), zip(*rows, strict=True), strict=True)
    )
    marks = tuple(
        (None, f"{rule.name}: none")
        if rule.value is None
        else (scale.share(rule.value), f"{rule.name} {rule.value:,}")
        for rule in rules
    )
    return Chart(curves, f"{scale.low:,} to {scale.high:,}" + ", log scale" * scale.is_log, marks)


def threshold_scale(curve: ThresholdCurve) -> Scale:
    return Scale(1, max(curve.highest, 1), is_log=True)


class TuneModel:
    def __init__(self) -> None:
        self._tuners = Tuners()
        self._chart: tuple[tuple[object, ...], Chart] | None = None
        self._current: tuple[ThresholdCurve, int | None] | None = None
        self._previous: tuple[ThresholdCurve, int | None] | None = None

    def tuner(self, workspace: Workspace, language: int) -> Tuner:
        workspace.tokenizer.require(Task.TUNE)
        if not workspace.languages:
            raise BpeError("Tuning needs a corpus or a vocabulary. Press o to add one.")
        return self._tuners.tuner(workspace, language)

    def command(self, workspace: Workspace) -> ShellCommand | NoCommand:
        """The command that gives the chosen language's figures, with the files as they are now."""
        curve = self.tuner(workspace, workspace.place.language).at(workspace.active.cursor)
        return reproducing_command(workspace, lambda: curve.vocabulary, curve.is_given)

    def outcome(self, workspace: Workspace, listing: Listing, containing: str) -> Outcome:
        tuner = self.tuner(workspace, workspace.place.language)
        threshold = workspace.languages[workspace.place.language].threshold
        curve = tuner.at(workspace.active.cursor)
        if self._current != (curve, threshold):
            self._previous, self._current = self._current, (curve, threshold)
        before = unfiltered = curve.figures(None)
        for pin in workspace.pins:
            before = tuner.figures(pin.merges, pin.thresholds[workspace.place.language])
        units = UnitList(curve, threshold, listing, self._previous, containing)
        after, command = curve.figures(threshold), self.command(workspace)
        return Outcome(workspace, tuner, curve, unfiltered, before, after, units, command)

    def overlap(self, workspace: Workspace) -> tuple[int, int] | None:
        try:
            return overlap(
                [
                    (self.tuner(workspace, language).at(workspace.active.cursor), corpus.threshold)
                    for language, corpus in enumerate(workspace.languages)
                ]
            )
        except BpeError:  # that language's tab says why
            return None

    @staticmethod
    def _chart_key(now: Outcome, kind: PlotKind) -> tuple[object, ...]:
        varying = {"threshold": (now.curve,), "merges": (now.tuner, now.threshold)}
        return kind, *varying.get(kind, (now.curve,))

    def ready_chart(self, now: Outcome, kind: PlotKind) -> Chart | None:
        is_ready = self._chart and self._chart[0] == self._chart_key(now, kind)
        return self._chart[1] if self._chart and is_ready else None

    def chart(self, now: Outcome, kind: PlotKind, is_outdated: Callable[[], bool]) -> Chart:
        """Raises Cancelled if it is slow and no longer wanted."""
        if kind == "threshold":
            scale = threshold_scale(now.curve)
            xs, (steps, types, tokens) = scale.points(120), now.curve.steps
            places = np.searchsorted(steps, xs, "right") - 1
            rows = list(zip(types[places].tolist(), tokens[places].tolist(), strict=True))
            chart = _chart(scale, xs, rows, threshold_rules(now.curve.highest))
        elif kind == "merges":
            scale = Scale(0, len(now.tuner.codes))
            xs, rows = scale.points(120 if (now.threshold or 0) <= 1 else 25), []
            for row in now.tuner.by_merges(xs, now.threshold):
                rows.append(row)
                if is_outdated() and (now.threshold or 0) > 1:
                    raise Cancelled
            chart = _chart(scale, xs, rows, now.tuner.sizes.rules())
        else:
            counts = self._ranked_counts(now)
            ranks = Scale(0, len(counts) - 1).points(200)
            points = tuple((at / max(len(counts) - 1, 1), math.log(counts[at])) for at in ranks)
            extent = f"{_brief(counts[0])} to {_brief(counts[-1])}, log scale"
            chart = Chart(
                (Curve("counts", extent, points),), f"{len(counts):,} units, commonest first"
            )
        self._chart = self._chart_key(now, kind), chart
        return chart

    @staticmethod
    def _ranked_counts(now: Outcome) -> Ints:
        counts = now.curve.output(None)
        return np.sort(counts[counts > 0])[::-1]

    def cursor(self, now: Outcome, kind: PlotKind) -> float:
        if kind == "threshold":
            return threshold_scale(now.curve).share(now.threshold or 0)
        if kind == "merges":
            return Scale(0, len(now.tuner.codes)).share(now.curve.merges)
        return float(
            (now.curve.output(None) >= max(now.threshold or 0, 1)).sum() / now.unfiltered.types
        )


def line_lengths(now: Outcome, figures: Figures, progress: Progress) -> LineLengths:
    """A pass over the corpus, at the setting of these figures."""
    workspace, lengths = now.workspace, LineLengths()
    text = workspace.languages[workspace.place.language].training
    if text is None or not text.is_rereadable:
        raise BpeError("Line lengths need the running text, in a file.")
    with warnings_to(lambda _: None):  # the screen already gives them
        curve = now.tuner.at(figures.merges)
        segment_corpus(text, curve, figures.threshold, lengths.write, progress)
    return lengths
