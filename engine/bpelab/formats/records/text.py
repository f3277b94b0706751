"""The text of records as lines, for the passes that work on words."""

from collections.abc import Iterator
from itertools import groupby
from typing import cast

from bpelab.errors import BpeError
from bpelab.formats.records.fields import Record, Records
from bpelab.formats.records.reading import RecordSource
from bpelab.io.derived import ExtractedStream, InnerStream
from bpelab.io.stream import CHUNK, Stream
from bpelab.kernels.rules import MAX_WORD_BYTES, word_pattern


def _refuse_long_words(record: Record) -> None:
    """Refuse a word that a kernel would, while the record's place is still known."""
    if len(record.text.encode()) <= MAX_WORD_BYTES:
        return
    words = word_pattern().finditer(record.text)
    if any(len(word[0].encode()) > MAX_WORD_BYTES for word in words):
        raise BpeError("a word in this record is longer than 1 MiB", record.file, record.line)


def _chunks_of(runs: Iterator[Records], outer: Stream) -> Iterator[bytes]:
    """Yield the records' text with a line feed after each. What a pipe has sent isn't held back."""
    chunk = bytearray()
    for run in runs:
        data = "\n".join(run.texts).encode()
        if len(data) > MAX_WORD_BYTES:
            for record in run.each():
                _refuse_long_words(record)
        chunk += data
        chunk += b"\n"
        if len(chunk) >= CHUNK or (outer.size is None and not outer.more_ready()):
            yield from (bytes(chunk[at : at + CHUNK]) for at in range(0, len(chunk), CHUNK))
            chunk.clear()
    if chunk:
        yield bytes(chunk)


def _inner_streams(parts: Iterator[Records | Stream], outer: Stream) -> Iterator[InnerStream]:
    for are_records, run in groupby(parts, lambda part: isinstance(part, Records)):
        if are_records:
            yield ExtractedStream(_chunks_of(cast("Iterator[Records]", run), outer), outer)
        else:
            yield from cast("Iterator[InnerStream]", run)


def text_streams(source: RecordSource, stream: Stream, guess: bool = False) -> Iterator[Stream]:
    """Yield the input as plain text: itself, its records' text, or the files of an archive.

    Each stream is to be read before the next. Their positions add up to the input's.
    """
    parts = source.parts(stream, guess)
    if parts is None:
        yield stream
        return
    reported = 0
    for inner in _inner_streams(parts, stream):
        inner.start = reported
        yield inner
        reported = stream.position
