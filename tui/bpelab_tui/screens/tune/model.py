"""Everything that the Tune screen shows, worked out from a workspace. It runs on threads."""

from collections.abc import Callable
from dataclasses import dataclass

from bpelab.analysis.curves import merges_curve, threshold_curve, useful_threshold
from bpelab.analysis.examples import holding_unit
from bpelab.analysis.figures import Figures
from bpelab.analysis.joint import JointFigures, JointTuner, LastMerges, Thresholds
from bpelab.analysis.lengths import LineLengths
from bpelab.analysis.rules import Rule, threshold_rules
from bpelab.analysis.thresholds import ThresholdCurve
from bpelab.analysis.tuner import Tuner
from bpelab.analysis.unit_lists import UnitList
from bpelab.errors import BpeError, warnings_to
from bpelab.io.stream import Progress
from bpelab.schemes.base import Task
from bpelab.workbench.segmented_text import segment_corpus
from bpelab.workbench.shell_command import NoCommand, ShellCommand, reproducing_command
from bpelab.workbench.tuners import Tuners
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import Pin
from bpelab_tui.wording.charts import Chart, charts_for, frequency_chart
from bpelab_tui.wording.tuning_tables import SHARED, Table, pin_table


@dataclass(frozen=True)
class Chosen:
    """The chosen language, in detail. `before` is at the newest pin, or else with no filter."""

    tuner: Tuner
    curve: ThresholdCurve
    threshold: int | None
    before: Figures
    after: Figures
    units: UnitList


@dataclass(frozen=True)
class TuneState:
    """The figures of a workspace's setting."""

    workspace: Workspace
    members: tuple[int, ...]  # the languages that have figures; the others are `left_out`
    left_out: tuple[str, ...]
    joint: JointTuner
    unfiltered: JointFigures
    figures: JointFigures
    pins: Table
    chosen: Chosen
    command: ShellCommand | NoCommand

    @property
    def names(self) -> list[str]:
        """The names of the members."""
        names = self.workspace.language_names
        return [names[index] for index in self.members]

    @property
    def thresholds(self) -> Thresholds:
        """The thresholds of the members."""
        return _of_members(self.workspace.setting, self.members).thresholds

    @property
    def merges(self) -> int:
        """The number of merges in force."""
        return self.workspace.active.cursor


@dataclass(frozen=True)
class Advice:
    """The published rules, and the plain reading of the curve."""

    rules: list[Rule]
    last_merges: LastMerges


@dataclass(frozen=True)
class Charts:
    """The charts for the chosen slider, and whose figures they show."""

    charts: list[Chart]
    subject: str
    frequencies: Chart  # of the chosen language
    counts: list[int]  # its units' counts, from the commonest down
    frequencies_at: int  # the merge count that those are for


def _of_members(setting: Pin, members: tuple[int, ...]) -> Pin:
    return Pin(setting.merges, tuple(setting.thresholds[index] for index in members))


class TuneModel:
    """Works out the screen's content, and keeps what is slow to work out again."""

    def __init__(self) -> None:
        self._tuners = Tuners()
        self._charts: tuple[tuple[object, ...], Charts] | None = None
        # The chosen language's setting and the one before it, to mark the units that changed.
        self._current: tuple[ThresholdCurve, int | None] | None = None
        self._previous: tuple[ThresholdCurve, int | None] | None = None

    def _chosen_tuner(self, workspace: Workspace) -> Tuner:
        workspace.tokenizer.require(Task.TUNE)
        if not workspace.languages:
            raise BpeError("Tuning needs a corpus or a vocabulary. Press o to add one.")
        return self._tuners.tuner(workspace, workspace.place.language)

    def command(self, workspace: Workspace) -> ShellCommand | NoCommand:
        """The command that gives the chosen language's figures, with the files as they are now."""
        curve = self._chosen_tuner(workspace).at(workspace.active.cursor)
        return reproducing_command(workspace, lambda: curve.vocabulary, curve.is_given)

    def _chosen(self, workspace: Workspace) -> Chosen:
        tuner, place = self._chosen_tuner(workspace), workspace.place
        threshold = workspace.languages[place.language].threshold
        curve = tuner.at(workspace.active.cursor)
        if self._current != (curve, threshold):
            self._previous = self._current
            self._current = curve, threshold
        before = curve.figures(None)
        if pins := workspace.pins:
            before = tuner.figures(pins[-1].merges, pins[-1].thresholds[place.language])
        units = UnitList(curve, threshold, place.tune.listing, self._previous, place.tune.search)
        return Chosen(tuner, curve, threshold, before, curve.figures(threshold), units)

    def state(self, workspace: Workspace) -> TuneState:
        """The figures. A language that has none is left out, unless it is the chosen one."""
        chosen = self._chosen(workspace)
        usable, left_out = [], []
        for index, name in enumerate(workspace.language_names):
            try:
                self._tuners.tuner(workspace, index)
            except BpeError:
                left_out.append(name)
            else:
                usable.append(index)
        members = tuple(usable)
        joint = self._tuners.joint(workspace, members)
        setting = _of_members(workspace.setting, members)
        return TuneState(
            workspace,
            members,
            tuple(left_out),
            joint,
            joint.figures(setting.merges, joint.all_at(None)),
            joint.figures(setting.merges, setting.thresholds),
            pin_table(joint, [_of_members(pin, members) for pin in workspace.pins], setting),
            chosen,
            self.command(workspace),
        )

    def moved_tuner(self, state: TuneState) -> JointTuner:
        """The tuner of the languages that the threshold slider moves."""
        place = state.workspace.place
        if place.tune.moves_all:
            return state.joint
        return self._tuners.alone(state.workspace, place.language)

    # ---- What may come a moment after the figures ----

    @staticmethod
    def charts_key(state: TuneState) -> tuple[object, ...]:
        """All that the charts depend on, besides how far the threshold axis must reach."""
        place = state.workspace.place
        if place.tune.slider == "merges":
            return state.joint, place.language, state.thresholds
        return state.joint, place.language, state.merges, place.tune.moves_all, "threshold"

    def ready_charts(self, state: TuneState) -> Charts | None:
        """The charts for this state, if they are at hand."""
        if self._charts is None or self._charts[0] != self.charts_key(state):
            return None
        return self._charts[1]

    def needs_charts(self, state: TuneState) -> bool:
        """Whether there are no charts for this state, or the threshold has run off their end."""
        charts = self.ready_charts(state)
        if charts is None:
            return True
        if state.workspace.place.tune.slider == "merges":
            # The units' frequencies go with the merge count, which the other charts run along.
            return charts.frequencies_at != state.merges
        reach = min(
            state.chosen.threshold or 0, self.moved_tuner(state).highest_count(state.merges)
        )
        return reach > charts.charts[0].x.scale.high

    def update_charts(self, state: TuneState, between_points: Callable[[], None]) -> None:
        """Work the charts out. `between_points` raises Cancelled if they are no longer wanted."""
        place = state.workspace.place
        subject = SHARED if len(state.members) > 1 else ""
        if place.tune.slider == "merges":
            curve = merges_curve(state.joint, state.thresholds, between_points)
        else:
            joint = self.moved_tuner(state)
            if joint is not state.joint:
                subject = state.workspace.language_names[place.language]
            limit = useful_threshold(joint, state.merges, at_least=state.chosen.threshold)
            curve = threshold_curve(joint, state.merges, limit, between_points)
        counts = state.chosen.curve.ranked_counts()
        charts = Charts(charts_for(curve), subject, frequency_chart(counts), counts, state.merges)
        self._charts = self.charts_key(state), charts


def advice_for(state: TuneState) -> Advice:
    """What the published rules and the curve itself say."""
    joint = state.joint
    rules = [*joint.merge_rules, *threshold_rules(joint.highest_count(state.merges))]
    return Advice(rules, joint.last_merges(state.merges))


def example_words(state: TuneState, row: int) -> list[str]:
    """The commonest words that hold the unit in this row of the list."""
    chosen = state.chosen
    is_held_out = state.workspace.place.tune.listing == "unknown"
    words = chosen.tuner.held_out if is_held_out else chosen.tuner.words
    if words is None or row >= len(chosen.units):
        return []
    filter, unit = chosen.curve.filter(chosen.threshold), chosen.units[row].unit
    traces = holding_unit(words, chosen.tuner.tokenizer, state.merges, filter, unit)
    return [trace.word for trace in traces]


def line_lengths(state: TuneState, figures: Figures, progress: Progress) -> LineLengths:
    """Measure the chosen language's lines at the setting of these figures, by a pass."""
    language = state.workspace.language
    if language is None or language.training is None or not language.training.is_rereadable:
        raise BpeError("Line lengths need the running text, in a file.")
    lengths, curve = LineLengths(), state.chosen.tuner.at(figures.merges)
    with warnings_to(lambda _: None):  # the screen already gives them
        segment_corpus(language.training, curve, figures.threshold, lengths.write, progress)
    return lengths
