"""Encoding a corpus and decoding it again: which ids it uses, and which documents change."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from bpelab.corpus.documents import Batch, Part
from bpelab.corpus.encoded_batches import BatchJob
from bpelab.corpus.line_blocks import Lines
from bpelab.encoding.ids.encoder import Encoded, Encoder
from bpelab.encoding.ids.part_decoder import PartDecoder
from bpelab.io.stream import Advance, Stream
from bpelab.kernels.id_rules import document_lines

_SHOWN_CHARACTERS = 16


class Change(NamedTuple):
    """Where a document first differs from what its ids decode to."""

    document: int  # from 1, in its file; in plain text that is its line
    is_record: bool
    character: int  # from 1
    text: str  # the next few characters of the document
    decoded: str  # and of what came back


@dataclass
class FileTrips:
    """The documents of a file, or of a run of its lines, with the first few that change."""

    file: str
    is_file_start: bool
    documents: int = 0
    changed: int = 0
    changes: list[Change] = field(default_factory=list)

    def extend(self, later: "FileTrips", limit: int) -> None:
        """Add the documents that follow, and keep up to `limit` changes."""
        for change in later.changes[: limit - len(self.changes)]:
            self.changes.append(change._replace(document=self.documents + change.document))
        self.documents += later.documents
        self.changed += later.changed


class RoundTrips(NamedTuple):
    """The ids that a corpus uses, and how each file's documents fared."""

    used: set[int]
    files: list[FileTrips]

    @property
    def documents(self) -> int:
        """The number of documents."""
        return sum(file.documents for file in self.files)

    @property
    def changed(self) -> int:
        """The number of those that don't come back as they were."""
        return sum(file.changed for file in self.files)


def _change(document: int, is_record: bool, text: str, decoded: str, before: int = 0) -> Change:
    """Describe two texts that differ, and that follow `before` equal characters."""
    pairs = enumerate(zip_longest(text, decoded))
    start = next(at for at, (ours, theirs) in pairs if ours != theirs)
    shown = slice(start, start + _SHOWN_CHARACTERS)
    return Change(document, is_record, before + start + 1, text[shown], decoded[shown])


class _LongDocument:
    """Compares a document with its decoded text, one part at a time."""

    def __init__(self, encoder: Encoder) -> None:
        self.change: Change | None = None
        self._decoder = PartDecoder(encoder)
        self._equal = 0  # characters
        self._waiting = ""  # text whose ids are not decoded yet

    def add(self, part: Part, encoded: Encoded) -> None:
        if self.change:
            return
        text = self._waiting + part.text
        decoded = self._decoder.add(encoded.ids.tolist())
        if part.is_last:
            decoded += self._decoder.end()
        if decoded != (text if part.is_last else text[: len(decoded)]):
            self.change = _change(1, False, text, decoded, self._equal)
        self._equal += len(decoded)
        self._waiting = text[len(decoded) :]


def _compare(encoder: Encoder, content: Lines | list[str], encoded: Encoded) -> FileTrips:
    """Compare a batch of whole documents."""
    is_record = isinstance(content, list)
    if isinstance(content, Lines):
        content = document_lines(content.data.decode())
    changes = []
    start = 0
    for number, (text, end) in enumerate(zip(content, encoded.ends, strict=True), 1):
        decoded = encoder.decode(encoded.ids[start:end])
        if decoded != text:
            changes.append(_change(number, is_record, text, decoded))
        start = end
    return FileTrips("", False, len(content), len(changes), changes)


def _finish(
    encoder: Encoder, batch: Batch, encoded: Encoded
) -> tuple[FileTrips | Part, Encoded, set[int]]:
    """What a thread does with a batch. A long document's parts must be compared in order."""
    content = batch.content
    result = content if isinstance(content, Part) else _compare(encoder, content, encoded)
    return result, encoded, set(encoded.ids)


@dataclass(frozen=True)
class RoundTripJob(BatchJob):
    """The round trip as a `SummingPass`. It keeps up to `limit` changes for each file."""

    limit: int

    def run(self, streams: Iterable[Stream], workers: int | None, advance: Advance) -> RoundTrips:
        """Take the streams' documents there and back, using up to `workers` threads."""
        encoder = self.encoder.encoder
        total = RoundTrips(set(), [])

        def noted(stream: Stream) -> Stream:  # a stream's results all come before the next opens
            total.files.append(FileTrips(stream.name, stream.is_file_start))
            return stream

        finish = partial(_finish, encoder)
        results = self.encoder.map(
            finish, map(noted, streams), self.reading, self.options, workers, advance
        )
        with closing(results):
            for result, encoded, used in results:
                total.used.update(used)
                if isinstance(result, FileTrips):
                    total.files[-1].extend(result, self.limit)
                    continue
                if result.number == 0:
                    document = _LongDocument(encoder)
                document.add(result, encoded)
                if result.is_last:
                    changes = [document.change] if document.change else []
                    trips = FileTrips("", False, 1, len(changes), changes)
                    total.files[-1].extend(trips, self.limit)
        return total

    def combine(self, *totals: RoundTrips) -> RoundTrips:
        """Join the results for consecutive parts of a corpus."""
        files: list[FileTrips] = []
        for trips in (trips for total in totals for trips in total.files):
            if files and not trips.is_file_start:
                files[-1].extend(trips, self.limit)
            else:
                files.append(replace(trips, changes=list(trips.changes)))
        return RoundTrips(set().union(*(total.used for total in totals)), files)
