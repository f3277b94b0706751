"""The vocabulary filter: a unit that the vocabulary lacks is split into the halves that made it.

With the merges `l o` and `lo w</w>`, and a vocabulary that has only `lo@@`, the word `low` is first
merged whole. It is not listed, so it falls back to `lo@@ w`. `w` isn't listed either, but no merge
makes it, so it stays.
"""

from collections.abc import Container
from dataclasses import dataclass
from itertools import accumulate

from bpelab.codes import Pair
from bpelab.schemes.alphabet import Halves
from bpelab.schemes.notation import Unit
from bpelab.tokenizer import Tokenizer


class Makers:
    """Finds the merge that makes a unit, in a table or in its first `merges` merges."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._merges = tokenizer.codes.merges
        self._alphabet = tokenizer.alphabet
        results = list(map("".join, self._merges))
        self._last_rank = dict(zip(results, range(len(results)), strict=True))
        self._earlier_ranks: dict[str, list[int]] = {}  # of the few that several merges make
        if len(self._last_rank) < len(results):
            for rank, result in enumerate(results):
                if rank < self._last_rank[result]:
                    self._earlier_ranks.setdefault(result, []).append(rank)

    def ranks(self, symbol: str) -> list[int]:
        """The ranks of the merges whose result is this symbol."""
        last = self._last_rank.get(symbol)
        return [] if last is None else [*self._earlier_ranks.get(symbol, ()), last]

    def _maker(self, symbol: str, merges: int) -> Pair | None:
        """Of several merges that make the symbol, the one whose last listing is earliest."""
        if symbol not in self._earlier_ranks:
            rank = self._last_rank.get(symbol, merges)
            return self._merges[rank] if rank < merges else None
        last = {self._merges[rank]: rank for rank in self.ranks(symbol) if rank < merges}
        return min(last, key=last.__getitem__, default=None)

    def halves(self, unit: Unit, merges: int) -> Halves | None:
        """What the filter splits the unit into, or None if no merge makes it."""
        for symbol in self._alphabet.spellings(unit):
            maker = self._maker(symbol, merges)
            if maker and (halves := self._alphabet.halves(unit, maker)):
                return halves
        return None


@dataclass(frozen=True)
class VocabularyFilter:
    """The filter that lets only the printed units in `kept` stay whole."""

    makers: Makers
    kept: Container[str]

    def split(self, unit: Unit, merges: int) -> list[Unit]:
        """What the unit becomes, under the first `merges` merges."""
        printed = self.makers.tokenizer.notation.printed
        result, waiting = [], [unit]
        while waiting:
            unit = waiting.pop()
            if printed(unit) in self.kept or not (halves := self.makers.halves(unit, merges)):
                result.append(unit)
            else:
                waiting += reversed(halves)
        return result

    def resplits(self) -> dict[tuple[str, bool], list[int]]:
        """The filter as the segment kernel takes it: where each rejected symbol is cut."""
        tokenizer = self.makers.tokenizer
        printed, merges = tokenizer.notation.printed, tokenizer.codes.merges
        cuts = {}
        for symbol, unit in tokenizer.alphabet.outcomes(merges):
            if printed(unit) not in self.kept:
                _, is_final = unit
                *inner, _ = self.split(unit, len(merges))
                cuts[symbol, is_final] = list(accumulate(len(text) for text, _ in inner))
        return cuts
