"""Encoding files to ids: streaming, on several threads, in bounded memory."""

import json
from collections.abc import Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple, Self

from bpelab.corpus.documents import Batch, Part
from bpelab.corpus.encoded_batches import BatchJob
from bpelab.corpus.line_blocks import Lines
from bpelab.corpus.piece_lines import PieceWriter
from bpelab.encoding.ids.encoder import Encoded
from bpelab.encoding.ids.options import mixed_seed
from bpelab.errors import BpeError
from bpelab.formats import npy
from bpelab.io.atomic import Write
from bpelab.io.stream import Advance, Stream
from bpelab.schemes.pipeline.definition import Pipeline

Form = Literal["ids", "tokens", "pieces", "npy"]


class _Punctuation(NamedTuple):
    """What a form writes before a document's items, between them, and after them."""

    before: bytes
    between: bytes
    after: bytes


_PUNCTUATION: dict[Form, _Punctuation] = {
    "ids": _Punctuation(b"", b" ", b"\n"),
    "tokens": _Punctuation(b"[", b", ", b"]\n"),
    "pieces": _Punctuation(b"", b" ", b"\n"),
    "npy": _Punctuation(b"", b"", b""),
}


class _JsonTokens(dict[int, str]):
    """Each id's token as a JSON string, in which nothing ends a line or acts on a terminal."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def __missing__(self, number: int) -> str:
        spelling = self._pipeline.spellings[number]
        self[number] = json.dumps(spelling, ensure_ascii=not spelling.isprintable())
        return self[number]

    def lines(self, encoded: Encoded) -> bytes:
        """A line for each document, which is a JSON list."""
        tokens = list(map(self.__getitem__, encoded.ids))
        lists = (", ".join(tokens[start:end]) for start, end in pairwise([0, *encoded.ends]))
        return "".join(f"[{items}]\n" for items in lists).encode()


def _placed(error: BpeError, batch: Batch, index: int) -> BpeError:
    """Give an error the place of one of the batch's documents."""
    content = batch.content
    if isinstance(content, Lines):
        return BpeError(error.reason, None, content.line + index)
    if isinstance(content, Part):
        return BpeError(error.reason, None, content.line)
    file, line = [(run.file, line) for run in batch.records for line in run.lines][index]
    return BpeError(error.reason, file, line)


def _piece_lines(writer: PieceWriter, batch: Batch, encoded: Encoded) -> bytes:
    lines = []
    try:
        for line in writer.lines(encoded):
            lines.append(line)
    except BpeError as error:
        raise _placed(error, batch, len(lines)) from error
    return "".join(lines).encode()


class _Output:
    """Writes batches in one form, and joins the parts of a long document."""

    def __init__(self, form: Form, pipeline: Pipeline, write: Write) -> None:
        self._form = form
        self._write = write
        self._tokens = _JsonTokens(pipeline)
        self._pieces = PieceWriter(pipeline) if form == "pieces" else None
        self._item_bytes = npy.item_bytes(pipeline.vocab_size) if form == "npy" else 0
        self._has_items = False  # whether the document whose parts are being written has any yet

    def render(self, batch: Batch, encoded: Encoded) -> tuple[Batch, bytes]:
        """Spell out a batch's ids. Any thread may do it."""
        if self._form == "npy":
            return batch, npy.packed(encoded.ids, self._item_bytes)
        if self._pieces:
            return batch, _piece_lines(self._pieces, batch, encoded)
        return batch, encoded.lines() if self._form == "ids" else self._tokens.lines(encoded)

    def take(self, batch: Batch, data: bytes) -> None:
        """Write the next batch."""
        if self._pieces:
            self._pieces.warn_of_whitespace(data)
        if isinstance(batch.content, Part):
            data = self._as_part(batch.content, data)
        if data:
            self._write(data)

    def _as_part(self, part: Part, data: bytes) -> bytes:
        """Turn the output for a part by itself into its share of its document's output."""
        before, between, after = _PUNCTUATION[self._form]
        items = data.removeprefix(before).removesuffix(after)
        start = b""
        if part.number == 0:
            start = before
            self._has_items = False
        if items and self._has_items:
            start = between
        self._has_items = self._has_items or bool(items)
        return start + items + (after if part.is_last else b"")


@dataclass(frozen=True)
class EncodingJob(BatchJob):
    """Encoding as a `WritingPass`. An array's header is not its work, but that of `framed`."""

    form: Form = "ids"
    is_seeded: bool = False  # whether the user chose the options' seed

    @property
    def is_sequential(self) -> bool:
        """Whether a document's ids depend on its number, as under seeded dropout."""
        return bool(self.options.dropout) and self.is_seeded

    @property
    def writes_lines(self) -> bool:
        """Whether the output is text."""
        return self.form != "npy"

    def for_part(self, index: int) -> Self:
        """Return the job for one part of the input. Each part gets a seed of its own."""
        if index == 0:
            return self
        seed = mixed_seed(self.options.seed, index)
        return replace(self, options=self.options._replace(seed=seed))

    def framed(self, write: Write) -> AbstractContextManager[Write]:
        """Give the function that one whole output is to be written with."""
        if self.form == "npy":
            return npy.writing_array(write, npy.item_bytes(self.encoder.pipeline.vocab_size))
        return nullcontext(write)

    def run(
        self, streams: Iterable[Stream], write: Write, workers: int | None, advance: Advance
    ) -> None:
        """Write the ids of the streams' documents, using up to `workers` threads."""
        output = _Output(self.form, self.encoder.pipeline, write)
        encoder = self.encoder.for_pieces if self.form == "pieces" else self.encoder
        batches = encoder.map(output.render, streams, self.reading, self.options, workers, advance)
        with closing(batches):
            for batch, data in batches:
                output.take(batch, data)
