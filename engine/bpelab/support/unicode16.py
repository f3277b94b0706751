"""Unicode 16's character properties, which are those of the tokenizer libraries.

Python's own `unicodedata`, and the `regex` package, each know whichever version they were built on.
"""

from bisect import bisect_right
from functools import cache
from pathlib import Path

# A range of code points, with both of its ends.
Range = tuple[int, int]

# The characters that `\s` matches. `str.isspace` takes U+001C to U+001F too.
WHITESPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)


@cache
def _rows() -> list[list[str]]:
    """Return the table's rows, each a kind of property, its names, and its values."""
    table = Path(__file__).with_name("unicode16.txt").read_text(encoding="ascii")
    return [line.split("\t") for line in table.splitlines() if not line.startswith("#")]


def _parse_ranges(written: str) -> list[Range]:
    """Read ranges written as `41-5a aa`."""
    ends = (each.split("-") for each in written.split())
    return [(int(each[0], 16), int(each[-1], 16)) for each in ends]


@cache
def category_runs() -> tuple[list[int], list[str]]:
    """Return where each run of one general category starts, and the runs' categories."""
    runs = sorted(
        (first, names.split()[0])
        for kind, names, written in _rows()
        if kind == "category"
        for first, _ in _parse_ranges(written)
    )
    return [first for first, _ in runs], [name for _, name in runs]


def category(char: str) -> str:
    """Return a character's general category, such as `Lu`."""
    starts, names = category_runs()
    return names[bisect_right(starts, ord(char)) - 1]
