"""Sets of whole numbers, held as ranges. Here they say at which settings something is so."""

from collections.abc import Iterable

import numpy as np

from bpelab.analysis.unit_graph import Ints

Range = tuple[int, int]  # its first number, and the first after it
Ranges = list[Range]  # ascending, and apart


def union(ranges: Iterable[Range]) -> Ranges:
    """The numbers that are in any of these ranges."""
    result: Ranges = []
    for start, stop in sorted(ranges):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(stop, result[-1][1])
        else:
            result.append((start, stop))
    return result


def intersection(these: Ranges, those: Ranges) -> Ranges:
    """The numbers that are in both."""
    return [
        (max(start, other_start), min(stop, other_stop))
        for start, stop in these
        for other_start, other_stop in those
        if start < other_stop and other_start < stop
    ]


def difference(these: Ranges, those: Ranges) -> Ranges:
    """The numbers that are in the first and not in the second."""
    result = []
    for start, stop in these:
        for other_start, other_stop in those:
            if start < other_stop and other_start < stop:
                if start < other_start:
                    result.append((start, other_start))
                start = other_stop
        if start < stop:
            result.append((start, stop))
    return result


class Steps:
    """Some counts that change along an axis, one for each owner.

    They are made from entries: entry i adds weights[i] to the count of owners[i] from starts[i] up
    to stops[i]. At position `at[j]`, the count of `owner[j]` goes from `before[j]` to `after[j]`.
    """

    def __init__(self, owners: Ints, starts: Ints, stops: Ints, weights: Ints) -> None:
        owners, positions = np.tile(owners, 2), np.concatenate([starts, stops])
        order = np.lexsort((positions, owners))
        owners, positions = owners[order], positions[order]
        # Each owner's changes add up to zero, so one running sum serves for all of them.
        running = np.concatenate([weights, -weights])[order].cumsum()
        is_last = (np.diff(owners, append=-1) != 0) | (np.diff(positions, append=-1) != 0)
        self.owner: Ints = owners[is_last]
        self.at: Ints = positions[is_last]
        self.after: Ints = running[is_last]
        self.before: Ints = np.append(0, self.after)[:-1]

    def ranges_of(self, least: int) -> dict[int, Ranges]:
        """Where each owner's count is at least `least`, which must be 1 or more."""
        rises = (self.before < least) & (self.after >= least)
        falls = (self.before >= least) & (self.after < least)
        columns = self.owner[rises].tolist(), self.at[rises].tolist(), self.at[falls].tolist()
        ranges: dict[int, Ranges] = {}
        for owner, start, stop in zip(*columns, strict=True):
            ranges.setdefault(owner, []).append((start, stop))
        return ranges

    def owners_present(self) -> tuple[Ints, Ints]:
        """Each position at which a count changes, and how many counts are above 0 from there on."""
        positions, places = np.unique(self.at, return_inverse=True)
        change = np.zeros(len(positions), np.int64)
        np.add.at(change, places, np.sign(self.after) - np.sign(self.before))
        return positions, change.cumsum()
