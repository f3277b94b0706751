"""The test text and the running text of a tokeniser with ids, as lines."""

from collections.abc import Sequence

from bpelab.codes import Pair
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab_tui.screens.learn.cutter import Cutter, CutWord
from bpelab_tui.screens.trace_rows import symbol_drawer, symbol_line
from bpelab_tui.screens.word_steps import MARGIN, count_wording, lay_out
from bpelab_tui.widgets.spans import Line, wrap
from bpelab_tui.widgets.word_box import NO_STEPS, Steps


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


def traced_steps(
    words: Sequence[CutWord], tokenizer: Tokenizer, is_balanced: bool, width: int
) -> Steps:
    """Lay out each word's merges, the tokens and their ids."""
    if not words:
        return NO_STEPS
    show = tokenizer.alphabet.show
    tokens = [[(show(token), "accent bold")] for word in words for token in word.tokens]
    ids = [[(str(number), "dim")] for word in words for number in word.ids]
    result = wrap([*tokens, [(f" {plural(len(ids), 'id')}:", "dim")], *ids], width - MARGIN)
    steps = [word.steps for word in words]
    return lay_out(steps, result, symbol_drawer(tokenizer), width, count_wording(is_balanced))
