"""How two merge tables differ."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bpelab.codes import Codes, Pair, ranks_of
from bpelab.segmenter import plain_kernel
from bpelab.tokenizer import Tokenizer
from bpelab.words import WordCounts, counts_of, packed, ranked


@dataclass(frozen=True)
class Comparison:
    """How the merges of two tables, A and B, differ.

    Ranks count from 0. A repeated merge counts once, at its first rank.
    """

    shared: int
    only_a: list[int]
    only_b: list[int]
    moved: list[tuple[int, int]]  # shared merges whose ranks differ, farthest first
    reordered: int  # the fewest of them that must move to put both tables in one order
    diverges_at: int | None
    same_convention: bool
    ranks_in_b: Sequence[int | None] = ()  # of each merge of A


class ChangedWord(NamedTuple):
    """A word, and its two segmentations."""

    word: str
    occurrences: int
    under_a: str
    under_b: str


@dataclass(frozen=True)
class WordChanges:
    """How many words two tokenisers segment differently, and the commonest of them."""

    words: int
    occurrences: int
    commonest: list[ChangedWord]


def _longest_rising(numbers: list[int]) -> int:
    """Return the length of the longest rising subsequence: 3 for [0, 3, 1, 2]."""
    ends: list[int] = []  # `ends[n]` is the least number that ends a subsequence of n + 1
    for number in numbers:
        place = bisect_left(ends, number)
        ends[place : place + 1] = [number]
    return len(ends)


def _first_difference(a: Codes, b: Codes) -> int | None:
    """Return the first rank at which the tables differ or one has ended; None if they are equal."""
    for rank, (pair_a, pair_b) in enumerate(zip(a.merges, b.merges, strict=False)):
        if pair_a != pair_b:
            return rank
    return None if len(a) == len(b) else min(len(a), len(b))


def _as_hex(text: str) -> str:
    """Write a text as hex digits, since codes can't hold a byte that is part of a character."""
    return text.encode(errors="surrogateescape").hex()


def _as_text(tokenizer: Tokenizer) -> Codes:
    """The merges by their text, so that `Ġ t` and `▁ t` are the same."""

    def read(pair: Pair) -> Pair:
        left, right = tokenizer.alphabet.readable(pair)
        return _as_hex(left), _as_hex(right)

    return Codes(tuple(map(read, tokenizer.codes.merges)))


def compare(first: Tokenizer, second: Tokenizer) -> Comparison:
    """Compare two tokenisers' merges: A is the first, and B the second.

    If only one of them spells bytes, their merges are compared by the text that they stand for.
    """
    a, b = first.codes, second.codes
    if first.alphabet.is_text != second.alphabet.is_text:
        a, b = _as_text(first), _as_text(second)
    in_a, in_b = ranks_of(a), ranks_of(b)
    shared = sorted((rank, in_b[pair]) for pair, rank in in_a.items() if pair in in_b)
    moved = [(rank_a, rank_b) for rank_a, rank_b in shared if rank_a != rank_b]
    return Comparison(
        shared=len(shared),
        only_a=sorted(rank for pair, rank in in_a.items() if pair not in in_b),
        only_b=sorted(rank for pair, rank in in_b.items() if pair not in in_a),
        moved=sorted(moved, key=lambda ranks: -abs(ranks[0] - ranks[1])),
        reordered=len(shared) - _longest_rising([rank for _, rank in shared]),
        diverges_at=_first_difference(a, b),
        same_convention=first.alphabet == second.alphabet,
        ranks_in_b=list(map(in_b.get, a.merges)),
    )


def changed_words(a: Tokenizer, b: Tokenizer, words: WordCounts, limit: int) -> WordChanges:
    """The words that two tokenisers segment differently, with the `limit` commonest."""
    words = ranked(words)
    text, _ = packed(words)  # one word to a line
    counts = counts_of(words)

    def segmented(tokenizer: Tokenizer) -> list[bytes]:
        output, _ = plain_kernel(tokenizer).segment_block(text, 0, None)
        return output.split(b"\n")

    plain = text.split(b"\n")
    under_a, under_b = segmented(a), segmented(b)
    changed = [at for at in range(len(words)) if under_a[at] != under_b[at]]
    return WordChanges(
        len(changed),
        sum(counts[at] for at in changed),
        [
            ChangedWord(plain[at].decode(), counts[at], under_a[at].decode(), under_b[at].decode())
            for at in changed[:limit]
        ],
    )
