"""The units behind a setting's figures: those split, those still rare, those unknown."""

from dataclasses import dataclass

import numpy as np

from bpelab.analysis.queries import Listing
from bpelab.analysis.thresholds import ThresholdCurve
from bpelab.analysis.unit_graph import INFINITY, Ints, ints
from bpelab.schemes.notation import Unit


@dataclass(frozen=True)
class UnitRow:
    """A unit, its count, and what the filter makes of it."""

    unit: Unit
    count: int
    becomes: list[Unit]
    is_changed: bool  # by the last move


class UnitList:
    """The units of one listing, by falling count.

    Those that the move from the `previous` setting changed come first.
    """

    def __init__(
        self,
        curve: ThresholdCurve,
        threshold: int | None,
        listing: Listing,
        previous: tuple[ThresholdCurve, int | None] | None = None,
        containing: str = "",
    ) -> None:
        self._curve, self._filter = curve, curve.filter(threshold)
        self._counts = self._members(curve, threshold, listing)
        self._changed = np.zeros(len(self._counts), np.bool_)
        if previous and previous[0].graph is curve.graph:
            self._changed = self._members(*previous, listing) == 0
            if listing == "split" and previous[0].merges == curve.merges:
                self._changed[curve.changed(previous[1], threshold)] = True
        nodes = np.flatnonzero(self._counts)
        if containing:
            nodes = ints(n for n in nodes.tolist() if containing in curve.graph.printed[n])
        self._nodes = nodes[np.lexsort((-self._counts[nodes], ~self._changed[nodes]))]

    @staticmethod
    def _members(curve: ThresholdCurve, threshold: int | None, listing: Listing) -> Ints:
        """Each node's count if it belongs in the list, or else 0."""
        if listing == "split":
            return curve.text.counts * curve.is_split(threshold)
        output = curve.output(threshold)
        if listing == "rare":
            return output * (output < min(threshold or 0, INFINITY))
        held = curve.held_output(threshold)
        return np.zeros_like(output) if held is None else held * (output == 0)

    def __len__(self) -> int:
        return len(self._nodes)

    def __getitem__(self, row: int) -> UnitRow:
        node, by = self._nodes[row], self._filter
        unit = self._curve.graph.units[node]
        parts = by.split(unit, self._curve.merges) if by else [unit]
        return UnitRow(unit, int(self._counts[node]), parts, bool(self._changed[node]))
