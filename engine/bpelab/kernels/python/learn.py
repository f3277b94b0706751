"""The learn kernel in Python: the definition of learning.

Recounting all pairs after each merge is slow, and needless: a merge changes only the pairs that
touch it. So the learner keeps each pair's count and positions, and visits just those positions.

All distinct words stand in one row of *cells*, one for each character, with an empty cell between
words. A cell's *weight* is the count of its word. Here are `low` 5 times, `lot` twice, `owl` once,
with no end-of-word marker. (The `floor` is the least count worth keeping track of.)

>>> from bpelab.kernels.rules import pack
>>> learner = Learner(end="", floor=1, undoable=False)
>>> learner.add(*pack({"low": 5, "lot": 2, "owl": 1}))
>>> def show():
...     print("position", *(f"{at:>2}" for at in range(13)))
...     print("symbol  ", *(f"{symbol or '.':>2}" for symbol in learner._symbols))
...     print("length  ", *(f"{length:>2}" for length in learner._lengths))
...     for pair, count in learner._counts.items():
...         print(*pair, "counts", count, "at", learner._positions[pair])
>>> show()
position  0  1  2  3  4  5  6  7  8  9 10 11 12
symbol    .  l  o  w  .  l  o  t  .  o  w  l  .
length    1  1  1  1  1  1  1  1  1  1  1  1  1
l o counts 7 at [1, 5]
o w counts 6 at [2, 9]
o t counts 2 at [6]
w l counts 1 at [10]

The best pair is `l o`. Merging it visits cells 1 and 5, and never looks at `owl`. (The `budget`
bounds the work of one call, so that a screen can be drawn between calls.)

>>> learner.learn(limit=1, min_frequency=2, budget=100)
[('l', 'o', 7)]
>>> show()
position  0  1  2  3  4  5  6  7  8  9 10 11 12
symbol    . lo  .  w  . lo  .  t  .  o  w  l  .
length    1  2  2  1  1  2  2  1  1  1  1  1  1
l o counts 0 at [1, 5]
o w counts 1 at [2, 9]
o t counts 0 at [6]
w l counts 1 at [10]
lo w counts 5 at [1]
lo t counts 2 at [5]

Nothing has moved. A symbol stands in its first cell, and its other cells are empty. Its first and
last cells hold its length, so the symbol after the one at `at` is at `at + length[at]`, and the one
before is at `at - length[at - 1]`.

The weight of `low` went from `o w` to the new pair `lo w`. Position 2 is still listed for `o w`,
but is *stale*: checking a position when it is used costs less than removing it.
"""

import heapq
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from bpelab.kernels.learn_rules import SUBWORD_NMT_RULES, SYMBOL_SEPARATOR, LearnRules
from bpelab.kernels.protocols import CountedPair, Pair
from bpelab.kernels.rules import unpack

# UTF-8 never uses the byte 255, so it is free to end a key and to sort after every other byte.
_KEY_END = b"\xff"
_INVERTED_BYTES = bytes(max(0, 254 - byte) for byte in range(256))

_TieKey = tuple[bytes | str | int, ...]
# The negated count, what decides a tie, and the pair: the best pair sorts first.
_HeapEntry = tuple[int, _TieKey, Pair]


def _descending(symbol: str) -> bytes:
    """Return a key that sorts symbols from greatest to least, since heapq only has a min-heap."""
    return symbol.encode().translate(_INVERTED_BYTES) + _KEY_END


class _Merge(NamedTuple):
    """What one merge did, so that it can be undone."""

    pair: Pair
    joins: list[tuple[int, int]]  # the positions of the left and right symbol of each occurrence
    new_pairs: set[Pair]


class Learner:
    """Learns merges on a row of cells, as drawn above. See `protocols.Learner`."""

    def __init__(
        self, end: str, floor: int, undoable: bool, rules: LearnRules = SUBWORD_NMT_RULES
    ) -> None:
        self.tokens = 0
        self._rules = rules
        self._end = end
        self._floor = max(floor, 1)
        self._alphabet: dict[str, None] = {}  # an ordered set
        self._made: set[str] = set()  # the symbols that merges have made
        self._history: list[_Merge] | None = [] if undoable else None
        self._given_ids = {token: number for number, token in enumerate(rules.tokens)}
        self._later_ids: dict[str, int] = {}  # of the symbols that merges made
        self._merges = 0

        # The cells, which start with an empty one.
        self._symbols = [""]
        self._weights = [0]
        self._lengths = [1]
        self._word_starts: list[int] = []

        # The pairs.
        self._counts: defaultdict[Pair, int] = defaultdict(int)
        self._positions: defaultdict[Pair, list[int]] = defaultdict(list)
        self._heap: list[_HeapEntry] | None = None  # built when the best pair is asked for
        self._descending = cache(_descending)

    def add(self, words: bytes, counts: bytes) -> None:
        """Give each word of a word list its cells, and count its pairs."""
        for word, count in unpack(words, counts):
            if self._rules.is_segmented:
                symbols = [symbol for symbol in word.split(SYMBOL_SEPARATOR) if symbol]
            else:
                symbols = [*word[:-1], word[-1] + self._end]
            start = len(self._symbols)
            for position, pair in enumerate(pairwise(symbols), start):
                self._counts[pair] += count
                self._positions[pair].append(position)
            self._word_starts.append(start)
            self._symbols += [*symbols, ""]
            self._weights += [count] * (len(symbols) + 1)
            self._lengths += [1] * (len(symbols) + 1)
            self._alphabet.update(dict.fromkeys(symbols))
            self.tokens += count * len(symbols)

    def learn(self, limit: int, min_frequency: int, budget: int) -> list[CountedPair]:
        """Merge the best pair up to `limit` times; return the merges with their counts."""
        learned: list[CountedPair] = []
        while len(learned) < limit and budget >= 0:
            pair = self._best_pair()
            if pair is None or self._counts[pair] < min_frequency:
                break
            learned.append((*pair, self._counts[pair]))
            budget -= self._merge(pair)
        return learned

    def _best_pair(self) -> Pair | None:
        """Return the pair with the highest count, or None if no pair reaches the floor.

        A merge leaves the heap's entries as they are. A pair is born, everywhere at once, in the
        merge that makes its newer symbol, and from then on its count only falls. So an entry is
        never too low, and one at the top that is still right is the best.
        """
        if self._heap is None:
            self._heap = []
            for pair in self._counts:
                self._push(pair)
        while self._heap:
            negated_count, _, pair = self._heap[0]
            is_right = -negated_count == self._counts[pair]
            if is_right and self._is_allowed(pair):
                return pair
            heapq.heappop(self._heap)
            if not is_right:
                self._push(pair)
        return None

    def _push(self, pair: Pair) -> None:
        """Put the pair on the heap with its present count, if that reaches the floor."""
        if self._heap is not None and self._counts[pair] >= self._floor:
            heapq.heappush(self._heap, self._entry(pair))

    def _entry(self, pair: Pair) -> _HeapEntry:
        return -self._counts[pair], self._tie_key(*pair), pair

    def _tie_key(self, left: str, right: str) -> _TieKey:
        """Return what decides between pairs with the same count. The least key wins."""
        match self._rules.ties:
            case "greatest":
                return self._descending(left), self._descending(right)
            case "least":
                return left, right
            case "lowest ids":
                return self._id_of(left), self._id_of(right)
            case "shortest":
                return len(left + right), left + right

    def _id_of(self, symbol: str) -> int:
        return self._given_ids.get(symbol, self._later_ids.get(symbol, len(self._given_ids)))

    def _is_allowed(self, pair: Pair) -> bool:
        """Whether the pair may be merged.

        Joining `</w` and `>` inside a word would make a symbol that a codes file shows as final.
        """
        left, right = pair
        joined = left + right
        if self._rules.is_segmented and (joined in self._alphabet or joined in self._made):
            return False
        if self._rules.allows and not self._rules.allows(joined):
            return False
        if not self._end or right.endswith(self._end):
            return True
        joined_tail = left[-len(self._end) :] + right
        return not joined_tail.endswith(self._end)

    def _stands_at(self, pair: Pair, at: int) -> bool:
        """Whether the pair is still at a position that is listed for it."""
        return self._symbols[at] == pair[0] and self._symbols[at + self._lengths[at]] == pair[1]

    def _merge(self, pair: Pair) -> int:
        """Join the pair, left to right in every word; return the work done, for the budget."""
        symbols = self._symbols
        lengths = self._lengths
        counts = self._counts
        left, right = pair
        joined = left + right
        joins: list[tuple[int, int]] = []
        new_pairs: set[Pair] = set()
        positions = self._positions[pair] if counts[pair] and self._is_allowed(pair) else []
        for at in positions:
            if not self._stands_at(pair, at):
                continue
            # Four symbols are involved: before, left, right, after.
            weight = self._weights[at]
            before_at = at - lengths[at - 1]
            right_at = at + lengths[at]
            after_at = right_at + lengths[right_at]
            if before := symbols[before_at]:
                new_pair = (before, joined)
                counts[before, left] -= weight
                counts[new_pair] += weight
                self._positions[new_pair].append(before_at)
                new_pairs.add(new_pair)
            if after := symbols[after_at]:
                new_pair = (joined, after)
                counts[right, after] -= weight
                counts[new_pair] += weight
                self._positions[new_pair].append(at)
                new_pairs.add(new_pair)
            counts[pair] -= weight
            self.tokens -= weight
            symbols[at] = joined
            symbols[right_at] = ""
            lengths[at] = lengths[after_at - 1] = after_at - at
            joins.append((at, right_at))
        self._merges += 1
        if joins:
            self._made.add(joined)
            self._later_ids[joined] = len(self._given_ids) + self._merges
        for new_pair in new_pairs:
            self._push(new_pair)
        if self._history is not None:
            self._history.append(_Merge(pair, joins, new_pairs))
        return len(positions) + 1

    # That is all of learning. The rest lets a user step back and forth, and look around.

    def best_count(self) -> int:
        """Return the count of the pair that would be merged next, or 0 if there is none."""
        pair = self._best_pair()
        return self._counts[pair] if pair else 0

    def replay(self, merges: Sequence[Pair], budget: int) -> list[int]:
        """Make the given merges in order, and return the count of each one that was made."""
        counts: list[int] = []
        for pair in merges:
            if budget < 0:
                break
            counts.append(
                self._counts[pair] if self._counts[pair] and self._is_allowed(pair) else 0
            )
            budget -= self._merge(pair)
        return counts

    def undo(self, limit: int, budget: int) -> int:
        """Take back up to `limit` of the latest merges, and return how many were taken back."""
        undone = 0
        while undone < limit and self._history and budget >= 0:
            merge = self._history.pop()
            self._unmerge(merge)
            budget -= len(merge.joins) + 1
            undone += 1
        self._heap = None  # counts have risen, so its entries may be too low
        return undone

    def _unmerge(self, merge: _Merge) -> None:
        """Put the cells and the counts back as they were before the latest merge."""
        symbols = self._symbols
        lengths = self._lengths
        counts = self._counts
        pair = merge.pair
        left, right = pair
        for at, right_at in reversed(merge.joins):
            weight = self._weights[at]
            before_at = at - lengths[at - 1]
            after_at = at + lengths[at]
            if before := symbols[before_at]:
                counts[before, left] += weight
            if after := symbols[after_at]:
                counts[right, after] += weight
            counts[pair] += weight
            self.tokens += weight
            symbols[at] = left
            symbols[right_at] = right
            lengths[at] = lengths[right_at - 1] = right_at - at
            lengths[right_at] = lengths[after_at - 1] = after_at - right_at
        self._merges -= 1
        if merge.joins:
            self._made.discard(left + right)
        for new_pair in merge.new_pairs:
            del counts[new_pair]
            del self._positions[new_pair]

    def top(self, limit: int, containing: str) -> list[CountedPair]:
        """Return up to `limit` pairs whose text holds `containing`, best first."""
        joint = " " if " " in containing else ""
        matches = (
            self._entry(pair)
            for pair, count in self._counts.items()
            if count and containing in joint.join(pair) and self._is_allowed(pair)
        )
        return [(*pair, -negated) for negated, _, pair in heapq.nsmallest(limit, matches)]

    def holders(self, left: str, right: str) -> list[int]:
        """Return the index of the word for each occurrence of the pair, in ascending order."""
        pair = (left, right)
        if not self._is_allowed(pair):
            return []
        positions = (at for at in self._positions.get(pair, []) if self._stands_at(pair, at))
        return [bisect_right(self._word_starts, at) - 1 for at in positions]

    def symbols(self, word: int) -> list[str]:
        """Return the present symbols of the word with this index."""
        symbols = []
        at = self._word_starts[word]
        while self._symbols[at]:
            symbols.append(self._symbols[at])
            at += self._lengths[at]
        return symbols

    def alphabet(self) -> list[str]:
        """Return the symbols that the words had before any merge."""
        return list(self._alphabet)
