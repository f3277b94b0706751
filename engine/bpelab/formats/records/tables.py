"""CSV and TSV."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from bpelab.errors import BpeError, warn
from bpelab.formats.records import table_layout as layout
from bpelab.formats.records.fields import Field, Records, field_needed
from bpelab.formats.records.lines import SAMPLE_BYTES, read_lines, sample_lines, too_long
from bpelab.formats.records.table_layout import TAB, Quoting, Row
from bpelab.io.stream import Stream
from bpelab.support.display import plural

_SEPARATOR_LINE = r"sep=(.)\r?"  # Excel's way to name the separator
_MOST_TITLE_LINES = 10
_QUOTING_LINES = 1000  # by which the quoting of a table that may have none is judged

NumberedRows = Iterator[tuple[int, Row]]  # each with the line that it starts on


def _line_end_of(head: bytes) -> str:
    """Return what ends the lines. Some spreadsheets write a carriage return alone."""
    lone_returns = head.count(b"\r") - head.count(b"\r\n")
    is_first = bool(re.match(rb"[^\r\n]*\r(?!\n)", head))
    return "\r" if is_first and lone_returns > head.count(b"\n") else "\n"


def _title_lines(lines: list[str], field: str | None) -> int:
    """Count the lines, such as a title, that come before a header with this field in it."""
    if field is None or field.isdigit():
        return 0
    for place, line in enumerate(lines[: _MOST_TITLE_LINES + 1]):
        for separator in layout.SEPARATORS:
            for row in layout.sample_rows([line], separator):
                is_header = place == 0 or (len(row) > 1 and layout.are_names(row))
                if is_header and layout.columns_named(field, row):
                    return place
    return 0


def _best_separator(lines: list[str], field: str | None, usual: str) -> str:
    """Return the separator that gives `field` a column, and the most rows of one width.

    With `usual`, a table may have a single column.
    """

    def merit(separator: str) -> tuple[bool, bool, bool, float]:
        rows = layout.sample_rows(lines, separator)
        if not rows:
            return False, False, separator == usual, 0
        has_field = field is not None and bool(layout.columns_named(field, rows[0]))
        # Commas in a .tsv file are its text's, unless they separate names.
        may_separate = usual != TAB or separator == TAB or layout.has_sure_header(rows)
        if len(rows[0]) > 1 and may_separate:
            return has_field, True, separator == usual == TAB, layout.regularity(rows)
        return has_field, False, separator == usual, 0

    best = max(layout.SEPARATORS, key=merit)
    rows = layout.sample_rows(lines[:1], best)
    # A header that was typed as `id, text` shows that those spaces aren't part of the cells.
    if best != TAB and rows and len(rows[0]) > 1 and layout.has_sure_header(rows):
        is_spaced = all(cell.startswith(" ") for cell in rows[0][1:])
        return f"{best} " if is_spaced else best
    return best


class TableReader:
    """Reads CSV and TSV. A field is a name in the header, or a column's number from 1.

    `usual` is the separator that the file's name suggests.
    """

    def __init__(self, stream: Stream, field: str | None, usual: str) -> None:
        self._stream = stream
        self._line_end = _line_end_of(stream.peek(SAMPLE_BYTES))
        lines = sample_lines(stream, self._line_end)
        named = re.fullmatch(_SEPARATOR_LINE, lines[0])
        self._skipped_lines = 1 if named else _title_lines(lines, field)
        self._has_title = not named and any(map(str.strip, lines[: self._skipped_lines]))
        lines = lines[self._skipped_lines :]
        self._separator = named[1] if named else _best_separator(lines, field, usual)
        self.sample = layout.sample_rows(lines, self._separator)
        self.is_spaced = len(self._separator) > 1  # a space follows each separator
        self.format = "TSV" if self._separator == TAB else "CSV"

    @property
    def names(self) -> list[str]:
        """The cells of the first row, as names."""
        return [cell.strip() for cell in self.sample[0]] if self.sample else []

    def fields(self) -> list[Field]:
        """Return the columns that hold more than numbers, and leave the stream unread."""
        if not self.sample:
            next(self._rows(), None)  # raises the fault that left the sample empty
            return []
        has_header = layout.has_likely_header(self.sample)
        fields = []
        for index, name in enumerate(self.names):
            cells = layout.cells_below(self.sample, index)
            if not has_header:
                cells.insert(0, name)
            # Where numbers are names, none is left for a column without a name.
            if layout.is_numeric(cells) or (not name and layout.are_positions(self.sample[0])):
                continue
            is_named = has_header and name and self.names.count(name) == 1
            example = next(filter(None, cells), "")
            fields.append(Field.of(name if is_named else str(index + 1), example))
        return fields

    def _column_of(self, field: str, first_row: Row) -> tuple[int, bool]:
        """Return the field's index, and whether the first row is a header."""
        file = self._stream.name
        names = [cell.strip() for cell in first_row]
        is_number = bool(re.fullmatch(r"[0-9]{1,9}", field))
        named = layout.columns_named(field, first_row)
        if named and layout.are_positions(first_row):
            warn(f"{file}: its header counts from 0, so '{field}' is column {named[0] + 1}")
            return named[0], True
        if named and not is_number:  # any other number in the first row is data
            if len(named) > 1:
                raise field_needed(f"several columns are named '{field}'", self.fields(), file)
            return named[0], True
        if not is_number or not 1 <= int(field) <= len(names):
            raise field_needed(f"there is no column '{field}'", self.fields(), file)
        has_header = layout.has_sure_header(self.sample or [first_row])
        if has_header:
            warn(f"{file}: the first row is taken for a header, and left out")
        elif self.sample and layout.has_likely_header(self.sample):
            warn(f"{file}: the first row is read as text; if it is a header, name the column")
        return int(field) - 1, has_header

    def records(self, field: str) -> Iterator[Records]:
        """Yield each row's text. Blank lines are not rows."""
        file = self._stream.name
        rows = self._rows()
        first = next(rows, None)
        if first is None:
            return
        first_line, first_row = first
        index, has_header = self._column_of(field, first_row)
        if self._has_title:
            warn(f"{file}: left out what comes before the header on line {first_line}")
        if not has_header:
            rows = chain([first], rows)
        elif len(first_row) > 1:
            rows = _without_repeated_headers(rows, first_row, file)
        for line, row in rows:
            if len(row) != len(first_row):
                if not "".join(row).strip():
                    continue
                reason = f"the row has {plural(len(row), 'column')}"
                raise BpeError(f"{reason}, but the first has {len(first_row)}", file, line)
            yield Records.one(row[index], file, line)

    def _rows(self) -> NumberedRows:
        lines = islice(read_lines(self._stream, self._line_end), self._skipped_lines, None)
        read = self._bare_rows if self._separator in layout.SELDOM_QUOTED else self._quoted_rows
        return ((line, row) for line, row in read(lines, self._skipped_lines + 1) if row)

    def _quoted_rows(self, lines: Iterator[str], first_line: int) -> NumberedRows:
        """Yield the rows of text that is quoted as CSV is."""
        lines_taken = 0

        def counted() -> Iterator[str]:
            nonlocal lines_taken
            for text in lines:
                lines_taken += 1
                yield text

        line = first_line
        try:
            for row in layout.csv_rows(counted(), self._separator):
                yield line, row
                line = first_line + lines_taken
        except csv.Error as error:
            raise _bad_row(error, self._stream.name, line) from error

    def _bare_rows(self, lines: Iterator[str], first_line: int) -> NumberedRows:
        """Yield rows that may not be quoted. That is judged where the first quotation mark is."""
        line = first_line
        for text in lines:
            if '"' in text:
                break
            yield line, layout.split_row(text, self._separator)
            line += 1
        else:
            return
        ahead = [text, *islice(lines, _QUOTING_LINES)]
        quoting = layout.quoting_of(
            ahead, self._separator, len(self.names), is_start=line <= first_line + 1
        )
        if quoting is Quoting.CSV:
            yield from self._quoted_rows(chain(ahead, lines), line)
            return
        if quoting is Quoting.UNCLEAR:
            place = f"{self._stream.name}, line {line}"
            warn(f"{place}: the quotation marks around a cell are taken to be part of its text")
        for number, text in enumerate(chain(ahead, lines), line):
            yield number, layout.split_row(text, self._separator)


def _without_repeated_headers(rows: NumberedRows, header: Row, file: str) -> NumberedRows:
    """Leave out the headers of the later files in tables that were joined, as by `cat`."""
    first_name, *other_names = header
    repeats = 0
    first_repeat = 0
    for line, row in rows:
        # A byte-order mark before the first cell keeps its quotation marks from being parsed.
        if (
            row[-1] == header[-1]
            and row[1:] == other_names
            and row[0].strip('\ufeff"') == first_name
        ):
            repeats += 1
            first_repeat = first_repeat or line
        else:
            yield line, row
    if repeats:
        copies = plural(repeats, "repeat")
        warn(f"{file}: left out {copies} of the header, from line {first_repeat} on")


def _bad_row(error: csv.Error, file: str, line: int) -> BpeError:
    """Put the csv module's error in plain words."""
    if "field limit" in str(error):
        return too_long(file, line)
    if "end of data" in str(error):
        return BpeError("a quotation mark opens a cell, and none closes it", file, line)
    if "expected after" in str(error):
        return BpeError("a quoted cell goes on after its closing quotation mark", file, line)
    if "new-line" in str(error):
        return BpeError("a cell holds a carriage return, but isn't quoted", file, line)
    return BpeError(f"the row is garbled ({error})", file, line)
