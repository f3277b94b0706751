"""The pairs with which SentencePiece's trainer fills a vocabulary once no pair is left to merge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import pairwise

from bpelab.codes import Pair
from bpelab.words import WordCounts


def _neighbours(word: str, ranks: Mapping[Pair, int]) -> Iterator[Pair]:
    """Yield each pair that stands side by side at some time while a word is merged.

    Occurrences merge one by one, so `a b a b` has `ab a` on its way to `ab ab`.
    """
    yield from pairwise(word)
    starting = dict(enumerate(word))  # the symbols, by where they start
    ending = dict(enumerate(word, 1))  # and by where they end
    queue = [(ranks[pair], at, pair) for at, pair in enumerate(pairwise(word), 1) if pair in ranks]
    heapify(queue)
    while queue:
        _, middle, (left, right) = heappop(queue)
        if ending.get(middle) != left or starting.get(middle) != right:
            continue
        del starting[middle], ending[middle]
        start = middle - len(left)
        end = middle + len(right)
        starting[start] = ending[end] = left + right
        for at in (start, end):
            if 0 < at < len(word):
                pair = ending[at], starting[at]
                yield pair
                if pair in ranks:
                    heappush(queue, (ranks[pair], at, pair))


def spent_pairs(
    words: WordCounts, merges: Sequence[Pair], allows: Callable[[str], bool]
) -> list[Pair]:
    """Return a pair for each piece that other merges got in the way of, shortest first.

    After `a b` and `ab c`, the word `abc` gives `b c`, whose count has fallen to 0.
    """
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    pairs = {pair for word, _ in words for pair in _neighbours(word, ranks)}
    pair_of = {left + right: (left, right) for left, right in sorted(pairs)}
    new = pair_of.keys() - {left + right for left, right in merges}
    return [
        pair_of[text] for text in sorted(filter(allows, new), key=lambda text: (len(text), text))
    ]
