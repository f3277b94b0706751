"""How the symbols of a word are printed once all its merges are made."""

from collections.abc import Iterable
from typing import NamedTuple

# A symbol as it comes out: its text without any marker, and whether it ends its word.
# It is a plain tuple because the analyses make one for every unit of a corpus.
Unit = tuple[str, bool]


class Notation(NamedTuple):
    """Prints `separator` after every unit of a word but the last: `low@@ est`.

    Schemes whose symbols show where words begin need none, and have an empty one.
    """

    separator: str

    def printed(self, unit: Unit) -> str:
        """The unit as it stands in the output."""
        text, is_final = unit
        return text if is_final else text + self.separator

    def parse(self, printed: str) -> Unit:
        """The unit that is printed in this way."""
        separator = self.separator
        if len(printed) > len(separator) > 0 and printed.endswith(separator):
            return printed.removesuffix(separator), False
        return printed, True

    def join(self, texts: Iterable[str]) -> str:
        """A word as it stands in the output, from the texts of its units."""
        return f"{self.separator} ".join(texts)
