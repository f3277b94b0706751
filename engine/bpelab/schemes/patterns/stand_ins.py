r"""A small alphabet that stands in for Unicode, for one pattern.

A pattern can't tell apart two characters that are in just the same of its sets. So `\p{L}+|\s`
sees three characters: a letter, a space, and anything else. With text translated to those, the
pattern is `\x02+|\x01`. That is quick to match, and owes nothing to the Unicode version of `regex`.
"""

from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from bpelab.schemes.patterns.charsets import CODE_POINTS, CharSet


class StandIns(NamedTuple):
    """A `table` for `str.translate`, and what each of the pattern's `sets` becomes under it."""

    table: str
    sets: dict[CharSet, CharSet]


def stand_ins_for(sets: Collection[CharSet]) -> StandIns:
    """Give one stand-in to all the characters that are in the same of these sets."""
    numbered = list(sets)
    flips_at: dict[int, set[int]] = defaultdict(set)
    for number, chars in enumerate(numbered):
        for edge in chars.edges:
            flips_at[edge].add(number)

    stand_ins: dict[frozenset[int], str] = {}  # by the numbers of the sets that hold a character
    holders: frozenset[int] = frozenset()
    runs = []
    for start, end in pairwise(sorted({0, *flips_at, CODE_POINTS})):
        holders ^= flips_at[start]
        runs.append(stand_ins.setdefault(holders, chr(len(stand_ins))) * (end - start))

    members: list[list[str]] = [[] for _ in numbered]
    for holders, stand_in in stand_ins.items():
        for number in holders:
            members[number].append(stand_in)
    return StandIns("".join(runs), dict(zip(numbered, map(CharSet.of, members), strict=True)))
