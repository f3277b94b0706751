"""Decoding files of ids or of pieces to text, as a stream."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Literal, Self

from bpelab.corpus.line_blocks import Fragment, Lines, line_blocks
from bpelab.corpus.piece_lines import PieceReader
from bpelab.encoding.ids.encoder import Encoder
from bpelab.encoding.ids.part_decoder import PartDecoder
from bpelab.errors import BpeError
from bpelab.formats import npy
from bpelab.io.atomic import Write
from bpelab.io.encodings import decode_utf8
from bpelab.io.inputs import placed_in_file
from bpelab.io.stream import Advance, Stream, open_stream
from bpelab.schemes.pipeline.definition import Pipeline

Form = Literal["ids", "pieces"]

_DIGITS = b"0123456789"
_LONGEST_ID = 20  # digits


class _IdReader(dict[bytes, int]):
    """Reads ids from text. It keeps each that it has read, since a look-up is faster than `int`."""

    def __missing__(self, word: bytes) -> int:
        if not word.isdigit() or len(word) > _LONGEST_ID:
            shown = word.decode(errors="surrogateescape")[:_LONGEST_ID]
            raise BpeError(
                f"'{shown}' is not a token id: a line must be numbers between spaces, "
                "unless you give --from pieces"
            )
        self[word] = int(word)
        return self[word]

    def ids_in(self, data: bytes) -> list[int]:
        """Read ids that are separated by whitespace, and refuse anything else."""
        if b"\r" in data.rstrip():
            raise BpeError("a line of ids must end in LF or CRLF, not in CR alone")
        return list(map(self.__getitem__, data.split()))


class _TextDecoder:
    """Decodes one stream. Its errors say where in the stream they are."""

    def __init__(self, encoder: Encoder, stream: Stream) -> None:
        self._encoder = encoder
        self._stream = stream
        self._parts = PartDecoder(encoder)
        self._reader = _IdReader()
        self._digits = b""  # at the end of the latest fragment, which may go on in the next

    def texts(self) -> Iterator[str]:
        """Yield the output, some at a time."""
        if self._stream.is_file_start and npy.is_array(self._stream):
            yield from self._of_array(npy.ArrayReader(self._stream))
            return
        with placed_in_file(self._stream.span):
            for block in line_blocks(self._stream):
                yield self._of_lines(block) if isinstance(block, Lines) else self._of_part(block)

    def _of_lines(self, lines: Lines) -> str:
        texts = []
        for line, data in enumerate(lines.data.removesuffix(b"\n").split(b"\n"), lines.line):
            try:
                texts += [self._encoder.decode(self._reader.ids_in(data)), "\n"]
            except BpeError as error:
                raise BpeError(error.reason, self._stream.name, line) from error
        return "".join(texts)

    def _of_part(self, fragment: Fragment) -> str:
        data = self._digits + fragment.data
        end = len(data) if fragment.is_last else len(data.rstrip(_DIGITS))
        if len(data) - end > _LONGEST_ID:  # no id, so it is left in to be refused
            end = len(data)
        self._digits = data[end:]
        try:
            text = self._parts.add(self._reader.ids_in(data[:end]))
            return text + self._parts.end() + "\n" if fragment.is_last else text
        except BpeError as error:
            raise BpeError(error.reason, self._stream.name, fragment.line) from error

    def _of_array(self, reader: npy.ArrayReader) -> Iterator[str]:
        try:
            for _ in range(reader.rows):
                yield from map(self._parts.add, reader.row())
                yield self._parts.end() + "\n"
        except BpeError as error:
            raise BpeError(error.reason, self._stream.name) from error
        reader.require_end()


def _texts_of_pieces(reader: PieceReader, stream: Stream) -> Iterator[str]:
    """Yield the text of a stream's lines of pieces. A long line is held whole."""
    held = ""
    with placed_in_file(stream.span):
        for block in line_blocks(stream):
            if isinstance(block, Lines):
                lines = decode_utf8(block.data, stream.name, block.line).removesuffix("\n")
            else:
                held += decode_utf8(block.data, stream.name, block.line, first_column=block.column)
                if not block.is_last:
                    continue
                lines, held = held, ""
            texts = []
            for number, line in enumerate(lines.split("\n"), block.line):
                try:
                    texts += [reader.text(line), "\n"]
                except BpeError as error:
                    raise BpeError(error.reason, stream.name, number) from error
            yield "".join(texts)


class DecodingJob:
    """Decoding as a `WritingPass`. It runs in Python, where a second thread would only wait."""

    encoding = None
    is_sequential = False
    writes_lines = True

    def __init__(self, pipeline: Pipeline, form: Form = "ids") -> None:
        self.pipeline = pipeline
        self.form = form

    def __reduce__(self) -> tuple[Any, ...]:
        return DecodingJob, (self.pipeline, self.form)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.pipeline)

    @cached_property
    def _pieces(self) -> PieceReader:
        return PieceReader(self._encoder)

    def _texts(self, stream: Stream) -> Iterator[str]:
        if self.form == "pieces":
            return _texts_of_pieces(self._pieces, stream)
        return _TextDecoder(self._encoder, stream).texts()

    def can_divide(self, file: str) -> bool:
        """Whether a file can be done in runs of lines, as any but an array can."""
        with open_stream(file) as stream:
            return not npy.is_array(stream)

    def for_part(self, index: int) -> Self:
        """Return the job for one part of the input, which is the same."""
        return self

    def run(
        self, streams: Iterable[Stream], write: Write, workers: int | None, advance: Advance
    ) -> None:
        """Write the text of each line, or row of an array, with an LF after it."""
        earlier_bytes = 0  # of the streams that are done, as they are stored
        for stream in streams:
            for text in self._texts(stream):
                if text:
                    write(text.encode())
                advance(earlier_bytes + stream.position)
            earlier_bytes += stream.position
