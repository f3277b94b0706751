"""The lines and fields of tables and vocabularies, whose symbols may be or hold any whitespace."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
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
    """A run of a file's lines."""

    first: int  # the number of its first line, from 1
    text: str  # with LF between the lines; an object for each would slow the reading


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
            yield Block(number, text)
        number += data.count(line_end) + 1
    if unfinished:
        yield Block(number, decode_utf8(unfinished, stream.name, number, is_corpus))


def _trimmed(line: str) -> str:
    return line.rstrip("\r ").lstrip(" ")


def numbered_rows(lines: Iterable[str], first: int = 1) -> Iterator[tuple[int, str]]:
    """Yield the lines that aren't blank, without the spaces and CR that an editor leaves."""
    for number, line in enumerate(lines, first):
        if row := _trimmed(line):
            yield number, row


def _rows(lines: Iterable[str], first: int) -> Iterator[Row]:
    for number, line in enumerate(lines, first):
        if text := _trimmed(line):
            yield Row(number, text, line)


def rows_of(blocks: Iterable[Block]) -> Iterator[Row]:
    """Yield the blocks' lines that aren't blank."""
    for block in blocks:
        yield from _rows(block.text.split("\n"), block.first)


def leading_rows(block: Block, count: int) -> Iterator[Row]:
    """Yield the block's first `count` rows, without splitting the rest of it."""
    lines = (line[0] for line in re.finditer("(?m)^.*", block.text))
    return islice(_rows(lines, block.first), count)


def rest_after(block: Block, row: Row) -> Block:
    """Return the part of the block that follows one of its rows."""
    passed = row.number - block.first + 1
    rest = block.text.split("\n", passed)[passed:]
    return Block(row.number + 1, "".join(rest))


def unexpected(row: Row, expected: str, file: str) -> BpeError:
    """Make the error for a row of the wrong shape. It quotes the row with all its whitespace."""
    found = excerpt(row.line.removesuffix("\r"))
    return BpeError(f"expected {expected}, but found {found}", file, row.number)


def fields(row: str) -> list[str]:
    """Split a row into its fields. A tab separates only in a line with no space."""
    if " " in row:
        return [field for field in row.split(" ") if field]
    return row.rstrip("\t").split("\t")


def clean_fields(block: Block) -> list[str] | None:
    """Return all the fields, if each line is just two and a space: the fast way for most files."""
    text = re.sub("\n\n+", "\n", block.text).strip("\n")
    rows = text.count("\n") + 1
    # One split then gives two fields and a line feed for each row: a b \n c d.
    parts = text.replace("\n", " \n ").split(" ")
    has_two_in_each_row = len(parts) == 3 * rows - 1 and parts[2::3].count("\n") == rows - 1
    if not has_two_in_each_row or "\r" in text or not all(parts):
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
