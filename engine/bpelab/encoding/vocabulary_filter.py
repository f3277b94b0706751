"""The vocabulary filter: a unit that the vocabulary lacks is split into its halves."""

from collections.abc import Container
from itertools import accumulate

from bpelab.codes import END, Codes, Convention, Pair, end_of

Unit = tuple[str, bool]  # its text without separator or marker, and whether it ends a word


def printed(unit: Unit, separator: str) -> str:
    text, final = unit
    return text if final else text + separator


def parse_unit(form: str, separator: str) -> Unit:
    is_inner = len(form) > len(separator) > 0 and form.endswith(separator)
    return (form.removesuffix(separator), False) if is_inner else (form, True)


class VocabularySplitter:
    """Finds the merge that makes a unit, in a table or in its first `merges` merges."""

    def __init__(self, codes: Codes) -> None:
        self.codes = codes
        self._end = end_of(codes.convention)
        results = list(map("".join, codes.merges))
        self._last = dict(zip(results, range(len(results)), strict=True))
        self._earlier: dict[str, list[int]] = {}  # for the few results that several merges make
        for rank, result in enumerate(results if len(self._last) < len(results) else ()):
            if rank < self._last[result]:
                self._earlier.setdefault(result, []).append(rank)

    def _ranks(self, symbol: str) -> list[int]:
        last = self._last.get(symbol)
        return [] if last is None else [*self._earlier.get(symbol, ()), last]

    def listings(self, unit: Unit) -> list[int]:
        """The ranks of all the merges that have a say in how this unit is split."""
        text, final = unit
        if not (final and self._end):
            return self._ranks(text)
        ranks = self._ranks(text + END)
        if self.codes.convention is Convention.SEPARATE:
            return ranks + self._ranks(text)
        return ranks

    def _maker(self, symbol: str, merges: int) -> Pair | None:
        """Of several merges that make the symbol, the one whose last listing is earliest."""
        if symbol not in self._earlier:
            rank = self._last.get(symbol, merges)
            return self.codes.merges[rank] if rank < merges else None
        last = {self.codes.merges[rank]: rank for rank in self._ranks(symbol) if rank < merges}
        return min(last, key=last.__getitem__, default=None)

    def halves(self, unit: Unit, merges: int | None = None) -> tuple[Unit, Unit] | None:
        text, final = unit
        merges = len(self.codes) if merges is None else merges
        if final and self._end:
            pair = self._maker(text + END, merges)
            if pair and pair[1].endswith(END) and pair[1] != END:
                return (pair[0], False), (pair[1].removesuffix(END), True)
            if self.codes.convention is Convention.ATTACHED:
                return None
        pair = self._maker(text, merges)
        return pair and ((pair[0], False), (pair[1], final))

    def split(
        self, unit: Unit, kept: Container[str], separator: str, merges: int | None = None
    ) -> list[Unit]:
        """What the unit becomes when only the printed forms in `kept` may stay."""
        result, waiting = [], [unit]
        while waiting:
            unit = waiting.pop()
            if printed(unit, separator) in kept or not (halves := self.halves(unit, merges)):
                result.append(unit)
            else:
                waiting += reversed(halves)
        return result

    def resplits(self, kept: Container[str], separator: str) -> dict[tuple[str, bool], list[int]]:
        """The filter as the segment kernel takes it: where each rejected symbol is cut."""
        end, attached = self._end, self.codes.convention is Convention.ATTACHED
        # Only such a table can build a literal `</w>` in the middle of a word.
        spells_end = any(
            (left + right).endswith(end) and not right.endswith(end)
            for left, right in self.codes.merges
            if right[-1] == ">"
        )
        cuts = {}
        for symbol in self._last:
            text = symbol.removesuffix(end)
            marked = len(text) < len(symbol)
            units = [(text, True)] if (marked or not attached) and text not in kept else []
            if (spells_end or not marked) and symbol + separator not in kept:
                units.append((symbol, False))
            for unit in units:
                parts = self.split(unit, kept, separator)[:-1]
                cuts[symbol, unit[1]] = list(accumulate(len(part) for part, _ in parts))
        return cuts
