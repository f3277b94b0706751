"""Recovering merges from formats that list only the tokens, in order of rank."""

import sys
from collections.abc import Sequence

from bpelab.codes import Pair
from bpelab.errors import BpeError

LONGEST_TOKEN = 1024  # bounds the time that a garbled file can take; real ones stay under 300
MAX_TOKENS = 1_000_000
# A token takes time by the square of its length. For 200,000 real ones the sum is 15 million.
_MAX_SUM_OF_SQUARES = 200_000_000
_UNRANKED = sys.maxsize


def _merge_for(token: str, ranks: dict[str, int], below: int) -> Pair | None:
    """Run BPE on the token with lower ranks only; the two parts that are left are its merge."""
    parts = list(token)
    pair_ranks = [ranks.get(token[at : at + 2], _UNRANKED) for at in range(len(token) - 1)]
    while len(parts) > 2 and (lowest := min(pair_ranks)) < below:
        at = pair_ranks.index(lowest)
        parts[at] += parts.pop(at + 1)
        del pair_ranks[at]
        if at > 0:
            pair_ranks[at - 1] = ranks.get(parts[at - 1] + parts[at], _UNRANKED)
        if at < len(pair_ranks):
            pair_ranks[at] = ranks.get(parts[at] + parts[at + 1], _UNRANKED)
    return (parts[0], parts[1]) if len(parts) == 2 else None


def recover_merges(tokens: Sequence[str], file: str) -> tuple[tuple[Pair, ...], int]:
    """Return the merges, and how many tokens no merge can make."""
    if sum(len(token) ** 2 for token in tokens) > _MAX_SUM_OF_SQUARES:
        raise BpeError(
            "too many long tokens: the squares of their lengths add up to more than "
            f"{_MAX_SUM_OF_SQUARES:,}, the limit for recovering merges",
            file,
        )
    ranks = {token: rank for rank, token in enumerate(tokens)}
    found = [
        # Some tables rank a token before one of its parts; their tools still reach it.
        _merge_for(token, ranks, rank) or _merge_for(token, ranks, len(tokens))
        for token, rank in ranks.items()
        if len(token) > 1
    ]
    merges = tuple(pair for pair in found if pair)
    return merges, len(found) - len(merges)
