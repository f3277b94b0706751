"""Units with their counts, as `get-vocab` lists them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bpelab.errors import BpeError
from bpelab.support.arguments import check_counts, check_texts


@dataclass(frozen=True)
class Vocabulary:
    """Units as printed (`low@@`, `est`), in the file's order. Without counts, each has 0."""

    counts: Mapping[str, int] = field(repr=False)
    has_counts: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.counts, Mapping):
            raise TypeError("counts must map each unit to its count, as {'low@@': 2} does")
        if not isinstance(self.has_counts, bool):
            raise TypeError(f"has_counts must be True or False, not {self.has_counts!r}")
        check_texts(self.counts.keys(), "unit")
        if self.has_counts:
            check_counts(self.counts.values(), "count")

    def __len__(self) -> int:
        return len(self.counts)

    def passing(self, threshold: int | None = None) -> frozenset[str]:
        """Return the units that are listed with a count of at least `threshold`."""
        if threshold is None or threshold <= 0:
            return frozenset(self.counts)
        if not self.has_counts:
            raise BpeError("the vocabulary has no counts, so it can filter but takes no threshold")
        return frozenset(unit for unit, count in self.counts.items() if count >= threshold)
