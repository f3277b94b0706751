"""The exact unfiltered output at every merge count, and the published rules for choosing one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpelab.analysis.unit_graph import Intervals, Ints, UnitGraph, ints

README_THRESHOLD = 50
_VOLT_STEP, _RENYI_ORDER = 1000, 2.5


@dataclass(frozen=True)
class Rule:
    """A published rule, and the setting that it picks."""

    name: str
    source: str
    value: int | None  # None if no setting qualifies


def threshold_rules(highest_count: int) -> list[Rule]:
    """The published rules for a threshold."""
    value = README_THRESHOLD if highest_count >= README_THRESHOLD else None
    return [Rule("subword-nmt", "its README", value)]


class SizeCurve:
    """`types[k]` and `tokens[k]` for every k, from a walk over merge counts (`unit_graph.py`)."""

    def __init__(self, graph: UnitGraph, intervals: Intervals) -> None:
        self._size = len(graph.tokenizer.codes) + 1
        # A type's count changes when an entry appears, and when its parent replaces it.
        appears = np.maximum(-intervals.high, 0)
        times = np.minimum(np.concatenate([appears, -intervals.low]), self._size)
        keys = np.tile(graph.type[intervals.node], 2) * (self._size + 1) + times
        order = np.argsort(keys)
        # Each type's changes add up to zero, so one running sum serves for all of them.
        running = np.concatenate([intervals.weight, -intervals.weight])[order].cumsum()
        last = np.flatnonzero(np.diff(keys[order], append=-1))
        forms, self._times = np.divmod(keys[order][last], self._size + 1)
        self._after = running[last]
        self._before = np.append(0, self._after)[:-1]
        self._lengths = ints(len(text) for text, _ in graph.units)[forms]
        self.types: Ints = self._summed(self._after > 0, self._before > 0)
        self.tokens: Ints = self._summed(self._after, self._before)

    def _summed(self, after: NDArray[Any], before: NDArray[Any]) -> NDArray[Any]:
        """For each k, the sum over all types of a function of their counts."""
        kind = np.result_type(after, np.int64)  # booleans are summed as numbers
        change = after.astype(kind) - before.astype(kind)
        sums = np.zeros(self._size + 1, change.dtype)
        np.add.at(sums, self._times, change)
        return sums.cumsum()[:-1]

    def _gowda_may(self) -> int | None:
        frequent = self._summed(self._after >= 100, self._before >= 100)
        qualifying = np.flatnonzero((20 * frequent >= 19 * self.types) & (self.types > 0))
        return int(qualifying[self.types[qualifying].argmax()]) if len(qualifying) else None

    def _volt(self) -> int | None:
        after, before = (n * np.log(np.maximum(n, 1)) for n in (self._after, self._before))
        letters = self._summed(
            self._lengths * (self._after > 0), self._lengths * (self._before > 0)
        )
        entropy = np.log(self.tokens) - self._summed(after, before) / self.tokens
        gains = -np.diff((entropy * self.types / letters)[::_VOLT_STEP])
        return (int(gains.argmax()) + 1) * _VOLT_STEP if len(gains) and gains.max() > 0 else None

    def _renyi(self) -> int | None:
        after, before = ((n / self.tokens[0]) ** _RENYI_ORDER for n in (self._after, self._before))
        powers = self._summed(after, before) * (self.tokens[0] / self.tokens) ** _RENYI_ORDER
        scale = (1 - _RENYI_ORDER) * np.log(np.maximum(self.types, 2))
        return int((np.log(np.maximum(powers, 1e-300)) / scale).argmax()) or None

    def rules(self) -> list[Rule]:
        """The published rules for a merge count."""
        has_text = bool(self.tokens[0])
        return [
            Rule("Gowda & May", "arXiv 2004.02334", self._gowda_may()),
            Rule("VOLT", "arXiv 2012.15671", self._volt() if has_text else None),
            Rule("Rényi", "arXiv 2306.16842", self._renyi() if has_text else None),
        ]
