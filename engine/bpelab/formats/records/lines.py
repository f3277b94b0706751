"""The lines of a file of records, within a limit on their length."""

from collections.abc import Iterator
from itertools import chain

from bpelab.errors import BpeError
from bpelab.io.encodings import decode_utf8
from bpelab.io.stream import Stream

MAX_RECORD_BYTES = 128 << 20
SAMPLE_BYTES = 1 << 16  # by which a file's format and fields are judged


def too_long(file: str, line: int) -> BpeError:
    """Make the error for a record that passes the limit."""
    return BpeError(f"a record is longer than {MAX_RECORD_BYTES >> 20} MiB, the limit", file, line)


def read_lines(stream: Stream, end: str = "\n", keeps_ends: bool = False) -> Iterator[str]:
    """Yield the stream's lines, each without `end` unless `keeps_ends`."""
    return chain.from_iterable(read_line_lists(stream, end, keeps_ends))


def read_line_lists(
    stream: Stream, end: str = "\n", keeps_ends: bool = False
) -> Iterator[list[str]]:
    """Yield the same lines in lists, one for each read that ends any."""
    line = 1
    unfinished = bytearray()
    while chunk := stream.read():
        finished, found, rest = chunk.rpartition(end.encode())
        if found:
            unfinished += finished
            lines = decode_utf8(bytes(unfinished), stream.name, line, is_corpus=True).split(end)
            unfinished.clear()
            yield [text + end for text in lines] if keeps_ends else lines
            line += len(lines)
        unfinished += rest
        if len(unfinished) > MAX_RECORD_BYTES:
            raise too_long(stream.name, line)
    if unfinished:
        yield [decode_utf8(bytes(unfinished), stream.name, line, is_corpus=True)]


def first_line(stream: Stream, limit: int = SAMPLE_BYTES) -> bytes:
    """Return the first line, or `limit` bytes of it, and leave it unread.

    It doesn't wait for a second line, so that a pipe can be answered line by line.
    """
    head = stream.peek_ready(1)
    while b"\n" not in head and len(head) < limit:
        longer = stream.peek_ready(len(head) + 1)
        if len(longer) == len(head):
            break
        head = longer
    return head[:limit].partition(b"\n")[0]


def sample_lines(stream: Stream, end: str = "\n") -> list[str]:
    """Return the first whole lines, each without `end`, and leave them unread.

    There is at least one that isn't blank, however long it is, if the file has any.
    """
    size = SAMPLE_BYTES
    while len(head := stream.peek(size)) == size and size < MAX_RECORD_BYTES:
        whole_lines = head.rpartition(end.encode())[0]
        if whole_lines.strip():
            return whole_lines.decode(errors="replace").split(end)
        size *= 2
    return head.decode(errors="replace").removesuffix(end).split(end)
