"""Tuning a tokeniser with ids: the figures of pruning it, or of splitting its rare tokens."""

from collections.abc import Callable
from functools import partial

import numpy as np
from typing_extensions import override

from bpelab.analysis.curves import merge_points, threshold_points
from bpelab.analysis.lengths import LineLengths
from bpelab.analysis.pruning.curves import useful_threshold
from bpelab.analysis.pruning.figures import IdFigures
from bpelab.analysis.pruning.prune_rule import PruneTuner
from bpelab.analysis.pruning.setting import Setting
from bpelab.analysis.pruning.tuner import Lost
from bpelab.errors import BpeError
from bpelab.io.stream import Progress
from bpelab.support.display import plural
from bpelab.support.memo import Memo
from bpelab.training.balance import NO_BALANCE
from bpelab.workbench.export import NamedProgress
from bpelab.workbench.id_tuners import IdTuners, IdTuning
from bpelab.workbench.prune_command import prune_command
from bpelab.workbench.shell_command import NoCommand, ShellCommand
from bpelab.workbench.text_counter import caveat_of
from bpelab.workbench.text_measures import encoded_lengths
from bpelab.workspace.languages import Corpus
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import Pin
from bpelab.workspace.places import SliderName
from bpelab_tui.screens.tune import id_rows, id_steps, rows, sliders
from bpelab_tui.screens.tune.id_lists import TokenList, Tokens, entries_of
from bpelab_tui.screens.tune.state import (
    WIDTH_HINT,
    Charts,
    Effect,
    LanguageTable,
    Met,
    Notices,
    TuneState,
    UnitTable,
    listing_of,
)
from bpelab_tui.widgets.sliders import Slider
from bpelab_tui.widgets.spans import LinesForWidth, labelled
from bpelab_tui.widgets.word_box import StepsForWidth
from bpelab_tui.wording import tuning as wording
from bpelab_tui.wording.charts import Axis, frequency_chart, threshold_axis
from bpelab_tui.wording.id_charts import id_charts
from bpelab_tui.wording.pruning import (
    MAY_UNDO_BALANCE,
    UNDOES_BALANCE,
    line_feed_notice,
    sharp_growth,
)
from bpelab_tui.wording.scales import Scale
from bpelab_tui.wording.tuning_tables import SHARED, thresholds_of
from bpelab_tui.wording.workspaces import threshold

_LONGEST_TEST_TEXT = 300  # characters; it is encoded at every move
_SIZE_POINTS = 40
_READ_THRESHOLDS = (1, 10, 100, 1000)
_BY_SIZE = "by size"


class IdState(TuneState):
    """The figures of a setting. `previous` is what the language lost before the last move."""

    advice_heading = "What some thresholds give, with all the merges"
    advice_rows = len(_READ_THRESHOLDS)

    def __init__(
        self, workspace: Workspace, tuning: IdTuning, tokens: Tokens, previous: Lost | None
    ) -> None:
        self.workspace = workspace
        self.members = tuning.members
        self._tokens = tokens
        self._tuning = tuning
        self._tuner = tuner = tuning.tuner
        self._place = place = tuning.place_of(workspace.place.language)
        self._setting = setting = tuning.setting(workspace.setting)
        self._merges = tuner.merges_of(setting.merges)
        self._highest = tuner.highest_count(setting.merges)

        pins = workspace.pins
        self._whole = tuner.figures(Setting())
        self._figures = tuner.figures(setting)
        self._baseline = tuning.setting(pins[-1]) if pins else Setting()
        self._before = tuner.figures(self._baseline).languages[place]
        named = [*((str(n), pin) for n, pin in enumerate(pins, 1)), ("now", workspace.setting)]
        self.pins = id_rows.pin_table(tuner.rule, [self._pin_row(*each) for each in named])

        listing, search = listing_of(workspace), workspace.place.tune.search
        wanted = tokens.matching(search) if search else None
        entries = entries_of(tuner, setting, place, listing, wanted)
        self._list = TokenList(tokens, listing, entries, previous)
        self._schedule = tuner.lost(setting, place).schedule()
        self._line_tokens = tuner.uncounted_line_tokens(setting, place)
        self._test_steps = self._tried(workspace.place.test_text)
        self.command = prune_command(workspace, tuning)

    def _pin_row(self, label: str, pin: Pin) -> tuple[str, str, IdFigures]:
        setting = self._tuning.setting(pin)
        thresholds = _BY_SIZE if setting.vocab_size is not None else thresholds_of(pin)
        return label, thresholds, self._tuner.figures(setting).shared

    def _tried(self, text: str) -> StepsForWidth:
        start = text[:_LONGEST_TEST_TEXT].encode(errors="replace").decode()
        try:
            words = self._tokens.cutter.cut(start, self._schedule)
        except BpeError as error:
            return partial(id_steps.failure, f"This text can't be encoded: {error.reason}.")
        return partial(id_steps.tried, words, self._tokens, len(start) < len(text))

    # ---- Sliders ----

    def _size_scale(self) -> Scale:
        return Scale(*self._tuning.size_range(self._setting.merges), is_log=True)

    @override
    def sliders(self) -> dict[SliderName, Slider]:
        workspace, table = self.workspace, self._tuner.table
        merges = Slider(
            "merges", Scale(0, table.merges), self._merges, f"{self._merges:,}", "cuts by rank"
        )
        if self._tuner.rule == "split":
            return {"merges": merges, "threshold": sliders.filter_slider(workspace, self._highest)}
        size, value = self._figures.shared.vocab_size, self.slider_value(workspace, "threshold")
        text = threshold(value or None) if self._setting.vocab_size is None else _BY_SIZE
        whose = "all languages" if len(workspace.languages) > 1 else ""
        return {
            "merges": merges,
            "size": Slider("size", self._size_scale(), size, f"{size:,}", f"of {table.size:,}"),
            "threshold": Slider(
                "threshold", sliders.threshold_scale(self._highest), value, text, whose
            ),
        }

    @override
    def slider_value(self, workspace: Workspace, slider: SliderName) -> int:
        tuner, pin = self._tuner, workspace.setting
        if slider == "merges":
            return tuner.merges_of(pin.pruning.merges)
        if isinstance(tuner, PruneTuner):
            setting = self._tuning.setting(pin)
            if slider == "size":
                return tuner.size_at(setting)
            if setting.vocab_size is not None:
                return tuner.count_at(setting) or 0
        return pin.thresholds[workspace.place.language] or 0

    # ---- Figures ----

    def _savings(self) -> str:
        width, size = self.workspace.embedding_width, self._figures.shared.vocab_size
        if width is None:
            return WIDTH_HINT if size < self._tuner.table.size else ""
        saved = self._tuner.table.parameters_saved(size, width) if self.workspace.is_tuned else 0
        return id_rows.savings(saved, width)

    @override
    def language_table(self) -> LanguageTable:
        rule, shared = self._tuner.rule, self._figures.shared
        table = id_rows.language_table(self.names, rule, self._whole, self._figures)
        summary = f"size {shared.vocab_size:,}"
        if rule == "split":
            summary = rows.types_summary(self, shared.types)
        return LanguageTable(table, [], " · ".join(filter(None, [summary, self._savings()])))

    @override
    def effects(self) -> list[Effect]:
        after, is_pinned = self._figures.languages[self._place], bool(self.workspace.pins)
        return id_rows.effects(self._tuner.rule, self._before, after, is_pinned)

    @override
    def effect_footing(self) -> str:
        return self._savings()

    @override
    def test_steps(self) -> StepsForWidth:
        return self._test_steps

    def _vocabulary_notes(self) -> list[str]:
        given = [self.workspace.languages[index].vocabulary for index in self.members]
        notes = []
        for vocabulary, language in zip(given, self._tuner.languages, strict=True):
            if vocabulary is None:
                continue
            if self._tuner.rule == "prune":
                notes.append(f"{vocabulary.name} isn't used: pruning counts the text itself.")
            elif language.vocabulary is None:
                notes.append(f"{vocabulary.name} has no counts, so the corpus's own are used.")
            elif self._setting.merges is not None:
                notes.append(f"{vocabulary.name} is used only with all the merges.")
        return notes

    @override
    def notices(self) -> Notices:
        workspace, active = self.workspace, self.workspace.active
        warnings = self._vocabulary_notes()
        if caveat := caveat_of([each for each in workspace.sources if isinstance(each, Corpus)]):
            warnings.append(f"{caveat}.")
        if not active.training and active.cursor < len(active.codes):
            warnings.append(
                f"This is the whole file, not Learn's {plural(active.cursor, 'merge')}."
            )
        asked, size = active.pruning.size, self._setting.vocab_size
        if asked is not None and size is not None and size > asked:
            warnings.append(f"The size can't be {asked:,}: {size:,} tokens always stay.")
        names = self.names if len(self.members) > 1 else [""]
        if growth := sharp_growth(names, self._whole, self._figures):
            warnings.append(f"This setting {growth}.")
        if self._line_tokens:
            warnings.append(line_feed_notice(self._line_tokens))
        notes = [wording.flattery(self.names, self._figures), self._gap_note()]
        if len(self.members) > 1 and self._is_pruned():
            if not active.training:  # a file doesn't say how it was learned
                notes.append(MAY_UNDO_BALANCE)
            elif workspace.balance_of_trained != NO_BALANCE:
                warnings.append(UNDOES_BALANCE)
        return Notices(warnings, list(filter(None, notes)))

    def _is_pruned(self) -> bool:
        """Whether tokens go by their counts, besides any that are cut off by rank."""
        tuner, setting = self._tuner, self._setting
        if not isinstance(tuner, PruneTuner):
            return False
        return tuner.size_at(setting) < tuner.size_at(Setting(setting.merges))

    def _gap_note(self) -> str:
        gaps = self._tuner.table.gaps
        if not gaps or self.workspace.embedding_width is None:
            return ""
        return f"The parameters saved include {plural(gaps, 'id')} that no token has."

    # ---- The list ----

    @override
    def unit_table(self) -> UnitTable:
        verb = "Removed" if self._tuner.rule == "prune" else "Split"
        is_searched = bool(self.workspace.place.tune.search)
        return self._list.unit_table(verb, is_searched, sliders.how_to_lose(self.workspace))

    @override
    def token_at(self, row: int) -> str:
        return self._list.entries[row].token

    def _typable(self, spelling: str) -> str:
        text = self._tokens.texts.text(spelling)
        return text.encode(errors="surrogateescape").decode(errors="replace")

    @override
    def unit_text(self, row: int) -> str:
        return self._typable(self.token_at(row))

    @override
    def example_words(self, row: int) -> list[str]:
        language, entries = self._tuner.languages[self._place], self._list.entries
        text = language.held_out if self._list.listing == "unknown" else language.training
        if text is None or row >= len(entries):
            return []
        table_row = self._tuner.table.row(entries[row].id)
        words = self._tokens.cutter.holding(text.words, table_row, self._schedule)
        typable = (self._typable(word).strip() for word in words)
        return list(dict.fromkeys(filter(None, typable)))  # some differ only in their spaces

    # ---- Keys ----

    @property
    @override
    def figures_key(self) -> object:
        return self._tuner, self._setting, self._place

    @property
    @override
    def lengths_key(self) -> object:
        return self.figures_key, self._baseline

    @property
    def _charted_language(self) -> int | None:
        """The tuner's place of the one language whose threshold the slider moves, if it is one."""
        moves_one = self._tuner.rule == "split" and not self.workspace.place.tune.moves_all
        return self._place if moves_one and sliders.chosen(self.workspace) == "threshold" else None

    @property
    @override
    def charts_key(self) -> object:
        slider, setting = sliders.chosen(self.workspace), self._setting
        fixed = setting._replace(merges=None) if slider == "merges" else setting.merges
        return self._tuner, slider, fixed, self._place, self._charted_language

    @property
    @override
    def advice_key(self) -> object:
        return self._tuner

    # ---- For threads ----

    def _plotted(self, progress: Progress) -> tuple[Axis, dict[int, Setting]]:
        """The chosen slider's axis, and the setting at each of its points."""
        slider, setting, merges = (
            sliders.chosen(self.workspace),
            self._setting,
            self._setting.merges,
        )
        if slider == "merges":
            most = self._tuner.table.merges
            settings = {point: setting._replace(merges=point) for point in merge_points(most)}
            return Axis("merges", Scale(0, most)), settings
        if slider == "size":
            scale = self._size_scale()
            sizes = sorted({scale.value(n / _SIZE_POINTS) for n in range(_SIZE_POINTS + 1)})
            return Axis("size", scale), {size: Setting(merges, (None,), size) for size in sizes}
        value = self.slider_value(self.workspace, "threshold")
        limit = useful_threshold(self._tuner, merges, value, progress)
        settings = {point: Setting(merges, (point or None,)) for point in threshold_points(limit)}
        return threshold_axis(limit), settings

    def _ranked_counts(self) -> list[int]:
        """The counts that a threshold is held against, from the highest down."""
        counts = self._tuner.deciding_counts(self._merges, self._place)
        return sorted(counts[np.flatnonzero(counts)].tolist(), reverse=True)

    @override
    def charts(self, between_points: Callable[[], None]) -> Charts:
        def progress(done: int, total: int | None) -> None:
            between_points()

        def figures_at(setting: Setting) -> IdFigures:
            between_points()
            figures = self._tuner.figures(setting, progress)
            return figures.shared if language is None else figures.languages[language]

        language, is_pruning = self._charted_language, self._tuner.rule == "prune"
        self._tuning.follow(self._setting, sliders.chosen(self.workspace) == "merges", progress)
        x, settings = self._plotted(progress)
        points = [(value, figures_at(setting)) for value, setting in settings.items()]
        charts = id_charts(x, points, figures_at(Setting()), is_pruning and x.label != "size")
        subject = whose = ""
        if len(self.members) > 1:
            subject = SHARED if language is None else self.names[language]
            whose = SHARED if is_pruning else self.names[self._place]
        counts = self._ranked_counts()
        return Charts(
            charts, subject, frequency_chart(counts, "tokens"), whose, counts, self._merges
        )

    @override
    def advice(self) -> LinesForWidth:
        tuner, readings = self._tuner, []
        self._tuning.follow(Setting(), False, lambda done, total: None)
        for value in _READ_THRESHOLDS:
            figures = tuner.figures(Setting(None, (value,))).shared
            readings.append(id_rows.reading(tuner.rule, value, self._whole.shared, figures))
        return partial(labelled, readings)

    @override
    def line_lengths(self, progress: Progress) -> tuple[LineLengths, LineLengths]:
        corpus = self.running_text()

        def measure(setting: Setting) -> LineLengths:
            pipeline = self._tuner.result(setting, self._place).pipeline
            return encoded_lengths(corpus, pipeline, progress)

        return measure(self._baseline), measure(self._setting)

    @override
    def meeting(self, size: int, slider: SliderName) -> Met:
        tuner, merges = self._tuner, self._setting.merges
        if tuner.rule == "split":
            if tuner.figures(Setting(merges)).shared.types <= size:
                return Met(None, "That size needs no threshold.")
            if (found := tuner.threshold_for(size, merges)) is None:
                raise BpeError(f"No threshold gives as few as {plural(size, 'type')}.")
            return Met(found)
        smallest, largest = self._tuning.size_range(merges)
        if size < smallest:
            raise BpeError(
                f"The size can't be under {smallest:,}: bytes, single characters, special tokens "
                "and those that are kept always stay."
            )
        if size >= largest:
            return Met(None, f"The whole table has {plural(largest, 'token')}.")
        return Met(size if slider == "size" else tuner.threshold_for(size, merges))


class IdModel:
    """Makes each setting's state, and keeps what is slow to work out again."""

    def __init__(self, tuners: IdTuners) -> None:
        self._tuners = tuners
        self._tokens = Memo(Tokens)
        self._latest: tuple[IdTuning, Setting, int] | None = None
        self._previous: Lost | None = None

    def state(self, workspace: Workspace, progress: NamedProgress) -> IdState:
        """The figures of the workspace's setting."""
        tuning = self._tuners.tuning(workspace, progress)
        tuner, setting = tuning.tuner, tuning.setting(workspace.setting)
        place = tuning.place_of(workspace.place.language)
        if workspace.is_tuned:  # the whole table's figures needn't wait: the charts do this
            following = partial(progress, "working out the curve")
            tuning.follow(setting, sliders.chosen(workspace) == "merges", following)
        for pin in (*workspace.pins, workspace.setting):  # here, where a count can be stopped
            tuner.figures(tuning.setting(pin), partial(progress, "encoding the words"))
        latest = self._latest
        if latest != (tuning, setting, place):
            self._previous = None
            if latest and latest[0] is tuning and latest[2] == place:
                self._previous = tuner.lost(latest[1], place)
            self._latest = tuning, setting, place
        return IdState(workspace, tuning, self._tokens(tuner.table), self._previous)

    def command(self, workspace: Workspace, progress: NamedProgress) -> ShellCommand | NoCommand:
        """The command that gives the figures, with the files as they are now."""
        return prune_command(workspace, self._tuners.tuning(workspace, progress))
