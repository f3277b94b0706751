"""Recovering merges from formats that list only the tokens, in order of rank."""

from collections.abc import Sequence

from bpelab import kernels
from bpelab.codes import Pair
from bpelab.errors import BpeError

LONGEST_TOKEN = 1024  # bounds the time that a garbled file can take; real ones stay under 300
MAX_TOKENS = 1_000_000
# A token takes time by the square of its length. For 200,000 real ones the sum is 15 million.
_MAX_SUM_OF_SQUARES = 200_000_000


def recover_merges(tokens: Sequence[str], file: str) -> tuple[tuple[Pair, ...], int]:
    """Return the merges, and how many tokens no merge can make."""
    if sum(size * size for size in map(len, tokens)) > _MAX_SUM_OF_SQUARES:
        raise BpeError(
            "too many long tokens: the squares of their lengths add up to more than "
            f"{_MAX_SUM_OF_SQUARES:,}, the limit for recovering merges",
            file,
        )
    merges, unmade = kernels.active().recover_merges(tokens)
    return tuple(merges), unmade
