"""Encoding a corpus's documents on threads: what the passes that write and count ids share."""

from array import array
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

from bpelab.corpus.documents import Batch, DocumentJob, DocumentOptions, DocumentReader, Part
from bpelab.corpus.line_blocks import Lines
from bpelab.corpus.piece_lines import with_unknown_bytes
from bpelab.corpus.threads import ThreadPool, thread_count
from bpelab.encoding.ids.encoder import Encoded, EncodeOptions, Encoder
from bpelab.encoding.ids.options import mixed_seed
from bpelab.encoding.ids.parts import PartEncoder
from bpelab.errors import BpeError
from bpelab.io.inputs import placed_in_file
from bpelab.io.stream import Advance, Stream
from bpelab.schemes.pipeline.definition import Pipeline

Result = TypeVar("Result")

_PART_BYTES = 1 << 18  # a part and the copies of its ids then stay in the processor's cache


class BatchEncoder:
    """Encodes batches with one pipeline. It can be pickled, and builds its tables when used."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchEncoder, (self.pipeline,)

    @cached_property
    def encoder(self) -> Encoder:
        """The encoder, which all threads share."""
        return Encoder(self.pipeline)

    @cached_property
    def for_pieces(self) -> "BatchEncoder":
        """The one whose ids a `PieceWriter` takes."""
        return BatchEncoder(with_unknown_bytes(self.pipeline))

    @cached_property
    def _parts(self) -> PartEncoder:
        return PartEncoder(self.encoder)

    def map(
        self,
        finish: Callable[[Batch, Encoded], Result],
        streams: Iterable[Stream],
        reading: DocumentOptions,
        options: EncodeOptions,
        workers: int | None,
        advance: Advance,
    ) -> Generator[Result, None, None]:
        """Yield `finish(batch, its ids)` for each batch, in order. Threads do both steps."""
        reader = DocumentReader(
            reading, lambda text: self._parts.last_cut(text), part_bytes=_PART_BYTES
        )
        earlier_bytes = 0  # of the streams that are done, as they are stored

        def work(stream: Stream, _: Encoder, batch: Batch) -> Result:
            try:
                encoded = self._encode(batch, options, stream)
                with placed_in_file(None if batch.records else stream.span):  # records are placed
                    return finish(batch, encoded)
            except BpeError as error:
                raise BpeError(error.reason, error.file or stream.name, error.line) from error

        encoder = self.encoder  # built here, and not by several threads at once
        with ThreadPool(thread_count(workers), lambda: encoder) as pool:
            for stream in streams:
                for result in pool.map(partial(work, stream), reader.batches(stream)):
                    yield result
                    advance(earlier_bytes + stream.position)
                earlier_bytes += stream.position

    def _encode(self, batch: Batch, options: EncodeOptions, stream: Stream) -> Encoded:
        content = batch.content
        options = options._replace(seed=options.seed + batch.document)
        if isinstance(content, Part):
            return self._encode_part(content, options)
        if not isinstance(content, Lines):
            return self.encoder.encode_documents(content, options)
        try:
            return self.encoder.encode_lines(content.data, options)
        except ValueError:
            with placed_in_file(stream.span):
                content.text(stream.name)  # raises the error that places the bad byte
            raise

    def _encode_part(self, part: Part, options: EncodeOptions) -> Encoded:
        """The part's ids, as if it were a document. Those around the whole are at its two ends."""
        is_first = part.number == 0
        if is_first and part.is_last:
            return self.encoder.encode_documents([part.data], options)
        if options.dropout:
            options = options._replace(seed=mixed_seed(options.seed, part.number))
        ids = self._parts.encode(part.data, options, is_first=is_first)
        if is_first:
            ids[:0] = array("I", options.before)
        if part.is_last:
            ids.extend(options.after)
        return Encoded(ids, array("Q", [len(ids)]))


@dataclass(frozen=True)
class BatchJob(DocumentJob):
    """What the passes that encode documents have in common."""

    encoder: BatchEncoder
    reading: DocumentOptions
    options: EncodeOptions
