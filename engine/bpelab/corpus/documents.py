"""Reading a corpus as documents, in batches that threads can encode independently.

A *document* is what a tokeniser with ids takes at once: a line, a record, or a whole file.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from bpelab.corpus.line_blocks import Lines, line_blocks
from bpelab.errors import warn
from bpelab.formats.records.fields import Records
from bpelab.formats.records.reading import placed_records
from bpelab.io.encodings import refuse_binary
from bpelab.io.inputs import placed_in_file, suffix_of
from bpelab.io.stream import Stream
from bpelab.kernels.text_rules import KeptEnd, split_lines

BATCH_CHARACTERS = 1 << 18  # of records
_TAIL_BYTES = 1 << 13

LastCut = Callable[[str], int]  # where a stretch of a document can last be cut; 0 if nowhere


@dataclass(frozen=True)
class DocumentOptions:
    """What a corpus's documents are. By default each line is one, or each record."""

    encoding: str | None = None
    whole: bool = False  # each file of plain text is one
    field: str | None = None  # of records; None takes the obvious one


class DocumentJob:
    """What makes a job a `RecordPass` and a `DocumentPass`, given how it reads."""

    reading: DocumentOptions
    reads_records = True

    @property
    def encoding(self) -> str | None:
        """The encoding of the inputs, if the user named one."""
        return self.reading.encoding

    @property
    def field(self) -> str | None:
        """The field that holds the text, if the user named one."""
        return self.reading.field

    def can_divide(self, file: str) -> bool:
        """Whether a file can be done in runs of lines."""
        return not self.reading.whole


class Part(NamedTuple):
    """A part of a long document, cut where that changes no id."""

    data: bytes  # valid UTF-8
    number: int  # from 0
    is_last: bool
    line: int = 1  # on which it starts

    @property
    def text(self) -> str:
        """The part as a string. It is made anew on every use."""
        return self.data.decode()


class Batch(NamedTuple):
    """Some documents as lines or as a list, or else a part of one."""

    content: Lines | list[str] | Part
    document: int  # the number of documents before it
    more_ready: bool  # the next batch can be read without waiting
    records: Sequence[Records] = ()  # that a list of documents came from


class DocumentReader:
    """Reads streams in batches, and counts their documents."""

    def __init__(
        self,
        options: DocumentOptions,
        last_cut: LastCut,
        kept_end: KeptEnd = "",
        part_bytes: int | None = None,
    ) -> None:
        """`Lines` always have their line ends. Any other line keeps `kept_end` of its own.

        `part_bytes` is about the size of a whole file's parts, if they are to be small.
        """
        self._part_bytes = part_bytes if options.whole else None
        self._options = options
        self._kept_end = kept_end
        self._last_cut = last_cut
        self._documents = 0
        self._guesses: list[str] = []  # so that a folder of shards gets one notice
        self._first_plain: str | None = None  # the name of the first file of plain text
        self._has_warned = False

    def batches(self, stream: Stream) -> Iterator[Batch]:
        """Yield the batches of the next stream."""
        records = placed_records(
            stream,
            self._options.field,
            guess=True,
            whole=self._options.whole,
            guesses=self._guesses,
            kept_end=self._kept_end,
        )
        documents_before = self._documents
        contents = self._plain_text(stream) if records is None else _grouped(records, stream)
        for content in contents:
            if isinstance(content, list):
                texts = list(chain.from_iterable(run.texts for run in content))
                batch = Batch(texts, self._documents, stream.more_ready(), content)
            else:
                batch = Batch(content, self._documents, stream.more_ready())
            yield batch
            self._documents += documents_ended_by(batch.content)
        is_guessing = self._options.field is None and not self._options.whole
        if is_guessing and stream.is_file_start and self._documents > documents_before:
            self._warn_of_plain_text(stream, is_plain=records is None)

    def _warn_of_plain_text(self, stream: Stream, is_plain: bool) -> None:
        """Warn once of plain text that may not be meant: JSON, or a README among records."""
        if self._has_warned:
            return
        if is_plain:
            self._first_plain = self._first_plain or stream.name
        if is_plain and suffix_of(stream.name) == "json":
            warn(f"{stream.name} is not JSON Lines, so its keys and syntax are read as text")
            self._has_warned = True
        elif self._first_plain and self._guesses:
            warn(f"read {self._first_plain} as plain text, among records; a glob can leave it out")
            self._has_warned = True

    def _plain_text(self, stream: Stream) -> Iterator[Lines | Part]:
        if stream.is_file_start and not self._options.encoding:
            _refuse_unless_text(stream)
        held: list[bytes] = []  # of a long document, since its latest cut
        parts = 0
        with placed_in_file(stream.span):
            for block in line_blocks(stream, self._options.whole, self._part_bytes):
                if isinstance(block, Lines):
                    yield block
                    continue
                data = block.checked(stream.name)
                if block.line_end:
                    data += "".join(split_lines(block.line_end, self._kept_end)).encode()
                cut = len(data) if block.is_last else self._last_cut_in(data)
                if cut or block.is_last:
                    line = block.line - sum(earlier.count(b"\n") for earlier in held)
                    joined = b"".join([*held, memoryview(data)[:cut]])
                    yield Part(joined, parts, block.is_last, line)
                    held = []
                    parts = 0 if block.is_last else parts + 1
                held.append(data[cut:])

    def _last_cut_in(self, data: bytes) -> int:
        """The last place to cut valid UTF-8; 0 if there is none. Its tail nearly always has one."""
        for stretch in (data[-_TAIL_BYTES:], data):
            text = stretch.decode(errors="ignore")  # the tail may begin inside a character
            if cut := self._last_cut(text):
                return len(data) - len(text[cut:].encode())
        return 0


def _refuse_unless_text(stream: Stream) -> None:
    """Refuse a binary file. Valid UTF-8 without a NUL is text, whatever controls it holds."""
    head = stream.peek_ready(1)
    if b"\0" in head or "\ufffd" in head.decode(errors="replace")[:-1]:
        refuse_binary(head, stream.name)


def _grouped(runs: Iterator[Records], stream: Stream) -> Iterator[list[Records]]:
    """Gather records into lists. None is held back while a pipe is waited for."""
    group: list[Records] = []
    size = 0
    for run in runs:
        group.append(run)
        size += sum(map(len, run.texts)) + len(run.texts)
        if size >= BATCH_CHARACTERS or (stream.size is None and not stream.more_ready()):
            yield group
            group = []
            size = 0
    if group:
        yield group


def documents_ended_by(content: Lines | list[str] | Part) -> int:
    """The number of documents whose end is in a batch."""
    if isinstance(content, Part):
        return 1 if content.is_last else 0
    return content.size if isinstance(content, Lines) else len(content)
