"""Cutting a stream into runs of whole lines, and a very long line into fragments."""

from collections.abc import Iterator
from typing import NamedTuple

from bpelab import kernels
from bpelab.io.encodings import decode_utf8
from bpelab.io.stream import Stream

# The size of a fragment. Seeded dropout starts anew in each, so another size changes its results.
LONG_LINE_BYTES = 1 << 20
_MOST_CONTINUATION_BYTES = 3  # of one character in UTF-8


class Lines(NamedTuple):
    """Whole lines, with their line ends. The stream's last line may lack one."""

    data: bytes
    line: int  # the number of the first, from 1
    size: int  # the number of lines

    def text(self, file: str) -> str:
        """Decode the lines, or raise a BpeError that places the bad byte."""
        return decode_utf8(self.data, file, self.line, is_corpus=True)


class Fragment(NamedTuple):
    """Whole characters of a long line, without its line end."""

    data: bytes
    line: int
    column: int  # the number of its first byte in that line, from 1
    is_last: bool
    line_end: str = ""  # the LF or CRLF that follows it

    def text(self, file: str) -> str:
        """Decode the fragment, or raise a BpeError that places the bad byte."""
        return decode_utf8(self.data, file, self.line, is_corpus=True, first_column=self.column)

    def checked(self, file: str) -> bytes:
        """Return the fragment's bytes, or raise the error that `text` does."""
        if not kernels.active().is_utf8(self.data):
            self.text(file)
        return self.data


def _character_start(data: bytes, at: int) -> int:
    """Go back from `at` to where its character starts."""
    for start in range(at, at - _MOST_CONTINUATION_BYTES - 1, -1):
        if data[start] & 0xC0 != 0x80:
            return start
    return at


def line_blocks(
    stream: Stream, whole: bool = False, fragment_bytes: int | None = None
) -> Iterator[Lines | Fragment]:
    """Yield the stream's lines as soon as they are read. With `whole`, all of it is one line.

    Where a long line is cut depends on that line alone, and not on how the stream arrives.
    `fragment_bytes` makes the fragments smaller.
    """
    count_line_feeds = kernels.active().count_line_feeds
    longest = min(LONG_LINE_BYTES, fragment_bytes or LONG_LINE_BYTES)
    rest = b""
    line = column = 1
    while chunk := stream.read():
        rest += chunk
        while True:
            end = 0 if whole else rest.find(b"\n", 0, longest + 1) + 1
            if end and column == 1:
                end = rest.rfind(b"\n", 0, longest + 1) + 1
                data = rest[:end]
                size = count_line_feeds(data)
                yield Lines(data, line, size)
                line += size
                rest = rest[end:]
                continue
            if end:
                line_end = "\r\n" if rest.endswith(b"\r\n", 0, end) else "\n"
                fragment = Fragment(rest[: end - len(line_end)], line, column, True, line_end)
            elif len(rest) > longest:
                end = _character_start(rest, longest)
                fragment = Fragment(rest[:end], line, column, is_last=False)
            else:
                break
            yield fragment
            line += count_line_feeds(fragment.data) + fragment.line_end.count("\n")
            line_start = rest.rfind(b"\n", 0, end) + 1
            column = (1 if line_start else column) + end - line_start
            rest = rest[end:]
    if whole or column > 1:
        yield Fragment(rest, line, column, is_last=True)
    elif rest:
        yield Lines(rest, line, 1)
