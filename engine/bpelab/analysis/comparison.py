"""How two merge tables differ."""

from bisect import bisect_left
from dataclasses import dataclass

from bpelab.codes import ranks_of
from bpelab.segmenter import plain_kernel
from bpelab.tokenizer import Tokenizer
from bpelab.words import WordCounts, counts_of, packed, ranked


@dataclass(frozen=True)
class Comparison:
    """Ranks count from 0. A repeated merge counts once, at its first rank."""

    shared: int
    only_a: list[int]
    only_b: list[int]
    moved: list[tuple[int, int]]  # shared merges whose ranks differ, farthest first
    reordered: int  # the fewest of them that must move to put both tables in one order
    diverges_at: int | None
    same_convention: bool


@dataclass(frozen=True)
class WordChanges:
    words: int
    occurrences: int
    commonest: list[tuple[str, int, str, str]]  # word, count, under a, under b


def _longest_rising(numbers: list[int]) -> int:
    ends: list[int] = []
    for number in numbers:
        place = bisect_left(ends, number)
        ends[place : place + 1] = [number]
    return len(ends)


def compare(first: Tokenizer, second: Tokenizer) -> Comparison:
    """Compare two tokenisers' merges: A is the first, and B the second."""
    a, b = first.codes, second.codes
    in_a, in_b = ranks_of(a), ranks_of(b)
    shared = sorted((rank, in_b[pair]) for pair, rank in in_a.items() if pair in in_b)
    differing = (at for at, (x, y) in enumerate(zip(a.merges, b.merges, strict=False)) if x != y)
    return Comparison(
        shared=len(shared),
        only_a=sorted(rank for pair, rank in in_a.items() if pair not in in_b),
        only_b=sorted(rank for pair, rank in in_b.items() if pair not in in_a),
        moved=sorted(((x, y) for x, y in shared if x != y), key=lambda r: -abs(r[0] - r[1])),
        reordered=len(shared) - _longest_rising([rank for _, rank in shared]),
        diverges_at=next(differing, None if len(a) == len(b) else min(len(a), len(b))),
        same_convention=first.alphabet == second.alphabet,
    )


def changed_words(a: Tokenizer, b: Tokenizer, words: WordCounts, limit: int) -> WordChanges:
    """The words that two tokenisers segment differently, with the `limit` commonest."""
    words = ranked(words)
    text, counts = packed(words)[0], counts_of(words)

    def segmented(tokenizer: Tokenizer) -> list[bytes]:
        output, _ = plain_kernel(tokenizer).segment_block(text, 0, None)
        return output.split(b"\n")

    plain, under_a, under_b = text.split(b"\n"), segmented(a), segmented(b)
    changed = [at for at in range(len(words)) if under_a[at] != under_b[at]]
    return WordChanges(
        len(changed),
        sum(counts[at] for at in changed),
        [
            (plain[at].decode(), counts[at], under_a[at].decode(), under_b[at].decode())
            for at in changed[:limit]
        ],
    )
