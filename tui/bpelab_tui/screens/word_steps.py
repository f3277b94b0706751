"""A word's merges, one to a row, whatever the scheme.

Each row has the word before a merge, with the pair that joins in brackets. A symbol stays in the
column of its first letter:

    b  e [s  t]   merge  1  s t → st    seen 8×
    b [e  st]     merge  2  e st → est  seen 7×
    b  est        merge 10  b e comes too late: merge 2 was first
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bpelab.codes import Pair
from bpelab_tui.widgets.spans import Line, fit, right, width_of, wrap
from bpelab_tui.widgets.word_box import StepRow, Steps

DrawSymbol = Callable[[str], Line]

MARGIN = 1  # the cell before a word, for a bracket; the lines of a result leave it free too

_JOINING = "accent bold"
_SYMBOLS_BEFORE_PAIR = 2  # that a word which is too long for its row still shows


class Join(NamedTuple):
    """A merge that fired, and the word's symbols after it."""

    rank: int | None  # from 0; None if the table in view doesn't list it
    pair: Pair
    symbols: Sequence[str]
    frequency: int = 0  # when it was learned; 0 if that isn't known
    name: str = ""  # what stands for the number of a merge that has no rank


class LateMerge(NamedTuple):
    """A merge whose pair stood in the word, until the merge `winner` took one of its symbols."""

    rank: int
    pair: Pair
    winner: int


class WordSteps(NamedTuple):
    """A word's way from its first symbols."""

    start: Sequence[str]
    joins: Sequence[Join]
    late: Sequence[LateMerge] = ()
    remark: str = "no merge applies"  # for a word without joins


class _Placed(NamedTuple):
    """A symbol in a row."""

    letter: int  # the place of its first letter in the word
    line: Line  # with its bracket, if it has one
    width: int
    opens: bool
    closes: bool


class _Detail(NamedTuple):
    """How much a row says."""

    gap: int | None  # the fewest cells between symbols; None if they aren't lined up
    has_words: bool  # "merge" before the number, and the pair's result
    has_count: bool
    has_pair: bool


_DETAILS = (  # from the widest
    _Detail(2, True, True, True),
    _Detail(2, False, True, True),
    _Detail(1, False, True, True),
    _Detail(1, False, False, True),
    _Detail(1, False, False, False),
    _Detail(None, False, False, False),
)


def _joined_at(before: Sequence[str], after: Sequence[str]) -> set[int]:
    """Find the places in `before` of each pair's first symbol."""
    places = set()
    at = 0
    for symbol in after:
        if symbol != before[at]:
            places.add(at)
            at += 1
        at += 1
    return places


def _results(word: WordSteps) -> Iterator[tuple[Pair, str]]:
    """Yield each pair with the symbol that it makes, which need not be spelled as the two are."""
    before = word.start
    for join in word.joins:
        yield join.pair, join.symbols[min(_joined_at(before, join.symbols))]
        before = join.symbols


def _placed_rows(word: WordSteps, draw: DrawSymbol) -> list[list[_Placed]]:
    """Return the word before each merge, and at the end."""
    states = [word.start, *(join.symbols for join in word.joins)]
    drawn = {symbol: draw(symbol) for symbol in {each for state in states for each in state}}
    widths = {symbol: width_of(line) for symbol, line in drawn.items()}
    letters = list(range(len(word.start)))
    rows = []
    for before, after in zip(states, [*states[1:], states[-1]], strict=True):
        firsts = _joined_at(before, after)
        row = []
        for at, symbol in enumerate(before):
            line = drawn[symbol]
            opens = at in firsts
            closes = at - 1 in firsts
            if opens or closes:
                line = [(text, _JOINING) for text, _ in line]
                line = [("[", _JOINING), *line] if opens else [*line, ("]", _JOINING)]
            row.append(_Placed(letters[at], line, widths[symbol], opens, closes))
        rows.append(row)
        letters = [placed.letter for placed in row if not placed.closes]
    return rows


def _columns(rows: Sequence[Sequence[_Placed]], gap: int) -> list[int]:
    """Return the cell at which each letter's column starts."""
    reaches: list[set[tuple[int, int]]] = [set() for _ in rows[0]]
    for row in rows:
        for left, placed in pairwise(row):
            brackets = left.closes + placed.opens
            reaches[placed.letter].add((left.letter, left.width + max(gap, brackets)))
    columns: list[int] = []
    for from_left in reaches:
        columns.append(
            max((columns[letter] + cells for letter, cells in from_left), default=MARGIN)
        )
    return columns


def _lined_up(row: Sequence[_Placed], columns: Sequence[int]) -> Line:
    line: Line = []
    end = 0
    for placed in row:
        start = columns[placed.letter]
        line += [(" " * (start - placed.opens - end), ""), *placed.line]
        end = start + placed.width + placed.closes
    return line


def _packed(row: Sequence[_Placed], room: int) -> Line:
    """Draw a row with single spaces. If it is too long, it starts just before its pair."""
    first = 0
    if sum(placed.width + 1 + placed.opens + placed.closes for placed in row) > room + 1:
        pair_at = next((at for at, placed in enumerate(row) if placed.opens), 0)
        first = max(0, pair_at - _SYMBOLS_BEFORE_PAIR)
        while first < pair_at and sum(p.width + 1 for p in row[first : pair_at + 2]) + 3 > room:
            first += 1
    line: Line = [("…", "dim")] if first else []
    for placed in row[first : first + room // 2 + 2]:  # each takes two cells or more
        line += [*placed.line, (" ", "")]
    return line[:-1]


def _text(symbols: Sequence[str], draw: DrawSymbol) -> str:
    return " ".join("".join(text for text, _ in draw(symbol)) for symbol in symbols)


class _Layout:
    """The columns that all the words of a text share, with as much detail as the width allows."""

    def __init__(
        self, words: Sequence[WordSteps], draw: DrawSymbol, width: int, counted_as: str
    ) -> None:
        self._words = words
        self._draw = draw
        self._width = width
        self._counted_as = counted_as
        self._placed = [_placed_rows(word, draw) for word in words]
        self._joins = [join for word in words for join in word.joins]
        self._results = {pair: made for word in words for pair, made in _results(word)}
        late = [merge for word in words for merge in word.late]
        ranks = [join.rank or 0 for join in self._joins] + [merge.rank for merge in late]
        self._digits = len(f"{max(ranks, default=0) + 1:,}")
        most_letters = max(len(word.start) for word in words)
        for detail in _DETAILS:
            self._detail = detail
            may_fit = detail.gap is None or most_letters * (1 + detail.gap) <= width
            if may_fit and self._measure():
                break

    def _measure(self) -> bool:
        """Work the columns out for the present detail, and say whether they fit."""
        detail = self._detail
        joins = self._joins
        self._number_width = max((len(self._number(j.rank, j.name)) for j in joins), default=0)
        self._pair_width = max((width_of(self._pair(join)) for join in joins), default=0)
        self._count_width = len(f"{max((join.frequency for join in joins), default=0):,}")
        room = self._width - max((width_of(self._note(join)) for join in joins), default=0)
        if detail.gap is None:
            self._left_width = max(room, 0)
            self._lines = [[_packed(row, room) for row in rows] for rows in self._placed]
            return True
        columns = [_columns(rows, detail.gap) for rows in self._placed]
        ends = (
            starts[row[-1].letter] + row[-1].width + 1
            for rows, starts in zip(self._placed, columns, strict=True)
            for row in rows
        )
        self._left_width = max(ends)
        if self._left_width > room:
            return False
        self._lines = [
            [_lined_up(row, starts) for row in rows]
            for rows, starts in zip(self._placed, columns, strict=True)
        ]
        return True

    def _number(self, rank: int | None, name: str = "") -> str:
        if rank is None:
            return name
        number = f"{rank + 1:>{self._digits},}"
        return f"merge {number}" if self._detail.has_words else number

    def _pair(self, join: Join) -> Line:
        line = [(_text(join.pair, self._draw), "")]
        if self._detail.has_words and join.rank is not None:
            line.append((f" → {_text([self._results[join.pair]], self._draw)}", "dim"))
        return line

    def _note(self, join: Join) -> Line:
        detail = self._detail
        margin = "  " if detail.has_pair else " "
        line = [
            (margin, ""),
            right(self._number(join.rank, join.name), self._number_width, "second"),
        ]
        if detail.has_pair:
            line += [("  ", ""), *fit(self._pair(join), self._pair_width)]
        if detail.has_count and join.frequency:
            count = f"{join.frequency:>{self._count_width},}"
            line.append((f"  {self._counted_as.format(count)}", "dim"))
        return line

    def _late_note(self, late: LateMerge) -> Line | None:
        """Say in the notes' column why a merge didn't fire, if there is room."""
        number = [("  ", ""), right(self._number(late.rank), self._number_width, "dim")]
        pair = _text(late.pair, self._draw)
        reason = f"{pair} comes too late: merge {late.winner + 1:,} was first"
        for text in (reason, f"{pair}: too late, after {late.winner + 1:,}", f"{pair}: too late"):
            note = [*number, (f"  {text}", "dim")]
            if self._left_width + width_of(note) <= self._width:
                return note
        return None

    def _beside(self, left: Line, note: Line) -> Line:
        return [*fit(left, self._left_width), *note]

    def late_rows(self, merges: Sequence[LateMerge]) -> list[StepRow]:
        """Give merges that came too late rows of their own."""
        rows = []
        for late in merges:
            if note := self._late_note(late):
                rows.append(StepRow(self._beside([], note), late.rank))
            else:
                parts = [
                    f"merge {late.rank + 1:,}",
                    f"({_text(late.pair, self._draw)})",
                    "comes too late:",
                ]
                parts += [f"merge {late.winner + 1:,}", "was first"]
                lines = wrap(([(part, "dim")] for part in parts), self._width - MARGIN)
                rows += [StepRow([(" " * MARGIN, ""), *line], late.rank) for line in lines]
        return rows

    def word_rows(self, place: int) -> tuple[list[StepRow], Sequence[LateMerge]]:
        """Return a word's rows, and those of its late merges that they don't name."""
        word = self._words[place]
        *befores, last = self._lines[place]
        rows = [
            StepRow(self._beside(line, self._note(join)), join.rank)
            for line, join in zip(befores, word.joins, strict=True)
        ]
        if word.late and (note := self._late_note(word.late[0])):
            return [*rows, StepRow(self._beside(last, note), word.late[0].rank)], word.late[1:]
        remark = [(f"  {word.remark}", "dim")]
        if not word.joins and self._left_width + width_of(remark) <= self._width:
            last = self._beside(last, remark)
        return [*rows, StepRow(last, None)], word.late


def count_wording(is_balanced: bool) -> str:
    """Return how a merge's count is put. A weighted one is not how often the pair was seen."""
    return "count {}" if is_balanced else "seen {}×"


def lay_out(
    words: Sequence[WordSteps],
    result: Sequence[Line],
    draw: DrawSymbol,
    width: int,
    counted_as: str = "count {}",
    splits: Sequence[Line] = (),
    shows_end: bool = True,
) -> Steps:
    """Lay out one word's merges and then the result, or the result and then several words'.

    `splits` say what becomes of the merged symbols, and so stand between the merges and the result.
    Without `shows_end`, a single word goes from its last merge straight to those.
    """
    results = [StepRow([(" " * MARGIN, ""), *line], None) for line in result]
    between = [StepRow([(" " * MARGIN, ""), *line], None) for line in splits]
    words = [word for word in words if word.start]
    if not words:
        return Steps([*results, *between], 0)
    layout = _Layout(words, draw, width, counted_as)
    if len(words) == 1 and results:
        rows, late = layout.word_rows(0)
        joins = words[0].joins
        if joins and rows[-1].rank is None and (len(joins[-1].symbols) == 1 or not shows_end):
            rows.pop()  # the result says the same
        rows += [*layout.late_rows(late), *between, *results]
        return Steps(rows, len(rows) - 1)
    rows = [*results, *between]
    for place in range(len(words)):
        own, late = layout.word_rows(place)
        rows += [*own, *layout.late_rows(late)]
    return Steps(rows, 0)
