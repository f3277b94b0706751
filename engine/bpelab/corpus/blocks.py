"""Cutting a corpus into blocks that end between words."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bpelab.errors import warn
from bpelab.io.encodings import refuse_binary
from bpelab.io.inputs import PLAIN
from bpelab.io.stream import CHUNK, Path, Stream, open_each
from bpelab.kernels.rules import LINE_SEPARATORS, MAX_WORD_BYTES

# What ends a line for a kernel, other than LF.
_LINE_BREAKS = (b"\r", *(separator.encode() for separator in LINE_SEPARATORS))
_MAX_CHARACTER_BYTES = 4
_UTF8_CHARACTER = rb"(?s).[\x80-\xbf]*"
_SEGMENTED_GROWTH = 8  # how many times longer its separators may make a word


class Block(NamedTuple):
    """A part of a corpus that a kernel can take by itself."""

    data: bytes
    position: int  # the number of bytes before it in its stream
    mid_line: bool  # its line goes on in the next block, with a word
    more_ready: bool  # there is a next block, and reading it won't wait
    is_gap: bool = False  # it only prolongs a run of spaces between two words of a line


def as_text(streams: Iterable[Stream], field: str | None) -> Iterator[Stream]:
    """Yield the inputs as plain text: with records, the text of their `field`.

    With no field a text file is plain, whatever it looks like. Archives and Parquet can't be.
    """
    source = None
    first_plain = None
    for stream in streams:
        stream.peek(1)  # the first read finds any container
        if not stream.container and field in (None, PLAIN):
            first_plain = first_plain or stream.name
            yield stream
            continue
        from bpelab.formats.records.reading import RecordSource
        from bpelab.formats.records.text import text_streams

        source = source or RecordSource(field)
        yield from text_streams(source, stream)
    if first_plain and source and source.guesses:
        warn(f"read {first_plain} as plain text, among records; a glob can leave it out")


def _after_last_break(data: bytes, columns: bool) -> int:
    """Return the position after the last line break, or tab between columns; 0 if there is none."""
    breaks = (*_LINE_BREAKS, b"\t") if columns else _LINE_BREAKS
    return max((data.rfind(mark) + len(mark) for mark in breaks if mark in data), default=0)


def _cut_in_line(data: bytes, columns: bool, separator: str | None) -> tuple[int, bool]:
    """Return the last place to cut text that has no LF, and whether its line goes on there.

    The place is 0 if there is none yet.
    """
    after_break = _after_last_break(data, columns)
    words = data.rstrip(b" ")
    if separator:  # hide the spaces inside segmented words
        words = words.replace(f"{separator} ".encode(), f"{separator}_".encode())
    last_word_start = words.rfind(b" ") + 1
    if last_word_start > after_break:
        return last_word_start, True
    if after_break:
        return after_break, False
    if not words:  # spaces that start a line all stay, so they can be cut anywhere
        return len(data), False
    longest_word = MAX_WORD_BYTES * _SEGMENTED_GROWTH if separator else MAX_WORD_BYTES
    if len(words) > longest_word + _MAX_CHARACTER_BYTES:
        # Cut between characters, so that a kernel refuses the word for its length.
        last_character = re.findall(_UTF8_CHARACTER, data[-_MAX_CHARACTER_BYTES:])[-1]
        return len(data) - len(last_character), False
    return 0, False


def _skip_spaces(stream: Stream) -> tuple[int, bytes]:
    """Read past a run of spaces. Return its length, and what was read beyond it."""
    spaces = 0
    while chunk := stream.read():
        beyond = chunk.lstrip(b" ")
        spaces += len(chunk) - len(beyond)
        if beyond:
            return spaces, beyond
    return spaces, b""


def blocks(stream: Stream, columns: bool = False, separator: str | None = None) -> Iterator[Block]:
    """Cut a stream into blocks: whole lines where possible, and otherwise whole words.

    With `separator`, the units of a segmented word stay together. An overlong word ends up in a
    block, for a kernel to refuse.
    """
    line_ends = (b"\r", b"\n", b"\t") if columns else (b"\r", b"\n")
    position = 0
    rest = b""  # what came after the latest cut
    read_ahead = b""  # what came after a run of spaces that was skipped
    while chunk := read_ahead or stream.read():
        read_ahead = b""
        if position == 0 and not rest and stream.is_file_start and not stream.is_extracted:
            refuse_binary(chunk, stream.name)
        mid_line = False
        skipped_spaces = 0
        if cut := chunk.rfind(b"\n") + 1:
            data = b"".join([rest, memoryview(chunk)[:cut]])
            rest = chunk[cut:]
        else:
            rest += chunk
            if len(rest) < CHUNK:
                continue
            cut, mid_line = _cut_in_line(rest, columns, separator)
            if not cut and rest.endswith(b"  "):
                # One word, then spaces. What follows them decides whether they count as one, and
                # may be far off, so they are counted and not kept.
                cut = len(rest)
                skipped_spaces, read_ahead = _skip_spaces(stream)
                mid_line = bool(read_ahead) and not read_ahead.startswith(line_ends)
            if not cut:
                continue
            data = rest[:cut]
            rest = rest[cut:]
        yield Block(data, position, mid_line, stream.more_ready())
        position += len(data)
        for done in range(0, skipped_spaces, CHUNK):
            spaces = b" " * min(CHUNK, skipped_spaces - done)
            yield Block(spaces, position, mid_line, stream.more_ready(), is_gap=mid_line)
            position += len(spaces)
    if rest:
        yield Block(rest, position, mid_line=False, more_ready=False)


def text_to_segment(block: Block, columns: bool) -> bytes:
    """Return the block's text, with the spaces at a cut between two words reduced to one.

    A kernel would take them for the spaces at a line's end, which all stay.
    """
    if block.is_gap:
        return b""
    if not (block.mid_line and block.data.endswith(b"  ")):
        return block.data
    words = block.data.rstrip(b" ")
    spaces_start_line = not words or words.endswith(_LINE_BREAKS)
    spaces_start_column = columns and words.endswith(b"\t")
    if spaces_start_line or spaces_start_column:
        return block.data
    return words + b" "


def read_lines(
    paths: Iterable[Path], encoding: str | None, longest: int, field: str | None = None
) -> Iterator[str]:
    """Yield the files' lines for showing, read as they are asked for and cut at `longest` bytes."""
    for stream in as_text(open_each(paths, encoding), field):
        rest = b""
        while chunk := stream.read():
            *lines, rest = (rest + chunk).split(b"\n")
            rest = rest[:longest]
            for line in lines:
                yield line[:longest].decode(errors="ignore").rstrip("\r")
        if rest:
            yield rest.decode(errors="ignore")
