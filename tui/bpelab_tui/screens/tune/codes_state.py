"""Tuning subword-nmt codes: the figures of a merge count and each language's threshold."""

from collections.abc import Callable
from functools import partial

from typing_extensions import override

from bpelab.analysis.curves import merges_curve, threshold_curve, useful_threshold
from bpelab.analysis.examples import holding_unit
from bpelab.analysis.figures import Figures
from bpelab.analysis.joint import JointTuner
from bpelab.analysis.lengths import LineLengths
from bpelab.analysis.queries import Listing
from bpelab.analysis.rules import threshold_rules
from bpelab.analysis.thresholds import ThresholdCurve
from bpelab.analysis.unit_lists import UnitList
from bpelab.errors import BpeError, warnings_to
from bpelab.io.stream import Progress
from bpelab.training.balance import NO_BALANCE
from bpelab.workbench.segmented_text import segment_corpus
from bpelab.workbench.shell_command import NoCommand, ShellCommand, reproducing_command
from bpelab.workbench.text_measures import TextSizes
from bpelab.workbench.tuners import Tuners, usable_languages
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import Pin
from bpelab.workspace.places import SliderName
from bpelab_tui.screens import trace_rows
from bpelab_tui.screens.tune import codes_rows, rows, sliders
from bpelab_tui.screens.tune.state import (
    Charts,
    Effect,
    LanguageTable,
    Met,
    Notices,
    TuneState,
    UnitTable,
)
from bpelab_tui.widgets.sliders import Slider
from bpelab_tui.widgets.spans import LinesForWidth
from bpelab_tui.widgets.word_box import StepsForWidth
from bpelab_tui.wording import tuning
from bpelab_tui.wording.approximation import approximation_note
from bpelab_tui.wording.charts import charts_for, frequency_chart
from bpelab_tui.wording.scales import Scale
from bpelab_tui.wording.tuning_tables import SHARED, language_table, pin_table

Filter = tuple[ThresholdCurve, int | None]  # one language at a merge count, and its threshold


def _of_members(setting: Pin, members: tuple[int, ...]) -> Pin:
    return Pin(setting.merges, tuple(setting.thresholds[index] for index in members))


def codes_command(tuners: Tuners, workspace: Workspace) -> ShellCommand | NoCommand:
    """The command that gives the chosen language's figures, with the files as they are now."""
    curve = tuners.tuner(workspace, workspace.place.language).at(workspace.active.cursor)
    return reproducing_command(workspace, lambda: curve.vocabulary, curve.is_given)


class CodesState(TuneState):
    """The figures of a setting. A language that has none is left out, unless it is the chosen one.

    `previous` is the chosen language's filter before the last move, to mark the units that changed.
    """

    advice_heading = "The curve, and the published rules"
    advice_rows = 6

    def __init__(
        self, workspace: Workspace, tuners: Tuners, sizes: TextSizes, previous: Filter | None
    ) -> None:
        self.workspace = workspace
        self._tuners = tuners
        self._sizes = sizes
        self._merges = workspace.active.cursor
        place, pins = workspace.place, workspace.pins

        self._tuner = tuners.tuner(workspace, place.language)
        self._curve = self._tuner.at(self._merges)
        self._threshold = workspace.languages[place.language].threshold
        self._after = self._curve.figures(self._threshold)
        self._before = self._curve.figures(None)
        if pins:
            self._before = self._tuner.figures(pins[-1].merges, pins[-1].thresholds[place.language])
        self._listing: Listing = "split" if place.tune.listing == "kept" else place.tune.listing
        self._units = UnitList(
            self._curve, self._threshold, self._listing, previous, place.tune.search
        )

        self.members = usable_languages(workspace, partial(tuners.tuner, workspace))
        self._joint = joint = tuners.joint(workspace, self.members)
        setting = _of_members(workspace.setting, self.members)
        self._thresholds = setting.thresholds
        self._unfiltered = joint.figures(self._merges, joint.all_at(None))
        self._figures = joint.figures(self._merges, self._thresholds)
        self.pins = pin_table(joint, [_of_members(pin, self.members) for pin in pins], setting).text
        self.command = codes_command(tuners, workspace)
        self._language = workspace.languages[place.language]
        self.lacks_measures = not sizes.has_measured(self._language)

    def _moved_tuner(self) -> JointTuner:
        """The tuner of the languages that the threshold slider moves."""
        place = self.workspace.place
        if place.tune.moves_all:
            return self._joint
        return self._tuners.alone(self.workspace, place.language)

    @override
    def sliders(self) -> dict[SliderName, Slider]:
        highest = self._curve.highest
        if self.workspace.place.tune.moves_all:
            highest = self._joint.highest_count(self._merges)
        merges = Slider("merges", Scale(0, self._joint.merges), self._merges, f"{self._merges:,}")
        return {"merges": merges, "threshold": sliders.filter_slider(self.workspace, highest)}

    @override
    def slider_value(self, workspace: Workspace, slider: SliderName) -> int:
        if slider == "merges":
            return workspace.active.cursor
        return workspace.languages[workspace.place.language].threshold or 0

    @override
    def language_table(self) -> LanguageTable:
        figures = self._figures
        pairs = zip(self._unfiltered.languages, figures.languages, strict=True)
        marks = ["!" if tuning.raises_unknown(*pair) else "" for pair in pairs]
        summary = rows.types_summary(self, figures.shared.types)
        if len(self.members) > 1:
            summary += f" · {figures.common_types:,} in every language"
        return LanguageTable(language_table(self.names, figures).text, marks, summary)

    @override
    def effects(self) -> list[Effect]:
        effects = codes_rows.effects(self._before, self._after, bool(self.workspace.pins))
        if self._tuner.words is not None:
            effects.append(Effect("raw types", "", f"{len(self._tuner.words):,}"))
        return effects

    @override
    def effect_footing(self) -> str:
        training, held_out = self._sizes.of(self._language)
        if training is None or self._tuner.words is None:
            return ""
        footing = f"{training / self._after.tokens:.3f} bytes/token"
        if held_out is not None and self._after.held_out_tokens:
            footing += f", held-out {held_out / self._after.held_out_tokens:.3f}"
        return footing

    @override
    def measure_texts(self, between_batches: Callable[[], None]) -> None:
        self._sizes.measure(self._language, between_batches)

    @override
    def unit_table(self) -> UnitTable:
        is_searched, tokenizer = bool(self.workspace.place.tune.search), self._tuner.tokenizer
        hint = sliders.how_to_lose(self.workspace)
        return codes_rows.unit_table(
            self._units, self._listing, is_searched, self._threshold, tokenizer, hint
        )

    @override
    def unit_text(self, row: int) -> str:
        text, _ = self._units[row].unit
        return text

    @override
    def test_steps(self) -> StepsForWidth:
        tokenizer, filter = self._tuner.tokenizer, self._curve.filter(self._threshold)
        text = self.workspace.place.test_text
        traces = trace_rows.traces_of(text, tokenizer, self._merges, filter)
        is_balanced = self.workspace.balance_of_trained != NO_BALANCE
        return partial(
            trace_rows.trace_steps, traces, tokenizer, restores=False, is_balanced=is_balanced
        )

    @override
    def notices(self) -> Notices:
        names, tuners = self.names, self._joint.tuners
        warnings = tuning.setting_warnings(names, self._unfiltered, self._figures)
        for name, tuner in zip(names, tuners, strict=True):
            if tuner.misfit:
                text = tuning.misfit(tuner.misfit)
                warnings.append(f"{name}: {text}" if len(names) > 1 else text)
        if note := approximation_note(self._tuner.tokenizer):
            warnings.append(note)
        notes = []
        if any(tuner.words is None and not tuner.misfit for tuner in tuners):
            notes.append(tuning.UNVERIFIED)
        if note := tuning.flattery(names, self._figures):
            notes.append(note)
        return Notices(warnings, notes)

    @property
    @override
    def figures_key(self) -> object:
        return self._tuner, self._after

    @property
    @override
    def lengths_key(self) -> object:
        return self._tuner, self._before, self._after

    @property
    @override
    def charts_key(self) -> object:
        place = self.workspace.place
        if sliders.chosen(self.workspace) == "merges":
            return self._joint, place.language, self._thresholds
        return self._joint, place.language, self._merges, place.tune.moves_all, "threshold"

    @property
    @override
    def advice_key(self) -> object:
        return self._joint, self._merges

    @override
    def charts(self, between_points: Callable[[], None]) -> Charts:
        name = self.workspace.language_names[self.workspace.place.language]
        subject = SHARED if len(self.members) > 1 else ""
        if sliders.chosen(self.workspace) == "merges":
            curve = merges_curve(self._joint, self._thresholds, between_points)
        else:
            joint = self._moved_tuner()
            if joint is not self._joint:
                subject = name
            limit = useful_threshold(joint, self._merges, at_least=self._threshold)
            curve = threshold_curve(joint, self._merges, limit, between_points)
        counts = self._curve.ranked_counts()
        whose = name if subject else ""
        return Charts(
            charts_for(curve), subject, frequency_chart(counts), whose, counts, self._merges
        )

    @override
    def advice(self) -> LinesForWidth:
        joint = self._joint
        rules = [*joint.merge_rules, *threshold_rules(joint.highest_count(self._merges))]
        return partial(codes_rows.advice_lines, rules, joint.last_merges(self._merges))

    @override
    def example_words(self, row: int) -> list[str]:
        tuner = self._tuner
        words = tuner.held_out if self.workspace.place.tune.listing == "unknown" else tuner.words
        if words is None or row >= len(self._units):
            return []
        filter, unit = self._curve.filter(self._threshold), self._units[row].unit
        traces = holding_unit(words, tuner.tokenizer, self._merges, filter, unit)
        return [trace.word for trace in traces]

    @override
    def line_lengths(self, progress: Progress) -> tuple[LineLengths, LineLengths]:
        corpus = self.running_text()

        def measure(figures: Figures) -> LineLengths:
            lengths, curve = LineLengths(), self._tuner.at(figures.merges)
            with warnings_to(lambda _: None):  # the screen already gives them
                segment_corpus(corpus, curve, figures.threshold, lengths.write, progress)
            return lengths

        return measure(self._before), measure(self._after)

    @override
    def meeting(self, size: int, slider: SliderName) -> Met:
        if slider == "merges":
            return self._merges_meeting(size)
        return self._threshold_meeting(size)

    def _merges_meeting(self, size: int) -> Met:
        """The most merges that keep the shared types within `size`, at the thresholds in force."""
        joint, thresholds = self._joint, self._thresholds
        merges = joint.merges_for(size, thresholds)
        if merges is None:
            reason = tuning.out_of_reach("merge count", size, joint.types_by_merges(thresholds))
            raise BpeError(f"{reason.capitalize()}.")
        types = joint.figures(merges, thresholds).shared.types
        if types == size:
            return Met(merges)
        if merges < joint.merges:
            return Met(merges, f"{types:,} types: the next merge would pass {size:,}.")
        remedy = "Lower a threshold, or learn" if any(thresholds) else "Learn"
        return Met(merges, f"All the merges give only {types:,} types. {remedy} more merges.")

    def _threshold_meeting(self, size: int) -> Met:
        """The lowest threshold that keeps the types within `size`; off if that does."""
        joint = self._moved_tuner()
        if joint.figures(self._merges, joint.all_at(None)).shared.types <= size:
            return Met(None, "That size needs no filter.")
        threshold = joint.threshold_for(size, self._merges)
        if threshold is None:
            _, types = joint.types_by_threshold(self._merges)
            raise BpeError(f"{tuning.out_of_reach('threshold', size, types).capitalize()}.")
        return Met(threshold)


class CodesModel:
    """Makes each setting's state, and keeps what is slow to work out again."""

    def __init__(self) -> None:
        self._tuners = Tuners()
        self._sizes = TextSizes()
        self._current: Filter | None = None
        self._previous: Filter | None = None

    def state(self, workspace: Workspace) -> CodesState:
        """The figures of the workspace's setting."""
        language = workspace.place.language
        curve = self._tuners.tuner(workspace, language).at(workspace.active.cursor)
        current = curve, workspace.languages[language].threshold
        if current != self._current:
            self._previous = self._current
            self._current = current
        return CodesState(workspace, self._tuners, self._sizes, self._previous)

    def command(self, workspace: Workspace) -> ShellCommand | NoCommand:
        """The command that gives the figures, with the files as they are now."""
        return codes_command(self._tuners, workspace)
