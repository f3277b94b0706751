"""The `SplitTuner`: SentencePiece's own threshold, which merges as ever and splits what is rare."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bpelab.analysis.pruning.setting import Language, Setting
from bpelab.analysis.pruning.table import TokenTable, from_start, schedule_of
from bpelab.analysis.pruning.tuner import Counts, Course, IdTuner, Lost, Recent
from bpelab.analysis.ranges import Steps
from bpelab.analysis.unit_graph import INFINITY, Ints
from bpelab.errors import BpeError
from bpelab.io.stream import Progress
from bpelab.kernels.schedule import NEVER

CANT_SPLIT = (
    "only a SentencePiece model can make a token and split it again, as the split rule does"
)

_CUTS_KEPT = 3
_UNLISTED = -1  # as a count, it is below every threshold


class _Vocabulary(NamedTuple):
    """A language's vocabulary. A *step* is the number of its distinct counts that fail."""

    counts: Ints  # by row
    levels: Ints  # the distinct counts of the tokens that can be split, ascending
    split_at: Ints  # by row

    def step(self, threshold: int) -> int:
        """The step that a threshold leads to."""
        return int(np.searchsorted(self.levels, min(threshold, INFINITY)))


class _Cut(NamedTuple):
    """The languages at one number of merges, with no threshold."""

    counts: list[Counts]
    vocabularies: list[_Vocabulary]


class SplitTuner(IdTuner):
    """Splits each language by its own vocabulary and threshold. The ids stay.

    A given vocabulary holds at the table's full size. At any other it is counted from the text.
    """

    rule = "split"

    def __init__(
        self,
        table: TokenTable,
        languages: Sequence[Language],
        progress: Progress | None = None,
        workers: int | None = None,
    ) -> None:
        super().__init__(table, languages, workers)
        if not table.can_split:
            raise BpeError(CANT_SPLIT)
        self._cuts: Recent[_Cut] = Recent(_CUTS_KEPT)
        self._by_threshold: Recent[list[Course]] = Recent(_CUTS_KEPT)  # by merges
        self._by_merges: list[Course] | None = None  # with no threshold
        self._single: Recent[list[Counts]] = Recent(_CUTS_KEPT)
        self._whole = self._new_cut(table.merges, progress)

    # ---- Vocabularies ----

    def _listed(self, vocabulary: Mapping[str, int]) -> Ints:
        counts = np.full(self.table.size, _UNLISTED)
        ids = self.table.pipeline.ids
        for token in vocabulary.keys() & ids.keys():
            counts[self.table.row(ids[token])] = min(vocabulary[token], INFINITY - 1)
        return counts

    def _vocabulary(self, given: Mapping[str, int] | None, own: Ints) -> _Vocabulary:
        counts = np.where(own > 0, own, _UNLISTED) if given is None else self._listed(given)
        stays = self.table.is_basic | self.table.is_named
        levels = np.unique(counts[~stays])
        split_at = np.where(stays, NEVER, np.searchsorted(levels, counts) + 1)
        return _Vocabulary(counts, levels, split_at)

    def _new_cut(self, merges: int, progress: Progress | None) -> _Cut:
        table = self.table
        if self._by_merges:
            counts = [course.at(table.merges - merges) for course in self._by_merges]
        else:
            schedule = Lost(table.cut_off(merges), table.is_unused).schedule()
            counts = [course.at(0) for course in self._follow_all(schedule, progress)]
        is_whole = merges == table.merges
        vocabularies = [
            self._vocabulary(language.vocabulary if is_whole else None, each.training)
            for language, each in zip(self.languages, counts, strict=True)
        ]
        return _Cut(counts, vocabularies)

    def _cut(self, merges: int | None, progress: Progress | None = None) -> _Cut:
        merges = self.merges_of(merges)
        if merges == self.table.merges:
            return self._whole
        return self._cuts.get(merges) or self._cuts.store(merges, self._new_cut(merges, progress))

    def deciding_counts(self, merges: int, language: int) -> Ints:
        """The count of each row in a language's vocabulary."""
        return np.maximum(self._cut(merges).vocabularies[language].counts, 0)

    def highest_count(self, merges: int | None = None) -> int:
        """The highest count of a piece that can be split. Any higher threshold splits them all."""
        return max(int(each.levels.max(initial=0)) for each in self._cut(merges).vocabularies)

    def _thresholds(self, setting: Setting) -> list[int | None]:
        if setting.vocab_size is not None:
            raise BpeError("the split rule keeps every id, so it takes a threshold and not a size")
        thresholds = list(setting.thresholds or [None])
        if len(thresholds) == 1:
            return thresholds * len(self.languages)
        if len(thresholds) != len(self.languages):
            raise BpeError("give one threshold, or one for each language")
        return thresholds

    # ---- Counting ----

    def lost(self, setting: Setting, language: int = 0) -> Lost:
        """The pieces that are cut off, and those that a language's vocabulary has split."""
        is_removed = self.table.cut_off(self.merges_of(setting.merges))
        if (threshold := self._thresholds(setting)[language]) is None:
            return Lost(is_removed, self.table.is_unused)
        vocabulary = self._cut(setting.merges).vocabularies[language]
        return Lost(is_removed, vocabulary.split_at <= vocabulary.step(threshold))

    def _courses(self, merges: int, progress: Progress | None) -> list[Course]:
        if known := self._by_threshold.get(merges):
            return known
        removed_at = from_start(self.table.cut_off(merges))
        vocabularies = self._cut(merges, progress).vocabularies
        schedules = [schedule_of(removed_at, each.split_at) for each in vocabularies]
        return self._by_threshold.store(merges, self._follow(schedules, progress))

    def follow_thresholds(
        self, merges: int | None = None, progress: Progress | None = None
    ) -> None:
        """Make every threshold quick at this number of merges."""
        self._courses(self.merges_of(merges), progress)

    def follow_merges(self, setting: Setting, progress: Progress | None = None) -> None:
        """Make every number of merges quick with no threshold. With one, each costs a count."""
        if self._by_merges is None:
            self._by_merges = self._follow_cuts(self.table.flags(), progress)

    def counts(self, setting: Setting, progress: Progress | None = None) -> list[Counts]:
        """Each language's counts."""
        cut, thresholds = self._cut(setting.merges, progress), self._thresholds(setting)
        if all(threshold is None for threshold in thresholds):
            return cut.counts
        if courses := self._by_threshold.get(self.merges_of(setting.merges)):
            languages = zip(thresholds, cut.counts, cut.vocabularies, courses, strict=True)
            return [
                whole if threshold is None else course.at(vocabulary.step(threshold))
                for threshold, whole, vocabulary, course in languages
            ]
        if known := self._single.get(setting):
            return known
        schedules = [self.lost(setting, place).schedule() for place in range(len(thresholds))]
        counts = [course.at(0) for course in self._follow(schedules, progress)]
        return self._single.store(setting, counts)

    def types_by_threshold(self, merges: int | None = None) -> tuple[Ints, Ints]:
        """The thresholds for all languages at which the shared types change, and their numbers."""
        merges = self.merges_of(merges)
        rows, starts, amounts = [], [], []
        vocabularies = self._cut(merges).vocabularies
        for course, vocabulary in zip(self._courses(merges, None), vocabularies, strict=True):
            thresholds = np.append(0, vocabulary.levels + 1)  # the lowest that leads to each step
            for changes in course.training.all_changes():
                rows.append(changes.rows)
                starts.append(thresholds[changes.steps])
                amounts.append(changes.amounts)
        owners = np.concatenate(rows)
        stops = np.full(len(owners), INFINITY)
        steps = Steps(owners, np.concatenate(starts), stops, np.concatenate(amounts))
        thresholds, types = steps.owners_present()
        return thresholds[:-1], types[:-1]

    def threshold_for(self, size: int, merges: int | None = None) -> int | None:
        """The lowest threshold for all languages that leaves at most `size` types in use."""
        thresholds, types = self.types_by_threshold(merges)
        fitting = thresholds[types <= size]
        return max(int(fitting[0]), 1) if len(fitting) else None
