"""The test text and the running text of a tokeniser with ids, as lines."""

from collections.abc import Sequence

from bpelab.codes import Pair
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab_tui.screens.learn.cutter import Cutter, CutWord, LearnedStep
from bpelab_tui.screens.trace_rows import symbol_line
from bpelab_tui.widgets.spans import Line, width_of, wrap

_STEP_INDENT = "  "


def running_text(
    lines: Sequence[str],
    cutter: Cutter,
    tokenizer: Tokenizer,
    marked: Pair | None,
    width: int,
    height: int,
) -> list[Line]:
    """Lay out lines of the corpus as they are cut now, until `height` rows are full."""
    rows: list[Line] = []
    pair = cutter.as_tokens(marked)
    for line in lines:
        words = [symbol_line(tokens, tokenizer, pair, "·") for tokens in cutter.tokens(line)]
        rows += wrap(words, width, indent=" ")
        if len(rows) >= height:
            break
    return rows


def _chain(word: CutWord, tokenizer: Tokenizer, width: int) -> list[Line]:
    """Lay out one word's steps, with arrows between them."""

    def drawn(step: LearnedStep, names_pair: bool) -> Line:
        note = f" ({step.rank + 1:,})"
        if names_pair:
            note = f"  (merge {step.rank + 1:,}: {tokenizer.alphabet.show(*step.pair)})"
        return [("→ ", "dim"), *symbol_line(step.tokens, tokenizer), (note, "dim")]

    steps = [drawn(step, True) for step in word.steps]
    if any(len(_STEP_INDENT) + width_of(step) > width for step in steps):
        steps = [drawn(step, False) for step in word.steps]
    return wrap([symbol_line(word.start, tokenizer), *steps], width, "  ", _STEP_INDENT)


def traced_lines(words: Sequence[CutWord], tokenizer: Tokenizer, width: int) -> list[Line]:
    """Lay out the tokens, their ids, and the way of each word in which a learned merge fires."""
    if not words:
        return []
    show = tokenizer.alphabet.show
    tokens = [[(show(token), "accent bold")] for word in words for token in word.tokens]
    ids = [[(str(number), "dim")] for word in words for number in word.ids]
    lines = wrap([*tokens, [(f" {plural(len(ids), 'id')}:", "dim")], *ids], width)
    for word in words:
        if word.steps:
            lines += _chain(word, tokenizer, width)
    return lines
