"""Applying merges to one word, in Python: the definition of applying.

A merge's *rank* is its place in the order of learning. In each *round*, the word's pair with the
lowest rank is joined wherever it occurs. The rounds end when none of its pairs is a merge.

>>> ranks = {("a", "n"): 0, ("b", "a"): 1, ("an", "a</w>"): 2}
>>> for rank, symbols in rounds(["b", "a", "n", "a", "n", "a</w>"], ranks):
...     print(rank, symbols)
0 ['b', 'an', 'an', 'a</w>']
2 ['b', 'an', 'ana</w>']

`b a` is a merge too, and comes first in the word. But `a n` has a lower rank, and takes its `a`.
"""

import heapq
import sys
from collections.abc import Iterator, Mapping
from itertools import pairwise

from bpelab.kernels.protocols import Draw, Pair

_NO_RANK = sys.maxsize  # of a pair that is not a merge
_SCAN_LIMIT = 40  # beyond this many symbols, a heap keeps the time at n log n


def _join(symbols: list[str], positions: list[int]) -> list[str]:
    """Join the pairs that start at these positions, left to right and without overlap."""
    joined: list[str] = []
    done = 0
    for at in positions:
        if at >= done:
            joined += symbols[done:at]
            joined.append(symbols[at] + symbols[at + 1])
            done = at + 2
    return joined + symbols[done:]


def rounds(
    symbols: list[str], ranks: Mapping[Pair, int], dropout: float = 0, draw: Draw | None = None
) -> Iterator[tuple[int, list[str]]]:
    """Merge the pair of lowest rank until none is left; yield each rank and the new symbols.

    With `dropout`, each pair has that chance of being passed over in each round.
    """
    while len(symbols) > 1:
        pair_ranks = [ranks.get(pair, _NO_RANK) for pair in pairwise(symbols)]
        if dropout and draw:
            pair_ranks = [rank if draw() > dropout else _NO_RANK for rank in pair_ranks]
        lowest = min(pair_ranks)
        if lowest == _NO_RANK:
            return
        positions = [at for at, rank in enumerate(pair_ranks) if rank == lowest]
        symbols = _join(symbols, positions)
        yield lowest, symbols


def heap_rounds(symbols: list[str], ranks: Mapping[Pair, int]) -> Iterator[tuple[int, Pair]]:
    """Make the merges of `rounds` in n log n time; yield the rank and pair of each occurrence.

    `symbols` changes in place: a symbol that was joined to its left neighbour becomes "".

    >>> symbols = ["b", "a", "n", "a", "n"]
    >>> list(heap_rounds(symbols, {("a", "n"): 0}))
    [(0, ('a', 'n')), (0, ('a', 'n'))]
    >>> symbols
    ['b', 'an', '', 'an', '']
    """
    size = len(symbols)
    # Each symbol's neighbours, as positions: -1 before the first, and `size` after the last.
    previous = list(range(-1, size - 1))
    following = list(range(1, size + 1))

    def rank_at(at: int) -> int:
        """Return the rank of the pair that starts at this position."""
        if at < 0 or following[at] == size:
            return _NO_RANK
        return ranks.get((symbols[at], symbols[following[at]]), _NO_RANK)

    heap = sorted((rank_at(at), at) for at in range(size))
    while heap and (rank := heap[0][0]) != _NO_RANK:
        # A round is taken off whole, since a pair that it creates may have a lower rank.
        positions = []
        while heap and heap[0][0] == rank:
            _, at = heapq.heappop(heap)
            positions.append(at)
        for at in positions:
            if rank_at(at) != rank:  # an earlier merge took one of its symbols
                continue
            right_at = following[at]
            yield rank, (symbols[at], symbols[right_at])
            symbols[at] += symbols[right_at]
            symbols[right_at] = ""
            following[at] = following[right_at]
            if following[at] < size:
                previous[following[at]] = at
            for changed in (previous[at], at):
                heapq.heappush(heap, (rank_at(changed), changed))


def encode(
    symbols: list[str], ranks: Mapping[Pair, int], dropout: float = 0, draw: Draw | None = None
) -> list[str]:
    """Return the symbols that are left when no more merges apply."""
    if len(symbols) > _SCAN_LIMIT and not dropout:
        symbols = list(symbols)
        for _ in heap_rounds(symbols, ranks):
            pass
        return [symbol for symbol in symbols if symbol]
    result = symbols
    for _, merged in rounds(symbols, ranks, dropout, draw):
        result = merged
    return result
