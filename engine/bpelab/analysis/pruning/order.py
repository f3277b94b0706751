"""The order in which pruning takes tokens.

It takes the rarest token that no other is built from, credits its count to its parts, and repeats.
Say that the text has `low` 3 times and `lo` 4 times:

    low  3      is taken first, and gives 3 to `lo` and 3 to `w`
    lo   4 + 3  can be taken from then on

So a token is taken with the number of times that it is made, alone or on the way to a longer one.
Those counts never fall along the order, so each threshold, like each size, takes a start of it.
"""

import heapq
from typing import NamedTuple

import numpy as np

from bpelab.analysis.pruning.table import TokenTable
from bpelab.analysis.unit_graph import Ints, ints


class PruningOrder(NamedTuple):
    """The rows that pruning takes, first to last, and the count with which it takes each."""

    rows: Ints
    counts: Ints


def pruning_order(table: TokenTable, output_counts: Ints) -> PruningOrder:
    """Order the tokens that may go. Of equally rare ones, the highest id goes first."""
    size, parts = table.size, table.parts
    may_go = np.flatnonzero(~table.stays).tolist()
    used = ints(part for row in may_go for part in parts[row])
    builders = np.bincount(used, minlength=size) + table.stays
    waits_for = builders.tolist()  # a token that stays waits for ever
    counts = output_counts.tolist()
    # An entry of the heap is a count and a row in one number, which is quicker than a tuple.
    leaves = [counts[row] * size - row for row in np.flatnonzero(builders == 0).tolist()]
    heapq.heapify(leaves)
    rows = []
    while leaves:
        row = -heapq.heappop(leaves) % size
        rows.append(row)
        for part in parts[row]:
            counts[part] += counts[row]
            waits_for[part] -= 1
            if not waits_for[part]:
                heapq.heappush(leaves, counts[part] * size - part)
    return PruningOrder(ints(rows), ints(map(counts.__getitem__, rows)))
