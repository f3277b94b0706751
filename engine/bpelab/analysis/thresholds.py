"""The exact effect of every vocabulary threshold, at one merge count."""

from dataclasses import dataclass
from functools import cached_property
from typing import SupportsInt

import numpy as np
from numpy.typing import NDArray

from bpelab.analysis.unit_graph import INFINITY, NO_NODE, Intervals, Ints, UnitGraph, walk
from bpelab.encoding.vocabulary_filter import VocabularyFilter
from bpelab.vocabulary import Vocabulary

UNLISTED = -1


@dataclass(frozen=True)
class Figures:
    """What `apply-bpe` gives at one setting. None marks what the inputs can't tell."""

    merges: int
    threshold: int | None
    types: int
    tokens: int
    tokens_per_word: float
    passing: int  # vocabulary lines
    filter_off: bool
    rare_units: int
    whole_words: float | None
    unknown_tokens: float | None
    unknown_types: float | None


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


def _share(part: SupportsInt, whole: SupportsInt) -> float:
    return int(part) / int(whole) if int(whole) else 0.0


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
    def _intervals(self) -> Intervals:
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
        counts = self.text.counts if active is None else self._intervals.counts_at(active, size)
        return self.graph.by_type(counts)

    def held_output(self, threshold: int | None) -> Ints | None:
        """The same for the held-out text, if there is one."""
        if self.held_out is None or self._held_intervals is None:
            return None
        active, size = self._active(threshold), len(self.graph)
        counts = (
            self.held_out.counts if active is None else self._held_intervals.counts_at(active, size)
        )
        return self.graph.by_type(counts)

    def is_split(self, threshold: int | None) -> NDArray[np.bool_]:
        """Whether the filter splits each node."""
        floor = UNLISTED if (active := self._active(threshold)) is None else active
        return np.asarray((self._halves[:, 0] != NO_NODE) & (self.listed < floor))

    def changed(self, before: int | None, after: int | None) -> Ints:
        """The units whose outcome differs between two thresholds."""
        masks = [
            self._intervals.at(-1 if t is None else t) for t in map(self._active, (before, after))
        ]
        return self._intervals.root[np.not_equal(masks[0], masks[1])]

    def figures(self, threshold: int | None) -> Figures:
        """The figures at one threshold."""
        output, floor = self.output(threshold), min(threshold or 0, INFINITY)
        tokens, words = int(output.sum()), self.text.counts[self.graph.is_final].sum()
        whole_words = unknown_tokens = unknown_types = None
        if self.text.whole is not None:
            whole_words = _share(self.text.whole[~self.is_split(threshold)].sum(), words)
        if (held := self.held_output(threshold)) is not None:
            unknown = held[output == 0]
            unknown_tokens = _share(unknown.sum(), held.sum())
            unknown_types = _share(np.count_nonzero(unknown), np.count_nonzero(held))
        return Figures(
            merges=self.merges,
            threshold=threshold,
            types=int(np.count_nonzero(output)),
            tokens=tokens,
            tokens_per_word=_share(tokens, words),
            passing=len(self._lines) - int(np.searchsorted(self._lines, floor)),
            filter_off=self._active(threshold) is None,
            rare_units=int(np.count_nonzero((output > 0) & (output < floor))),
            whole_words=whole_words,
            unknown_tokens=unknown_tokens,
            unknown_types=unknown_types,
        )

    @cached_property
    def steps(self) -> tuple[Ints, Ints, Ints]:
        """Each threshold from which the output changes, starting at 1; its types; its tokens."""
        intervals, graph = self._intervals, self.graph
        marks = np.unique(np.append(self._lines[(self._lines > 0)], 0) + 1)
        marks = marks[marks <= max(self.highest, 1)]

        def covering(low: Ints, high: Ints, amounts: Ints) -> Ints:
            change = np.zeros(len(marks) + 1, np.int64)
            np.add.at(change, np.searchsorted(marks, low, "right"), amounts)
            np.subtract.at(change, np.searchsorted(marks, np.maximum(low, high), "right"), amounts)
            return change.cumsum()[:-1]

        # All of a node's intervals end at its own count, so their union is one interval.
        low, high = np.full(len(graph), INFINITY), np.full(len(graph), -INFINITY)
        np.minimum.at(low, intervals.node, intervals.low)
        high[intervals.node] = intervals.high
        twin = np.flatnonzero(graph.type != np.arange(len(graph)))
        other = graph.type[twin]
        both = np.maximum(low[twin], low[other]), np.minimum(high[twin], high[other])
        types = covering(low, high, np.ones_like(low)) - covering(*both, np.ones_like(twin))
        return marks, types, covering(intervals.low, intervals.high, intervals.weight)

    def threshold_for(self, size: int) -> int | None:
        """The lowest threshold, and so the fewest tokens, that gives at most `size` types."""
        thresholds, types, _ = self.steps
        fitting = np.flatnonzero(types <= size)
        return int(thresholds[fitting[0]]) if len(fitting) else None

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        """The counts that the filter reads: the given ones, or those of the unfiltered output."""
        if self._given is not None:
            return self._given
        counts = zip(self.graph.printed, self.listed.tolist(), strict=True)
        return {form: count for form, count in counts if count != UNLISTED}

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
