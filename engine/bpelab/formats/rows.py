"""The lines and fields of tables and vocabularies, whose symbols may be or hold any whitespace."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bpelab.errors import BpeError
from bpelab.io.encodings import decode_utf8
from bpelab.io.stream import MAX_TABLE_BYTES, Stream

MAX_LINE_BYTES = 4 << 20  # room for two symbols as long as the longest word
_USUAL_LINE_BYTES = 4096  # within which nearly every file has its first line end
_MAX_COUNT_DIGITS = 39  # `int` is slow on very long numbers
_EXCERPT_START = 30  # characters of a long row that a message quotes,
_EXCERPT_END = 10  # from each end


class Block(NamedTuple):
    """A run of a file's lines, without their line ends."""

    first: int  # the number of its first line, from 1
    lines: list[str]


class Row(NamedTuple):
    """A line that isn't blank."""

    number: int
    text: str  # without the spaces and CR that an editor leaves
    line: str  # as it is in the file


def split_lines(text: str) -> list[str]:
    """Split text into lines. They end at LF alone, unless the text has none and uses CR."""
    return text.split("\r" if "\r" in text and "\n" not in text else "\n")


def _line_end(stream: Stream) -> bytes:
    """Return what ends the stream's lines: LF, unless it has only CR."""
    if b"\n" in stream.peek(_USUAL_LINE_BYTES):
        return b"\n"
    head = stream.peek(MAX_LINE_BYTES)
    return b"\r" if b"\r" in head and b"\n" not in head else b"\n"


def _all_chunks(chunks: Iterable[bytes], line_end: bytes, max_lines: int, file: str) -> list[bytes]:
    """Count the lines before any is parsed: as objects they take many times the memory."""
    kept = []
    lines = 0
    for chunk in chunks:
        lines += chunk.count(line_end)
        if lines > max_lines:
            raise BpeError(f"more than {max_lines:,} lines, the limit for this kind of file", file)
        kept.append(chunk)
    return kept


def read_blocks(
    stream: Stream,
    max_bytes: int = MAX_TABLE_BYTES,
    max_lines: int | None = None,
    is_corpus: bool = False,
) -> Iterator[Block]:
    """Yield the stream's lines, about a chunk at a time, so that memory doesn't grow with it.

    Runs that are wholly blank are counted, but not yielded. With `is_corpus`, the advice for
    bytes that aren't UTF-8 is to use --encoding.
    """
    line_end = _line_end(stream)
    chunks: Iterable[bytes] = stream.chunks(max_bytes)
    if max_lines is not None:
        chunks = _all_chunks(chunks, line_end, max_lines, stream.name)
    number = 1
    unfinished = b""
    for chunk in chunks:
        if len(unfinished) + len(chunk.partition(line_end)[0]) > MAX_LINE_BYTES:
            reason = f"the line is longer than {MAX_LINE_BYTES >> 20} MiB"
            raise BpeError(f"{reason}, the limit for this kind of file", stream.name, number)
        data, has_end, unfinished = (unfinished + chunk).rpartition(line_end)
        if not has_end:
            continue
        if data.translate(None, b" \r\n"):
            text = decode_utf8(data.replace(line_end, b"\n"), stream.name, number, is_corpus)
            yield Block(number, text.split("\n"))
        number += data.count(line_end) + 1
    if unfinished:
        yield Block(number, [decode_utf8(unfinished, stream.name, number, is_corpus)])


def numbered_rows(lines: Iterable[str], first: int = 1) -> Iterator[tuple[int, str]]:
    """Yield the lines that aren't blank, without the spaces and CR that an editor leaves."""
    for number, line in enumerate(lines, first):
        if row := line.rstrip("\r ").lstrip(" "):
            yield number, row


def rows_of(blocks: Iterable[Block]) -> Iterator[Row]:
    """Yield the blocks' lines that aren't blank."""
    for first, lines in blocks:
        for number, text in numbered_rows(lines, first):
            yield Row(number, text, lines[number - first])


def unexpected(row: Row, expected: str, file: str) -> BpeError:
    """Make the error for a row of the wrong shape. It quotes the row with all its whitespace."""
    found = excerpt(row.line.removesuffix("\r"))
    return BpeError(f"expected {expected}, but found {found}", file, row.number)


def fields(row: str) -> list[str]:
    """Split a row into its fields. A tab separates only in a line with no space."""
    if " " in row:
        return [field for field in row.split(" ") if field]
    return row.rstrip("\t").split("\t")


def clean_fields(lines: list[str]) -> list[str] | None:
    """Return all the fields, if each line is just two and a space: the fast way for most files."""
    rows = list(filter(None, lines))
    # One split then gives two fields and a line feed for each row: a b \n c d.
    text = " \n ".join(rows)
    parts = text.split(" ")
    has_two_in_each_row = len(parts) == 3 * len(rows) - 1 and set(parts[2::3]) <= {"\n"}
    if not has_two_in_each_row or "\r" in text or "" in parts:
        return None
    del parts[2::3]
    return parts


def is_count(text: str) -> bool:
    """Whether the text is a whole number in ASCII digits."""
    return text.isascii() and text.isdigit() and len(text) <= _MAX_COUNT_DIGITS


def excerpt(row: str) -> str:
    """Quote a row for a message, with escapes for what can't be seen. A long one keeps its ends."""
    if len(row) > _EXCERPT_START + _EXCERPT_END:
        row = f"{row[:_EXCERPT_START]}…{row[-_EXCERPT_END:]}"
    return repr(row)
