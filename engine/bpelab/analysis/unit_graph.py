"""A text's units as numbered nodes, and the walk that answers every threshold or size at once.

Each unit is the root of a tree: its two halves, their halves, and so on. Take `low`, made from
`lo@@` and `w`, where the vocabulary counts `low` 3 times and `lo@@` 7 times:

    low ─┬─ lo@@ ─┬─ l@@        low is output while       threshold <= 3
         │        └─ o@@        lo@@ is output while  3 < threshold <= 7
         └─ w                   l@@ and o@@ while     7 < threshold
                                w, a letter, while    3 < threshold

So a node is output for one interval: above the highest count among its ancestors, and up to its
own. `walk` lists those intervals once, and any threshold's output is then a sum over them.

The same walk answers every merge count k. A node stands while k is at least the rank that made it,
which is the rule above with -k for the threshold and -rank for the count.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpelab.codes import ranks_of
from bpelab.encoding.vocabulary_filter import Makers
from bpelab.kernels.python.encode import heap_rounds
from bpelab.schemes.alphabet import Halves
from bpelab.schemes.notation import Unit
from bpelab.tokenizer import Tokenizer

Ints = NDArray[np.int64]

INFINITY = np.iinfo(np.int64).max
NO_NODE = -1


def ints(values: Iterable[int]) -> Ints:
    """An array of these numbers."""
    return np.fromiter(values, np.int64)


def totals(places: Ints, amounts: Ints, size: int) -> Ints:
    """Sum the amounts by place. `bincount` would round them to floats."""
    sums = np.zeros(size, np.int64)
    np.add.at(sums, places, amounts)
    return sums


@dataclass(frozen=True)
class Intervals:
    """Every node of every root's tree.

    Entry i is output, weight[i] times, when low[i] < x <= high[i].
    """

    root: Ints
    node: Ints
    weight: Ints
    low: Ints
    high: Ints

    def at(self, x: int) -> NDArray[np.bool_]:
        """Whether each entry is output at x."""
        return (self.low < x) & (x <= self.high)

    def counts_at(self, x: int, size: int) -> Ints:
        """How often each of the `size` nodes is output at x."""
        output = np.flatnonzero(self.at(x))
        return totals(self.node[output], self.weight[output], size)


def walk(counts: Ints, halves: Ints, keys: Ints) -> Intervals:
    """Walk down from every node that has a count, a level at a time.

    A node stays whole while x <= its key, and is otherwise replaced by its halves.
    """
    keys = np.where(halves[:, 0] == NO_NODE, INFINITY, keys)
    root = node = np.flatnonzero(counts)
    low = np.full(len(node), -INFINITY)
    levels = []
    while True:
        high = keys[node]
        possible = np.flatnonzero(low < high)
        levels.append((root[possible], node[possible], low[possible], high[possible]))
        divisible = np.flatnonzero(high != INFINITY)
        if not len(divisible):
            break
        root = root[divisible].repeat(2)
        low = np.maximum(low, high)[divisible].repeat(2)
        node = halves[node[divisible]].ravel()
    root, node, low, high = (np.concatenate(column) for column in zip(*levels, strict=True))
    return Intervals(root, node, counts[root], low, high)


class _Origin(NamedTuple):
    """The halves that a unit is joined from, and how many merges that takes."""

    halves: Halves | None
    merges: int


def _origin(unit: Unit, tokenizer: Tokenizer) -> _Origin:
    """Find a unit's origin by encoding it alone."""
    text, is_final = unit
    alphabet = tokenizer.alphabet
    symbols = alphabet.spell_unit(unit)
    cut = merges = merges_so_far = 0
    for rank, (left, right) in heap_rounds(symbols, ranks_of(tokenizer.codes)):
        merges_so_far = max(merges_so_far, rank + 1)
        if not (is_final and alphabet.is_bare_end(right)):  # that one joins no text
            cut, merges = len(left), merges_so_far
    if not 0 < cut < len(text) or len(symbols[0]) < len(text):
        return _Origin(None, 0)
    return _Origin(((text[:cut], False), (text[cut:], is_final)), merges)


class UnitGraph:
    """Some units, and all that they can be split into by fewer merges or by the filter.

    `made_from` and `made_at` follow the merges as they fired. The filter goes by the table
    instead, which is the same unless several merges make one unit: such nodes are irregular.
    """

    def __init__(self, tokenizer: Tokenizer, roots: Iterable[Unit]) -> None:
        self.tokenizer = tokenizer
        self.makers = Makers(tokenizer)
        self.index: dict[Unit, int] = {unit: n for n, unit in enumerate(dict.fromkeys(roots))}
        self.units = list(self.index)
        self._spellings = tokenizer.alphabet.spellings
        self._irregular: list[int] = []
        rows: list[tuple[int, int, int]] = []
        while len(rows) < len(self.units):  # describing a node adds its halves to the units
            rows.append(self._describe(len(rows)))
        table = np.array(rows, np.int64).reshape(-1, 3)
        self.made_from = table[:, :2].copy()
        self._listed_at = table[:, 2]
        self.made_at = self._after_parts(self._listed_at)
        self.is_final = np.array([is_final for _, is_final in self.units], np.bool_)
        # Two nodes that print alike are one type, as a word that ends in `@@` and an inner unit do.
        first: dict[str, int] = {}
        self.printed = list(map(tokenizer.notation.printed, self.units))
        self.type = ints(first.setdefault(text, node) for node, text in enumerate(self.printed))

    def __len__(self) -> int:
        return len(self.units)

    def _node(self, unit: Unit) -> int:
        node = self.index.setdefault(unit, len(self.units))
        if node == len(self.units):
            self.units.append(unit)
        return node

    def maker_ranks(self, unit: Unit) -> list[int]:
        """The ranks of all the merges that affect how the unit is split."""
        return [rank for symbol in self._spellings(unit) for rank in self.makers.ranks(symbol)]

    def _describe(self, node: int) -> tuple[int, int, int]:
        """The nodes of a node's halves, and the number of merges from which they are joined."""
        text, is_final = unit = self.units[node]
        if len(text) == 1:
            return NO_NODE, NO_NODE, 0
        ranks = self.maker_ranks(unit)
        if not ranks:
            return NO_NODE, NO_NODE, 0
        cut = len(self.tokenizer.codes.merges[ranks[0]][0])
        if len(ranks) == len(self._spellings(unit)) == 1 and cut < len(text):
            return self._node((text[:cut], False)), self._node((text[cut:], is_final)), ranks[0] + 1
        self._irregular.append(node)
        for rank in ranks:
            for half in self.makers.halves(unit, rank + 1) or ():
                self._node(half)
        halves, merges = _origin(unit, self.tokenizer)
        left, right = map(self._node, halves) if halves else (NO_NODE, NO_NODE)
        return left, right, merges

    def _after_parts(self, times: Ints) -> Ints:
        """Delay each time until the node's parts are made, as a table out of order does."""
        while True:
            of_parts = np.append(times, 0)[self.made_from]  # NO_NODE, being -1, gets the 0
            later = np.maximum(times, of_parts.max(axis=1))
            if np.array_equal(later, times):
                return times
            times = later

    def filter_halves(self, merges: int) -> Ints:
        """What the filter splits each node into, under the first `merges` merges."""
        halves = np.where((self._listed_at <= merges)[:, None], self.made_from, NO_NODE)
        for node in self._irregular:
            found = self.makers.halves(self.units[node], merges)
            halves[node] = [self.index[half] for half in found] if found else NO_NODE
        return halves

    def by_type(self, counts: Ints) -> Ints:
        """The counts of nodes as counts of types, each at the first node that prints that way."""
        return totals(self.type, counts, len(self))
