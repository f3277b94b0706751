"""The `IdTuner`: what the two threshold rules share."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from bpelab.analysis.figures import Output
from bpelab.analysis.joint import UnknownUnit
from bpelab.analysis.pruning.figures import Encoding, IdFigures, IdJointFigures, together
from bpelab.analysis.pruning.losses import Losses
from bpelab.analysis.pruning.rewriting import Pruned, rewritten
from bpelab.analysis.pruning.setting import Language, Setting
from bpelab.analysis.pruning.table import Flags, TokenTable, from_start, schedule_of
from bpelab.analysis.pruning.timeline import Timeline, follow
from bpelab.analysis.queries import IdRule
from bpelab.analysis.unit_graph import Ints
from bpelab.corpus.text_counts import TextCounts
from bpelab.io.stream import Progress
from bpelab.kernels.schedule import NEVER, Schedule

Value = TypeVar("Value")

_FIGURES_KEPT = 1024  # enough for the pins, and the points of the plots


class Recent(Generic[Value]):
    """The values that were stored last. Threads can share it."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable) -> Value | None:
        """The value for this key, if it is still here."""
        return self._values.get(key)

    def store(self, key: Hashable, value: Value) -> Value:
        """Keep the value in place of the oldest, and return it."""
        self._values = dict([*self._values.items(), (key, value)][-self._size :])
        return value


class Course(NamedTuple):
    """A language's texts, followed through one schedule."""

    training: Timeline
    held_out: Timeline | None

    def at(self, step: int) -> "Counts":
        """Their counts at a step."""
        held_out = self.held_out.counts_at(step) if self.held_out else None
        return Counts(self.training.counts_at(step), held_out)


class Counts(NamedTuple):
    """How often each row's token occurs in a language's texts."""

    training: Ints
    held_out: Ints | None


class Lost(NamedTuple):
    """The rows that are removed at a setting, and those that are split."""

    removed: Flags
    split: Flags

    def schedule(self) -> Schedule:
        """The schedule in which they are lost from the start."""
        return schedule_of(from_start(self.removed), from_start(self.split))


class IdTuner(ABC):
    """Computes the exact figures of any setting, for one language or several. Threads can share it.

    A setting costs one count of the distinct words. A `follow_` method makes one longer pass, after
    which the settings along it cost next to nothing. Any `progress` may raise Cancelled.
    """

    rule: ClassVar[IdRule]

    def __init__(self, table: TokenTable, languages: Sequence[Language], workers: int | None):
        self.table = table
        self.languages = tuple(languages)
        self._workers = workers
        self._figures: Recent[IdJointFigures] = Recent(_FIGURES_KEPT)
        self._rankings: Recent[tuple[Ints, Ints]] = Recent(1)

    # ---- What each rule decides ----

    @abstractmethod
    def counts(self, setting: Setting, progress: Progress | None = None) -> list[Counts]:
        """Each language's counts."""

    @abstractmethod
    def lost(self, setting: Setting, language: int = 0) -> Lost:
        """The tokens that a language loses."""

    @abstractmethod
    def _thresholds(self, setting: Setting) -> list[int | None]:
        """Each language's threshold."""

    @abstractmethod
    def deciding_counts(self, merges: int, language: int) -> Ints:
        """The count of each row that a threshold is held against."""

    @abstractmethod
    def follow_thresholds(
        self, merges: int | None = None, progress: Progress | None = None
    ) -> None:
        """Make every threshold, and every size, quick at this number of merges."""

    @abstractmethod
    def follow_merges(self, setting: Setting, progress: Progress | None = None) -> None:
        """Make the setting quick at every number of merges, if the rule allows that."""

    @abstractmethod
    def highest_count(self, merges: int | None = None) -> int:
        """The highest count of a token that can be lost. Any higher threshold loses them all."""

    @abstractmethod
    def threshold_for(self, size: int, merges: int | None = None) -> int | None:
        """The lowest threshold that gives at most this size; None if none does."""

    # ---- Following texts ----

    def merges_of(self, merges: int | None) -> int:
        """The number of merges that are in force."""
        return self.table.merges if merges is None else min(merges, self.table.merges)

    def _follow(self, schedules: Sequence[Schedule], progress: Progress | None) -> list[Course]:
        """Follow each language through its schedule."""
        texts = [
            (text, schedule)
            for language, schedule in zip(self.languages, schedules, strict=True)
            for text in (language.training, language.held_out)
            if text is not None
        ]
        timelines = iter(follow(self.table, texts, progress, self._workers))
        return [
            Course(next(timelines), None if language.held_out is None else next(timelines))
            for language in self.languages
        ]

    def _follow_all(self, schedule: Schedule, progress: Progress | None) -> list[Course]:
        return self._follow([schedule] * len(self.languages), progress)

    def _follow_cuts(self, is_removed: Flags, progress: Progress | None) -> list[Course]:
        """Follow the table as it is cut. At step n it lacks these rows and its last n merges."""
        table = self.table
        cut_at = np.where(table.stays, NEVER, table.merges + 1 - table.merges_needed)
        schedule = schedule_of(np.where(is_removed, 0, cut_at), from_start(table.is_unused))
        return self._follow_all(schedule, progress)

    # ---- One setting ----

    def _encodings(self, texts: Sequence[tuple[TextCounts | None, Ints | None]]) -> Encoding | None:
        known = [
            Encoding(counts, text.words.total + text.added.total(), text.bytes)
            for text, counts in texts
            if text is not None and counts is not None
        ]
        return together(known) if known else None

    def _fallback_share(self, encoding: Encoding) -> float:
        return int(encoding.counts[self.table.is_fallback].sum()) / max(encoding.tokens, 1)

    def _figures_of(self, setting: Setting, counts: list[Counts], places: range) -> IdFigures:
        """The figures of some languages together."""
        pairs = [(self.languages[place], counts[place]) for place in places]
        training = self._encodings([(text.training, each.training) for text, each in pairs])
        held = self._encodings([(text.held_out, each.held_out) for text, each in pairs])
        assert training is not None
        thresholds = self._thresholds(setting)[places.start : places.stop]
        losses = [self.lost(setting, place) for place in places]
        is_split = np.logical_and.reduce([lost.split for lost in losses])
        removed = int(np.count_nonzero(losses[0].removed | is_split))
        output = Output(
            training=training.counts,
            words=training.words,
            whole_words=None,
            held_out=held.counts if held else None,
            held_out_words=held.words if held else 0,
            passing=self.table.size - removed,
            filter_off=setting.vocab_size is None and all(each is None for each in thresholds),
        )
        common = thresholds[0] if len(set(thresholds)) == 1 else None
        lowest = min(threshold or 0 for threshold in thresholds)
        return IdFigures(
            **vars(output.figures(self.merges_of(setting.merges), common, rare_below=lowest)),
            vocab_size=self.table.size - int(np.count_nonzero(losses[0].removed)),
            removed=removed,
            bytes=training.bytes,
            bytes_per_token=training.bytes_per_token,
            held_out_bytes_per_token=held.bytes_per_token if held else None,
            fallback_share=self._fallback_share(training),
            held_out_fallback_share=self._fallback_share(held) if held else None,
        )

    def figures(self, setting: Setting, progress: Progress | None = None) -> IdJointFigures:
        """The figures at one setting."""
        if known := self._figures.get(setting):
            return known
        counts = self.counts(setting, progress)
        places = range(len(counts))
        languages = tuple(self._figures_of(setting, counts, range(n, n + 1)) for n in places)
        shared = self._figures_of(setting, counts, places) if counts[1:] else languages[0]
        is_common = np.logical_and.reduce([each.training > 0 for each in counts])
        figures = IdJointFigures(languages, shared, int(np.count_nonzero(is_common)))
        return self._figures.store(setting, figures)

    def unknown_units(self, setting: Setting, language: int | None = None) -> list[UnknownUnit]:
        """The held-out tokens that one language's training text lacks, or that they all lack."""
        counts = self.counts(setting)
        if language is not None:
            counts = [counts[language]]
        held_out = [each.held_out for each in counts if each.held_out is not None]
        if not held_out:
            return []
        is_new = np.logical_and.reduce([each.training == 0 for each in counts])
        new = np.sum(held_out, axis=0) * is_new
        rows = np.flatnonzero(new).tolist()
        units = [UnknownUnit(self.table.token(row), int(new[row])) for row in rows]
        return sorted(units, key=lambda unit: (-unit.count, unit.printed))

    def _ranking(self, merges: int, language: int) -> tuple[Ints, Ints]:
        """The `deciding_counts`, and all the rows from the commonest down."""
        if known := self._rankings.get((merges, language)):
            return known
        counts = self.deciding_counts(merges, language)
        rows = np.argsort(-counts, kind="stable")
        return self._rankings.store((merges, language), (counts, rows))

    def _is_lost(self, lost: Lost) -> Flags:
        return lost.removed | (lost.split & ~self.table.is_unused)

    def losses(self, setting: Setting, language: int = 0) -> Losses:
        """The tokens that a language loses, commonest first, and what they become."""
        lost = self.lost(setting, language)
        counts, rows = self._ranking(self.merges_of(setting.merges), language)
        return Losses(self.table, rows[self._is_lost(lost)[rows]], counts, lost.schedule())

    @cached_property
    def _lacks_line_feeds(self) -> bool:
        """Whether there is training text, and no line feed in it, as when it is read by lines."""
        counts = np.sum([each.training for each in self.counts(Setting())], axis=0)
        return bool(counts.any() and not counts[self.table.holds_line_feed].any())

    def uncounted_line_tokens(self, setting: Setting, language: int = 0) -> int:
        """How many tokens with a line feed a language loses, if no training text has one; else 0.

        The lengths of texts without line feeds don't show what that costs.
        """
        is_lost = self._is_lost(self.lost(setting, language))
        if not is_lost.any() or not self._lacks_line_feeds:
            return 0
        return int(np.count_nonzero(is_lost & self.table.holds_line_feed))

    def result(self, setting: Setting, language: int = 0) -> Pruned:
        """The tokeniser that a setting leaves a language with."""
        return rewritten(self.table, *self.lost(setting, language))
