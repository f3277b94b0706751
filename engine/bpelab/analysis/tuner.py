"""One language under one table: the figures for any merge count and threshold."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from bpelab.analysis.sizes import SizeCurve
from bpelab.analysis.thresholds import Figures, Text, ThresholdCurve
from bpelab.analysis.unit_graph import Ints, Layers, UnitGraph, ints, totals, walk
from bpelab.analysis.usage import stay_whole
from bpelab.codes import Codes, require_plain
from bpelab.encoding.vocabulary_filter import Unit, parse_unit, printed
from bpelab.errors import BpeError
from bpelab.segmenter import SegmenterConfig, vocabulary_of
from bpelab.support.display import visible
from bpelab.vocabulary import Vocabulary
from bpelab.words import MAX_COUNT, WordCounts, packed

Tally = list[tuple[str, bool, int, int]]

SHARP_INFLATION = 0.10
UNVERIFIED = "With no corpus, this holds if the vocabulary is get-vocab of unfiltered output."


def _tally_of(vocabulary: Vocabulary, separator: str) -> Tally:
    if not vocabulary.has_counts:
        raise BpeError("the vocabulary has no counts, so there is no threshold to tune")
    counts = vocabulary.counts
    tally = [(*parse_unit(form, separator), n, 0) for form, n in counts.items() if n]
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
        codes: Codes,
        separator: str,
        words: WordCounts | None,
        vocabulary: Vocabulary | None = None,
        held_out: WordCounts | None = None,
    ) -> None:
        require_plain(codes, "tuning")
        self.codes, self.words, self.held_out = codes, words, held_out
        self.problems: list[str] = []
        kernel = SegmenterConfig(codes).kernel() if words is not None or held_out else None
        if kernel and words is not None:
            tally = kernel.tally(*packed(words))
        else:
            tally = _tally_of(vocabulary or Vocabulary({}), separator)
        held = kernel.tally(*packed(held_out)) if kernel and held_out else []
        self.graph = UnitGraph(codes, separator, (unit[:2] for unit in [*tally, *held]))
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
        units = [unit for unit in units if unit[0].isprintable() and len(unit[0]) < 10_000]
        wholes = stay_whole(units, self.codes)
        if foreign := [unit for unit, whole in zip(units, wholes, strict=True) if not whole]:
            example = visible(printed(foreign[0], self.graph.separator))[:30]
            self.problems.append(
                f"The vocabulary doesn't belong to these codes: they can't make {len(foreign):,} "
                f"of its {len(units):,} units, such as {example}."
            )

    def _check_counts(self, vocabulary: Vocabulary) -> None:
        if self._given is None:
            lack = "has no counts" if vocabulary else "is empty"
            self.problems.append(f"The vocabulary {lack}, so the corpus's own is used instead.")
            return
        counts = self.graph.by_form(self._counts).tolist()
        own = {form: count for form, count in zip(self.graph.forms, counts, strict=True) if count}
        listed = {form: count for form, count in self._given.items() if count}
        if differing := len({form for form, _ in own.items() ^ listed.items()}):
            self.problems.append(
                f"The vocabulary doesn't belong to these codes and this corpus: {differing:,} "
                "units have other counts there. It is used as it is."
            )

    def _history(self, counts: Ints) -> Layers:
        return walk(counts, self.graph.made_from, -self.graph.made_at)

    @cached_property
    def _layers(self) -> Layers:
        return self._history(self._counts)

    @cached_property
    def _held_layers(self) -> Layers | None:
        return None if self._held_counts is None else self._history(self._held_counts)

    def _at(self, merges: int) -> ThresholdCurve:
        graph, counts, held = self.graph, self._counts, self._held_counts
        if is_cut := merges < len(self.codes):
            counts = self._layers.counts_at(-merges, len(graph))
            held = self._held_layers.counts_at(-merges, len(graph)) if self._held_layers else None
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
        return SizeCurve(self.graph, self._layers)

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
            return vocabulary_of(
                self.words, SegmenterConfig(self.codes.cut(merges), self.graph.separator)
            )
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
        {curve.graph.forms[node] for node in np.flatnonzero(curve.output(threshold)).tolist()}
        for curve, threshold in settings
    ]
    return len(set.intersection(*sets)), len(set.union(*sets))
