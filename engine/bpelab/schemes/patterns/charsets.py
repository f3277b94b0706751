"""Sets of characters, held as ranges of code points."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from bpelab.support.unicode16 import Range, case_variants

CODE_POINTS = 0x110000


@dataclass(frozen=True)
class CharSet:
    """A set of characters.

    `edges` are the ascending code points at which membership flips: (97, 123) is `a` to `z`.
    """

    edges: tuple[int, ...] = ()

    @classmethod
    def of_ranges(cls, ranges: Iterable[Range]) -> Self:
        """Make the union of ranges, which can come in any order."""
        edges: list[int] = []
        for first, last in sorted(ranges):
            if edges and first <= edges[-1]:
                edges[-1] = max(edges[-1], last + 1)
            else:
                edges += [first, last + 1]
        return cls(tuple(edges))

    @classmethod
    def of(cls, chars: Iterable[str]) -> Self:
        """Make the set of these characters."""
        return cls.of_ranges((ord(char), ord(char)) for char in chars)

    @classmethod
    def union(cls, sets: Iterable["CharSet"]) -> Self:
        """Make the set of the characters that are in any of these sets."""
        return cls.of_ranges(each for chars in sets for each in chars.ranges())

    def ranges(self) -> Iterator[Range]:
        """Yield the set's ranges in order."""
        for first, end in zip(self.edges[::2], self.edges[1::2], strict=True):
            yield first, end - 1

    def in_any_case(self) -> "CharSet":
        """Return the set with every other case of its characters."""
        variants = case_variants()
        if len(self.edges) == 2 and self.edges[1] == self.edges[0] + 1:
            char = chr(self.edges[0])
            return CharSet.of(variants.get(char, char))
        return self | CharSet.of("".join(variants[char] for char in variants if char in self))

    def __contains__(self, char: str) -> bool:
        return bisect_right(self.edges, ord(char)) % 2 == 1

    def __or__(self, other: "CharSet") -> "CharSet":
        return CharSet.union([self, other])

    def __xor__(self, other: "CharSet") -> "CharSet":
        return CharSet(tuple(sorted(set(self.edges) ^ set(other.edges))))

    def __invert__(self) -> "CharSet":
        return self ^ EVERYTHING

    def __and__(self, other: "CharSet") -> "CharSet":
        return ~(~self | ~other)

    def __sub__(self, other: "CharSet") -> "CharSet":
        return ~(~self | other)


EVERYTHING = CharSet((0, CODE_POINTS))
