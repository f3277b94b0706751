"""Sending only the cells that changed. Textual resends every region that a widget refreshes."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rich.color import Color, ColorSystem
from rich.style import Style
from textual.strip import Strip

from bpelab.support.display import char_width, is_invisible

# Parameters of SGR, the sequence that sets colours and attributes.
_RESET = "0"
_BOLD = "1"
_UNDERLINE = "4"
_REVERSE = "7"
_DEFAULT_INK = "39"
_DEFAULT_PAPER = "49"
_GREY_INK = "90"
_INK_TO_PAPER = 10  # among the 16 colours, red ink is 31 and red paper 41


class Patch(NamedTuple):
    """A part of one row of the screen, and the cell where it starts."""

    x: int
    y: int
    strip: Strip


class Look(NamedTuple):
    """A cell's attributes and colours, as SGR parameters. A blank has no ink: any will do."""

    flags: str = ""
    ink: str | None = None
    paper: str = _DEFAULT_PAPER

    def after(self, old: "Look | None") -> tuple[str, "Look"]:
        """Return the shortest sequence that gives this look, and the terminal's look then."""
        codes: list[str | None] = []
        if old is None or old.flags != self.flags:
            codes = [_RESET, self.flags]
            old = Look(self.flags, _DEFAULT_INK)
        new = Look(self.flags, self.ink or old.ink, self.paper)
        if new.ink != old.ink:
            codes.append(new.ink)
        if new.paper != old.paper:
            codes.append(new.paper)
        return f"\x1b[{';'.join(filter(None, codes))}m" if codes else "", new


class Cell(NamedTuple):
    """A character with its combining marks. The right half of a wide one has no text."""

    text: str
    look: Look


_BLANK = Cell(" ", Look())
_UNKNOWN = Cell("?", Look("unknown"))  # equal to no cell that is ever wanted
_SKIP = 6  # moving the cursor costs about as much as resending this many cells
_BOX_DRAWING = range(0x2500, 0x2580)
_BLOCKS = range(0x2580, 0x25A0)
_BRAILLE = range(0x2800, 0x2900)
_ARROWS_TO_SHAPES = range(0x2190, 0x25FD)
_LATIN = range(0x300)
_FIRST_SPACING_MARK = "\u0903"
_LEFT_TO_RIGHT_MARK = "\u200e"
_REORDERED_CLASSES = ("R", "AL", "AN")  # of Unicode's: right-to-left letters, and Arabic digits
_ASCII: dict[int, str | int] = {
    **dict.fromkeys(_BOX_DRAWING, "+"),
    **dict.fromkeys(_BLOCKS, "#"),
    **dict.fromkeys(_BRAILLE, "*"),
    **str.maketrans("╸─━│┃┊╎▏▕▁▔\u2800▸‹›→←↑↓●•·…␣◌−↵≡×", "--=||:!||__ ><>><^vOo-~_o-$=x"),
}


def move_to(x: int, y: int) -> str:
    """Return the sequence that puts the cursor on a cell, counted from 0."""
    return f"\x1b[{y + 1};{x + 1}H"


@lru_cache(4096)
def _is_doubtful(text: str) -> bool:
    """Say whether terminals disagree on the width of a cell's text, as for emoji and marks."""
    text = text.removesuffix(_LEFT_TO_RIGHT_MARK)
    if len(text) > 1:
        return True
    code = ord(text)
    if code in _LATIN or code in _ARROWS_TO_SHAPES or code in _BRAILLE:
        return False
    return unicodedata.category(text).startswith(("M", "S", "C"))


def _continues(cell: Cell) -> bool:
    """Say whether a cell must be sent together with the one to its left.

    That is so for the right half of a wide character, and for a spacing mark, which some terminals
    store with its base.
    """
    return not cell.text or (
        cell.text >= _FIRST_SPACING_MARK and unicodedata.category(cell.text[0]) == "Mc"
    )


def _add_marks(cells: list[Cell], marks: str) -> None:
    """Put combining marks on the last character of `cells`, unless that is a border."""
    if cells:
        last = -1 if cells[-1].text else -2
        base = cells[last]
        if ord(base.text[0]) not in _BOX_DRAWING:
            cells[last] = Cell(base.text + marks, base.look)


@lru_cache(4096)
def _is_right_to_left(text: str) -> bool:
    """Say whether a cell's text is one that some terminals lay out from right to left."""
    return bool(text) and unicodedata.bidirectional(text[0]) in _REORDERED_CLASSES


def _fenced(row: list[Cell]) -> list[Cell]:
    """Close each run of right-to-left text with a left-to-right mark, which takes no cell.

    A terminal that reorders text would otherwise take two such runs and all between them for one:
    tokens, counts and borders. Now it turns each run round in its own cells. A mark in the first
    cell keeps the row as a whole from being turned.
    """
    turns = [_is_right_to_left(cell.text) for cell in row]
    if not any(turns):
        return row
    fenced = row.copy()
    for x, (cell, is_turned) in enumerate(zip(row, turns, strict=True)):
        ends_run = is_turned and not (x + 1 < len(row) and turns[x + 1])
        if ends_run or (x == 0 and not is_turned):
            fenced[x] = Cell(cell.text + _LEFT_TO_RIGHT_MARK, cell.look)
    return fenced


def _changed_runs(row: list[Cell], sent: list[Cell]) -> list[range]:
    """Find the columns to send. Changes that lie close together make one run."""
    runs: list[range] = []
    end = 0
    for x, (cell, old) in enumerate(zip(row, sent, strict=True)):
        if cell == old or x < end:
            continue
        start = x
        while start > 0 and (_continues(row[start]) or _continues(sent[start])):
            start -= 1
        end = x + 1
        while end < len(row) and _continues(row[end]):
            end += 1
        if runs and start - runs[-1].stop <= _SKIP:
            start = runs.pop().start
        runs.append(range(start, end))
    return runs


class Painter:
    """Holds the screen that is wanted and the one that was sent. Frames between are never sent."""

    def __init__(self, colours: ColorSystem | None, is_ascii: bool) -> None:
        self._colours = colours
        self._is_ascii = is_ascii
        self._wanted: list[list[Cell]] = []
        self._sent: list[list[Cell]] = []
        self._touched: set[int] = set()  # the rows that may differ from those that were sent
        self._has_right_to_left = False  # in any text so far
        self._cells = lru_cache(4096)(self._cells_of)
        self._look = lru_cache(1024)(self._look_of)
        self._switch = lru_cache(1024)(Look.after)

    def _colour_code(self, colour: Color | None, is_ink: bool) -> str:
        if colour is None or self._colours is None:
            return _DEFAULT_INK if is_ink else _DEFAULT_PAPER
        return ";".join(colour.downgrade(self._colours).get_ansi_codes(is_ink))

    def _look_of(self, style: Style) -> Look:
        ink = self._colour_code(style.color, is_ink=True)
        paper = self._colour_code(style.bgcolor, is_ink=False)
        if ink != _DEFAULT_INK and ink.isdigit() and str(int(ink) + _INK_TO_PAPER) == paper:
            ink = _GREY_INK  # two near shades fell on one of the 16 colours
        flags = {_BOLD: style.bold, _UNDERLINE: style.underline, _REVERSE: style.reverse}
        return Look(";".join(code for code, is_on in flags.items() if is_on), ink, paper)

    def _cells_of(self, text: str, style: Style | None) -> tuple[str, tuple[Cell, ...]]:
        """Split a text into its leading marks, which belong to the cell before, and its cells."""
        look = self._look(style or Style.null())
        blank = Cell(" ", look if look.flags else Look(paper=look.paper))
        leading_marks = ""
        cells: list[Cell] = []
        if not text.isascii() and any(map(_is_right_to_left, text)):
            self._has_right_to_left = True
        for char in text.translate(_ASCII) if self._is_ascii else text:
            width = char_width(char)
            if char == " ":
                cells.append(blank)
            elif is_invisible(char):  # pasted into an input, which shows its value as it is
                cells += [Cell("?", look)] * width
            elif width == 2:
                cells += [Cell(char, look), Cell("", look)]
            elif width == 1:
                cells.append(Cell(char, look))
            elif cells:
                _add_marks(cells, char)
            else:
                leading_marks += char
        return leading_marks, tuple(cells)

    def _put(self, x: int, row: list[Cell], strip: Strip) -> None:
        """Lay a strip over a row. What is left of a wide character cut in half becomes a blank."""
        cells: list[Cell] = []
        for segment in strip:
            leading_marks, own_cells = self._cells(segment.text, segment.style)
            if leading_marks:
                _add_marks(cells, leading_marks)
            cells += own_cells
        size = min(strip.cell_length, len(row) - x)
        if size <= 0:
            return
        end = x + size
        if len(cells) > size and not cells[size].text:
            cells[size - 1] = Cell(" ", cells[size].look)
        if not row[x].text:
            row[x - 1] = Cell(" ", row[x].look)
        if end < len(row) and not row[end].text:
            row[end] = Cell(" ", row[end].look)
        row[x:end] = cells[:size] + [_BLANK] * (size - len(cells))

    def forget(self) -> None:
        """Stop relying on what the terminal shows, so that the next difference is all of it."""
        self._sent = [[_UNKNOWN] * len(row) for row in self._wanted]
        self._touched = set(range(len(self._wanted)))

    def take(self, patches: Iterable[Patch], width: int, height: int) -> None:
        """Lay patches over the wanted screen, which starts blank when its size changes."""
        if len(self._wanted) != height or (height and len(self._wanted[0]) != width):
            self._wanted = [[_BLANK] * width for _ in range(height)]
            self.forget()
        for x, y, strip in patches:
            if y < height:
                self._put(x, self._wanted[y], strip)
                self._touched.add(y)

    def difference(self) -> str:
        """Return what turns the sent screen into the wanted one, which then counts as sent."""
        output: list[str] = []
        current: Look | None = None
        for y in sorted(self._touched):
            row = _fenced(self._wanted[y]) if self._has_right_to_left else self._wanted[y]
            sent = self._sent[y]
            if row == sent:
                continue
            for run in _changed_runs(row, sent):
                is_placed = False
                for x in run:
                    text, look = row[x]
                    if not text:
                        continue
                    if not is_placed:
                        output.append(move_to(x, y))
                    if look is not current:
                        sequence, current = self._switch(look, current)
                        output.append(sequence)
                    is_placed = text.isascii() or not _is_doubtful(text)
                    if not is_placed:
                        # Clear the cells first and place the next one afresh: then the rest of the
                        # row is right, whatever width the terminal gives this text.
                        is_wide = x + 1 < len(row) and not row[x + 1].text
                        output.append("  " if is_wide else " ")
                        output.append(move_to(x, y))
                    output.append(text)
            self._sent[y] = row.copy()
        self._touched.clear()
        return "".join(output)
