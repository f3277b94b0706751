"""The `PruneTuner`: rare tokens leave the table, which all the languages share."""

from collections.abc import Sequence

import numpy as np

from bpelab.analysis.pruning.order import pruning_order
from bpelab.analysis.pruning.setting import Language, Setting
from bpelab.analysis.pruning.table import Flags, TokenTable, from_start, schedule_of
from bpelab.analysis.pruning.tuner import Counts, Course, IdTuner, Lost, Recent
from bpelab.analysis.unit_graph import INFINITY, Ints, totals
from bpelab.errors import BpeError
from bpelab.io.stream import Progress
from bpelab.kernels.schedule import NEVER

_COURSES_KEPT = 3  # of each kind


class PruneTuner(IdTuner):
    """Prunes by the languages' counts together. A *step* is a number of tokens taken in order.

    The order is that of the whole table, wherever the table is cut.
    """

    rule = "prune"

    def __init__(
        self,
        table: TokenTable,
        languages: Sequence[Language],
        progress: Progress | None = None,
        workers: int | None = None,
    ) -> None:
        super().__init__(table, languages, workers)
        if any(language.vocabulary is not None for language in languages):
            raise BpeError("a vocabulary is for the split rule; pruning counts the text itself")
        whole = [course.at(0) for course in self._follow_all(table.whole, progress)]
        self._whole = None if table.is_unused.any() else whole
        self.order = pruning_order(table, np.sum([each.training for each in whole], axis=0))
        self._taken_at = np.full(table.size, NEVER)
        self._taken_at[self.order.rows] = np.arange(1, len(self.order.rows) + 1)
        self._by_threshold: Recent[list[Course]] = Recent(_COURSES_KEPT)  # by merges
        self._by_merges: Recent[list[Course]] = Recent(_COURSES_KEPT)  # by step
        self._single: Recent[list[Counts]] = Recent(_COURSES_KEPT)
        self._sizes: Recent[Ints] = Recent(_COURSES_KEPT)
        self._lost: Recent[Lost] = Recent(_COURSES_KEPT)

    # ---- From a setting to a step ----

    def _sizes_by_step(self, merges: int) -> Ints:
        """The size of the vocabulary at each step."""
        if (known := self._sizes.get(merges)) is not None:
            return known
        is_present = ~self.table.cut_off(merges)
        taken = np.append(0, is_present[self.order.rows].cumsum())
        return self._sizes.store(merges, np.count_nonzero(is_present) - taken)

    def _step_for_size(self, size: int, merges: int) -> int | None:
        fits = self._sizes_by_step(merges) <= size
        return int(fits.argmax()) if fits[-1] else None

    def _threshold(self, setting: Setting) -> int | None:
        if len(set(setting.thresholds)) > 1:
            raise BpeError("pruning takes one threshold, since the languages share the table")
        return next(iter(setting.thresholds), None)

    def _step(self, setting: Setting) -> int:
        threshold = min(self._threshold(setting) or 0, INFINITY)
        step = int(np.searchsorted(self.order.counts, threshold))
        if setting.vocab_size is None:
            return step
        merges = self.merges_of(setting.merges)
        if (for_size := self._step_for_size(setting.vocab_size, merges)) is None:
            raise BpeError(
                f"the vocabulary can't be smaller than {self._sizes_by_step(merges)[-1]:,}: bytes, "
                "single characters, special tokens and those that are named always stay"
            )
        return max(step, for_size)

    def size_at(self, setting: Setting) -> int:
        """The size of the vocabulary. No text is counted for it."""
        return int(self._sizes_by_step(self.merges_of(setting.merges))[self._step(setting)])

    def merges_left(self, setting: Setting) -> int:
        """The number of merges that are neither cut off nor pruned."""
        return int(np.count_nonzero(self.table.is_made & ~self.lost(setting).removed))

    def size_with(self, merges: int) -> int:
        """The largest size that pruning leaves with at most this many merges, or else the least."""
        taken = np.append(0, self.table.is_made[self.order.rows].cumsum())  # by step
        too_many = int(np.count_nonzero(self.table.merges - taken > merges))
        return self.table.size - min(too_many, len(self.order.rows))

    def count_at(self, setting: Setting) -> int | None:
        """The count of the last token that pruning takes; None if it takes none."""
        step = self._step(setting)
        return int(self.order.counts[step - 1]) if step else None

    def threshold_for(self, size: int, merges: int | None = None) -> int | None:
        """The lowest threshold that leaves at most `size` tokens; None if none does."""
        step = self._step_for_size(size, self.merges_of(merges))
        return int(self.order.counts[step - 1]) + 1 if step else step

    def highest_count(self, merges: int | None = None) -> int:
        """The count of the last token in the order. Any higher threshold takes them all."""
        return int(self.order.counts.max(initial=0))

    def _thresholds(self, setting: Setting) -> list[int | None]:
        return [self._threshold(setting)] * len(self.languages)

    def deciding_counts(self, merges: int, language: int) -> Ints:
        """The count with which pruning takes each row; 0 for one that stays."""
        return totals(self.order.rows, self.order.counts, self.table.size)

    # ---- Counting ----

    def _taken(self, step: int) -> Flags:
        return self._taken_at <= step

    def lost(self, setting: Setting, language: int = 0) -> Lost:
        """The tokens that are removed, which are the same in every language."""
        if known := self._lost.get(setting):
            return known
        is_cut_off = self.table.cut_off(self.merges_of(setting.merges))
        lost = Lost(is_cut_off | self._taken(self._step(setting)), self.table.is_unused)
        return self._lost.store(setting, lost)

    def follow_thresholds(
        self, merges: int | None = None, progress: Progress | None = None
    ) -> None:
        """Make every threshold, and every size, quick at this number of merges."""
        table, merges = self.table, self.merges_of(merges)
        if self._by_threshold.get(merges) is None:
            removed_at = np.where(table.cut_off(merges), 0, self._taken_at)
            schedule = schedule_of(removed_at, from_start(table.is_unused))
            self._by_threshold.store(merges, self._follow_all(schedule, progress))

    def follow_merges(self, setting: Setting, progress: Progress | None = None) -> None:
        """Make the setting's threshold quick at every number of merges."""
        step = self._step(setting._replace(vocab_size=None))
        if self._by_merges.get(step) is None:
            self._by_merges.store(step, self._follow_cuts(self._taken(step), progress))

    def counts(self, setting: Setting, progress: Progress | None = None) -> list[Counts]:
        """Each language's counts."""
        merges, step = self.merges_of(setting.merges), self._step(setting)
        if self._whole and (merges, step) == (self.table.merges, 0):
            return self._whole
        if courses := self._by_threshold.get(merges):
            return [course.at(step) for course in courses]
        if courses := self._by_merges.get(step):
            return [course.at(self.table.merges - merges) for course in courses]
        if known := self._single.get((merges, step)):
            return known
        courses = self._follow_all(self.lost(setting).schedule(), progress)
        return self._single.store((merges, step), [course.at(0) for course in courses])
