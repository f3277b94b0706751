"""A test word's trace, as lines."""

from collections.abc import Sequence

from bpelab.codes import Pair
from bpelab.corpus.restoring import restore
from bpelab.encoding.trace import Trace, trace
from bpelab.encoding.vocabulary_filter import VocabularyFilter
from bpelab.support.display import enumerated, visible_symbol
from bpelab.tokenizer import Tokenizer
from bpelab_tui.screens.word_steps import (
    MARGIN,
    DrawSymbol,
    Join,
    LateMerge,
    WordSteps,
    count_wording,
    lay_out,
)
from bpelab_tui.widgets.spans import Line, paragraph, wrap
from bpelab_tui.widgets.word_box import NO_STEPS, StepRow, Steps
from bpelab_tui.wording import phrases

_MOST_WORDS = 60
_LONGEST_WORD = 300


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
        first, *others = restored.split(" ")
        groups.append([(" restores to ", "dim"), (visible_symbol(first), "")])
        groups += [[(visible_symbol(word), "")] for word in others]
    return wrap(groups, width) + approximation_lines(tokenizer, width)


def symbol_drawer(tokenizer: Tokenizer) -> DrawSymbol:
    """Return what draws a single symbol of this tokeniser."""
    return lambda symbol: symbol_line([symbol], tokenizer)


def word_steps(found: Trace, counts: Sequence[int] = ()) -> WordSteps:
    """Return a trace as the steps to draw. `counts` are those of all the merges, if known."""
    joins = [
        Join(step.rank, step.pair, step.symbols, counts[step.rank] if counts else 0)
        for step in found.steps
    ]
    late = [LateMerge(miss.rank, miss.pair, miss.winner.rank) for miss in found.misses]
    return WordSteps(found.start, joins, late)


def trace_steps(
    traces: Sequence[Trace],
    tokenizer: Tokenizer,
    width: int,
    restores: bool = True,
    is_balanced: bool = True,
) -> Steps:
    """Lay out the merges, the result and the filter's splits."""
    if not traces:
        return NO_STEPS
    splits = []
    for found in traces:
        for unit, smaller in found.splits:
            before = phrases.units([unit], tokenizer)
            after = phrases.units(smaller, tokenizer)
            splits += paragraph(f"{before} is split: {after}", width - MARGIN, "second")
    result = result_lines(traces, tokenizer, width - MARGIN, restores)
    words = [word_steps(found, tokenizer.codes.frequencies) for found in traces]
    draw = symbol_drawer(tokenizer)
    return lay_out(words, result, draw, width, count_wording(is_balanced), splits)


def step_rows(traces: Sequence[Trace], tokenizer: Tokenizer, width: int) -> Sequence[StepRow]:
    """Lay out the merges alone, one to a row."""
    words = [word_steps(found, tokenizer.codes.frequencies) for found in traces]
    return lay_out(words, [], symbol_drawer(tokenizer), width).rows
