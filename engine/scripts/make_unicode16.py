"""Write the tables of Unicode 16: bpelab/support/unicode16.txt and native/unicode16.inc.

They are read from the last `regex` package that was built on that version:

    pip install --target old-regex regex==2024.11.6
    PYTHONPATH=old-regex python engine/scripts/make_unicode16.py
"""

import itertools
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import regex
from regex import _regex  # noqa: PLC2701  (nothing public lists the properties or folds case)

ENGINE = Path(__file__).parents[1]
EVERY_CHAR = "".join(map(chr, range(0x110000)))
NOTICE = "Made by engine/scripts/make_unicode16.py from the Unicode Character Database 16.0."

BINARY_PROPERTIES = """
    ALPHABETIC ASCIIHEXDIGIT BIDICONTROL CASED CASEIGNORABLE DASH DEFAULTIGNORABLECODEPOINT
    DIACRITIC EMOJI EMOJICOMPONENT EMOJIMODIFIER EMOJIMODIFIERBASE EMOJIPRESENTATION
    EXTENDEDPICTOGRAPHIC EXTENDER GRAPHEMEEXTEND HEXDIGIT HYPHEN IDEOGRAPHIC JOINCONTROL LOWERCASE
    MATH QUOTATIONMARK RADICAL REGIONALINDICATOR SENTENCETERMINAL TERMINALPUNCTUATION
    UNIFIEDIDEOGRAPH UPPERCASE VARIATIONSELECTOR WHITESPACE
"""
# The values of `Kinds` in native/characters.hpp. A later class overrides an earlier one.
KINDS = {
    r"[\p{Lu}\p{Lt}]": 1,
    r"\p{Ll}": 2,
    r"[\p{Lm}\p{Lo}]": 4,
    r"\p{M}": 8,
    r"\p{N}": 16,
    r"\p{White_Space}": 64,
    r"[\r\n]": 32,
}
OTHER_KIND = 128


def spans(char_class: str) -> list[tuple[int, int]]:
    """Return the start and end of each run of code points in a class."""
    return [match.span() for match in regex.finditer(f"{char_class}+", EVERY_CHAR)]


def row(kind: str, names: list[str], query: str) -> str:
    """Return a row of the table, with the ranges that a property holds for."""
    ranges = (
        f"{start:x}-{end - 1:x}" if end > start + 1 else f"{start:x}"
        for start, end in spans(rf"\p{{{query}}}")
    )
    return f"{kind}\t{' '.join(names).lower()}\t{' '.join(ranges)}"


def synonyms(numbers: dict[str, int]) -> list[list[str]]:
    """Group the names that have one number, shortest first."""
    groups = defaultdict(list)
    for name, number in numbers.items():
        groups[number].append(name)
    return sorted(sorted(names, key=len) for names in groups.values())


def property_rows() -> Iterator[str]:
    """Yield the rows of general categories, scripts, blocks and binary properties."""
    properties = _regex.get_properties()
    for names in synonyms(properties["GC"][1]):
        if len(names[0]) == 2 and names[0] != "LC":  # the others are unions of these
            yield row("category", names, f"gc={names[0]}")
    for kind in ("script", "block"):
        for names in synonyms(properties[kind.upper()][1]):
            yield row(kind, names, f"{kind}={names[0]}")
    for names in synonyms({name: number for name, (number, _) in properties.items()}):
        if names[-1] in BINARY_PROPERTIES.split():
            yield row("binary", names, f"{names[-1]}=yes")


def case_rows() -> Iterator[str]:
    """Yield the groups that differ only in case, and the characters that fold to several."""
    groups = defaultdict(list)
    longer = ["İi\u0307"]  # `regex` leaves I and İ unfolded, for Turkish
    for char in EVERY_CHAR:
        groups[_regex.fold_case(regex.I | regex.U, char.replace("I", "i"))].append(char)
        folded = _regex.fold_case(regex.I | regex.U | regex.F, char)
        if len(folded) > 1:
            longer.append(char + folded)
    variants = [group for group in groups.values() if len(group) > 1]
    for name, entries in ("variants", variants), ("longer", longer):
        written = (",".join(f"{ord(char):x}" for char in entry) for entry in entries)
        yield f"case\t{name}\t{' '.join(written)}"


def kind_runs() -> Iterator[str]:
    """Yield each run of one kind of character, as native/characters.cpp reads it."""
    kinds = [OTHER_KIND] * len(EVERY_CHAR)
    for char_class, kind in KINDS.items():
        for start, end in spans(char_class):
            kinds[start:end] = [kind] * (end - start)
    for kind, codes in itertools.groupby(range(len(kinds)), kinds.__getitem__):
        yield f"0x{next(codes):x}{kind:02x},"


def main() -> None:
    """Write both tables."""
    if version("regex") != "2024.11.6":
        raise SystemExit(__doc__)
    rows = [f"# {NOTICE}", *property_rows(), *case_rows()]
    (ENGINE / "bpelab/support/unicode16.txt").write_text("\n".join(rows) + "\n")
    runs = textwrap.fill(" ".join(kind_runs()), 110)
    (ENGINE / "native/unicode16.inc").write_text(f"// {NOTICE}\n{runs}\n")


if __name__ == "__main__":
    main()
