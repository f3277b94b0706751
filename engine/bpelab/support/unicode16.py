"""Unicode 16's character properties, which are those of the tokenizer libraries.

Python's own `unicodedata`, and the `regex` package, each know whichever version they were built on.
"""

from bisect import bisect_right
from functools import cache
from pathlib import Path
from typing import Literal

# A range of code points, with both of its ends.
Range = tuple[int, int]
PropertyKind = Literal["category", "script", "block", "binary"]

# The characters that `\s` matches. `str.isspace` takes U+001C to U+001F too.
WHITESPACE = (
    "\t\n\v\f\r \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)


@cache
def _table() -> dict[tuple[str, str], list[str]]:
    """Read the table. Each row has a kind of property, its names, and the words that list it."""
    lines = Path(__file__).with_name("unicode16.txt").read_text(encoding="ascii").splitlines()
    table = {}
    for line in lines[1:]:
        kind, names, words = line.split("\t")
        table.update(dict.fromkeys([(kind, name) for name in names.split()], words.split()))
    return table


def property_ranges(kind: PropertyKind, name: str) -> list[Range]:
    """Return the code points that have a property; none, if it is unknown.

    The name is in lower case, with nothing between its words: `lu`, `uppercaseletter`, `han`.
    """
    ends = (word.split("-") for word in _table().get((kind, name), []))
    return [(int(each[0], 16), int(each[-1], 16)) for each in ends]


def category_names() -> list[str]:
    """Return the two-letter names of the general categories, in lower case."""
    return [name for kind, name in _table() if kind == "category" and len(name) == 2]


@cache
def category_runs() -> tuple[list[int], list[str]]:
    """Return where each run of one general category starts, and the runs' categories."""
    runs = sorted(
        (first, name.title())
        for name in category_names()
        for first, _ in property_ranges("category", name)
    )
    return [first for first, _ in runs], [name for _, name in runs]


def category(char: str) -> str:
    """Return a character's general category, such as `Lu`."""
    starts, names = category_runs()
    return names[bisect_right(starts, ord(char)) - 1]


def _case_entries(name: str) -> list[str]:
    """Return a row of strings, each of which is written as `4b,6b,212a`."""
    words = _table()["case", name]
    return ["".join(chr(int(code, 16)) for code in word.split(",")) for word in words]


@cache
def case_variants() -> dict[str, str]:
    """Map each character that has another case to all its cases: `s` to `Ssſ`."""
    return {char: group for group in _case_entries("variants") for char in group}


@cache
def longer_foldings() -> dict[str, str]:
    """Map each character whose full case folding is longer to that folding: `ß` to `ss`."""
    return {entry[0]: entry[1:] for entry in _case_entries("longer")}
