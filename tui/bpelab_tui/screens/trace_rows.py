"""A test word's trace, as lines."""

from collections.abc import Sequence

from bpelab.codes import Pair
from bpelab.corpus.restoring import restore
from bpelab.encoding.trace import Trace, trace
from bpelab.encoding.vocabulary_filter import VocabularyFilter
from bpelab.support.display import enumerated
from bpelab.tokenizer import Tokenizer
from bpelab_tui.widgets.spans import Line, apart, paragraph, width_of, wrap
from bpelab_tui.wording import phrases

_MOST_WORDS, _LONGEST_WORD = 60, 300


def traces_of(
    text: str, tokenizer: Tokenizer, merges: int, by: VocabularyFilter | None = None
) -> list[Trace]:
    words = tokenizer.words(text.encode(errors="replace").decode())[:_MOST_WORDS]
    return [trace(word[:_LONGEST_WORD], tokenizer, merges, by) for word in words]


def symbol_line(
    symbols: Sequence[str], tokenizer: Tokenizer, marked: Pair | None = None, joint: str = " "
) -> Line:
    """Symbols, with each occurrence of the marked pair standing out."""
    line: Line = []
    left_to_mark = 0
    for at, symbol in enumerate(symbols):
        if at:
            line.append((joint, "accent reverse" if left_to_mark else "dim"))
        if not left_to_mark and tuple(symbols[at : at + 2]) == marked:
            left_to_mark = 2
        shown = tokenizer.alphabet.show(symbol)
        if left_to_mark:
            line.append((shown, "accent reverse"))
            left_to_mark -= 1
        else:
            text = shown.removesuffix(tokenizer.alphabet.end)
            line += [(text, ""), (shown.removeprefix(text), "dim")]
    return line


def segmented_text(traces: Sequence[Trace], tokenizer: Tokenizer) -> str:
    return " ".join(phrases.segmented(found, tokenizer) for found in traces)


def approximation_lines(tokenizer: Tokenizer, width: int) -> list[Line]:
    """The warning under a trace, if the table's own tool might segment otherwise."""
    steps = tokenizer.scheme.skipped_steps
    return (
        paragraph(f"approximate: without its {enumerated(steps)}", width, "warn") if steps else []
    )


def result_lines(
    traces: Sequence[Trace], tokenizer: Tokenizer, width: int, restores: bool = True
) -> list[Line]:
    groups = [[(unit, "accent bold")] for unit in segmented_text(traces, tokenizer).split(" ")]
    notation = tokenizer.notation
    if notation.separator and restores:
        segmented = " ".join(notation.join(found.units) for found in traces)
        restored = restore(segmented, notation.separator)
        groups += [[(" restores to ", "dim")], *([(word, "")] for word in restored.split(" "))]
    return wrap(groups, width) + approximation_lines(tokenizer, width)


def _chain(found: Trace, tokenizer: Tokenizer, width: int) -> list[Line]:
    states = [[("→ ", "dim"), *symbol_line(step.symbols, tokenizer)] for step in found.steps]
    notes = [f"  ({phrases.merge(step.rank, tokenizer)})" for step in found.steps]
    if any(
        width_of([*state, (note, "")]) + 2 > width
        for state, note in zip(states, notes, strict=True)
    ):
        notes = [f" ({step.rank + 1:,})" for step in found.steps]
    steps = [[*state, (note, "dim")] for state, note in zip(states, notes, strict=True)]
    groups = [symbol_line(found.start, tokenizer), *(steps or [[("(no merge applies)", "dim")]])]
    misses = (
        line
        for miss in found.misses
        for line in paragraph(phrases.miss(miss, tokenizer), width, "dim")
    )
    return [*wrap(groups, width, "  ", "  "), *misses]


def chain_lines(
    traces: Sequence[Trace], tokenizer: Tokenizer, width: int, restores: bool = True
) -> list[Line]:
    """The outcome comes first, since the steps may not all be in view."""
    lines = result_lines(traces, tokenizer, width, restores) if traces else []
    for unit, parts in (split for found in traces for split in found.splits):
        made, split = phrases.units([unit], tokenizer), phrases.units(parts, tokenizer)
        lines += paragraph(f"{made} is split: {split}", width, "second")
    return [*lines, *(line for found in traces for line in _chain(found, tokenizer, width))]


def step_rows(
    traces: Sequence[Trace], tokenizer: Tokenizer, width: int
) -> list[tuple[Line, int | None]]:
    """One step to a row, each with its merge's rank."""
    rows: list[tuple[Line, int | None]] = []
    for found in traces:
        rows.append((symbol_line(found.start, tokenizer), None))
        for step in found.steps:
            merge = [(f" {step.rank + 1:,}", "second")]
            if width > 50:
                merge.insert(0, (f" {tokenizer.alphabet.show(*step.pair)} ", "dim"))
            rows.append((apart(symbol_line(step.symbols, tokenizer), merge, width), step.rank))
        for miss in found.misses:
            rows += [
                (line, miss.rank) for line in paragraph(phrases.miss(miss, tokenizer), width, "dim")
            ]
    return rows
