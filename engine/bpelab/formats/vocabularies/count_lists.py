"""The rows of `text count` files: vocabularies and word-count lists."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from bpelab.errors import BpeError, warn
from bpelab.formats.rows import (
    Block,
    Row,
    clean_fields,
    excerpt,
    is_count,
    read_blocks,
    rows_of,
    unexpected,
)
from bpelab.formats.sniff import first_rows
from bpelab.io.stream import MAX_TABLE_BYTES, Stream
from bpelab.words import MAX_COUNT

OVERWRITE_MARK = "#fairseq:overwrite"
_COUNT_TITLE = (
    r"(?i)(?<![a-z])(counts?|cnt|freqs?|frequency|frequencies|occurrences|total|n)(?![a-z])"
)
_SAMPLE_ROWS = 50  # by which the number of columns is told
_NUMERIC_NOTE = r"[\d.e%-]+"  # such as a share, in a third column
_MISSING_NUMBER = r"(?i)nan|n/?a|#n/a|<na>|null|none|nil|-?inf|-+|\?"


class Entry(NamedTuple):
    """A row's fields."""

    text: str
    number: str
    note: str  # the third column, if there is one


def entry_of(row: str, tab_columns: int = 2) -> Entry | None:
    """Split a row, if it is well formed. No unit holds a space, but one may hold or be a tab."""
    if " " in row:
        text, count, *more = [field for field in row.split(" ") if field]
        count, _, note = count.strip("\t").partition("\t")
        if more:
            note = more[0]
            is_known_note = note == OVERWRITE_MARK or re.fullmatch(_NUMERIC_NOTE, note)
            if len(more) > 1 or not is_known_note:
                return None
    else:
        columns = row.rstrip("\t").rsplit("\t", tab_columns - 1)
        if len(columns) < 2:
            return None
        text, count, *more = columns
        note = more[0] if more else ""
    return Entry(text, count, note) if text and is_count(count) else None


def _are_small_counts(texts: list[str]) -> bool:
    """Whether there are texts, and all are whole numbers too short to pass MAX_COUNT."""
    digits = "".join(texts)
    return digits.isascii() and digits.isdigit() and max(map(len, texts)) < len(str(MAX_COUNT))


class CountList:
    """Reads a file's `(text, count)` entries a block at a time, and notes what else it holds."""

    def __init__(
        self, stream: Stream, max_bytes: int = MAX_TABLE_BYTES, is_corpus: bool = False
    ) -> None:
        self.overwrites: set[str] = set()  # the units that have fairseq's mark
        self.has_third_column = False
        self._file = stream.name
        sample = [row.rstrip("\t") for row in islice(first_rows(stream), _SAMPLE_ROWS)]
        # With three tab-separated columns throughout, the count is the middle one.
        has_three = len(sample) > 1 and all(row.count("\t") > 1 for row in sample)
        self._tab_columns = 3 if has_three else 2
        self._may_have_titles = len(sample) > 1
        self._doubtful_titles: Row | None = None
        self._blocks = read_blocks(stream, max_bytes, is_corpus=is_corpus)

    def blocks(self) -> Iterator[list[tuple[str, int]]]:
        """Yield the entries of each block of lines."""
        for block in self._blocks:
            parts = clean_fields(block) or []
            counts = parts[1::2]
            if _are_small_counts(counts):
                self._may_have_titles = False
                yield list(zip(parts[::2], map(int, counts), strict=True))
            else:
                yield list(self._row_by_row(block))
        # Only now, so that a file of another kind gets its error alone.
        if row := self._doubtful_titles:
            place = f"{self._file}, line {row.number}"
            warn(f"{place}: {excerpt(row.text)} has no count, and is left out as a header")

    def _row_by_row(self, block: Block) -> Iterator[tuple[str, int]]:
        for row in rows_of([block]):
            if not row.text.strip("\t"):
                continue
            entry = entry_of(row.text, self._tab_columns)
            may_be_titles = self._may_have_titles
            self._may_have_titles = False
            if entry is None:
                if may_be_titles and self._pass_as_titles(row):
                    continue
                raise unexpected(row, "a word and a whole number", self._file)
            if int(entry.number) > MAX_COUNT:
                raise BpeError("the count is larger than 63 bits hold", self._file, row.number)
            if entry.note == OVERWRITE_MARK:
                self.overwrites.add(entry.text)
            elif entry.note:
                self.has_third_column = True
            yield entry.text, int(entry.number)

    def _pass_as_titles(self, row: Row) -> bool:
        """Whether a first row that has no count names the columns. A doubt earns a warning."""
        names = re.split(r"[ \t]+", row.text.rstrip("\t"), maxsplit=1)
        if len(names) < 2 or re.search(r"\s-?\d", row.text):
            return False
        if re.fullmatch(_MISSING_NUMBER, names[1]):
            return False
        if not re.search(_COUNT_TITLE, names[1]):
            self._doubtful_titles = row
        return True
