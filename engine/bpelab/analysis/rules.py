"""The published rules for choosing a merge count or a threshold."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bpelab.analysis.ranges import Steps
from bpelab.analysis.unit_graph import Ints

README_THRESHOLD = 50
FREQUENT_COUNT = 100  # Gowda & May: a model sees a unit often enough if it occurs so many times
_FREQUENT_PERCENT = 95
VOLT_STEP = 1000
_RENYI_ORDER = 2.5
_EDGE_PERCENT = 5  # a score that still rises can have a bump just before the end of the range
_TINY = 1e-300  # keeps a sum that rounding has made 0 from reaching a logarithm

# Why a rule has no answer: no setting meets it, its best lies at an end of the range that was
# tried (so that the real best may lie beyond), or the table is too small to try it.
Lack = Literal["unmet", "low edge", "high edge", "too few merges"]


@dataclass(frozen=True)
class Rule:
    """A published rule, and the setting that it picks or why it picks none."""

    name: str
    source: str
    answer: int | Lack

    @property
    def value(self) -> int | None:
        """The setting that it picks, if it picks one."""
        return self.answer if isinstance(self.answer, int) else None


def threshold_rules(highest_count: int) -> list[Rule]:
    """The published rules for a threshold."""
    is_possible = highest_count >= README_THRESHOLD
    return [Rule("subword-nmt", "its README", README_THRESHOLD if is_possible else "unmet")]


def _best(scores: NDArray[np.float64], settings: range) -> int | Lack:
    """The setting with the highest score, unless it is the first or among the last."""
    if len(settings) < 3:
        return "too few merges"
    place = int(scores.argmax())
    if place == 0:
        return "low edge"
    last_places = 1 + len(settings) * _EDGE_PERCENT // 100
    return "high edge" if place >= len(settings) - last_places else settings[place]


class MergeRules:
    """The rules for a merge count, from each type's count in the unfiltered output at each."""

    def __init__(self, counts: Steps, lengths: Ints, merges: int) -> None:
        """`lengths` has each type's number of characters."""
        self._counts = counts
        self._lengths = lengths[counts.owner]
        self._merges = merges
        self._types = self._summed(counts.after > 0, counts.before > 0)
        self._tokens = self._summed(counts.after, counts.before)

    def _summed(self, after: NDArray[Any], before: NDArray[Any]) -> NDArray[Any]:
        """For each merge count, the sum over all types of a function of their counts."""
        kind = np.result_type(after, np.int64)  # booleans are summed as numbers
        sums = np.zeros(self._merges + 2, kind)
        np.add.at(sums, self._counts.at, after.astype(kind) - before.astype(kind))
        return sums.cumsum()[:-1]

    def _gowda_may(self) -> int | Lack:
        """The largest vocabulary in which nearly every unit is frequent."""
        counts = self._counts
        frequent = self._summed(counts.after >= FREQUENT_COUNT, counts.before >= FREQUENT_COUNT)
        qualifying = np.flatnonzero(100 * frequent >= _FREQUENT_PERCENT * self._types)
        if not len(qualifying):
            return "unmet"
        if qualifying[-1] == self._merges:
            return "high edge"
        return int(qualifying[self._types[qualifying].argmax()]) or "low edge"

    def _volt(self) -> int | Lack:
        """The step in which entropy per character falls most. Its code skips the first step."""
        counts = self._counts
        after, before = (n * np.log(np.maximum(n, 1)) for n in (counts.after, counts.before))
        letters = self._summed(
            self._lengths * (counts.after > 0), self._lengths * (counts.before > 0)
        )
        entropy = np.log(self._tokens) - self._summed(after, before) / self._tokens
        gains = -np.diff((entropy * self._types / letters)[VOLT_STEP::VOLT_STEP])
        return _best(gains, range(2 * VOLT_STEP, self._merges + 1, VOLT_STEP))

    def _renyi(self) -> int | Lack:
        """The greatest Rényi efficiency, from one merge on."""
        counts, letters = self._counts, self._tokens[0]
        after, before = ((n / letters) ** _RENYI_ORDER for n in (counts.after, counts.before))
        powers = self._summed(after, before) * (letters / self._tokens) ** _RENYI_ORDER
        scale = (1 - _RENYI_ORDER) * np.log(np.maximum(self._types, 2))
        efficiency = np.log(np.maximum(powers, _TINY)) / scale
        return _best(efficiency[1:], range(1, self._merges + 1))

    def rules(self) -> list[Rule]:
        """Each rule with its answer."""
        has_text = bool(self._tokens[0])
        return [
            Rule("Gowda & May", "arXiv 2004.02334", self._gowda_may() if has_text else "unmet"),
            Rule("VOLT", "arXiv 2012.15671", self._volt() if has_text else "unmet"),
            Rule("Rényi", "arXiv 2306.16842", self._renyi() if has_text else "unmet"),
        ]
