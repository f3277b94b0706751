"""One text as several tokenisers cut it, one under another, with the boundaries lined up.

│un│believ│able│
│un│believable │

A space in a token is `␣`, so blank cells are only padding. Each place in the text has one column.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from bpelab.analysis.compare.alignment import token_ends
from bpelab.analysis.compare.cutters import Token
from bpelab.support.display import char_width, visible_token

BOUNDARY = "│"
LONGEST_TEXT = 2000  # characters; lining up takes time by the square of this
_NARROWEST = 3  # cells of a line: a boundary and a wide character
_SECOND_HALF = ""  # the cell behind a wide character


class Cell(NamedTuple):
    """A cell of the terminal."""

    text: str
    is_boundary: bool = False
    is_shared: bool = False  # a boundary that every tokeniser has


class _Stretch(NamedTuple):
    """The tokens between two places in the text: one, with any that stand for no text."""

    start: int
    end: int
    cells: list[Cell]


_BLANK = Cell(" ")
_GOES_ON = Cell("…", is_boundary=True, is_shared=True)
_OWN_BOUNDARY = Cell(BOUNDARY, is_boundary=True)


def shown_token(token: Token) -> str:
    """A token's text, in which nothing looks like a boundary."""
    return visible_token(token.text).replace(BOUNDARY, "\\u2502")


def _cells_of(token: Token) -> list[Cell]:
    texts: list[str] = []
    base = 0  # the cell that combining marks join
    for char in shown_token(token):
        if width := char_width(char):
            base = len(texts)
            texts += [char, _SECOND_HALF][:width]
        elif texts:
            texts[base] += char
        else:
            texts.append(f"◌{char}")
    return list(map(Cell, texts))


def _stretches(tokens: Sequence[Token], text: str) -> list[_Stretch]:
    stretches: list[_Stretch] = []
    start = 0
    waiting: list[Cell] = []  # of tokens that stand for no text; they go with the next
    for token, end in zip(tokens, token_ends(tokens, text), strict=True):
        waiting += [_OWN_BOUNDARY, *_cells_of(token)]
        if end > start:
            stretches.append(_Stretch(start, end, waiting[1:]))
            start = end
            waiting = []
    if stretches:
        stretches[-1].cells.extend(waiting)
    elif waiting:
        stretches.append(_Stretch(0, max(1, len(text.encode())), waiting[1:]))
    return stretches


def _columns(rows: Sequence[list[_Stretch]]) -> dict[int, int]:
    """The column of each place where a token ends: the first that leaves room for all before it."""
    columns = {0: 0}
    previous = 0
    for stretch in sorted((each for row in rows for each in row), key=lambda each: each.end):
        needed = columns[stretch.start] + len(stretch.cells) + 1
        columns[stretch.end] = max(needed, columns.get(stretch.end, columns[previous] + 1))
        previous = stretch.end
    return columns


class LinedUp:
    """The rows of cells, which can be wrapped to any width."""

    def __init__(self, text: str, cuts: Sequence[Sequence[Token]]) -> None:
        rows = [_stretches(tokens, text) for tokens in cuts]
        columns = _columns(rows)
        ends = [{columns[stretch.end] for stretch in row} for row in rows if row]
        self._shared = {0, *set.intersection(*ends)} if ends else {0}
        self._last_column = max(columns.values())
        self._rows = []
        for row in rows:
            cells = [_BLANK] * (self._last_column + 1)
            for stretch in row:
                left, right = columns[stretch.start], columns[stretch.end]
                cells[left + 1 : left + 1 + len(stretch.cells)] = stretch.cells
                for column in (left, right):
                    cells[column] = Cell(BOUNDARY, True, column in self._shared)
            self._rows.append(cells)

    def _boundaries_at(self, column: int) -> int:
        return sum(cells[column].is_boundary for cells in self._rows)

    def _spans(self, width: int) -> Iterator[tuple[int, int]]:
        """Yield each line's first and last column, which is where most rows have a boundary."""
        start = 0
        while self._last_column - start >= width:
            end = start + width - 1
            if end not in self._shared:  # its cell is left for the second half of a wide character
                near = range(end - 1, start + width // 2, -1)
                end = max(near, key=self._boundaries_at, default=end - 1)
            yield start, end
            start = end
        yield start, self._last_column

    def wrapped(self, width: int) -> list[list[list[Cell]]]:
        """Blocks of at most `width` cells, each with a row for every tokeniser.

        A row starts with a boundary, or in its place with a sign that a token goes on.
        """

        def part(cells: list[Cell], start: int, end: int) -> list[Cell]:
            first, *others = cells[start : end + 1]
            if not first.is_boundary:
                goes_on = any(cell.is_boundary for cell in islice(cells, start, None))
                first = _GOES_ON if goes_on else _BLANK
            if others and others[0].text == _SECOND_HALF:
                others[0] = _BLANK
            return [first, *others]

        spans = self._spans(max(width, _NARROWEST))
        return [[part(cells, start, end) for cells in self._rows] for start, end in spans]
