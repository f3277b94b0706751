"""The engine's results in words, the same on the command line and on the screens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bpelab.codes import Codes, dialect_of
from bpelab.encoding.trace import Miss, Trace
from bpelab.encoding.vocabulary_filter import Unit, printed
from bpelab.support.display import plural, show_symbols, visible, visible_symbol
from bpelab.training.string_compression import Replacement, expand

if TYPE_CHECKING:
    from bpelab.analysis.comparison import Comparison, WordChanges
    from bpelab.analysis.thresholds import Figures


@dataclass(frozen=True)
class Figure:
    field: str
    label: str
    style: str

    def show(self, figures: "Figures") -> str:
        return format(getattr(figures, self.field), self.style)


FIGURES = (
    Figure("types", "types", ","),
    Figure("tokens", "tokens", ","),
    Figure("tokens_per_word", "per word", ".3f"),
    Figure("rare_units", "rare units", ","),
    Figure("whole_words", "left whole", ".1%"),
    Figure("unknown_tokens", "unk. tokens", ".2%"),
    Figure("unknown_types", "unk. types", ".2%"),
)


def merge(rank: int, codes: Codes) -> str:
    return f"merge {rank + 1:,}: {show_symbols(codes.merges[rank], codes)}"


def miss(missed: Miss, codes: Codes) -> str:
    winner = missed.winner
    return (
        f"{show_symbols(missed.pair, codes)} (merge {missed.rank + 1:,}) did not fire: "
        f"{show_symbols(winner.pair, codes)} (merge {winner.rank + 1:,}) outranks it"
    )


def units(parts: Sequence[Unit], separator: str) -> str:
    return " ".join(visible_symbol(printed(part, separator)) for part in parts)


def split(unit: Unit, parts: Sequence[Unit], separator: str) -> str:
    return f"{units([unit], separator)} → {units(parts, separator)}"


def segmented(found: Trace, codes: Codes, separator: str) -> str:
    """The word as `apply-bpe` writes it; tables that mark spaces have no separator."""
    joint = visible(separator) if dialect_of(codes).alphabet == "characters" else ""
    return f"{joint} ".join(visible_symbol(unit.replace(" ", "␣")) for unit in found.units)


def compression(text: str, steps: Sequence[Replacement]) -> list[tuple[str, str]]:
    """Each state of the string, with how it came about."""
    shortest = len(steps[-1].text if steps else text)
    rows = [(text, plural(len(text), "character"))]
    rows += [(step.text, f"{step.letter} = {step.pair}, {step.count} times") for step in steps]
    rows.append(("", f"no pair occurs twice: {plural(shortest, 'character')} left"))
    rows += [(step.text, f"back: {step.letter} → {step.pair}") for step in expand(steps)]
    return [(visible(state), visible(note)) for state, note in rows]


def out_of_reach(setting: str, size: int) -> str:
    return f"no {setting} gives as few as {plural(size, 'type')}"


def comparison(
    a: Codes, b: Codes, found: "Comparison", changes: "WordChanges | None"
) -> Iterator[tuple[str, str]]:
    if not found.same_convention:
        yield "warning", "they mark words differently, so equal merges may not mean the same"
    if (at := found.diverges_at) is None:
        yield "diverge", "never: the merges are the same"
    else:
        sides = [show_symbols(t.merges[at], t) if at < len(t) else "its end" for t in (a, b)]
        yield "diverge", f"at merge {at + 1:,}: A has {sides[0]}, B has {sides[1]}"
    yield "shared", f"{found.shared:,}"
    yield "only in A", f"{len(found.only_a):,}"
    yield "only in B", f"{len(found.only_b):,}"
    yield (
        "moved",
        f"{len(found.moved):,}" + f", {found.reordered:,} out of order" * bool(found.moved),
    )
    if changes:
        yield (
            "changed",
            f"{plural(changes.words, 'word')}, {plural(changes.occurrences, 'occurrence')}",
        )
