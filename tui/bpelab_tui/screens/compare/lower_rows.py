"""The cut text, the costly words and the shared tokens, as lines."""

from collections.abc import Sequence
from itertools import groupby

from bpelab.analysis.compare.cutters import Token, is_partial
from bpelab.support.display import text_width, visible, visible_token
from bpelab_tui.screens.compare.findings import Cuts, CutWord, Overlap, Words
from bpelab_tui.widgets.spans import Line, bar, fit, right
from bpelab_tui.wording import measures
from bpelab_tui.wording.lined_up import BOUNDARY, Cell, shown_token

_EXTRA_WIDTH = 7
_COUNT_WIDTH = 8
_SHARE_WIDTH = 8
_TOKEN_WIDTH = 18  # of a column in the list of tokens
_LONGEST_BAR = 30


def _name_width(names: Sequence[str], width: int) -> int:
    return min(max((text_width(visible(name)) for name in names), default=0), width // 3)


def _role_of(cell: Cell) -> str:
    if not cell.is_boundary:
        return ""
    return "dim" if cell.is_shared else "accent"


def cut_lines(cuts: Cuts, chosen: str, width: int) -> list[Line]:
    """Each tokeniser's name, length and tokens, in as many blocks as the text needs."""
    if not any(cuts.lengths.values()):
        return []
    name_width = _name_width(list(cuts.lengths), width)
    length_width = len(f"{max(cuts.lengths.values()):,}") + 1
    labels = [
        [
            *fit([(name, "accent bold" if name == chosen else "dim")], name_width),
            right(f"{length:,}", length_width, "bold"),
            ("*" if name in cuts.lossy else " ", "warn"),
        ]
        for name, length in cuts.lengths.items()
    ]
    lines: list[Line] = []
    for block in cuts.lined_up.wrapped(width - name_width - length_width - 1):
        if lines and len(labels) > 1:
            lines.append([])
        for label, cells in zip(labels, block, strict=True):
            runs = groupby(cells, _role_of)
            lines.append([*label, *(("".join(c.text for c in run), role) for role, run in runs)])
    return lines


def _between_bars(tokens: Sequence[Token]) -> Line:
    spans = [span for token in tokens for span in ((BOUNDARY, "accent"), (shown_token(token), ""))]
    return spans[1:]


def word_heading(words: Words, width: int) -> Line:
    """The heading of the costly words."""
    line = [right("extra", _EXTRA_WIDTH, "dim"), right("count", _COUNT_WIDTH, "dim")]
    if len(words.names) == 1:
        return [*line, ("  tokens", "dim")]
    return [*fit([*line, ("  tokens", "dim")], _best_column(width)), ("  at best", "dim")]


def _best_column(width: int) -> int:
    """Where the best rival's tokens start."""
    return (width + _EXTRA_WIDTH + _COUNT_WIDTH) // 2


def _cut_word(word: str, tokens: Sequence[Token]) -> Line:
    """The number of tokens, and the tokens; after the word itself, if they don't show it."""
    line = [(f" {len(tokens):>2} ", "bold")]
    is_spelled = word.encode() in b"".join(token.data for token in tokens)
    if not is_spelled or any(is_partial(token.data) for token in tokens):
        line.append((f"{visible_token(word)} ", "second"))
    return line + _between_bars(tokens)


def word_line(word: CutWord, width: int) -> Line:
    """A costly word's tokens, beside those of the best rival."""
    cost = word.cost
    line = [
        right(f"{cost.extra:,}", _EXTRA_WIDTH, "bold"),
        right(f" {cost.occurrences:,}", _COUNT_WIDTH),
        *_cut_word(cost.word, word.tokens),
    ]
    if not word.rival:
        return line
    best = [(f" {len(word.rival_tokens):>2} ", "bold"), *_between_bars(word.rival_tokens)]
    return [*fit(line, _best_column(width)), *best, (f" {word.rival}", "dim")]


class OverlapLines:
    """How many of one tokeniser's tokens each other has, and below that a list of tokens."""

    def __init__(self, overlap: Overlap, list_title: str, width: int) -> None:
        shared, chosen = overlap.shared, overlap.chosen
        pairs = zip(overlap.names, shared.pairs[chosen], strict=True)
        counts = [(f"in {name}", count) for at, (name, count) in enumerate(pairs) if at != chosen]
        counts += [("in all", len(shared.in_all)), ("in no other", len(shared.own[chosen]))]
        label_width = _name_width([label for label, _ in counts], width * 3 // 2)
        room = min(width - label_width - _COUNT_WIDTH - _SHARE_WIDTH - 1, _LONGEST_BAR)
        self._head: list[Line] = []
        for label, count in counts:
            share = count / max(1, shared.pairs[chosen][chosen])
            self._head.append(
                [
                    *fit([(label, "")], label_width),
                    right(f"{count:,}", _COUNT_WIDTH),
                    right(measures.share(share), _SHARE_WIDTH, "dim"),
                    (f" {bar(share, room)}" if count and room > 0 else "", "second"),
                ]
            )
        self._head.append([(list_title, "dim")])
        self._tokens = overlap.listed
        self._across = max(1, width // _TOKEN_WIDTH)
        self._width = width // self._across

    def __len__(self) -> int:
        return len(self._head) + -(-len(self._tokens) // self._across)

    def line(self, index: int, width: int) -> Line:
        """Draw one line."""
        if index < len(self._head):
            return self._head[index]
        start = (index - len(self._head)) * self._across
        tokens = self._tokens[start : start + self._across]
        cells = (fit([(visible_token(token), "")], self._width - 1) for token in tokens)
        return [span for cell in cells for span in (*cell, (" ", ""))]
