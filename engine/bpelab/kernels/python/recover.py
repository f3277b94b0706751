"""Recovering merges from a list of tokens in order of rank.

A token's merge is the last join that BPE makes when it is run on the token's own characters.

>>> recover_merges(["a", "b", "c", "bc", "ab", "abc", "cac"])
([('b', 'c'), ('a', 'b'), ('a', 'bc')], 1)
"""

import sys
from collections.abc import Sequence

from bpelab.kernels.protocols import Pair

_UNRANKED = sys.maxsize


def _merge_for(token: str, ranks: dict[str, int]) -> Pair | None:
    """Run BPE on the token until two parts are left, which are its merge.

    Parts of any rank are made: some tables rank a token before one of its parts.
    """
    parts = list(token)
    pair_ranks = [ranks.get(token[at : at + 2], _UNRANKED) for at in range(len(token) - 1)]
    while len(parts) > 2 and (lowest := min(pair_ranks)) != _UNRANKED:
        at = pair_ranks.index(lowest)
        parts[at] += parts.pop(at + 1)
        del pair_ranks[at]
        if at > 0:
            pair_ranks[at - 1] = ranks.get(parts[at - 1] + parts[at], _UNRANKED)
        if at < len(pair_ranks):
            pair_ranks[at] = ranks.get(parts[at] + parts[at + 1], _UNRANKED)
    return (parts[0], parts[1]) if len(parts) == 2 else None


def recover_merges(tokens: Sequence[str], /) -> tuple[list[Pair], int]:
    """Return the merges, and how many tokens no merge can make."""
    ranks = {token: rank for rank, token in enumerate(tokens)}
    found = [_merge_for(token, ranks) for token in ranks if len(token) > 1]
    merges = [pair for pair in found if pair]
    return merges, len(found) - len(merges)
