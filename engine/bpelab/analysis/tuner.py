"""One language under one table: the figures for any merge count and threshold."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from bpelab.analysis.figures import Figures
from bpelab.analysis.thresholds import NodeCounts, ThresholdCurve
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
_LEAST_TELLING_MERGES = 100  # in a smaller table, half may well go unused


@dataclass(frozen=True)
class Misfit:
    """How a given vocabulary fails to fit the codes or the corpus."""

    kind: Literal["foreign units", "early units", "other counts", "no counts", "empty"]
    units: int = 0  # how many are at fault; for early units, the last merge that makes one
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
        self.characters = sum(len(text) * count for text, _, count, _ in [*tally, *held])
        self._held_counts = None
        if held:
            self._held_counts = self._by_node(held_units, (count for _, _, count, _ in held))
        self._given = dict(vocabulary.counts) if vocabulary and vocabulary.has_counts else None
        self.misfit: Misfit | None = None
        if words is None:
            self.misfit = self._foreign_units(units) or self._early_units()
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

    def _early_units(self) -> Misfit | None:
        """Notice that no unit comes from the table's second half, as if it was cut before."""
        last = int(self.graph.made_at[self._counts > 0].max())
        is_early = len(self.codes) >= _LEAST_TELLING_MERGES and 2 * last <= len(self.codes)
        return Misfit("early units", last) if is_early else None

    def _other_counts(self, vocabulary: Vocabulary) -> Misfit | None:
        """Look for units whose counts aren't those of the corpus."""
        if self._given is None:
            return Misfit("no counts" if vocabulary else "empty")
        counts = zip(self.graph.printed, self.graph.by_type(self._counts).tolist(), strict=True)
        own = {unit: count for unit, count in counts if count}
        listed = {unit: count for unit, count in self._given.items() if count}
        differing = {unit for unit, _ in own.items() ^ listed.items()}
        return Misfit("other counts", len(differing)) if differing else None

    def _walk_merges(self, counts: Ints) -> Intervals:
        return walk(counts, self.graph.made_from, -self.graph.made_at)

    @cached_property
    def history(self) -> Intervals:
        """The merge counts, negated, at which each node of the training text is output."""
        return self._walk_merges(self._counts)

    @cached_property
    def _held_history(self) -> Intervals | None:
        return None if self._held_counts is None else self._walk_merges(self._held_counts)

    def _at(self, merges: int) -> ThresholdCurve:
        graph, counts, held = self.graph, self._counts, self._held_counts
        if is_cut := merges < len(self.codes):
            counts = self.history.counts_at(-merges, len(graph))
            held = self._held_history.counts_at(-merges, len(graph)) if self._held_history else None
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

    def vocabulary_at(self, merges: int) -> Vocabulary:
        """The vocabulary that the filter uses at this merge count."""
        if merges >= len(self.codes) and self._given is not None:
            return Vocabulary(self._given)
        if self.words is not None:
            return vocabulary_of(self.words, self.tokenizer.cut(merges))
        return self.at(merges).output_vocabulary(None)
