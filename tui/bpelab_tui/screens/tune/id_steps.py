"""The test text of a tokeniser with ids at a setting, as rows of the Tune screen."""

import heapq
from collections.abc import Sequence

from bpelab.analysis.pruning.words import CutWord
from bpelab.encoding.ids.explanation import merge_states
from bpelab.support.display import plural
from bpelab_tui.screens.tune.id_lists import Tokens
from bpelab_tui.screens.word_steps import MARGIN, Join, WordSteps, lay_out
from bpelab_tui.widgets.spans import Line, paragraph, wrap
from bpelab_tui.widgets.word_box import NO_STEPS, StepRow, Steps
from bpelab_tui.wording.tokens import shown_token


def _word_steps(word: CutWord, tokens: Tokens) -> WordSteps:
    """Return the merges that the setting leaves to a word, each named by the id that it makes."""
    table = tokens.table
    symbols = []  # of each token
    queues = []
    for place, symbol in enumerate(word.merged):
        (_, start), *later = merge_states(symbol)
        symbols.append(start)
        queues.append([(node, place, parts) for node, parts in later if node])
    start = [part for parts in symbols for part in parts]
    joins = []
    # No merge crosses a token's ends, so the next join is the best of each token's next.
    for node, place, parts in heapq.merge(*queues, key=lambda entry: (entry[0].rank, entry[1])):
        symbols[place] = parts
        pair = node.parts[0].text, node.parts[1].text
        name = f"id {table.ids[table.rules.ids[node.text]]}"
        joins.append(Join(None, pair, [part for parts in symbols for part in parts], name=name))
    if word.merged and word.merged[0].origin == "lookup":
        return WordSteps(start, joins, remark="looked up whole")
    return WordSteps(start, joins)


def tried(words: Sequence[CutWord], tokens: Tokens, is_cut_short: bool, width: int) -> Steps:
    """Lay out a text's merges, the words that the setting changes, and its tokens."""

    def groups(rows: Sequence[int], role: str) -> list[Line]:
        return [[("│", "dim"), (tokens.shown(row), role)] for row in rows]

    def draw(symbol: str) -> Line:
        return [(shown_token(tokens.texts, symbol), "")]

    if not words:
        return NO_STEPS
    room = width - MARGIN
    cut = []
    changes = []
    for word in words:
        cut += groups(word.now, "accent bold" if word.now == word.whole else "second bold")
        if word.now != word.whole:
            change = [*groups(word.whole, ""), [(" → ", "dim")], *groups(word.now, "second bold")]
            changes.append(change)
    now = sum(len(word.now) for word in words)
    whole = sum(len(word.whole) for word in words)
    total = plural(now, "token") if now == whole else f"{plural(now, 'token')}, from {whole:,}"
    if is_cut_short:
        total += " in the text's start"
    if len(words) == 1 and changes:
        cut = changes.pop()  # which holds the tokens too
    result = wrap([*cut, [(f"  {total}", "dim")]], room, gap="")
    splits = [line for change in changes for line in wrap(change, room, gap="")]
    steps = [_word_steps(word, tokens) for word in words]
    return lay_out(steps, result, draw, width, splits=splits, shows_end=False)


def failure(message: str, width: int) -> Steps:
    """Lay out why a text has no tokens."""
    return Steps([StepRow(line, None) for line in paragraph(message, width, "bad")], 0)
