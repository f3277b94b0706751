"""The two lists that learning builds, its merges and its subwords, and searching them.

The subwords are the alphabet, and then the result of each merge that is in force.
"""

from collections.abc import Sequence

from bpelab.engine import Snapshot


def subword_count(now: Snapshot) -> int:
    """The size of the subword vocabulary."""
    return len(now.alphabet) + now.cursor


def merge_behind(now: Snapshot, subword: int) -> int | None:
    """The rank of the merge that made the subword at this place; None for a letter."""
    rank = subword - len(now.alphabet)
    return rank if rank >= 0 else None


def subword_at(now: Snapshot, subword: int) -> str:
    """The subword at this place."""
    rank = merge_behind(now, subword)
    return now.alphabet[subword] if rank is None else "".join(now.codes.merges[rank])


def find_subwords(now: Snapshot, text: str) -> Sequence[int]:
    """The places of the subwords that hold `text`."""
    places = range(subword_count(now))
    return [place for place in places if text in subword_at(now, place)] if text else places


def find_merges(now: Snapshot, text: str) -> Sequence[int]:
    """The ranks of the merges that hold `text`: in the result, or with a space in `left right`."""
    if not text:
        return range(len(now.codes))
    joint = " " if " " in text else ""
    return [rank for rank, pair in enumerate(now.codes.merges) if text in joint.join(pair)]
