"""A test word's trace, as lines."""

from collections.abc import Callable, Sequence

from bpelab.codes import Pair
from bpelab.corpus.restoring import restore
from bpelab.encoding.trace import Miss, Trace, trace
from bpelab.encoding.vocabulary_filter import VocabularyFilter
from bpelab.support.display import enumerated
from bpelab.tokenizer import Tokenizer
from bpelab_tui.widgets.spans import Line, apart, paragraph, width_of, wrap
from bpelab_tui.wording import phrases

_MOST_WORDS = 60
_LONGEST_WORD = 300
_STEP_INDENT = "  "
_ROOM_FOR_PAIRS = 50  # a wider list of steps names each merge's pair


def traces_of(
    text: str, tokenizer: Tokenizer, merges: int, by: VocabularyFilter | None = None
) -> list[Trace]:
    """Trace a text's words under the first `merges` merges, and the filter `by`."""
    words = tokenizer.words(text.encode(errors="replace").decode())[:_MOST_WORDS]
    return [trace(word[:_LONGEST_WORD], tokenizer, merges, by) for word in words]


def symbol_line(
    symbols: Sequence[str], tokenizer: Tokenizer, marked: Pair | None = None, joint: str = " "
) -> Line:
    """Draw symbols, with each occurrence of the marked pair standing out."""
    line: Line = []
    left_to_mark = 0  # symbols of the pair that has begun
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
    """Return the traced words as the tokeniser writes them."""
    return " ".join(phrases.segmented(found, tokenizer) for found in traces)


def approximation_lines(tokenizer: Tokenizer, width: int) -> list[Line]:
    """The warning under a trace, if the table's own tool might segment otherwise."""
    steps = tokenizer.scheme.skipped_steps
    if not steps:
        return []
    return paragraph(f"approximate: without its {enumerated(steps)}", width, "warn")


def result_lines(
    traces: Sequence[Trace], tokenizer: Tokenizer, width: int, restores: bool = True
) -> list[Line]:
    """Lay out the segmented words, and with `restores` the text that they restore to."""
    groups = [[(unit, "accent bold")] for unit in segmented_text(traces, tokenizer).split(" ")]
    notation = tokenizer.notation
    if notation.separator and restores:
        segmented = " ".join(notation.join(found.units) for found in traces)
        restored = restore(segmented, notation.separator)
        groups.append([(" restores to ", "dim")])
        groups += [[(word, "")] for word in restored.split(" ")]
    return wrap(groups, width) + approximation_lines(tokenizer, width)


def _miss_lines(miss: Miss, tokenizer: Tokenizer, width: int) -> list[Line]:
    return paragraph(phrases.miss(miss, tokenizer), width, "dim")


def _chain(found: Trace, tokenizer: Tokenizer, width: int) -> list[Line]:
    """Lay out one word's steps with arrows between them, and then the merges that missed."""

    def steps_with(note: Callable[[int], str]) -> list[Line]:
        return [
            [("→ ", "dim"), *symbol_line(step.symbols, tokenizer), (note(step.rank), "dim")]
            for step in found.steps
        ]

    steps = steps_with(lambda rank: f"  ({phrases.merge(rank, tokenizer)})")
    if any(len(_STEP_INDENT) + width_of(step) > width for step in steps):
        steps = steps_with(lambda rank: f" ({rank + 1:,})")
    if not steps:
        steps = [[("(no merge applies)", "dim")]]
    lines = wrap([symbol_line(found.start, tokenizer), *steps], width, "  ", _STEP_INDENT)
    for miss in found.misses:
        lines += _miss_lines(miss, tokenizer, width)
    return lines


def chain_lines(
    traces: Sequence[Trace], tokenizer: Tokenizer, width: int, restores: bool = True
) -> list[Line]:
    """Lay out the result, the filter's splits, and last the steps, which may not all be in view."""
    if not traces:
        return []
    lines = result_lines(traces, tokenizer, width, restores)
    for found in traces:
        for unit, smaller in found.splits:
            before = phrases.units([unit], tokenizer)
            after = phrases.units(smaller, tokenizer)
            lines += paragraph(f"{before} is split: {after}", width, "second")
    for found in traces:
        lines += _chain(found, tokenizer, width)
    return lines


def step_rows(
    traces: Sequence[Trace], tokenizer: Tokenizer, width: int
) -> list[tuple[Line, int | None]]:
    """Lay out one step to a row, each with its merge's rank."""
    rows: list[tuple[Line, int | None]] = []
    for found in traces:
        rows.append((symbol_line(found.start, tokenizer), None))
        for step in found.steps:
            merge = [(f" {step.rank + 1:,}", "second")]
            if width > _ROOM_FOR_PAIRS:
                merge.insert(0, (f" {tokenizer.alphabet.show(*step.pair)} ", "dim"))
            rows.append((apart(symbol_line(step.symbols, tokenizer), merge, width), step.rank))
        for miss in found.misses:
            rows += [(line, miss.rank) for line in _miss_lines(miss, tokenizer, width)]
    return rows
