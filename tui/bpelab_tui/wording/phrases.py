"""The engine's results in words, the same on the command line and on the screens."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bpelab.encoding.trace import Miss, Trace
from bpelab.schemes.notation import Unit
from bpelab.support.display import plural, visible, visible_symbol
from bpelab.tokenizer import Tokenizer

if TYPE_CHECKING:
    from bpelab.analysis.comparison import Comparison, WordChanges


def merge(rank: int, tokenizer: Tokenizer) -> str:
    """A merge by its number and its pair."""
    return f"merge {rank + 1:,}: {tokenizer.alphabet.show(*tokenizer.codes.merges[rank])}"


def miss(missed: Miss, tokenizer: Tokenizer) -> str:
    """Why a merge did not fire."""
    show = tokenizer.alphabet.show
    winner = missed.winner
    return (
        f"{show(*missed.pair)} (merge {missed.rank + 1:,}) did not fire: "
        f"{show(*winner.pair)} (merge {winner.rank + 1:,}) outranks it"
    )


def units(sequence: Sequence[Unit], tokenizer: Tokenizer) -> str:
    """Units as they are printed."""
    return " ".join(visible_symbol(tokenizer.notation.printed(unit)) for unit in sequence)


def split(unit: Unit, smaller: Sequence[Unit], tokenizer: Tokenizer) -> str:
    """A unit, and what the vocabulary filter makes of it."""
    return f"{units([unit], tokenizer)} → {units(smaller, tokenizer)}"


def segmented(found: Trace, tokenizer: Tokenizer) -> str:
    """The word as the tokeniser writes it, with any space in it shown."""
    shown = (visible_symbol(text.replace(" ", "␣")) for text in found.units)
    return visible(tokenizer.notation.join(shown))


def _pair_at(rank: int, tokenizer: Tokenizer) -> str:
    if rank >= len(tokenizer.codes):
        return "its end"
    return tokenizer.alphabet.show(*tokenizer.codes.merges[rank])


def comparison(
    a: Tokenizer, b: Tokenizer, found: "Comparison", changes: "WordChanges | None"
) -> Iterator[tuple[str, str]]:
    """How two tokenisers differ, as rows of a label and a text."""
    if not found.same_convention:
        yield "warning", "they mark words differently, so equal merges may not mean the same"
    if (at := found.diverges_at) is None:
        yield "diverge", "never: the merges are the same"
    else:
        yield "diverge", f"at merge {at + 1:,}: A has {_pair_at(at, a)}, B has {_pair_at(at, b)}"
    yield "shared", f"{found.shared:,}"
    yield "only in A", f"{len(found.only_a):,}"
    yield "only in B", f"{len(found.only_b):,}"
    moved = f"{len(found.moved):,}"
    if found.moved:
        moved += f", {found.reordered:,} out of order"
    yield "moved", moved
    if changes:
        words = plural(changes.words, "word")
        yield "changed", f"{words}, {plural(changes.occurrences, 'occurrence')}"
