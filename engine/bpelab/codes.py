"""A merge table, and how a word looks to it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from itertools import chain
from typing import Literal

from bpelab.errors import BpeError
from bpelab.schemes import byte_level as bytelevel
from bpelab.support.arguments import check_counts, check_texts

Pair = tuple[str, str]

END = "</w>"
START = "<w>"
PIECE_SPACE = "▁"
SEPARATOR = "@@"


class Convention(Enum):
    """How the end of a word is marked: `low` is `l o w</w>`, `l o w </w>` or `l o w`."""

    ATTACHED = "attached"
    SEPARATE = "separate"
    TEXTBOOK = "textbook"

    @property
    def _end(self) -> str:
        return "" if self is Convention.TEXTBOOK else END


@dataclass(frozen=True)
class Dialect:
    """What other tools do to a word before they merge."""

    alphabet: Literal["characters", "bytes", "pieces"] = "characters"
    start_marker: bool = False
    lowercase: bool = False
    # The steps of the table's own tool that bpelab doesn't run, by name.
    skipped_steps: tuple[str, ...] = field(default=(), repr=False, compare=False)
    # The symbols that the merges use or make, but that the file's own vocabulary lacks.
    missing_tokens: tuple[str, ...] = field(default=(), repr=False, compare=False)


PLAIN = Dialect()


def _as_pairs(merges: Iterable[Pair]) -> tuple[Pair, ...]:
    """Return the merges as a tuple of tuples; anything but pairs is refused."""
    pairs = tuple(merges)
    types = set(map(type, pairs))
    if not all(issubclass(kind, tuple | list) for kind in types) or set(map(len, pairs)) - {2}:
        raise TypeError("each merge must be a pair of strings, such as ('ca', 't</w>')")
    if types - {tuple}:
        return tuple((left, right) for left, right in pairs)
    return pairs


@dataclass(frozen=True)
class Codes:
    """Merges in order of rank, spelled as in a codes file: `("ca", "t</w>")`.

    No learned symbol ends in a literal `</w>`, so the spelling alone says that one ends a word.
    `frequencies` is empty or has one count for each merge; `format` is what it was read from.
    """

    merges: tuple[Pair, ...] = field(default=(), repr=False)
    convention: Convention = Convention.ATTACHED
    frequencies: tuple[int, ...] = field(default=(), repr=False, compare=False)
    format: str = field(default="", compare=False, kw_only=True)
    _dialect: Dialect = field(default=PLAIN, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.convention, Convention):
            raise TypeError(f"convention must be a bpelab.Convention, not {self.convention!r}")
        if not isinstance(self.format, str):
            raise TypeError(f"format must be a string, not {self.format!r}")
        object.__setattr__(self, "merges", _as_pairs(self.merges))
        object.__setattr__(self, "frequencies", tuple(self.frequencies))
        check_texts(list(chain.from_iterable(self.merges)), "symbol")
        check_counts(self.frequencies, "frequency")
        if self.frequencies and len(self.frequencies) != len(self.merges):
            raise BpeError(
                "frequencies must be empty or have one count for each merge, "
                f"not {len(self.frequencies):,} for {len(self.merges):,}"
            )

    def __len__(self) -> int:
        return len(self.merges)

    def cut(self, merges: int) -> "Codes":
        """The table of the first `merges` merges."""
        if merges < 0:
            raise BpeError(f"cannot keep {merges} merges")
        if merges >= len(self):
            return self
        empty = replace(self, merges=(), frequencies=())
        return _filled(empty, self.merges[:merges], self.frequencies[:merges])

    @cached_property
    def _ranks(self) -> dict[Pair, int]:
        return dict(zip(reversed(self.merges), range(len(self) - 1, -1, -1), strict=True))


def _filled(empty: Codes, merges: tuple[Pair, ...], frequencies: tuple[int, ...]) -> Codes:
    """Give a new table the merges of one that was checked, without checking them again."""
    object.__setattr__(empty, "merges", merges)
    object.__setattr__(empty, "frequencies", frequencies)
    return empty


def unchecked_codes(merges: tuple[Pair, ...], frequencies: tuple[int, ...]) -> Codes:
    """Make a table without the constructor's checks, for a reader that has made its own."""
    return _filled(Codes(), merges, frequencies)


def relabelled(
    codes: Codes, convention: Convention, format: str, dialect: Dialect = PLAIN
) -> Codes:
    """The same merges, taken as another kind of table."""
    empty = Codes((), convention, format=format, _dialect=dialect)
    return _filled(empty, codes.merges, codes.frequencies)


def ranks_of(codes: Codes) -> dict[Pair, int]:
    """Each pair's first place in the table, from 0."""
    return codes._ranks


def dialect_of(codes: Codes) -> Dialect:
    return codes._dialect


def end_of(convention: Convention) -> str:
    return convention._end


def select(codes: Codes, ranks: list[int]) -> Codes:
    """The table of these merges alone."""
    frequencies = tuple(codes.frequencies[rank] for rank in ranks) if codes.frequencies else ()
    merges = tuple(codes.merges[rank] for rank in ranks)
    return replace(codes, merges=merges, frequencies=frequencies)


def spell(word: str, codes: Codes) -> list[str]:
    """The symbols that a word starts as.

    Tables that mark the space before a word get the word as it stands in mid-sentence.
    """
    dialect = dialect_of(codes)
    if dialect.alphabet == "bytes":
        lead = " " if codes.convention is Convention.TEXTBOOK else ""
        word = bytelevel.from_bytes((lead + word).encode())
    elif dialect.alphabet == "pieces":
        word = PIECE_SPACE + word
    symbols = [char.lower()[0] for char in word] if dialect.lowercase else list(word)
    if codes.convention is Convention.ATTACHED:
        symbols[-1] += END
    elif codes.convention is Convention.SEPARATE:
        symbols.append(END)
    return [START, *symbols] if dialect.start_marker else symbols


def bare(symbol: str, codes: Codes) -> str:
    """The symbol without its word-start and word-end markers."""
    symbol = symbol.removesuffix(end_of(codes.convention))
    return symbol.removeprefix(START) if dialect_of(codes).start_marker else symbol


def is_atom(symbol: str, codes: Codes) -> bool:
    """Whether a word can start out with this symbol, before any merge."""
    if codes.convention is Convention.ATTACHED:
        return len(symbol.removesuffix(END)) == 1
    return (
        len(symbol) == 1
        or (symbol == END and codes.convention is Convention.SEPARATE)
        or (symbol == START and dialect_of(codes).start_marker)
    )


def require_characters(codes: Codes, file: str | None = None) -> None:
    """Refuse the tables that only their own tools can apply to text."""
    alphabet = dialect_of(codes).alphabet
    if alphabet != "characters":
        kind = "byte-level merges" if alphabet == "bytes" else "SentencePiece-style merges"
        source = f" ({codes.format})" if codes.format else ""
        is_guess = codes.format.endswith("merges.txt")
        advice = ". If they are subword-nmt's, add --codes-format subword-nmt" if is_guess else ""
        raise BpeError(
            f"these are {kind}{source}, not subword-nmt codes: applying them takes their own "
            "tool's normaliser and pre-tokeniser. They can be inspected, checked and explained"
            + advice,
            file,
        )


def require_plain(codes: Codes, purpose: str, file: str | None = None) -> None:
    require_characters(codes, file)
    if dialect_of(codes) != PLAIN:
        raise BpeError(f"{purpose} needs codes with no word-start marker or case folding", file)
