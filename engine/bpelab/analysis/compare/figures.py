"""What is counted for one tokeniser on one corpus, and the table of all such counts."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bpelab.corpus.compared_counts import TextSize, total_of


@dataclass(frozen=True)
class Tally:
    """One tokeniser's tokens on one corpus."""

    size: TextSize
    tokens: int
    types: frozenset[Hashable]  # the tokens of its vocabulary that occur
    vocabulary: Collection[Hashable]
    unknown: int | None = None  # None for codes, which pass any character through
    unlisted: int = 0  # the units of codes that are characters which no merge holds
    byte_fallback: int = 0
    partial: int = 0  # tokens that hold part of a character
    lost_bytes: int = 0  # that no token spells, blanks aside: dropped, or behind an unknown token
    normalized_away: int = 0  # the bytes by which the normalizers shorten the text, blanks aside

    @property
    def vocab_size(self) -> int:
        """The number of tokens that could occur."""
        return len(self.vocabulary)


def pooled(tallies: Sequence[Tally]) -> Tally:
    """One tokeniser's tally of several corpora together. Each may have had a filter of its own."""
    vocabulary = tallies[0].vocabulary
    if any(tally.vocabulary != vocabulary for tally in tallies):
        vocabulary = frozenset().union(*(tally.vocabulary for tally in tallies))
    unknowns = [tally.unknown for tally in tallies if tally.unknown is not None]
    return Tally(
        size=total_of(tally.size for tally in tallies),
        tokens=sum(tally.tokens for tally in tallies),
        types=frozenset().union(*(tally.types for tally in tallies)),
        vocabulary=vocabulary,
        unknown=sum(unknowns) if unknowns else None,
        unlisted=sum(tally.unlisted for tally in tallies),
        byte_fallback=sum(tally.byte_fallback for tally in tallies),
        partial=sum(tally.partial for tally in tallies),
        lost_bytes=sum(tally.lost_bytes for tally in tallies),
        normalized_away=sum(tally.normalized_away for tally in tallies),
    )


def ratio(part: int | None, whole: int) -> float | None:
    """Divide; None if there is no part, or nothing to divide by."""
    return None if part is None or not whole else part / whole


def gini(costs: Sequence[int]) -> float | None:
    """The inequality of the costs: 0 if all are equal, and towards 1 if one bears them all.

    >>> gini([1, 3])
    0.25
    """
    differences = sum(abs(one - other) for one in costs for other in costs)
    return ratio(differences, 2 * len(costs) * sum(costs))


@dataclass(frozen=True)
class Comparison:
    """Every tokeniser's tally on every corpus. One that isn't counted is None."""

    tokenizers: tuple[str, ...]
    corpora: tuple[str, ...]
    tallies: tuple[tuple[Tally | None, ...], ...]  # by tokeniser, and then by corpus

    @cached_property
    def documents(self) -> list[int | None]:
        """Each corpus's number of documents, if any tokeniser has counted it."""
        return [
            next((tally.size.documents for row in self.tallies if (tally := row[corpus])), None)
            for corpus in range(len(self.corpora))
        ]

    @cached_property
    def unequal_corpora(self) -> tuple[int, int] | None:
        """Two corpora whose numbers of documents differ, which shows that they aren't parallel."""
        known = [corpus for corpus, count in enumerate(self.documents) if count is not None]
        unequal = (one for one in known if self.documents[one] != self.documents[known[0]])
        return next(((known[0], other) for other in unequal), None)

    @property
    def may_be_parallel(self) -> bool:
        """Whether there are several corpora, which all have the same number of documents."""
        return len(self.corpora) > 1 and self.unequal_corpora is None and 0 not in self.documents

    @cached_property
    def totals(self) -> list[Tally | None]:
        """Each tokeniser's tally of all the corpora, once it has counted them all."""
        counted = [[tally for tally in row if tally] for row in self.tallies]
        return [pooled(row) if row and len(row) == len(self.corpora) else None for row in counted]

    def relative_cost(self, tokenizer: int, corpus: int) -> float | None:
        """A corpus's tokens over those of the first corpus, on parallel text."""
        first, tally = self.tallies[tokenizer][0], self.tallies[tokenizer][corpus]
        if first is None or tally is None or not self.may_be_parallel:
            return None
        return ratio(tally.tokens, first.tokens)

    def _parallel_costs(self, tokenizer: int) -> list[int]:
        """Each corpus's tokens; none unless all are counted and may be parallel."""
        if self.totals[tokenizer] is None or not self.may_be_parallel:
            return []
        return [tally.tokens for tally in self.tallies[tokenizer] if tally]

    def worst_cost(self, tokenizer: int) -> float | None:
        """The highest relative cost."""
        costs = self._parallel_costs(tokenizer)
        return ratio(max(costs), costs[0]) if costs else None

    def gini(self, tokenizer: int) -> float | None:
        """The inequality of the corpora's token counts, on parallel text."""
        costs = self._parallel_costs(tokenizer)
        return gini(costs) if all(costs) else None
