"""The figures of one setting of a tokeniser with ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bpelab.analysis.figures import Figures
from bpelab.analysis.unit_graph import Ints


@dataclass(frozen=True)
class IdFigures(Figures):
    """What `encode` gives at one setting. `types` are the tokens in use, and words are its own."""

    vocab_size: int
    removed: int  # tokens that are gone from the table, or are split
    bytes: int
    bytes_per_token: float | None
    held_out_bytes_per_token: float | None
    fallback_share: float  # of the tokens: the unknown token, and bytes of unknown characters
    held_out_fallback_share: float | None


@dataclass(frozen=True)
class IdJointFigures:
    """The figures of one setting. With one language, the shared ones are that language's."""

    languages: tuple[IdFigures, ...]
    shared: IdFigures
    common_types: int  # those that every language's output has


class Encoding(NamedTuple):
    """A text at one setting: how often each row's token occurs, and the text's size."""

    counts: Ints
    words: int
    bytes: int

    @property
    def tokens(self) -> int:
        """Its length."""
        return int(self.counts.sum())

    @property
    def bytes_per_token(self) -> float | None:
        """None if its size is unknown, or it is empty."""
        return self.bytes / self.tokens if self.bytes and self.tokens else None


def together(encodings: Sequence[Encoding]) -> Encoding:
    """Add up one or more encodings."""
    first, *others = encodings
    is_sized = all(each.bytes or not each.words for each in encodings)
    return Encoding(
        sum((each.counts for each in others), first.counts),
        sum(each.words for each in encodings),
        sum(each.bytes for each in encodings) if is_sized else 0,
    )
