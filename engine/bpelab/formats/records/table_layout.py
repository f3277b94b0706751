"""Telling a table's separator, quoting and header from its first lines."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from itertools import islice

from bpelab.formats.records.fields import is_metadata
from bpelab.formats.records.lines import MAX_RECORD_BYTES
from bpelab.io.inputs import COLUMN_NAMES

TAB = "\t"
SEPARATORS = (TAB, "|", ";", ",")  # the rarest in prose comes first, and wins a tie
SELDOM_QUOTED = (TAB, "|")  # tables with these separators are often written with no quoting

Row = list[str]

_SAMPLE_ROWS = 200
_NUMBER = r"\s*[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?\s*"
_NAME = r"[^\W\d][\w.:/()%#-]*(?: [\w()%#-]+){0,2}(?<!\.)"  # up to three words
_LONGEST_NAME = 40
_LEAST_COMMA_CELLS = 3  # that show a writer to quote commas
_QUOTED_CELL = r'"(?:[^"]|"")*+"'


class Quoting(Enum):
    """Whether the quotation marks in a table are CSV's, or belong to the text."""

    CSV = "csv"
    TEXT = "text"
    UNCLEAR = "unclear"  # they enclose some cells that wouldn't need them


def csv_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Parse lines that have lost their line feeds. A fault raises `csv.Error`.

    A separator may end in a space, and then spaces that follow it are dropped.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    return csv.reader(
        (f"{line}\n" for line in lines),
        delimiter=separator[0],
        skipinitialspace=len(separator) > 1,
        strict=True,
    )


def split_row(line: str, separator: str) -> Row:
    """Return the cells of a line in which quotation marks mean nothing."""
    line = line.removesuffix("\r")
    return line.split(separator) if line else []


def quoting_of(
    lines: Sequence[str], separator: str, width: int | None = None, is_start: bool = True
) -> Quoting:
    """Judge a table's lines, whose rows have `width` cells. The last row may be cut off.

    A writer that quotes leaves no mark in a bare cell. It quotes either the cells that need it,
    or a whole column, which can be seen only if the lines are the table's start.
    """
    text = "\n".join(lines) + "\n"
    cell_pattern = re.compile(rf'({_QUOTED_CELL}|[^"{separator}\n]*?)([{separator}]|\r?\n)')
    rows: list[Row] = []
    row: Row = []
    position = 0
    while cell := cell_pattern.match(text, position):
        row.append(cell[1])
        position = cell.end()
        if cell[2] != separator:
            if row != [""]:
                rows.append(row)
            row = []
    rest = text[position:]
    if rest and not re.fullmatch(r'"(?:[^"]|"")*+', rest):
        return Quoting.TEXT
    if not rows or any(len(row) != (width or len(rows[0])) for row in rows):
        return Quoting.TEXT
    quoted = [cell[1:-1] for row in rows for cell in row if cell.startswith('"')]
    if any('"' in cell for cell in quoted):
        return Quoting.CSV
    # Excel quotes each cell that holds a comma, whatever the separator.
    with_commas = [cell[1:-1] for row in rows for cell in row if "," in cell]
    if len(quoted) >= _LEAST_COMMA_CELLS and quoted == with_commas:
        return Quoting.CSV
    # A quotation that runs over two rows looks like one cell with a line feed in it.
    bare_widths = {len(split_row(line, separator)) for line in lines} - {0}
    is_regular_unquoted = bare_widths == {len(rows[0])} != {1}
    if not is_regular_unquoted and any(re.search(rf"[{separator}\r\n]", cell) for cell in quoted):
        return Quoting.CSV
    if is_start and len(rows) > 1:
        for column in zip(*rows, strict=True):
            if all(cell.startswith('"') for cell in column):
                return Quoting.CSV
    return Quoting.UNCLEAR if quoted else Quoting.TEXT


def sample_rows(lines: Sequence[str], separator: str) -> list[Row]:
    """Return the first rows of the lines, as far as they can be parsed."""
    if separator in SELDOM_QUOTED and quoting_of(lines, separator) is not Quoting.CSV:
        parsed: Iterator[Row] = (split_row(line, separator) for line in lines)
    else:
        parsed = csv_rows(lines, separator)
    rows = []
    try:
        for row in islice(filter(None, parsed), _SAMPLE_ROWS):
            rows.append(row)
    except csv.Error:
        pass
    return rows


def columns_named(name: str, row: Row) -> list[int]:
    """Return the indexes of the cells that have this name; failing that, in another case."""
    cells = [cell.strip() for cell in row]
    exact = [index for index, cell in enumerate(cells) if cell == name]
    return exact or [index for index, cell in enumerate(cells) if cell.lower() == name.lower()]


def regularity(rows: Sequence[Row]) -> float:
    """Return the share of the rows that are as wide as the first."""
    return sum(len(row) == len(rows[0]) for row in rows) / len(rows)


def is_numeric(cells: Iterable[str]) -> bool:
    """Whether some cells are filled, and all of those hold a number."""
    filled = [cell for cell in cells if cell.strip()]
    return bool(filled) and all(re.fullmatch(_NUMBER, cell) for cell in filled)


def cells_below(rows: Sequence[Row], index: int) -> list[str]:
    """Return a column's cells in all rows but the first."""
    return [row[index] for row in rows[1:] if index < len(row)]


def are_names(row: Row) -> bool:
    """Whether the cells could name columns. A column of row numbers often has no name."""
    names = [cell.strip() for cell in row if cell.strip()]
    return bool(names) and all(
        len(name) <= _LONGEST_NAME and re.fullmatch(rf"{_NAME}|Unnamed: \d+", name)
        for name in names
    )


def are_positions(row: Row) -> bool:
    """Whether this is the header that pandas gives to nameless columns: `0,1` or `,0,1`."""
    numbers = row[1:] if row[0] == "" else row
    return len(row) > 1 and numbers == [str(index) for index in range(len(numbers))]


def has_sure_header(rows: Sequence[Row]) -> bool:
    """Whether the first row has names that are usual for columns, or that stand above numbers."""
    if are_positions(rows[0]):
        return True
    return are_names(rows[0]) and any(
        name.strip().lower() in COLUMN_NAMES
        or is_metadata(name.strip())
        or is_numeric(cells_below(rows, index))
        for index, name in enumerate(rows[0])
    )


def has_likely_header(rows: Sequence[Row]) -> bool:
    """Whether there is a sure header, or the first row has single words above longer texts."""
    if has_sure_header(rows):
        return True
    below = [cell for row in rows[1:] for cell in row]
    are_words = are_names(rows[0]) and not any(" " in name.strip() for name in rows[0])
    longest_name = max(map(len, rows[0]))
    return are_words and sum(map(len, below)) > longest_name * len(below)
