"""What can be asked of the analyses, as plain data that a workspace can keep."""

from dataclasses import dataclass
from typing import Literal

Order = Literal["rank", "result", "length", "frequency", "use"]

# The units behind a setting's figures: those it splits, those still rare, those unknown.
Listing = Literal["split", "rare", "unknown"]

# "prune" takes rare tokens out of the table. "split" makes them as ever, and splits them again.
IdRule = Literal["prune", "split"]

# The measures by which tokenisers are compared.
MeasureName = Literal[
    "bytes-per-token",
    "characters-per-token",
    "tokens",
    "relative-cost",
    "vocabulary-used",
    "unknown",
    "byte-fallback",
    "partial",
    "lost",
]


@dataclass(frozen=True)
class Query:
    """A search among merges. A field that is left at its default lets every merge through.

    `text` is looked for in the result and in `left right`; `/…` is a regex for the result.
    """

    text: str = ""
    final: bool | None = None
    digits: bool | None = None
    script: str = ""
    min_length: int = 0
    max_length: int = 0
    finding: str = ""
    order: Order = "rank"
