"""One language under one table: the figures for any merge count and threshold."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from bpelab.analysis.sizes import SizeCurve
from bpelab.analysis.thresholds import Figures, NodeCounts, ThresholdCurve
from bpelab.analysis.unit_graph import Intervals, Ints, UnitGraph, ints, totals, walk
from bpelab.encoding.reachability import LONGEST_QUICK_UNIT, stay_whole
from bpelab.errors import BpeError
from bpelab.schemes.base import Task
from bpelab.schemes.notation import Notation, Unit
from bpelab.segmenter import plain_kernel, vocabulary_of
from bpelab.tokenizer import Tokenizer
from bpelab.vocabulary import Vocabulary
from bpelab.words import MAX_COUNT, WordCounts, packed

# Each unit's text, whether it is final, its count, and its count as a whole word.
Tally = list[tuple[str, bool, int, int]]

_CURVES_KEPT = 6
_FEW_MERGES = 200  # so few that a search tries them all, even with a filter
_GRID_POINTS = 16


@dataclass(frozen=True)
class Misfit:
    """How a given vocabulary fails to fit the codes or the corpus."""

    kind: Literal["foreign units", "other counts", "no counts", "empty"]
    units: int = 0  # how many are at fault
    of_units: int = 0
    example: str = ""


def _tally_of(vocabulary: Vocabulary, notation: Notation) -> Tally:
    """The units of the text that a vocabulary was counted from."""
    if not vocabulary.has_counts:
        raise BpeError("the vocabulary has no counts, so there is no threshold to tune")
    counts = vocabulary.counts
    tally = [(*notation.parse(form), n, 0) for form, n in counts.items() if n]
    if not tally:
        raise BpeError("the vocabulary is empty, so there is no threshold to tune")
    if sum(len(text) * count for text, _, count, _ in tally) > MAX_COUNT:
        raise BpeError("the vocabulary's counts are too large to add up")
    return tally


class Tuner:
    """Computes types and tokens for any merge count and threshold, for one language.

    It needs a corpus, a vocabulary or both. `misfit` says where the figures may mislead.
    A given vocabulary is the filter's at the table's full size. At any other size the vocabulary
    is rebuilt, since it belongs to one merge count.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        words: WordCounts | None,
        vocabulary: Vocabulary | None = None,
        held_out: WordCounts | None = None,
    ) -> None:
        tokenizer.require(Task.TUNE)
        self.tokenizer = tokenizer
        self.codes = tokenizer.codes
        self.words = words
        self.held_out = held_out
        kernel = plain_kernel(tokenizer) if words is not None or held_out else None
        if kernel and words is not None:
            tally = kernel.tally(*packed(words))
        else:
            tally = _tally_of(vocabulary or Vocabulary({}), tokenizer.notation)
        held = kernel.tally(*packed(held_out)) if kernel and held_out else []
        units = [(text, is_final) for text, is_final, _, _ in tally]
        held_units = [(text, is_final) for text, is_final, _, _ in held]
        self.graph = UnitGraph(tokenizer, [*units, *held_units])
        self._counts = self._by_node(units, (count for _, _, count, _ in tally))
        self._whole = self._by_node(units, (as_word for _, _, _, as_word in tally))
        self._held_counts = None
        if held:
            self._held_counts = self._by_node(held_units, (count for _, _, count, _ in held))
        self._given = dict(vocabulary.counts) if vocabulary and vocabulary.has_counts else None
        self.misfit: Misfit | None = None
        if words is None:
            self.misfit = self._foreign_units(units)
        elif vocabulary is not None:
            self.misfit = self._other_counts(vocabulary)
        self.at = lru_cache(maxsize=_CURVES_KEPT)(self._at)

    def _by_node(self, units: list[Unit], counts: Iterable[int]) -> Ints:
        nodes = ints(map(self.graph.index.__getitem__, units))
        return totals(nodes, ints(counts), len(self.graph))

    def _foreign_units(self, units: list[Unit]) -> Misfit | None:
        """Look for units that the codes can't make."""
        units = [
            (text, is_final)
            for text, is_final in units
            if text.isprintable() and len(text) < LONGEST_QUICK_UNIT
        ]
        wholes = stay_whole(units, self.tokenizer)
        foreign = [unit for unit, is_whole in zip(units, wholes, strict=True) if not is_whole]
        if not foreign:
            return None
        example = self.tokenizer.notation.printed(foreign[0])
        return Misfit("foreign units", len(foreign), len(units), example)

    def _other_counts(self, vocabulary: Vocabulary) -> Misfit | None:
        """Look for units whose counts aren't those of the corpus."""
        if self._given is None:
            return Misfit("no counts" if vocabulary else "empty")
        counts = zip(self.graph.printed, self.graph.by_type(self._counts).tolist(), strict=True)
        own = {unit: count for unit, count in counts if count}
        listed = {unit: count for unit, count in self._given.items() if count}
        differing = {unit for unit, _ in own.items() ^ listed.items()}
        return Misfit("other counts", len(differing)) if differing else None

    def _history(self, counts: Ints) -> Intervals:
        return walk(counts, self.graph.made_from, -self.graph.made_at)

    @cached_property
    def _intervals(self) -> Intervals:
        return self._history(self._counts)

    @cached_property
    def _held_intervals(self) -> Intervals | None:
        return None if self._held_counts is None else self._history(self._held_counts)

    def _at(self, merges: int) -> ThresholdCurve:
        graph, counts, held = self.graph, self._counts, self._held_counts
        if is_cut := merges < len(self.codes):
            counts = self._intervals.counts_at(-merges, len(graph))
            held = (
                self._held_intervals.counts_at(-merges, len(graph))
                if self._held_intervals
                else None
            )
        whole = None if self.words is None else np.where(graph.made_at <= merges, self._whole, 0)
        return ThresholdCurve(
            graph,
            min(merges, len(self.codes)),
            NodeCounts(counts, whole),
            None if held is None else NodeCounts(held),
            None if is_cut else self._given,
        )

    def figures(self, merges: int, threshold: int | None) -> Figures:
        """The figures at one setting."""
        return self.at(merges).figures(threshold)

    @cached_property
    def sizes(self) -> SizeCurve:
        """The unfiltered figures at every merge count."""
        return SizeCurve(self.graph, self._intervals)

    def by_merges(self, points: list[int], threshold: int | None) -> Iterator[tuple[int, int]]:
        """Types and tokens at each merge count. With a filter, each point takes a walk."""
        for merges in points:
            if (threshold or 0) <= 1 and (merges < len(self.codes) or self._given is None):
                yield int(self.sizes.types[merges]), int(self.sizes.tokens[merges])
            else:
                output = self._at(merges).output(threshold)
                yield int(np.count_nonzero(output)), int(output.sum())

    def merges_for(self, size: int, threshold: int | None) -> int | None:
        """The most merges, and so the fewest tokens, that give at most `size` types.

        Types don't only rise with the merges, so a range is scanned from its top, not bisected.
        Unfiltered, every count is tried; with a filter, ever finer grids are.
        """
        low, high, best = 0, len(self.codes), None
        width = high + 1 if (threshold or 0) <= 1 or high < _FEW_MERGES else _GRID_POINTS
        while True:
            grid = np.unique(np.linspace(low, high, width).round()).astype(int).tolist()[::-1]
            results = zip(grid, self.by_merges(grid, threshold), strict=True)
            best = next((merges for merges, (types, _) in results if types <= size), best)
            if best is None or best == high or len(grid) > high - low:
                return best
            low, high = best, grid[grid.index(best) - 1]

    def vocabulary_at(self, merges: int) -> Vocabulary:
        """The vocabulary that the filter uses at this merge count."""
        if merges >= len(self.codes) and self._given is not None:
            return Vocabulary(self._given)
        if self.words is not None:
            return vocabulary_of(self.words, self.tokenizer.cut(merges))
        return self.at(merges).output_vocabulary(None)


def overlap(settings: list[tuple[ThresholdCurve, int | None]]) -> tuple[int, int]:
    """How many types all the languages' outputs share, and how many they have together."""
    sets = [
        {curve.graph.printed[node] for node in np.flatnonzero(curve.output(threshold)).tolist()}
        for curve, threshold in settings
    ]
    return len(set.intersection(*sets)), len(set.union(*sets))
