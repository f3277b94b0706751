"""One language under one table: the figures for any merge count and threshold."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from bpelab.analysis.sizes import SizeCurve
from bpelab.analysis.thresholds import Figures, Text, ThresholdCurve
from bpelab.analysis.unit_graph import Intervals, Ints, UnitGraph, ints, totals, walk
from bpelab.encoding.reachability import LONGEST_QUICK_UNIT, stay_whole
from bpelab.errors import BpeError
from bpelab.schemes.base import Task
from bpelab.schemes.notation import Notation, Unit
from bpelab.segmenter import plain_kernel, vocabulary_of
from bpelab.support.display import visible
from bpelab.tokenizer import Tokenizer
from bpelab.vocabulary import Vocabulary
from bpelab.words import MAX_COUNT, WordCounts, packed

Tally = list[tuple[str, bool, int, int]]

SHARP_INFLATION = 0.10
UNVERIFIED = "With no corpus, this holds if the vocabulary is get-vocab of unfiltered output."


def _tally_of(vocabulary: Vocabulary, notation: Notation) -> Tally:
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
    """It needs a corpus, a vocabulary or both. `problems` says where the figures may mislead.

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
        self.problems: list[str] = []
        kernel = plain_kernel(tokenizer) if words is not None or held_out else None
        if kernel and words is not None:
            tally = kernel.tally(*packed(words))
        else:
            tally = _tally_of(vocabulary or Vocabulary({}), tokenizer.notation)
        held = kernel.tally(*packed(held_out)) if kernel and held_out else []
        self.graph = UnitGraph(tokenizer, (unit[:2] for unit in [*tally, *held]))
        self._counts, self._whole = self._spread(tally, 2), self._spread(tally, 3)
        self._held_counts = self._spread(held, 2) if held else None
        self._given = dict(vocabulary.counts) if vocabulary and vocabulary.has_counts else None
        if words is None:
            self._check_units([unit[:2] for unit in tally])
        elif vocabulary is not None:
            self._check_counts(vocabulary)
        self.at = lru_cache(maxsize=6)(self._at)

    def _spread(self, tally: Tally, column: int) -> Ints:
        nodes = ints(self.graph.index[unit[:2]] for unit in tally)
        return totals(nodes, ints(int(unit[column]) for unit in tally), len(self.graph))

    def _check_units(self, units: list[Unit]) -> None:
        units = [
            unit for unit in units if unit[0].isprintable() and len(unit[0]) < LONGEST_QUICK_UNIT
        ]
        wholes = stay_whole(units, self.tokenizer)
        if foreign := [unit for unit, whole in zip(units, wholes, strict=True) if not whole]:
            example = visible(self.tokenizer.notation.printed(foreign[0]))[:30]
            self.problems.append(
                f"The vocabulary doesn't belong to these codes: they can't make {len(foreign):,} "
                f"of its {len(units):,} units, such as {example}."
            )

    def _check_counts(self, vocabulary: Vocabulary) -> None:
        if self._given is None:
            lack = "has no counts" if vocabulary else "is empty"
            self.problems.append(f"The vocabulary {lack}, so the corpus's own is used instead.")
            return
        counts = self.graph.by_type(self._counts).tolist()
        own = {form: count for form, count in zip(self.graph.printed, counts, strict=True) if count}
        listed = {form: count for form, count in self._given.items() if count}
        if differing := len({form for form, _ in own.items() ^ listed.items()}):
            self.problems.append(
                f"The vocabulary doesn't belong to these codes and this corpus: {differing:,} "
                "units have other counts there. It is used as it is."
            )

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
            Text(counts, whole),
            None if held is None else Text(held),
            None if is_cut else self._given,
        )

    def figures(self, merges: int, threshold: int | None) -> Figures:
        return self.at(merges).figures(threshold)

    @cached_property
    def sizes(self) -> SizeCurve:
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
        width = high + 1 if (threshold or 0) <= 1 or high < 200 else 16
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


def setting_warning(before: Figures, after: Figures, highest: int) -> str | None:
    if after.threshold is not None and after.filter_off:
        return f"Nothing passes (the highest count is {highest:,}), so the filter switches off."
    if (growth := after.tokens / max(before.tokens, 1) - 1) > SHARP_INFLATION:
        return f"This threshold makes the text {growth:.0%} longer, in tokens."
    return None


def overlap(settings: list[tuple[ThresholdCurve, int | None]]) -> tuple[int, int]:
    """How many types all the languages' outputs share, and how many they have together."""
    sets = [
        {curve.graph.printed[node] for node in np.flatnonzero(curve.output(threshold)).tolist()}
        for curve, threshold in settings
    ]
    return len(set.intersection(*sets)), len(set.union(*sets))
