"""The learn kernel in Python: the definition of learning."""

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from bpelab.kernels import CountedPair, Pair
from bpelab.kernels.rules import unpack

_INVERTED = bytes(max(0, 254 - byte) for byte in range(256))


def _descending(symbol: str) -> bytes:
    """A key that sorts symbols from greatest to least, since heapq only has a min-heap."""
    return symbol.encode().translate(_INVERTED) + b"\xff"


class Learner:
    """All distinct words stand in one row of cells, one for each character, with "" between words.

    A symbol is in its first cell, and its other cells hold "". A merge visits only the positions
    listed for its pair, so its cost doesn't depend on the length of the words around them.
    """

    def __init__(self, end: str, floor: int, undoable: bool) -> None:
        self.tokens = 0
        self._end = end
        self._floor = max(floor, 1)
        self._symbols = [""]
        self._weights = [0]
        self._lengths = [1]  # in cells; a symbol's first and last cell both say it
        self._word_starts: list[int] = []
        self._alphabet: dict[str, None] = {}
        self._counts: defaultdict[Pair, int] = defaultdict(int)
        self._positions: defaultdict[Pair, list[int]] = defaultdict(list)  # some are stale
        # A pair's count only falls once it exists, so an entry is never too low.
        self._heap: list[tuple[int, bytes, bytes, Pair]] | None = None
        self._key = cache(_descending)
        self._history: list[tuple[Pair, list[tuple[int, int]], set[Pair]]] | None = (
            [] if undoable else None
        )

    def add(self, words: bytes, counts: bytes) -> None:
        for word, count in unpack(words, counts):
            symbols = [*word[:-1], word[-1] + self._end]
            start = len(self._symbols)
            for position, pair in enumerate(pairwise(symbols), start):
                self._counts[pair] += count
                self._positions[pair].append(position)
            self._word_starts.append(start)
            self._symbols += [*symbols, ""]
            self._weights += [count] * (len(word) + 1)
            self._lengths += [1] * (len(word) + 1)
            self._alphabet.update(dict.fromkeys(symbols))
            self.tokens += count * len(word)

    def _is_allowed(self, pair: Pair) -> bool:
        """Joining `</w` and `>` would make a symbol that a codes file shows as word-final."""
        left, right = pair
        return right.endswith(self._end) or not (left[-len(self._end) :] + right).endswith(
            self._end
        )

    def _entry(self, pair: Pair) -> tuple[int, bytes, bytes, Pair]:
        return -self._counts[pair], self._key(pair[0]), self._key(pair[1]), pair

    def _offer(self, pair: Pair) -> None:
        if self._heap is not None and self._counts[pair] >= self._floor and self._is_allowed(pair):
            heapq.heappush(self._heap, self._entry(pair))

    def _best(self) -> Pair | None:
        if self._heap is None:
            self._heap = []
            for pair in self._counts:
                self._offer(pair)
        while self._heap:
            count, _, _, pair = self._heap[0]
            if -count == self._counts[pair]:
                return pair
            heapq.heappop(self._heap)
            self._offer(pair)
        return None

    def _stands_at(self, pair: Pair, at: int) -> bool:
        return self._symbols[at] == pair[0] and self._symbols[at + self._lengths[at]] == pair[1]

    def _merge(self, pair: Pair) -> int:
        """Replace the pair left to right in every word; return the work done."""
        symbols, lengths, counts = self._symbols, self._lengths, self._counts
        left, right = pair
        joined = left + right
        changes: list[tuple[int, int]] = []
        born: set[Pair] = set()
        positions = self._positions[pair] if counts[pair] and self._is_allowed(pair) else []
        for at in positions:
            if not self._stands_at(pair, at):
                continue
            weight = self._weights[at]
            before, middle = at - lengths[at - 1], at + lengths[at]
            after = middle + lengths[middle]
            for neighbour, position, old, new in (
                (symbols[before], before, (symbols[before], left), (symbols[before], joined)),
                (symbols[after], at, (right, symbols[after]), (joined, symbols[after])),
            ):
                if neighbour:
                    counts[old] -= weight
                    counts[new] += weight
                    self._positions[new].append(position)
                    born.add(new)
            counts[pair] -= weight
            self.tokens -= weight
            symbols[at], symbols[middle] = joined, ""
            lengths[at] = lengths[after - 1] = after - at
            changes.append((at, middle))
        for new in born:
            self._offer(new)
        if self._history is not None:
            self._history.append((pair, changes, born))
        return len(positions) + 1

    def _unmerge(self, pair: Pair, changes: list[tuple[int, int]], born: set[Pair]) -> None:
        symbols, lengths, counts = self._symbols, self._lengths, self._counts
        left, right = pair
        for at, middle in reversed(changes):
            weight = self._weights[at]
            before, after = at - lengths[at - 1], at + lengths[at]
            if symbols[before]:
                counts[symbols[before], left] += weight
            if symbols[after]:
                counts[right, symbols[after]] += weight
            counts[pair] += weight
            self.tokens += weight
            symbols[at], symbols[middle] = pair
            lengths[at] = lengths[middle - 1] = middle - at
            lengths[middle] = lengths[after - 1] = after - middle
        for gone in born:
            del counts[gone], self._positions[gone]

    def learn(self, limit: int, min_frequency: int, budget: int) -> list[CountedPair]:
        learned: list[CountedPair] = []
        while len(learned) < limit and budget >= 0:
            pair = self._best()
            if pair is None or self._counts[pair] < min_frequency:
                break
            learned.append((*pair, self._counts[pair]))
            budget -= self._merge(pair)
        return learned

    def replay(self, merges: Sequence[Pair], budget: int) -> list[int]:
        counts: list[int] = []
        for pair in merges:
            if budget < 0:
                break
            counts.append(self._counts[pair] if self._is_allowed(pair) else 0)
            budget -= self._merge(pair)
        return counts

    def undo(self, limit: int, budget: int) -> int:
        undone = 0
        while undone < limit and self._history and budget >= 0:
            pair, changes, born = self._history.pop()
            self._unmerge(pair, changes, born)
            budget -= len(changes) + 1
            undone += 1
        self._heap = None
        return undone

    def top(self, limit: int, containing: str) -> list[CountedPair]:
        joint = " " if " " in containing else ""
        entries = (
            (count, pair)
            for pair, count in self._counts.items()
            if count and containing in joint.join(pair) and self._is_allowed(pair)
        )
        return [(*pair, count) for count, pair in heapq.nlargest(limit, entries)]

    def holders(self, left: str, right: str) -> list[int]:
        pair = left, right
        listed = self._positions.get(pair, []) if self._is_allowed(pair) else []
        found = (at for at in listed if self._stands_at(pair, at))
        return [bisect_right(self._word_starts, at) - 1 for at in found]

    def symbols(self, word: int) -> list[str]:
        at, found = self._word_starts[word], []
        while self._symbols[at]:
            found.append(self._symbols[at])
            at += self._lengths[at]
        return found

    def alphabet(self) -> list[str]:
        return list(self._alphabet)
