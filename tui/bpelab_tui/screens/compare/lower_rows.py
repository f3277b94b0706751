"""The cut text, the costly words and the shared tokens, as lines."""

from collections.abc import Sequence
from itertools import groupby

from bpelab.analysis.compare.cutters import Token, is_partial
from bpelab.support.display import visible_token
from bpelab_tui.screens.compare.findings import Cuts, CutWord, Overlap, Words
from bpelab_tui.screens.compare.names import shortened, widest
from bpelab_tui.widgets.spans import Line, bar, fit, right, width_of
from bpelab_tui.wording import measures
from bpelab_tui.wording.lined_up import BOUNDARY, Cell, shown_token

_LONGEST_NAME = 32  # cells
_LONGEST_RIVAL = 18  # cells of its name
_COUNT_WIDTH = 8  # of a number of tokens in a vocabulary
_SHARE_WIDTH = 8
_TOKEN_WIDTH = 18  # of a column in the list of tokens
_LONGEST_BAR = 30
_CUT = "  tokens"
_BEST = "  at best"


def _name_width(names: Sequence[str], width: int) -> int:
    return min(widest(names), width // 3, _LONGEST_NAME)


def _name_role(is_chosen: bool) -> str:
    return "accent bold" if is_chosen else "dim"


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
            *fit([(shortened(name, name_width), _name_role(name == chosen))], name_width),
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
    """The bars have no colour of their own, which would double what a page costs to send."""
    return [(BOUNDARY.join(map(shown_token, tokens)), "")]


def _cut_word(word: str, tokens: Sequence[Token]) -> Line:
    """The number of tokens, and the tokens; after the word itself, if they don't show it."""
    line = [(f" {len(tokens):>2} ", "bold")]
    is_spelled = word.encode() in b"".join(token.data for token in tokens)
    if not is_spelled or any(is_partial(token.data) for token in tokens):
        line.append((f"{visible_token(word)} ", "second"))
    return line + _between_bars(tokens)


def _best_cut(word: CutWord) -> Line:
    return [(f" {len(word.rival_tokens):>2} ", "bold"), *_between_bars(word.rival_tokens)]


class WordLines:
    """The costly words' tokens, each beside those of the best rival.

    Numbers and the rivals' names keep their width. The two cuts share the rest by their needs.
    """

    def __init__(self, found: Words) -> None:
        self._words = words = found.words
        self._has_rivals = len(found.names) > 1
        self._extra_width = widest(["extra", *(f"{word.cost.extra:,}" for word in words)])
        self._count_width = 2 + widest(["count", *(f"{word.cost.occurrences:,}" for word in words)])
        self._rival_width = min(widest(word.rival for word in words), _LONGEST_RIVAL)
        self._cuts = [_cut_word(word.cost.word, word.tokens) for word in words]
        self._best_cuts = list(map(_best_cut, words))
        self._cut_width = max(map(width_of, [[(_CUT, "")], *self._cuts])) + 1
        self._best_width = max(map(width_of, [[(_BEST, "")], *self._best_cuts]))

    def _lay_out(self, numbers: Line, cut: Line, best: Line, rival: str, width: int) -> Line:
        if not self._has_rivals:
            return [*numbers, *cut]
        rival_width = min(self._rival_width, width // 5)
        room = max(0, width - self._extra_width - self._count_width - rival_width - 1)
        cut_width = min(self._cut_width, max(room - self._best_width, room * 3 // 5))
        best_width = min(self._best_width, room - cut_width)
        name = f" {shortened(rival, rival_width)}"
        return [*numbers, *fit(cut, cut_width), *fit(best, best_width), (name, "dim")]

    def header(self, width: int) -> Line:
        """Draw the columns' names."""
        numbers = [
            right("extra", self._extra_width, "dim"),
            right("count", self._count_width, "dim"),
        ]
        return self._lay_out(numbers, [(_CUT, "dim")], [(_BEST, "dim")], "", width)

    def line(self, index: int, width: int) -> Line:
        """Draw one word."""
        word = self._words[index]
        numbers = [
            right(f"{word.cost.extra:,}", self._extra_width, "bold"),
            right(f"{word.cost.occurrences:,}", self._count_width),
        ]
        return self._lay_out(numbers, self._cuts[index], self._best_cuts[index], word.rival, width)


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
                    *fit([(shortened(label, label_width), "")], label_width),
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
