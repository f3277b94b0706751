"""The names of the measures by which tokenisers are compared."""

from typing import Literal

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
