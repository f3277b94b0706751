"""Applying a merge table to one word, in Python: the definition of applying."""

import heapq
import sys
from collections.abc import Iterator, Mapping
from itertools import pairwise

from bpelab.kernels import Draw, Pair

_NO_RANK = sys.maxsize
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
    """Merge the pair of lowest rank until none is left; yield its rank and the new symbols."""
    while len(symbols) > 1:
        found = [ranks.get(pair, _NO_RANK) for pair in pairwise(symbols)]
        if dropout and draw:
            found = [rank if draw() > dropout else _NO_RANK for rank in found]
        lowest = min(found)
        if lowest == _NO_RANK:
            return
        symbols = _join(symbols, [at for at, rank in enumerate(found) if rank == lowest])
        yield lowest, symbols


def heap_rounds(symbols: list[str], ranks: Mapping[Pair, int]) -> Iterator[tuple[int, Pair]]:
    """The same merges in n log n, one occurrence at a time: yield its rank and its pair.

    `symbols` changes in place; a symbol that was joined to its left neighbour becomes "".
    """
    size = len(symbols)
    previous, following = list(range(-1, size - 1)), list(range(1, size + 1))

    def rank_at(at: int) -> int:
        if at < 0 or following[at] == size:
            return _NO_RANK
        return ranks.get((symbols[at], symbols[following[at]]), _NO_RANK)

    heap = sorted((rank_at(at), at) for at in range(size))
    while heap and (rank := heap[0][0]) != _NO_RANK:
        # A round is taken off whole, since a pair that it creates may outrank it.
        positions = []
        while heap and heap[0][0] == rank:
            positions.append(heapq.heappop(heap)[1])
        for at in positions:
            if rank_at(at) == rank:
                gone = following[at]
                yield rank, (symbols[at], symbols[gone])
                symbols[at], symbols[gone] = symbols[at] + symbols[gone], ""
                following[at] = following[gone]
                if following[at] < size:
                    previous[following[at]] = at
                for changed in (previous[at], at):
                    heapq.heappush(heap, (rank_at(changed), changed))


def encode(
    symbols: list[str], ranks: Mapping[Pair, int], dropout: float = 0, draw: Draw | None = None
) -> list[str]:
    """The symbols that are left when no more merges apply."""
    if len(symbols) > _SCAN_LIMIT and not dropout:
        symbols = list(symbols)
        for _ in heap_rounds(symbols, ranks):
            pass
        return [symbol for symbol in symbols if symbol]
    result = symbols
    for _, merged in rounds(symbols, ranks, dropout, draw):
        result = merged
    return result
