"""Streams that are made from another: a member of an archive, or the text of some records."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING

from bpelab.errors import os_errors
from bpelab.io.stream import CHUNK, Stream

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class ChunkFile(io.RawIOBase):
    """A file that reads from an iterator of chunks, none of which is empty."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        """Say that it can be read."""
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        """Fill as much of the buffer as the present chunk can."""
        view = memoryview(buffer)
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(view), len(rest))
        view[:size] = rest[:size]
        self._rest = rest[size:]
        return size


class InnerStream(Stream):
    """A file inside `outer`. Like any file, it may be compressed and in any encoding."""

    def __init__(
        self, chunks: Iterator[bytes], name: str, outer: Stream, encoding: str | None
    ) -> None:
        super().__init__(ChunkFile(chunks), name, encoding)
        self.size = outer.size
        self.start = 0  # the stored bytes that count towards earlier streams
        self._stored: Stream = outer._stored if isinstance(outer, InnerStream) else outer

    @property
    def position(self) -> int:
        """How many bytes of the outermost file have been read, beyond `start`."""
        return self._stored.position - self.start

    def more_ready(self) -> bool:
        """Whether there is more, and reading it won't wait for another process."""
        return bool(self.peek(1)) if self.size is not None else self._stored.more_ready()


class ExtractedStream(InnerStream):
    """UTF-8 text that was taken out of `outer`. Its first bytes are text, whatever they are."""

    def __init__(self, chunks: Iterator[bytes], outer: Stream) -> None:
        super().__init__(chunks, outer.name, outer, None)
        self.is_extracted = True
        self.span = outer.span  # so that only a file's first part counts as its start
        self._chunks = chunks


class _TalliedFile(io.RawIOBase):
    """A stream's own file, read in any order. What is read counts as the stream's progress."""

    def __init__(self, stream: Stream, size: int) -> None:
        self._raw = stream._raw
        self._raw.taken = 0
        self._size = size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._raw.file.seek(offset, whence)

    def readinto(self, buffer: "WriteableBuffer") -> int:
        size = self._raw.file.readinto(buffer) or 0
        self._raw.taken = min(self._raw.taken + size, self._size)
        return size


@contextmanager
def seekable(stream: Stream) -> Iterator[IO[bytes]]:
    """Give an unread container as a file that can be read in any order.

    One that is compressed, piped in or inside another is first copied to a temporary file.
    """
    if stream.size is not None and not stream.compression and not isinstance(stream, InnerStream):
        yield io.BufferedReader(_TalliedFile(stream, stream.size))
        return
    with tempfile.TemporaryFile() as copy:
        with os_errors("make a temporary copy", stream.name):
            shutil.copyfileobj(ChunkFile(iter(stream.read, b"")), copy, CHUNK)
            copy.seek(0)
        yield copy
