"""A corpus as blocks that end between words."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bpelab.errors import BpeError
from bpelab.io.encodings import decode_utf8, refuse_binary
from bpelab.io.stream import (
    CHUNK,
    Path,
    Span,
    Stream,
    open_stream,
)
from bpelab.kernels.rules import (
    DROPOUT_LIMIT,
    ENDERS,
    MAX_DROPOUT_CHARACTERS,
    MAX_WORD_BYTES,
    word_pattern,
)

_ENDER_BYTES = tuple(ender.encode() for ender in ENDERS)
_TOO_LONG = "a word is longer than 1 MiB: is this text with no spaces or line ends?"


class Block(NamedTuple):
    """A part of a corpus that a kernel can take by itself."""

    data: bytes
    position: int  # bytes before it
    mid_line: bool  # its line goes on in the next block, with a word
    more_ready: bool  # there is a next block, and reading it won't wait
    is_gap: bool = False  # it only prolongs a run of spaces between two words of a line


class BadBlock(Exception):
    """A kernel refused this block; `explain` says why, once the line number is known."""

    def __init__(self, block: Block, by_dropout: bool = False) -> None:
        self.block = block
        self.by_dropout = by_dropout

    def explain(self, stream: Stream, lines_before: int) -> BpeError:
        line = 1 + lines_before + _lines_before(stream.span)
        try:
            text = decode_utf8(self.block.data, stream.name, line, is_corpus=True)
        except BpeError as error:
            return error
        words = word_pattern().finditer(text)
        if self.by_dropout:
            reason = DROPOUT_LIMIT
            starts = (word.start() for word in words if len(word[0]) > MAX_DROPOUT_CHARACTERS)
        else:
            reason = _TOO_LONG
            starts = (word.start() for word in words if len(word[0].encode()) > MAX_WORD_BYTES)
        return BpeError(reason, stream.name, line + text.count("\n", 0, next(starts, 0)))


def _lines_before(span: Span | None) -> int:
    if span is None:
        return 0
    with open_stream(Span(span.path, 0, span.start)) as stream:
        return sum(chunk.count(b"\n") for chunk in iter(stream.read, b""))


def _cut_in_line(data: bytes, columns: bool, separator: str | None) -> tuple[int, bool]:
    """The last place to cut a line that has no LF yet, and whether the line goes on there."""
    breaks = (b"\r", *_ENDER_BYTES, *([b"\t"] if columns else []))
    after_break = max((data.rfind(end) + len(end) for end in breaks if end in data), default=0)
    words = data.rstrip(b" ")
    if separator:  # hide the spaces inside segmented words
        words = words.replace(f"{separator} ".encode(), f"{separator}_".encode())
    before_word = words.rfind(b" ") + 1
    if after_break or before_word:
        return max(after_break, before_word), before_word > after_break
    if not words:  # they start a line, so they all stay
        return len(data), False
    if len(words) > MAX_WORD_BYTES * (8 if separator else 1) + 4:
        # Cut between characters, to be refused.
        return len(data) - len(re.findall(rb"(?s).[\x80-\xbf]*", data[-4:])[-1]), False
    return 0, False


def _skip_spaces(stream: Stream) -> tuple[int, bytes]:
    """Read past a run of spaces. Returns its length, and what was read beyond it."""
    spaces = 0
    while chunk := stream.read():
        beyond = chunk.lstrip(b" ")
        spaces += len(chunk) - len(beyond)
        if beyond:
            return spaces, beyond
    return spaces, b""


def blocks(stream: Stream, columns: bool = False, separator: str | None = None) -> Iterator[Block]:
    """Whole lines where possible. With `separator`, the units of a segmented word stay together.

    An overlong word ends up in a block, for a kernel to refuse.
    """
    line_ends = (b"\r", b"\n", b"\t") if columns else (b"\r", b"\n")
    rest, ahead, position = b"", b"", 0
    while chunk := ahead or stream.read():
        ahead = b""
        if position == 0 and not rest and not (stream.span and stream.span.start):
            refuse_binary(chunk, stream.name)
        mid_line = False
        spaces = 0
        if cut := chunk.rfind(b"\n") + 1:
            data, rest = b"".join([rest, memoryview(chunk)[:cut]]), chunk[cut:]
        else:
            rest += chunk
            if len(rest) < CHUNK:
                continue
            cut, mid_line = _cut_in_line(rest, columns, separator)
            if not cut and rest.endswith(b"  "):
                # One word, then spaces. What follows them decides whether they count as one, and
                # may be far off, so they are counted and not kept.
                cut = len(rest)
                spaces, ahead = _skip_spaces(stream)
                mid_line = bool(ahead) and not ahead.startswith(line_ends)
            if not cut:
                continue
            data, rest = rest[:cut], rest[cut:]
        yield Block(data, position, mid_line, stream.more_ready())
        position += len(data)
        for done in range(0, spaces, CHUNK):
            data = b" " * min(CHUNK, spaces - done)
            yield Block(data, position, mid_line, stream.more_ready(), is_gap=mid_line)
            position += len(data)
    if rest:
        yield Block(rest, position, False, False)


def closed(block: Block, columns: bool) -> bytes:
    """The block's text for segmenting alone: spaces at a cut in mid-line count as one."""
    if block.is_gap:
        return b""
    if not (block.mid_line and block.data.endswith(b"  ")):
        return block.data
    words = block.data.rstrip(b" ")
    at_line_start = not words or words.endswith((b"\r", *_ENDER_BYTES))
    return block.data if at_line_start or (columns and words.endswith(b"\t")) else words + b" "


def read_lines(paths: Iterable[Path], encoding: str | None, longest: int) -> Iterator[str]:
    """Lines for showing, read as they are asked for and cut at `longest` bytes."""
    for path in paths:
        with open_stream(path, encoding) as stream:
            rest = b""
            while chunk := stream.read():
                *lines, rest = (rest + chunk).split(b"\n")
                rest = rest[:longest]
                yield from (line[:longest].decode(errors="ignore").rstrip("\r") for line in lines)
            if rest:
                yield rest.decode(errors="ignore")
