"""Files as subword-nmt takes them: open text files, iterables of lines, and paths."""

import io
from collections.abc import Iterable, Iterator

from bpelab.formats.rows import is_count
from bpelab.io.encodings import decode_utf8, refuse_binary
from bpelab.io.stream import Path, Stream, open_stream
from bpelab.kernels.rules import LINE_SEPARATORS

_LINE_ENDS = ("\n", "\r", *LINE_SEPARATORS)
_MAX_LIST_BYTES = 1 << 30


def name_of(file: object) -> str:
    """Return what a message calls this file or iterable."""
    return str(getattr(file, "name", "the given lines"))


def text_of(lines: Iterable[str]) -> str:
    """Join lines, which may lack their line ends.

    A `codecs` reader also ends a line after U+2028 and the like, in the middle of a `unit count`
    row. Such a row is put together again.
    """
    return "".join(line if line.endswith(_LINE_ENDS) else f"{line}\n" for line in lines)


def stream_of(text: str, name: str) -> Stream:
    """Present text as the readers of formats take it."""
    return Stream.of(text.encode(errors="surrogatepass"), name)


def read_text(path: Path) -> tuple[str, str]:
    """Return the text of a list of counts, and what a message calls it."""
    with open_stream(path) as stream:
        return decode_utf8(stream.read_all(_MAX_LIST_BYTES), stream.name), stream.name


def counted_rows(text: str) -> list[tuple[str, int]] | None:
    """Return the rows if every line is exactly `word count`, and otherwise None.

    subword-nmt takes any such file for a list of counts, whatever else it resembles.
    """
    rows = []
    for line in text.removesuffix("\n").split("\n"):
        word, _, count = line.strip("\r ").partition(" ")
        if not is_count(count):
            return None
        rows.append((word, int(count)))
    return rows


def _whole_lines(stream: Stream) -> Iterator[bytes]:
    """Yield the stream's bytes as they arrive, cut after a line feed."""
    unfinished: list[bytes] = []
    while chunk := stream.read():
        cut = chunk.rfind(b"\n") + 1
        if cut:
            yield b"".join([*unfinished, chunk[:cut]])
            unfinished = []
        unfinished.append(chunk[cut:])
    if last_line := b"".join(unfinished):
        yield last_line


def line_batches(path: Path, *, universal_newlines: bool) -> Iterator[list[str]]:
    """Yield the lines of a file, or of standard input for "-", in batches as they arrive.

    subword-nmt reads in two ways. With `universal_newlines`, as `open` does, CR and CRLF become
    LF. Without, as `codecs.open` does, they stay, and U+2028 and the like end a line too.
    """
    with open_stream(path) as stream:
        line_number = 1
        for data in _whole_lines(stream):
            if line_number == 1:
                refuse_binary(data, stream.name)
            text = decode_utf8(data, stream.name, line_number)
            line_number += data.count(b"\n")
            if universal_newlines:
                yield io.StringIO(text, newline=None).readlines()
            else:
                yield text.splitlines(keepends=True)
