"""A text's units as numbered nodes, and the walk that answers every threshold or size at once."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bpelab.codes import END, Codes, Convention, ranks_of, spell
from bpelab.encoding.vocabulary_filter import Unit, VocabularySplitter, printed
from bpelab.kernels.python.encode import heap_rounds

Ints = NDArray[np.int64]
Halves = tuple[Unit, Unit]

INFINITY = np.iinfo(np.int64).max
NO_NODE = -1


def ints(values: Iterable[int]) -> Ints:
    return np.fromiter(values, np.int64)


def totals(places: Ints, amounts: Ints, size: int) -> Ints:
    """Sum the amounts by place. `bincount` would round them to floats."""
    sums = np.zeros(size, np.int64)
    np.add.at(sums, places, amounts)
    return sums


@dataclass(frozen=True)
class Layers:
    """Every node of every root's tree. Entry i is output when low[i] < x <= high[i]."""

    root: Ints
    node: Ints
    weight: Ints
    low: Ints
    high: Ints

    def at(self, x: int) -> NDArray[np.bool_]:
        return (self.low < x) & (x <= self.high)

    def counts_at(self, x: int, size: int) -> Ints:
        output = np.flatnonzero(self.at(x))
        return totals(self.node[output], self.weight[output], size)


def walk(counts: Ints, halves: Ints, keys: Ints) -> Layers:
    """A node stays whole while x <= its key, and is otherwise replaced by its halves."""
    keys = np.where(halves[:, 0] == NO_NODE, INFINITY, keys)
    root = node = np.flatnonzero(counts)
    low = np.full(len(node), -INFINITY)
    levels = []
    while True:
        high = keys[node]
        possible = np.flatnonzero(low < high)
        levels.append((root[possible], node[possible], low[possible], high[possible]))
        inner = np.flatnonzero(high != INFINITY)
        if not len(inner):
            break
        root, low = root[inner].repeat(2), np.maximum(low, high)[inner].repeat(2)
        node = halves[node[inner]].ravel()
    root, node, low, high = (np.concatenate(column) for column in zip(*levels, strict=True))
    return Layers(root, node, counts[root], low, high)


def _last_join(unit: Unit, codes: Codes) -> tuple[Halves | None, int]:
    """Encode the unit alone: the halves that it is made from, and at how many merges."""
    text, final = unit
    symbols = spell(text, codes) if final else list(text)
    highest, made = 0, (0, 0)
    for rank, (left, right) in heap_rounds(symbols, ranks_of(codes)):
        highest = max(highest, rank + 1)
        if right != END or codes.convention is not Convention.SEPARATE or not final:
            made = len(left), highest
    cut, merges = made
    if not 0 < cut < len(text) or len(symbols[0]) < len(text):
        return None, 0
    return ((text[:cut], False), (text[cut:], final)), merges


class UnitGraph:
    """Some units, and all that they can be split into by fewer merges or by the filter.

    `made_from` and `made_at` follow the merges as they fired. The filter goes by the table
    instead, which is the same unless several merges have a say: those nodes are irregular.
    """

    def __init__(self, codes: Codes, separator: str, roots: Iterable[Unit]) -> None:
        self.codes, self.separator = codes, separator
        self.splitter = VocabularySplitter(codes)
        self.index: dict[Unit, int] = {unit: n for n, unit in enumerate(dict.fromkeys(roots))}
        self.units = list(self.index)
        self._irregular: list[int] = []
        rows = [self._describe(node, unit) for node, unit in enumerate(self.units)]  # it grows
        table = np.array(rows, np.int64).reshape(-1, 3)
        self.made_from, self._listed_at = table[:, :2].copy(), table[:, 2]
        self.made_at = self._after_parts(self._listed_at)
        self.final = np.array([final for _, final in self.units], np.bool_)
        # A word that ends in the separator prints as a non-final unit does: they are one type.
        first: dict[str, int] = {}
        self.forms = [printed(unit, separator) for unit in self.units]
        self.form = ints(first.setdefault(form, node) for node, form in enumerate(self.forms))

    def __len__(self) -> int:
        return len(self.units)

    def _node(self, unit: Unit) -> int:
        node = self.index.setdefault(unit, len(self.units))
        if node == len(self.units):
            self.units.append(unit)
        return node

    def _describe(self, node: int, unit: Unit) -> tuple[int, int, int]:
        text, final = unit
        ranks = self.splitter.listings(unit) if len(text) > 1 else []
        if not ranks:
            return NO_NODE, NO_NODE, 0
        cut = len(self.codes.merges[ranks[0]][0])
        is_separate = final and self.codes.convention is Convention.SEPARATE
        if len(ranks) == 1 and cut < len(text) and not is_separate:
            return self._node((text[:cut], False)), self._node((text[cut:], final)), ranks[0] + 1
        self._irregular.append(node)
        for rank in ranks:
            for half in self.splitter.halves(unit, rank + 1) or ():
                self._node(half)
        halves, merges = _last_join(unit, self.codes)
        left, right = map(self._node, halves) if halves else (NO_NODE, NO_NODE)
        return left, right, merges

    def _after_parts(self, times: Ints) -> Ints:
        """In a table that is out of order, a unit appears only once both its parts have."""
        while True:
            later = np.maximum(times, np.append(times, 0)[self.made_from].max(axis=1))
            if np.array_equal(later, times):
                return times
            times = later

    def filter_halves(self, merges: int) -> Ints:
        """What the filter splits each node into, under the first `merges` merges."""
        halves = np.where((self._listed_at <= merges)[:, None], self.made_from, NO_NODE)
        for node in self._irregular:
            found = self.splitter.halves(self.units[node], merges)
            halves[node] = [self.index[half] for half in found] if found else NO_NODE
        return halves

    def by_form(self, counts: Ints) -> Ints:
        """The counts of nodes as counts of types, each at the first node that prints that way."""
        return totals(self.form, counts, len(self))
