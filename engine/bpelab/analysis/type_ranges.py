"""At which merge counts, or at which thresholds, each type is in a language's output.

A size budget needs the number of types at every setting, since that number goes both up and down.
Filtering at each merge count in turn would take a walk for each. Here all are followed at once.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bpelab.analysis.ranges import Range, Steps, difference, intersection, union
from bpelab.analysis.thresholds import ThresholdCurve
from bpelab.analysis.unit_graph import INFINITY, Intervals, Ints, UnitGraph


class NodeRanges(NamedTuple):
    """Entry i says that node[i] is output from start[i] up to stop[i]. Entries may overlap."""

    node: Ints
    start: Ints
    stop: Ints


def unfiltered_ranges(history: Intervals, merges: int) -> NodeRanges:
    """The entries of a walk over merge counts, as ranges within 0 to `merges`."""
    return NodeRanges(
        history.node, np.maximum(-history.high, 0), np.minimum(-history.low, merges + 1)
    )


def _halves_by_merge_count(
    graph: UnitGraph, node: int, end: int
) -> Iterator[tuple[Range, list[int]]]:
    """What the filter splits a node into, for each range of merge counts at which it can."""
    unit = graph.units[node]
    text, _ = unit
    changes = sorted({rank + 1 for rank in graph.maker_ranks(unit)}) if len(text) > 1 else []
    for start, stop in pairwise([*changes, end]):
        if halves := graph.makers.halves(unit, start):
            yield (start, stop), [graph.index[half] for half in halves]


def ranges_by_merges(graph: UnitGraph, history: Intervals, threshold: int | None) -> NodeRanges:
    """The merge counts at which each node is output, when the text's own vocabulary filters it.

    A node is reached where the unfiltered output has it, or where a node above it is split. Where
    it is reached and rare it is split in turn, and elsewhere it is output.
    """
    end = len(graph.tokenizer.codes) + 1
    unfiltered = unfiltered_ranges(history, end - 1)
    if threshold is None or threshold <= 1:  # every unit of the output is listed, so none is split
        return unfiltered
    _, starts, stops = unfiltered
    frequent = Steps(graph.type[history.node], starts, stops, history.weight).ranges_of(threshold)
    # Where nothing passes the threshold, the filter is off.
    filtering = union(span for ranges in frequent.values() for span in ranges)
    reached = defaultdict(list, Steps(history.node, starts, stops, history.weight).ranges_of(1))
    types = graph.type.tolist()
    output = []
    for node in sorted(range(len(graph)), key=lambda node: -len(graph.units[node][0])):
        ranges = union(reached.pop(node, ()))
        rare = difference(intersection(ranges, filtering), frequent.get(types[node], []))
        for span, halves in _halves_by_merge_count(graph, node, end) if rare else ():
            split = intersection(rare, [span])
            ranges = difference(ranges, split)
            for half in halves:
                reached[half] += split
        output += [(node, start, stop) for start, stop in ranges]
    return NodeRanges(*np.array(output, np.int64).reshape(-1, 3).T)


def ranges_by_threshold(curve: ThresholdCurve) -> NodeRanges:
    """The thresholds, from 1, at which each node is output."""
    intervals, last = curve.intervals, max(min(curve.highest, INFINITY - 2), 0)
    start = np.maximum(intervals.low, 0) + 1
    stop = np.minimum(intervals.high, last) + 1
    possible = start < stop
    # Above the highest count, the filter is off.
    unfiltered = np.flatnonzero(curve.text.counts)
    return NodeRanges(
        np.concatenate([intervals.node[possible], unfiltered]),
        np.concatenate([start[possible], np.full(len(unfiltered), last + 1)]),
        np.concatenate([stop[possible], np.full(len(unfiltered), INFINITY)]),
    )
