"""Several languages under one table: each one's figures, and those of the vocabulary they share.

Each language is filtered by its own vocabulary and threshold. The shared vocabulary is the union of
the types that are left, which is not what pooling the counts before the filter would give.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from bpelab.analysis.figures import Figures, Output
from bpelab.analysis.ranges import Steps
from bpelab.analysis.rules import FREQUENT_COUNT, MergeRules, Rule
from bpelab.analysis.tuner import Tuner
from bpelab.analysis.type_ranges import (
    NodeRanges,
    ranges_by_merges,
    ranges_by_threshold,
    unfiltered_ranges,
)
from bpelab.analysis.unit_graph import Ints, ints, totals
from bpelab.errors import BpeError
from bpelab.words import MAX_COUNT

Thresholds = tuple[int | None, ...]  # one for each language; None is off

LAST_MERGES = 1000  # how many merges the plain reading looks back
_FIGURES_KEPT = 1024  # enough for the pins, and the points of the plots


@dataclass(frozen=True)
class JointFigures:
    """The figures of one setting. With one language, the shared ones are that language's."""

    languages: tuple[Figures, ...]
    shared: Figures
    common_types: int  # those that every language's output has


@dataclass(frozen=True)
class LastMerges:
    """What the last merges in force did to the unfiltered output: a plain reading of the curve."""

    merges: int
    is_held_out: bool  # the tokens are those of held-out text; else of the training text
    tokens_before: int
    tokens_after: int
    units: int  # the types that they make
    rare_units: int  # those of them that occur under FREQUENT_COUNT times in training


@dataclass(frozen=True)
class UnknownUnit:
    """A unit of the held-out output that the training output lacks."""

    printed: str
    count: int


class JointTuner:
    """Computes the figures of any setting, for one language or several."""

    def __init__(self, tuners: Sequence[Tuner]) -> None:
        self.tuners = tuple(tuners)
        self.merges = len(self.tuners[0].codes)
        if sum(tuner.characters for tuner in tuners) > MAX_COUNT:
            raise BpeError("the counts are too large to add up")
        # For each language, the number of each of its nodes among the types of them all.
        if len(tuners) == 1:
            self._printed, self._types = tuners[0].graph.printed, [tuners[0].graph.type]
        else:
            numbers: dict[str, int] = {}
            self._types = [
                ints(numbers.setdefault(text, len(numbers)) for text in tuner.graph.printed)
                for tuner in tuners
            ]
            self._printed = list(numbers)
        self.figures = lru_cache(_FIGURES_KEPT)(self._figures)

    def all_at(self, threshold: int | None) -> Thresholds:
        """The same threshold for every language."""
        return (threshold,) * len(self.tuners)

    def highest_count(self, merges: int) -> int:
        """The highest count in any language's vocabulary; above it, no filter is on."""
        return max(tuner.at(merges).highest for tuner in self.tuners)

    # ---- One setting ----

    def _added(self, counts: Sequence[Ints | None]) -> Ints | None:
        """The languages' counts together, by shared type. None if no language has any."""
        parts = [
            totals(types, part, len(self._printed))
            for types, part in zip(self._types, counts, strict=True)
            if part is not None
        ]
        return np.sum(parts, axis=0) if parts else None

    def _together(self, outputs: Sequence[Output]) -> Output:
        training = self._added([output.training for output in outputs])
        assert training is not None
        wholes = [output.whole_words for output in outputs if output.whole_words is not None]
        return Output(
            training=training,
            words=sum(output.words for output in outputs),
            whole_words=sum(wholes) if len(wholes) == len(outputs) else None,
            held_out=self._added([output.held_out for output in outputs]),
            held_out_words=sum(output.held_out_words for output in outputs),
            passing=sum(output.passing for output in outputs),
            filter_off=all(output.filter_off for output in outputs),
        )

    def _outputs(self, merges: int, thresholds: Thresholds) -> list[Output]:
        settings = zip(self.tuners, thresholds, strict=True)
        return [tuner.at(merges).outputs(threshold) for tuner, threshold in settings]

    def _figures(self, merges: int, thresholds: Thresholds) -> JointFigures:
        merges = min(merges, self.merges)
        outputs = self._outputs(merges, thresholds)
        languages = tuple(
            output.figures(merges, threshold, threshold)
            for output, threshold in zip(outputs, thresholds, strict=True)
        )
        if len(languages) == 1:
            return JointFigures(languages, languages[0], languages[0].types)
        common = thresholds[0] if len(set(thresholds)) == 1 else None
        lowest = min(threshold or 0 for threshold in thresholds)
        holders = self._added([np.sign(output.training) for output in outputs])
        return JointFigures(
            languages,
            self._together(outputs).figures(merges, common, rare_below=lowest),
            int(np.count_nonzero(holders == len(outputs))),
        )

    def unknown_units(
        self, merges: int, thresholds: Thresholds, language: int | None = None
    ) -> list[UnknownUnit]:
        """The held-out units that one language's training output lacks, or that they all lack."""
        outputs = self._outputs(merges, thresholds)
        output, printed = self._together(outputs), self._printed
        if language is not None:
            output, printed = outputs[language], self.tuners[language].graph.printed
        if output.held_out is None:
            return []
        unknown = np.flatnonzero((output.held_out > 0) & (output.training == 0)).tolist()
        units = [UnknownUnit(printed[number], int(output.held_out[number])) for number in unknown]
        return sorted(units, key=lambda unit: (-unit.count, unit.printed))

    def last_merges(self, merges: int) -> LastMerges:
        """What the last thousand of the first `merges` merges did, or all if there are fewer."""
        merges = min(merges, self.merges)
        earlier, off = max(0, merges - LAST_MERGES), self.all_at(None)
        before, after = self.figures(earlier, off).shared, self.figures(merges, off).shared
        outputs = zip(self.tuners, self._outputs(merges, off), strict=True)
        made = self._added(
            [out.training * (tuner.graph.made_at > earlier) for tuner, out in outputs]
        )
        assert made is not None
        return LastMerges(
            merges=merges - earlier,
            is_held_out=after.held_out_tokens is not None,
            tokens_before=before.held_out_tokens or before.tokens,
            tokens_after=after.held_out_tokens or after.tokens,
            units=int(np.count_nonzero(made)),
            rare_units=int(np.count_nonzero((made > 0) & (made < FREQUENT_COUNT))),
        )

    # ---- Every setting at once ----

    def _steps(self, ranges: Sequence[NodeRanges], weights: Ints | None = None) -> Steps:
        """The languages' ranges together, by shared type."""
        types = [types[part.node] for types, part in zip(self._types, ranges, strict=True)]
        starts = np.concatenate([part.start for part in ranges])
        stops = np.concatenate([part.stop for part in ranges])
        weights = np.ones_like(starts) if weights is None else weights
        return Steps(np.concatenate(types), starts, stops, weights)

    def types_by_merges(self, thresholds: Thresholds) -> Ints:
        """The number of shared types at every merge count, from 0."""
        ranges = [
            ranges_by_merges(tuner.graph, tuner.history, threshold)
            for tuner, threshold in zip(self.tuners, thresholds, strict=True)
        ]
        positions, present = self._steps(ranges).owners_present()
        types = np.append(0, present)[np.searchsorted(positions, range(self.merges + 1), "right")]
        # At the table's full size, a vocabulary that was given takes the place of the text's own.
        types[-1] = self.figures(self.merges, thresholds).shared.types
        return types

    def merges_for(self, size: int, thresholds: Thresholds) -> int | None:
        """The most merges that give at most `size` shared types. Every merge count is tried."""
        fitting = np.flatnonzero(self.types_by_merges(thresholds) <= size)
        return int(fitting[-1]) if len(fitting) else None

    def types_by_threshold(self, merges: int) -> tuple[Ints, Ints]:
        """The thresholds for all languages at which the shared types change, and their numbers."""
        ranges = [ranges_by_threshold(tuner.at(merges)) for tuner in self.tuners]
        thresholds, types = self._steps(ranges).owners_present()
        is_filtering = thresholds <= max(self.highest_count(merges), 1)
        return thresholds[is_filtering], types[is_filtering]

    def threshold_for(self, size: int, merges: int) -> int | None:
        """The lowest threshold for all languages that gives at most `size` shared types."""
        thresholds, types = self.types_by_threshold(merges)
        fitting = thresholds[types <= size]
        return int(fitting[0]) if len(fitting) else None

    @cached_property
    def merge_rules(self) -> list[Rule]:
        """The published rules for a merge count, on all the languages' unfiltered output."""
        ranges = [unfiltered_ranges(tuner.history, self.merges) for tuner in self.tuners]
        weights = np.concatenate([tuner.history.weight for tuner in self.tuners])
        lengths = np.zeros(len(self._printed), np.int64)
        for types, tuner in zip(self._types, self.tuners, strict=True):
            lengths[types[::-1]] = [len(text) for text, _ in reversed(tuner.graph.units)]
        return MergeRules(self._steps(ranges, weights), lengths, self.merges).rules()
