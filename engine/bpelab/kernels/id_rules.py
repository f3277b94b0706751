"""What the kernels are told of a model that turns text into ids."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

MAX_ID = (1 << 31) - 1

# Bytes that are printable in Latin-1 stand for themselves. The others take U+0100 and up.
_THEMSELVES = {*range(33, 127), *range(161, 173), *range(174, 256)}
_SHIFTED = [byte for byte in range(256) if byte not in _THEMSELVES]
CHAR_OF_BYTE = {byte: 0x100 + place for place, byte in enumerate(_SHIFTED)}


def document_lines(text: str) -> list[str]:
    """The lines of a text, each without its LF or CRLF. The last may lack a line end."""
    lines = text.replace("\r\n", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


class WordCut(NamedTuple):
    """One way to cut text into words.

    `scan` keeps the matches of the well-known pattern that `argument` names. `before` cuts before
    each of the characters in `argument`, and `around` on both sides of each.
    """

    kind: Literal["scan", "before", "around"]
    argument: str


class PieceRule(Protocol):
    """A `PieceNormalizer` (`schemes/pipeline/character_map.py`) that protects no piece.

    The native kernel reads its fields, and does what its `apply` does.
    """

    def apply(self, text: str) -> str:
        """The rewritten text."""


class IdRules(NamedTuple):
    """A model, in one of two forms: with `merges`, or with `ranks`.

    With `merges`, listed pairs join. Characters without an id are dealt with first.
    With `ranks`, neighbours join if together they spell a ranked token. Characters without an id
    are dealt with last. In both, the lowest rank joins first, and of equal ranks the leftmost.
    """

    ids: Mapping[str, int]
    merges: Sequence[tuple[str, str]] | None = None  # every part and result has an id
    ranks: Mapping[str, int] | None = None  # every ranked token has an id
    # A word's UTF-8 bytes are its characters, spelled by CHAR_OF_BYTE.
    spells_bytes: bool = False
    whole_word_first: bool = False  # a word that is a token is not merged
    prefix: str = ""  # before each character of a word but the first; only with `merges`
    suffix: str = ""  # after its last character; only with `merges`
    unused: frozenset[str] = frozenset()  # tokens that are split again; only with `ranks`
    unknown: str | None = None  # the token for a character without an id
    fuse_unknown: bool = False  # a run of such characters is one token
    byte_fallback: bool = False  # such a character becomes tokens such as <0xC3>, if they exist
    cuts: Sequence[WordCut] = ()  # they make words of a document's text, one after another
    # A *raw* document is normalised before that. It is left to the caller if it holds one of the
    # stops before or after the normalizer, or meets a garbled place in the normalizer's map.
    normalizer: PieceRule | None = None
    raw_stops: Sequence[str] = ()
    normalized_stops: Sequence[str] = ()
