"""A test word's trace, as lines."""

from collections.abc import Sequence

from bpelab.approximation import skipped_steps
from bpelab.codes import END, Codes, Pair, dialect_of
from bpelab.corpus.restoring import restore
from bpelab.encoding.trace import Filter, Trace, trace, words_in
from bpelab.support.display import show_symbol, show_symbols
from bpelab_tui.widgets.spans import Line, apart, paragraph, width_of, wrap
from bpelab_tui.wording import phrases

_MOST_WORDS, _LONGEST_WORD = 60, 300


def traces_of(text: str, codes: Codes, merges: int, by: Filter | None = None) -> list[Trace]:
    words = words_in(text.encode(errors="replace").decode())[:_MOST_WORDS]
    return [trace(word[:_LONGEST_WORD], codes, merges, by) for word in words]


def symbol_line(
    symbols: Sequence[str], codes: Codes, marked: Pair | None = None, joint: str = " "
) -> Line:
    """Symbols, with each occurrence of the marked pair standing out."""
    line: Line = []
    left_to_mark = 0
    for at, symbol in enumerate(symbols):
        if at:
            line.append((joint, "accent reverse" if left_to_mark else "dim"))
        if not left_to_mark and tuple(symbols[at : at + 2]) == marked:
            left_to_mark = 2
        shown = show_symbol(symbol, codes)
        if left_to_mark:
            line.append((shown, "accent reverse"))
            left_to_mark -= 1
        else:
            line += [(shown.removesuffix(END), ""), (END * shown.endswith(END), "dim")]
    return line


def segmented_text(traces: Sequence[Trace], codes: Codes, separator: str) -> str:
    return " ".join(phrases.segmented(found, codes, separator) for found in traces)


def approximation_lines(codes: Codes, width: int) -> list[Line]:
    """The warning under a trace, if the table's own tool might segment otherwise."""
    steps = skipped_steps(codes)
    return paragraph(f"approximate: without its {steps}", width, "warn") if steps else []


def result_lines(
    traces: Sequence[Trace], codes: Codes, separator: str, width: int, restores: bool = True
) -> list[Line]:
    groups = [
        [(unit, "accent bold")] for unit in segmented_text(traces, codes, separator).split(" ")
    ]
    if dialect_of(codes).alphabet == "characters" and separator and restores:
        restored = restore(" ".join(found.segmented(separator) for found in traces), separator)
        groups += [[(" restores to ", "dim")], *([(word, "")] for word in restored.split(" "))]
    return wrap(groups, width) + approximation_lines(codes, width)


def _chain(found: Trace, codes: Codes, width: int) -> list[Line]:
    states = [[("→ ", "dim"), *symbol_line(step.symbols, codes)] for step in found.steps]
    notes = [f"  ({phrases.merge(step.rank, codes)})" for step in found.steps]
    if any(
        width_of([*state, (note, "")]) + 2 > width
        for state, note in zip(states, notes, strict=True)
    ):
        notes = [f" ({step.rank + 1:,})" for step in found.steps]
    steps = [[*state, (note, "dim")] for state, note in zip(states, notes, strict=True)]
    groups = [symbol_line(found.start, codes), *(steps or [[("(no merge applies)", "dim")]])]
    misses = (
        line for miss in found.misses for line in paragraph(phrases.miss(miss, codes), width, "dim")
    )
    return [*wrap(groups, width, "  ", "  "), *misses]


def chain_lines(
    traces: Sequence[Trace], codes: Codes, separator: str, width: int, restores: bool = True
) -> list[Line]:
    """The outcome comes first, since the steps may not all be in view."""
    lines = result_lines(traces, codes, separator, width, restores) if traces else []
    for unit, parts in (split for found in traces for split in found.splits):
        made, split = phrases.units([unit], separator), phrases.units(parts, separator)
        lines += paragraph(f"{made} is split: {split}", width, "second")
    return [*lines, *(line for found in traces for line in _chain(found, codes, width))]


def step_rows(
    traces: Sequence[Trace], codes: Codes, separator: str, width: int
) -> list[tuple[Line, int | None]]:
    """One step to a row, each with its merge's rank."""
    rows: list[tuple[Line, int | None]] = []
    for found in traces:
        rows.append((symbol_line(found.start, codes), None))
        for step in found.steps:
            merge = [(f" {step.rank + 1:,}", "second")]
            if width > 50:
                merge.insert(0, (f" {show_symbols(step.pair, codes)} ", "dim"))
            rows.append((apart(symbol_line(step.symbols, codes), merge, width), step.rank))
        for miss in found.misses:
            rows += [
                (line, miss.rank) for line in paragraph(phrases.miss(miss, codes), width, "dim")
            ]
    return rows
