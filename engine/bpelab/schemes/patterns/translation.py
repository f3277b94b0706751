"""Rewriting a pattern for the other library's syntax."""

import re
from typing import NamedTuple

from bpelab.errors import BpeError
from bpelab.schemes.patterns.charsets import CharSet
from bpelab.schemes.patterns.known import NAMED_PATTERNS, SPELLINGS, scanner_for
from bpelab.schemes.patterns.parser import Parser
from bpelab.schemes.patterns.syntax import Syntax

# An escape, a class without inner classes, or one character; then perhaps a count and a `+`.
_ATOM = re.compile(
    r"(?P<atom>\\[pPx]\{[^}]*\}|\\x[0-9A-Fa-f]{2}|\\.|\[(?:\\.|[^\]\\])+\]|.)"
    r"(?:(?P<count>\{\d+,?\d*\})\+)?",
    re.DOTALL,
)
# What each syntax means by its anchors.
_ANCHORS: dict[Syntax, dict[str, str]] = {
    "tiktoken": {"^": r"\A", "$": r"\z"},
    "oniguruma": {"^": r"(?:\A|(?<=\n)(?!\z))", "$": r"(?![^\n])"},
}
_HAS_LINE_FLAG = re.compile(r"\(\?[A-Za-z-]*[mx]")


class Translation(NamedTuple):
    r"""A pattern in the other syntax. If it isn't exact, a class such as `\w` differs a little."""

    source: str
    is_exact: bool


def _spelled_out(source: str, syntax: Syntax) -> str:
    """Write out what this syntax means by the anchors, and by `{1,3}+`."""
    if _HAS_LINE_FLAG.search(source):
        return source

    def rewrite(match: re.Match[str]) -> str:
        atom, count = match["atom"], match["count"]
        if count is None:
            return _ANCHORS[syntax].get(atom, atom)
        if atom in ")]":  # where it starts isn't known here
            return match[0]
        return f"(?>{atom}{count})" if syntax == "tiktoken" else f"(?:{atom}{count})+"

    return _ATOM.sub(rewrite, source)


def _meaning(source: str, syntax: Syntax) -> tuple[str, list[CharSet]] | None:
    """A pattern's structure and its sets of characters, or None if it can't be read."""
    try:
        parts = Parser(source, syntax).parse().parts
    except BpeError:
        return None
    structure = "".join(part if isinstance(part, str) else "." for part in parts)
    return structure, [part for part in parts if isinstance(part, CharSet)]


def translated(source: str, syntax: Syntax) -> Translation | None:
    """The pattern in the other syntax, or None if no way to write it there is found."""
    target: Syntax = "oniguruma" if syntax == "tiktoken" else "tiktoken"
    if name := scanner_for(source, syntax):
        spellings = [NAMED_PATTERNS[name], *SPELLINGS]
        return Translation(next(s for s in spellings if scanner_for(s, target) == name), True)
    source = _spelled_out(source, syntax)
    meaning, other = _meaning(source, syntax), _meaning(source, target)
    if meaning and other and meaning[0] == other[0]:
        return Translation(source, is_exact=meaning == other)
    return None
