"""The exact effect of every vocabulary threshold, at one merge count."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bpelab.analysis.figures import Figures, Output
from bpelab.analysis.unit_graph import INFINITY, NO_NODE, Intervals, Ints, UnitGraph, walk
from bpelab.encoding.vocabulary_filter import VocabularyFilter
from bpelab.vocabulary import Vocabulary

UNLISTED = -1


@dataclass(frozen=True)
class NodeCounts:
    """How often each node occurs in the unfiltered output, and as a word left whole."""

    counts: Ints
    whole: Ints | None = None


class _Kept:
    """The printed forms that pass a threshold, without building the set."""

    def __init__(self, counts: dict[str, int], threshold: int) -> None:
        self._counts, self._threshold = counts, threshold

    def __contains__(self, form: object) -> bool:
        return isinstance(form, str) and self._counts.get(form, UNLISTED) >= self._threshold


class ThresholdCurve:
    """One language's output at every threshold, for one merge count.

    A threshold of None is no filter. Without `given`, the vocabulary is the text's own.
    """

    def __init__(
        self,
        graph: UnitGraph,
        merges: int,
        text: NodeCounts,
        held_out: NodeCounts | None,
        given: dict[str, int] | None,
    ) -> None:
        self.graph = graph
        self.merges = merges
        self.text = text
        self.held_out = held_out
        self._given = given
        self._outputs: dict[int, Output] = {}
        self.is_given = given is not None
        if given is None:
            own = graph.by_type(text.counts)
            self.listed = np.where(own > 0, own, UNLISTED)[graph.type]
            self._lines = np.sort(own[own > 0])
        else:
            self.listed = np.array([given.get(form, UNLISTED) for form in graph.printed], np.int64)
            self._lines = np.sort(np.array(list(given.values()), np.int64))
        self.highest = int(self._lines[-1]) if len(self._lines) else UNLISTED

    @cached_property
    def _halves(self) -> Ints:
        return self.graph.filter_halves(self.merges)

    @cached_property
    def intervals(self) -> Intervals:
        """The thresholds at which each node of the training text is output."""
        return walk(self.text.counts, self._halves, self.listed)

    @cached_property
    def _held_intervals(self) -> Intervals | None:
        return walk(self.held_out.counts, self._halves, self.listed) if self.held_out else None

    def _active(self, threshold: int | None) -> int | None:
        """The threshold in force: an empty vocabulary switches the filter off."""
        return None if threshold is None or max(threshold, 0) > self.highest else max(threshold, 0)

    def output(self, threshold: int | None) -> Ints:
        """How often each type occurs in the output, by `graph.type`."""
        active, size = self._active(threshold), len(self.graph)
        counts = self.text.counts if active is None else self.intervals.counts_at(active, size)
        return self.graph.by_type(counts)

    def held_output(self, threshold: int | None) -> Ints | None:
        """The same for the held-out text, if there is one."""
        if self.held_out is None:
            return None
        active, size = self._active(threshold), len(self.graph)
        if active is None or self._held_intervals is None:
            return self.graph.by_type(self.held_out.counts)
        return self.graph.by_type(self._held_intervals.counts_at(active, size))

    def is_split(self, threshold: int | None) -> NDArray[np.bool_]:
        """Whether the filter splits each node."""
        floor = UNLISTED if (active := self._active(threshold)) is None else active
        return np.asarray((self._halves[:, 0] != NO_NODE) & (self.listed < floor))

    def changed(self, before: int | None, after: int | None) -> Ints:
        """The units whose outcome differs between two thresholds."""
        masks = [
            self.intervals.at(-1 if t is None else t) for t in map(self._active, (before, after))
        ]
        return self.intervals.root[np.not_equal(masks[0], masks[1])]

    def outputs(self, threshold: int | None) -> Output:
        """The training and held-out output at one threshold. The latest two are kept."""
        if threshold is None:
            return self._unfiltered
        if (known := self._outputs.get(threshold)) is None:
            known = self._new_outputs(threshold)
            self._outputs = {**dict(list(self._outputs.items())[-1:]), threshold: known}
        return known

    @cached_property
    def _unfiltered(self) -> Output:
        return self._new_outputs(None)

    def _new_outputs(self, threshold: int | None) -> Output:
        is_final, is_off = self.graph.is_final, self._active(threshold) is None
        whole = self.text.whole
        if whole is not None and not is_off:
            whole = whole[~self.is_split(threshold)]
        failing = int(np.searchsorted(self._lines, min(threshold or 0, INFINITY)))
        return Output(
            training=self.output(threshold),
            words=int(self.text.counts[is_final].sum()),
            whole_words=None if whole is None else int(whole.sum()),
            held_out=self.held_output(threshold),
            held_out_words=int(self.held_out.counts[is_final].sum()) if self.held_out else 0,
            passing=len(self._lines) - failing,
            filter_off=is_off,
        )

    def figures(self, threshold: int | None) -> Figures:
        """The figures at one threshold."""
        return self.outputs(threshold).figures(self.merges, threshold, threshold)

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        """The counts that the filter reads: the given ones, or those of the unfiltered output."""
        if self._given is not None:
            return self._given
        counts = zip(self.graph.printed, self.listed.tolist(), strict=True)
        return {form: count for form, count in counts if count != UNLISTED}

    def ranked_counts(self) -> list[int]:
        """The counts that the filter reads, from the highest down."""
        counts: list[int] = self._lines[::-1].tolist()
        return counts

    def output_vocabulary(self, threshold: int | None) -> Vocabulary:
        """The units of the filtered output, commonest first: what a model's dictionary lists."""
        counts = self.output(threshold)
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return Vocabulary({self.graph.printed[node]: int(counts[node]) for node in order})

    def filter(self, threshold: int | None) -> VocabularyFilter | None:
        """The filter at this threshold, for tracing words."""
        if (active := self._active(threshold)) is None:
            return None
        return VocabularyFilter(self.graph.makers, _Kept(self.vocabulary, active))
