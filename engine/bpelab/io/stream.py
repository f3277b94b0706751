"""Reading any input as UTF-8 bytes: files and pipes, compressed or not, in any encoding."""

import codecs
import io
import os
import re
import select
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from bpelab.errors import BpeError, os_errors
from bpelab.io.encodings import CONTAINER_BYTES, bad_byte, container_of

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Path = str | os.PathLike[str]
Progress = Callable[[int, int | None], None]  # work done, and the total if it is known
Advance = Callable[[int], None]  # is called with the number of stored bytes read so far

STDIN = "-"
CHUNK = 1 << 19  # the bytes that are read at a time
MAX_TABLE_BYTES = 128 << 20

_LONGEST_MAGIC = 10  # bytes
_COMPRESSION_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\x00)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class Span(NamedTuple):
    """The lines of a plain UTF-8 file that lie between two byte offsets."""

    path: str
    start: int
    end: int


def ignore_progress(done: int) -> None:
    """Do nothing: the `Advance` for work that nobody watches."""


def name_of(path: Path) -> str:
    """Return what messages call an input."""
    return "standard input" if path == STDIN else os.fspath(path)


_standard_input = 0


def move_standard_input() -> None:
    """Let "-" go on meaning what it does now, so that descriptor 0 can be the keyboard."""
    global _standard_input
    _standard_input = os.dup(_standard_input)


def status_of(path: Path) -> os.stat_result:
    """Return what the system knows of an input, or raise BpeError."""
    with os_errors("read", name_of(path)):
        return os.stat(_standard_input if path == STDIN else path)


def _decompressor(kind: str, file: IO[bytes]) -> io.BufferedIOBase:
    """Wrap a compressed file in the reader for its kind."""
    if kind == "gzip":
        import gzip

        return gzip.GzipFile(fileobj=file)
    if kind == "bzip2":
        import bz2

        return bz2.BZ2File(file)
    if kind == "xz":
        import lzma

        return lzma.LZMAFile(file)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.ZstdFile(file)


class _CountingReader(io.RawIOBase):
    """An unbuffered file that counts what was taken, and can be given its first bytes back."""

    def __init__(self, file: io.RawIOBase | io.BytesIO, name: str, limit: int | None) -> None:
        self.file = file
        self.label = name
        self.limit = limit
        self.taken = 0
        self.returned = b""  # bytes that were given back, to be taken again

    def readable(self) -> bool:
        return True

    def take(self, size: int) -> bytes:
        """Return up to `size` bytes, as soon as there are any; empty at the end."""
        if self.returned:
            data = self.returned[:size]
            self.returned = self.returned[size:]
            return data
        if self.limit is not None:
            size = min(size, self.limit - self.taken)
        with os_errors("read", self.label):
            while (chunk := self.file.read(size)) is None:  # someone left it non-blocking
                select.select([self.file], [], [])
        self.taken += len(chunk)
        return chunk

    def chunks(self) -> Iterator[bytes]:
        """Iterate over the rest of the file."""
        return iter(lambda: self.take(CHUNK), b"")

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self.take(len(view))
        view[: len(data)] = data
        return len(data)


def _size_of(file: io.RawIOBase | io.BytesIO) -> int | None:
    """Return a file's size, or None for a terminal or a pipe. A pipe's buffer is enlarged too."""
    if not isinstance(file, io.FileIO):
        return len(file.getvalue()) if isinstance(file, io.BytesIO) else None
    status = os.fstat(file.fileno())
    if stat.S_ISFIFO(status.st_mode) and sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # a larger pipe gives larger blocks, if the system allows it
            fcntl.fcntl(file, fcntl.F_SETPIPE_SZ, 2 * CHUNK)
    return status.st_size if stat.S_ISREG(status.st_mode) else None


class Stream:
    """An open input. It gives decompressed UTF-8 with no byte-order mark; nothing is validated.

    A container (an archive or a Parquet file) is not text, so it is only decompressed. The first
    read finds the compression, the container and the encoding.
    """

    def __init__(
        self,
        file: io.RawIOBase | io.BytesIO,
        name: str,
        encoding: str | None = None,
        span: Span | None = None,
    ) -> None:
        self.name = name
        self.span = span
        self.size = _size_of(file)
        self.model_folder: str | None = None  # if it was opened as the tokeniser of that folder
        self.compression: str | None = None
        self.container: str | None = None
        self.encoding = "utf-8"
        self.named_encoding = encoding  # by the user
        self.has_byte_order_mark = False
        self.is_extracted = False  # from records, so its lines aren't those of the file
        self._raw = _CountingReader(file, name, span.end - span.start if span else None)
        self._ahead = b""
        if span and span.start:
            file.seek(span.start)
            self._chunks = self._raw.chunks()
        else:
            self._chunks = self._decode(self._decompress(), encoding)

    @classmethod
    def of(cls, data: bytes, name: str) -> "Stream":
        """Make a stream of bytes that are in memory."""
        return cls(io.BytesIO(data), name)

    @property
    def is_file_start(self) -> bool:
        """Whether the stream starts where its file does, as all do but a later span."""
        return self.span is None or self.span.start == 0

    @property
    def position(self) -> int:
        """How many of the `size` stored bytes have been read."""
        return self._raw.taken

    def _decompress(self) -> Iterator[bytes]:
        """Yield the input in chunks, decompressed if its first bytes say that it is compressed."""
        raw = self._raw
        head = b""
        # A first line that is short must be answered without waiting for a second.
        while len(head) < _LONGEST_MAGIC and b"\n" not in head and (chunk := raw.take(CHUNK)):
            head += chunk
        raw.returned = head
        magic = _COMPRESSION_MAGIC.match(head)
        if not magic:
            if head:  # a terminal that has ended must not be read again
                yield from raw.chunks()
            return
        kind = self.compression = str(magic.lastgroup)
        try:
            with _decompressor(kind, io.BufferedReader(raw, CHUNK)) as file:
                yield from iter(lambda: file.read(CHUNK), b"")
        except BpeError:
            raise
        except Exception as error:  # each library has error types of its own
            fault = "cut off" if isinstance(error, EOFError) else f"damaged ({error})"
            reason = f"the {kind} data is {fault}, at or before byte {raw.taken:,}"
            raise BpeError(reason, self.name) from error

    def _decode(self, chunks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
        """Yield the chunks as UTF-8. A byte-order mark overrides `encoding`, and is dropped."""
        first = next(chunks, b"")
        # A tar archive starts with a name that is padded with NULs, and shows its kind later.
        while b"\0" in first and len(first) < CONTAINER_BYTES and b"\n" not in first:
            if not (chunk := next(chunks, b"")):
                break
            first += chunk
        self.container = container_of(first)
        if self.container:
            yield first
            yield from chunks
            return
        mark = next((mark for mark in _BYTE_ORDER_MARKS if first.startswith(mark)), b"")
        self.has_byte_order_mark = bool(mark)
        try:
            self.encoding = codecs.lookup(_BYTE_ORDER_MARKS.get(mark) or encoding or "utf-8").name
            b"a".decode(self.encoding, "ignore")  # refuses the codecs that aren't for text
        except (LookupError, ValueError) as error:
            raise BpeError(f"unknown encoding {encoding!r}") from error
        first = first.removeprefix(mark)
        if self.encoding in ("utf-8", "utf-8-sig"):
            self.encoding = "utf-8"
            if first:
                yield first
            yield from chunks
            return
        yield from self._transcode(first or next(chunks, b""), chunks)

    def _transcode(self, chunk: bytes, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """Convert `chunk`, and then `chunks`, from the stream's encoding to UTF-8."""
        decoder: Any = codecs.getincrementaldecoder(self.encoding)()
        line = 1
        while True:
            is_end = not chunk
            try:
                data = decoder.decode(chunk, is_end).encode()
            except UnicodeDecodeError as error:
                raise bad_byte(error, self.encoding, self.name, line) from error
            except UnicodeError as error:
                raise BpeError(f"not {self.encoding} text: {error}", self.name, line) from error
            line += data.count(b"\n")
            if data:
                yield data
            if is_end:
                return
            chunk = next(chunks, b"")

    def read(self) -> bytes:
        """Return the next chunk, as soon as there is one; empty at the end."""
        ahead = self._ahead
        self._ahead = b""
        return ahead or next(self._chunks, b"")

    def peek(self, size: int) -> bytes:
        """Return the next `size` bytes, or all there are. `read` will give them again."""
        return self.peek_ready(size)[:size]

    def peek_ready(self, least: int) -> bytes:
        """Return what `peek(least)` does, and whatever more has been read with it."""
        while len(self._ahead) < least and (chunk := next(self._chunks, b"")):
            self._ahead += chunk
        return self._ahead

    def more_ready(self) -> bool:
        """Whether there is more, and reading it won't wait for another process."""
        if self.size is not None:
            return bool(self.peek(1))
        if self.compression:
            return True
        readable, _, _ = select.select([self._raw.file], [], [], 0)
        return bool(readable)

    def chunks(self, limit: int = MAX_TABLE_BYTES) -> Iterator[bytes]:
        """Yield the rest of the input, and refuse it once it passes `limit` bytes."""
        size = 0
        while chunk := self.read():
            size += len(chunk)
            if size > limit:
                verb = "expands to" if self.compression else "holds"
                reason = f"{verb} more than {limit >> 20:,} MiB, the limit for this kind of file"
                raise BpeError(reason, self.name)
            yield chunk

    def read_all(self, limit: int = MAX_TABLE_BYTES) -> bytes:
        """Return the rest of the input, which must not pass `limit` bytes."""
        whole = io.BytesIO()  # unlike a list to be joined, it holds the bytes only once
        whole.writelines(self.chunks(limit))
        return whole.getvalue()


def _open_file(path: Path) -> io.FileIO:
    with os_errors("read", name_of(path)):
        return io.FileIO(_standard_input, closefd=False) if path == STDIN else io.FileIO(path)


@contextmanager
def open_stream(source: Path | Span, encoding: str | None = None) -> Iterator[Stream]:
    """Open a path, or "-" for standard input."""
    span = source if isinstance(source, Span) else None
    path = source.path if isinstance(source, Span) else source
    name = name_of(path)
    with _open_file(path) as file:
        yield Stream(file, name, encoding, span)


def copy_stored(path: Path, write: Callable[[bytes], None]) -> None:
    """Write an input's bytes as they are, neither decompressed nor decoded."""
    name = name_of(path)
    with _open_file(path) as file:
        for chunk in _CountingReader(file, name, None).chunks():
            write(chunk)


def open_each(sources: Iterable[Path | Span], encoding: str | None) -> Iterator[Stream]:
    """Yield a stream for each source in turn. Each is closed when the next is asked for."""
    for source in sources:
        with open_stream(source, encoding) as stream:
            yield stream
