"""What the kernels are told of how to find the words of a text, for a tokeniser with ids.

A word list can't hold a space or a line feed, and such a tokeniser's words may. So they are
*escaped*: two noncharacters stand for those two, and a third marks any that the text itself has.

>>> escaped("a b\\n"), unescaped(escaped("a b\\n\\ufdd0"))
('a\\ufdd1b\\ufdd0', 'a b\\n\\ufdd0')
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from bpelab.kernels.id_rules import PieceRule, WordCut, document_lines

KeptEnd = Literal["", "\r", "\r\n"]  # what a line keeps of its end, if that is a CRLF

LINE_FEED_MARK = "\ufdd0"
SPACE_MARK = "\ufdd1"
LITERAL_MARK = "\ufdd2"
MARKS = LINE_FEED_MARK + SPACE_MARK + LITERAL_MARK

_ESCAPES = {"\n": LINE_FEED_MARK, " ": SPACE_MARK} | {mark: LITERAL_MARK + mark for mark in MARKS}
_ESCAPING = str.maketrans(_ESCAPES)
_UNESCAPES = {escape: char for char, escape in _ESCAPES.items()}
_ESCAPE = f"{LITERAL_MARK}?[{MARKS}]"


def escaped(word: str) -> str:
    """Return a word as a word list holds it."""
    return word.translate(_ESCAPING)


def unescaped(word: str) -> str:
    """Return the word that `escaped` was given."""
    return re.sub(_ESCAPE, lambda match: _UNESCAPES.get(match[0], match[0]), word)


def split_lines(text: str, kept_end: KeptEnd) -> list[str]:
    """Return the lines of a text, which only an LF ends. The last may lack one."""
    if not kept_end:
        return document_lines(text)
    *lines, last = text.split("\n")
    if "\n" in kept_end:
        lines = [line + "\n" for line in lines]
    return [*lines, last] if last else lines


def detector(tokens: Iterable[str]) -> Callable[[str], object]:
    """Return a quick test of whether a text holds any of the tokens."""
    needed: list[str] = []  # a token that begins with another needs no search of its own
    for token in sorted(tokens):
        if not (needed and token.startswith(needed[-1])):
            needed.append(token)
    return re.compile("|".join(map(re.escape, needed))).search if needed else lambda text: False


class SpaceRule(Protocol):
    """A cut on one side of each space, as `SpaceCut` (`schemes/pipeline/word_reading.py`) is."""

    @property
    def side(self) -> Literal["before", "after"]:
        """Where the cut is."""

    @property
    def unless_beside(self) -> str:
        """The characters that prevent the cut, if one stands on that side."""

    @property
    def space(self) -> str:
        """The character that stands for a space."""


class TextRules(NamedTuple):
    """The steps from a document to its words: the normalizer, the cuts, and the cut at spaces."""

    cuts: Sequence[WordCut] = ()
    space_cut: SpaceRule | None = None
    spells_bytes: bool = False  # words come out spelled by CHAR_OF_BYTE; otherwise, escaped
    normalizer: PieceRule | None = None
    kept_end: KeptEnd = ""
    # A document is left to the caller if it has more bytes than this, or holds one of the stops
    # before or after the normalizer, or meets a garbled place in the normalizer's map.
    longest_document: int | None = None
    raw_stops: Sequence[str] = ()
    normalized_stops: Sequence[str] = ()
