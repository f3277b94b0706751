"""Telling a vocabulary of subword units from a list of words. Both are `text count` lines."""

import re
from typing import NamedTuple

from bpelab.codes import SEPARATOR
from bpelab.formats.rows import split_lines

# Of the first few thousand units of a real vocabulary, 6% to 60% end in the separator.
_TELLING_SHARE = 0.02
_FEW = 5  # so many words may end in the separator by chance,
_CERTAIN_SHARE = 0.25  # unless they are this much of a very short list


class InnerUnits(NamedTuple):
    """How many of a list's first rows are units from inside a word, such as `low@@`."""

    found: int
    rows: int

    @property
    def suggest_vocabulary(self) -> bool:
        """Whether there are enough of them for a warning."""
        return self.found > 0 and self.found / self.rows >= _TELLING_SHARE

    @property
    def prove_vocabulary(self) -> bool:
        """Whether there are too many of them for a list of words."""
        if not self.suggest_vocabulary:
            return False
        return self.found > _FEW or self.found / self.rows >= _CERTAIN_SHARE


def inner_units(head: bytes, separator: str) -> InnerUnits:
    """Count the rows whose first field ends in `separator`, or in the usual one."""
    separators = "|".join(re.escape(mark) for mark in (separator, SEPARATOR) if mark)
    # A run of separators, such as `@@@@`, is only a word.
    inner_unit = re.compile(rf"(?!(?:{separators})+(?:\s|$))\S+(?:{separators})(?:\s|$)")
    lines = split_lines(head.decode(errors="ignore"))
    rows = list(filter(None, map(str.strip, lines)))
    found = [row for row in rows if inner_unit.match(row)]
    return InnerUnits(len(found), len(rows))
