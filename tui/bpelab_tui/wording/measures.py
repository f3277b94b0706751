"""The measures of a comparison: their names, their values, and what a reader must be told."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from bpelab.analysis.compare.figures import Comparison, Tally, ratio
from bpelab.analysis.queries import MeasureName
from bpelab.support.display import enumerated, plural

Format = Literal["markdown", "csv", "latex", "json"]  # in which a comparison is written

SUFFIXES: dict[Format, str] = {"markdown": ".md", "csv": ".csv", "latex": ".tex", "json": ".json"}

NO_VALUE = "-"
ASSUMED_PARALLEL = "Relative costs assume parallel text: the corpora have equally many documents."
_LEAST_SHOWN_SHARE = 0.00005
_MOST_NAMED_CORPORA = 3


def format_of_name(path: str) -> Format | None:
    """The format that a file's suffix names, if any."""
    name = path.lower()
    return next((format for format, suffix in SUFFIXES.items() if name.endswith(suffix)), None)


def _two_places(value: float) -> str:
    return f"{value:,.2f}"


def share(value: float) -> str:
    """A share as a percentage. Only none at all is shown as 0."""
    if not value:
        return "0%"
    return "<0.01%" if value < _LEAST_SHOWN_SHARE else f"{value:.2%}"


class Measure(NamedTuple):
    """A figure of a tokeniser on a corpus."""

    title: str
    label: str  # beside a single figure
    of_tally: Callable[[Tally], float | None] | None  # None if it relates one corpus to another
    shown: Callable[[float], str] = share
    best: Callable[[list[float]], float] | None = min  # None if no value is better than another


MEASURES: dict[MeasureName, Measure] = {
    "bytes-per-token": Measure(
        "bytes per token",
        "bytes/token",
        lambda tally: ratio(tally.size.bytes, tally.tokens),
        _two_places,
        max,
    ),
    "characters-per-token": Measure(
        "characters per token",
        "characters/token",
        lambda tally: ratio(tally.size.characters, tally.tokens),
        _two_places,
        max,
    ),
    "tokens": Measure("tokens", "tokens", lambda tally: tally.tokens, "{:,}".format),
    "relative-cost": Measure(
        "tokens relative to the first corpus", "relative cost", None, _two_places
    ),
    "vocabulary-used": Measure(
        "share of the vocabulary in use",
        "vocabulary used",
        lambda tally: ratio(len(tally.types), tally.vocab_size),
        best=None,
    ),
    "unknown": Measure(
        "tokens that are unknown", "unknown", lambda tally: ratio(tally.unknown, tally.tokens)
    ),
    "byte-fallback": Measure(
        "tokens that fall back to bytes",
        "byte fallback",
        lambda tally: ratio(tally.byte_fallback, tally.tokens),
    ),
    "partial": Measure(
        "tokens that hold part of a character",
        "partial characters",
        lambda tally: ratio(tally.partial, tally.tokens),
    ),
    "lost": Measure(
        "bytes that no token spells",
        "bytes lost",
        lambda tally: ratio(tally.lost_bytes, tally.size.bytes),
    ),
}


class MeasureRow(NamedTuple):
    """A row of a measure's table: a corpus, or a summary of them all."""

    label: str
    values: list[float | None]  # for each tokeniser
    shown: Callable[[float], str]

    @property
    def texts(self) -> list[str]:
        """The values as they are written."""
        return [NO_VALUE if value is None else self.shown(value) for value in self.values]


def corpus_rows(comparison: Comparison, measure: Measure) -> list[MeasureRow]:
    """A row for each corpus."""

    def value(tokenizer: int, corpus: int) -> float | None:
        if measure.of_tally is None:
            return comparison.relative_cost(tokenizer, corpus)
        tally = comparison.tallies[tokenizer][corpus]
        return measure.of_tally(tally) if tally else None

    tokenizers = range(len(comparison.tokenizers))
    return [
        MeasureRow(name, [value(tokenizer, corpus) for tokenizer in tokenizers], measure.shown)
        for corpus, name in enumerate(comparison.corpora)
    ]


def summary_rows(comparison: Comparison, measure: Measure) -> list[MeasureRow]:
    """The rows below those of several corpora."""
    if len(comparison.corpora) < 2:
        return []
    if measure.of_tally is not None:
        values = [measure.of_tally(total) if total else None for total in comparison.totals]
        return [MeasureRow("all", values, measure.shown)]
    tokenizers = range(len(comparison.tokenizers))
    return [
        MeasureRow("worst", list(map(comparison.worst_cost, tokenizers)), measure.shown),
        MeasureRow("Gini", list(map(comparison.gini, tokenizers)), "{:.3f}".format),
    ]


def parallel_note(comparison: Comparison) -> str:
    """Say whether there are relative costs, and why."""
    if len(comparison.corpora) < 2:
        return "Relative costs need the same text in several languages."
    if 0 in comparison.documents:
        empty = comparison.corpora[comparison.documents.index(0)]
        return f"Relative costs need running text, and {empty} has none."
    if set(comparison.documents) == {1}:
        return "Relative costs assume parallel text, which one document each can't confirm."
    if comparison.unequal_corpora is None:
        return ASSUMED_PARALLEL
    one, other = (
        f"{comparison.corpora[corpus]} has {plural(comparison.documents[corpus] or 0, 'document')}"
        for corpus in comparison.unequal_corpora
    )
    return f"The text is not parallel, so it has no relative costs: {one}, and {other}."


# How much of what, and the sentence about it: in full, and in brief.
_FLATTERIES: list[tuple[Callable[[Tally], int], str, str, str]] = [
    (
        lambda tally: tally.lost_bytes,
        "byte",
        "drops or doesn't know {amount} of {where}, which flatters it",
        "Flattered by {amount} dropped or unknown.",
    ),
    (
        lambda tally: tally.normalized_away,
        "byte",
        "normalises {amount} out of {where}, which flatters it",
        "Flattered by {amount} normalised away.",
    ),
    (
        lambda tally: tally.unlisted,
        "character",
        "passes through {amount} of {where} that no merge holds, which may flatter it",
        "May be flattered by {amount} that no merge holds.",
    ),
]


def is_flattered(tally: Tally) -> bool:
    """Whether a count is lower than it would be if all the text were spelled out."""
    return any(amount_of(tally) > 0 for amount_of, *_ in _FLATTERIES)


def flattery_notes(comparison: Comparison, is_brief: bool = False) -> Iterator[str]:
    """Yield a sentence for each way in which a tokeniser looks better than it is.

    A brief one names neither the tokeniser nor the corpora.
    """
    for name, tallies in zip(comparison.tokenizers, comparison.tallies, strict=True):
        for amount_of, noun, predicate, brief in _FLATTERIES:
            amounts = [
                (amount_of(tally), corpus)
                for corpus, tally in zip(comparison.corpora, tallies, strict=True)
                if tally and amount_of(tally) > 0
            ]
            if not amounts:
                continue
            corpora = [corpus for _, corpus in sorted(amounts, reverse=True)]
            if len(corpora) > _MOST_NAMED_CORPORA:
                corpora = [corpora[0], f"{len(corpora) - 1} more corpora"]
            amount = plural(sum(amount for amount, _ in amounts), noun)
            said = predicate.format(amount=amount, where=enumerated(corpora))
            yield brief.format(amount=amount) if is_brief else f"{name} {said}."
