"""A merge table: the public `Codes`. What its symbols mean is up to its scheme (`schemes/`)."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from itertools import chain
from typing import Literal

from bpelab.errors import BpeError
from bpelab.support.arguments import check_counts, check_texts, whole_number

Pair = tuple[str, str]

END = "</w>"
START = "<w>"
SEPARATOR = "@@"


class Convention(Enum):
    """How the end of a word is marked: `low` is `l o w</w>`, `l o w </w>` or `l o w`."""

    ATTACHED = "attached"
    SEPARATE = "separate"
    TEXTBOOK = "textbook"


@dataclass(frozen=True)
class Dialect:
    """What a reader found out about a table's own tool. `schemes.registry` makes a scheme of it."""

    alphabet: Literal["characters", "bytes", "pieces"] = "characters"
    start_marker: bool = False
    lowercase: bool = False
    # The steps of the table's own tool that bpelab doesn't run, by name.
    skipped_steps: tuple[str, ...] = field(default=(), repr=False, compare=False)
    # The symbols that the merges use or make, but that the file's own vocabulary lacks.
    missing_tokens: tuple[str, ...] = field(default=(), repr=False, compare=False)
    # The whole tokeniser that the merges are from, if its file has ids and bpelab can run it.
    # It is a `schemes.pipeline.definition.Pipeline`, which this layer doesn't know.
    pipeline: object = field(default=None, repr=False, compare=False)
    # Why there is no pipeline, although the table's own tool gives ids.
    refusal: str = field(default="", repr=False, compare=False)


_PLAIN = Dialect()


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
    _dialect: Dialect = field(default=_PLAIN, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.convention, Convention):
            raise TypeError(f"convention must be a bpelab.Convention, not {self.convention!r}")
        if not isinstance(self.format, str):
            raise TypeError(f"format must be a string, not {self.format!r}")
        object.__setattr__(self, "merges", _as_pairs(self.merges))
        frequencies = tuple(self.frequencies)
        if set(map(type, frequencies)) - {int}:
            frequencies = tuple(whole_number(count, "a frequency") for count in frequencies)
        object.__setattr__(self, "frequencies", frequencies)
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
        """Return the codes of the first `merges` merges."""
        if merges < 0:
            raise BpeError(f"cannot keep {merges} merges")
        if merges >= len(self):
            return self
        empty = replace(self, merges=(), frequencies=(), _dialect=_for_other_merges(self))
        return _filled(empty, self.merges[:merges], self.frequencies[:merges])

    @cached_property
    def _ranks(self) -> dict[Pair, int]:
        # Backwards, so that a pair that is listed twice keeps its first rank.
        return dict(zip(reversed(self.merges), range(len(self) - 1, -1, -1), strict=True))


def _for_other_merges(codes: Codes) -> Dialect:
    """The codes' dialect without their pipeline, whose ids fit only the whole table."""
    return replace(codes._dialect, pipeline=None)


def _filled(empty: Codes, merges: tuple[Pair, ...], frequencies: tuple[int, ...]) -> Codes:
    """Give new codes the merges of others that were checked, without checking them again."""
    object.__setattr__(empty, "merges", merges)
    object.__setattr__(empty, "frequencies", frequencies)
    return empty


def unchecked_codes(merges: tuple[Pair, ...], frequencies: tuple[int, ...]) -> Codes:
    """Make codes without the constructor's checks, for a reader that has made its own."""
    return _filled(Codes(), merges, frequencies)


def relabelled(
    codes: Codes, convention: Convention, format: str, dialect: Dialect = _PLAIN
) -> Codes:
    """Return the same merges as codes of another convention, format and dialect."""
    empty = Codes((), convention, format=format, _dialect=dialect)
    return _filled(empty, codes.merges, codes.frequencies)


def with_merges(codes: Codes, merges: tuple[Pair, ...], frequencies: tuple[int, ...] = ()) -> Codes:
    """Return codes of the same kind with other merges, which a learner made and needn't check."""
    return _filled(replace(codes.cut(0), _dialect=_for_other_merges(codes)), merges, frequencies)


def with_pipeline(codes: Codes, pipeline: object, refusal: str = "") -> Codes:
    """Return the same codes with their whole tokeniser, or with the reason why they have none."""
    dialect = replace(codes._dialect, pipeline=pipeline, refusal=refusal)
    return relabelled(codes, codes.convention, codes.format, dialect)


def inherit_ranks(codes: Codes, earlier: Codes) -> None:
    """Spare `ranks_of` the merges that it has ranked for `earlier`, if `codes` begin with them."""
    known = vars(earlier).get("_ranks")
    if known is None or "_ranks" in vars(codes) or codes.merges[: len(earlier)] != earlier.merges:
        return
    ranks = known.copy()
    for rank in range(len(earlier), len(codes)):
        ranks.setdefault(codes.merges[rank], rank)
    vars(codes)["_ranks"] = ranks


def ranks_of(codes: Codes) -> dict[Pair, int]:
    """Return each pair's rank, from 0. A pair that is listed twice has its first."""
    return codes._ranks


def dialect_of(codes: Codes) -> Dialect:
    """Return the codes' dialect, which is kept out of the public class."""
    return codes._dialect


def select(codes: Codes, ranks: list[int]) -> Codes:
    """Return the codes of the merges with these ranks alone."""
    frequencies = tuple(codes.frequencies[rank] for rank in ranks) if codes.frequencies else ()
    merges = tuple(codes.merges[rank] for rank in ranks)
    return replace(codes, merges=merges, frequencies=frequencies, _dialect=_for_other_merges(codes))
