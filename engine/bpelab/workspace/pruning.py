"""The part of a setting that only a tokeniser with ids has."""

from dataclasses import dataclass

from bpelab.analysis.queries import IdRule


@dataclass(frozen=True)
class Pruning:
    """How a tokeniser with ids is made smaller, besides by the languages' thresholds."""

    rule: IdRule | None = None  # None for the tokeniser's usual one
    merges: int | None = None  # where the table is cut; None keeps it all
    size: int | None = None  # of the vocabulary, which is met in the place of a threshold
