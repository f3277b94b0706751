"""From a stream and a field to the text of its records."""

from collections.abc import Iterator

from bpelab.errors import BpeError, warn
from bpelab.formats.records.archives import members
from bpelab.formats.records.detection import OneJsonValue, reader_for
from bpelab.formats.records.fields import Reader, Records, field_needed, obvious_field
from bpelab.formats.records.jsonl import JsonLinesReader
from bpelab.formats.records.lines import SAMPLE_BYTES, read_lines
from bpelab.formats.records.parquet import ParquetReader
from bpelab.io.derived import seekable
from bpelab.io.encodings import decode_utf8, refuse_binary
from bpelab.io.inputs import PLAIN, is_paperwork, placed_in_file
from bpelab.io.stream import Span, Stream, open_stream
from bpelab.kernels.text_rules import KeptEnd
from bpelab.support.display import plural

_DEEPEST_ARCHIVE = 3  # levels of archives inside archives
_PAPERWORK_FAULT = "a file of that name tells of the corpus, and is no part of it"


class NoRecords(BpeError):
    """A field was named for a file that is plain text. The file is still unread."""


class RecordSource:
    """Finds the records of inputs, in the `field` that was named or else in the obvious one."""

    def __init__(self, field: str | None, guesses: list[str] | None = None) -> None:
        self.field = field
        self.guesses = [] if guesses is None else guesses  # the obvious fields taken so far
        self._left_out: dict[str, list[str]] = {}  # members of the present archive, by the reason
        self._files_read = 0  # of the present archive
        self._plain_files: list[str] = []  # those of them that are not records

    def parts(self, stream: Stream, guess: bool) -> Iterator[Records | Stream] | None:
        """Return the input's records, or None if it is plain text, which is then left unread.

        A plain file in an archive comes as a stream, to be read before the next part.
        """
        stream.peek(1)  # the first read finds any container
        if stream.container == "parquet":
            return self._parquet_records(stream)
        if stream.container:
            return self._archive_parts(stream)
        if self.field == PLAIN or (self.field is None and not guess):
            return None
        if self.field is not None and is_paperwork(stream.name):
            warn(f"left out {stream.name}: {_PAPERWORK_FAULT}")
            return iter(())
        if stream.span:
            return self._span_records(stream, stream.span)
        reader = self._reader_of(stream)
        return reader.records(self._field_for(reader, stream.name)) if reader else None

    def _reader_of(self, stream: Stream) -> Reader | None:
        """Return a file's reader. Plain text has none, and can't have a field."""
        reader = reader_for(stream, self.field)
        if reader is None and self.field is not None and stream.peek(SAMPLE_BYTES).strip():
            reason = f"this seems to be plain text, which has no field '{self.field}'"
            raise NoRecords(reason, stream.name)
        return reader

    def _field_for(self, reader: Reader, file: str) -> str:
        """Return the field that was named, or else the obvious one, which is announced."""
        if self.field not in (None, PLAIN):
            return str(self.field)
        fields = reader.fields()
        field = obvious_field(fields)
        if field is None:
            problem = f"this is {reader.format}, with no obvious field"
            may_be_plain = not isinstance(reader, ParquetReader)
            raise field_needed(problem, fields, file, may_be_plain=may_be_plain)
        if field not in self.guesses:
            self.guesses.append(field)
            warn(f"{file} is {reader.format}: reading its field '{field}'; --field picks another")
        return field

    def _parquet_records(self, stream: Stream) -> Iterator[Records]:
        with seekable(stream) as file:
            reader = ParquetReader(file, stream.name)
            yield from reader.records(self._field_for(reader, stream.name))

    def _span_records(self, stream: Stream, span: Span) -> Iterator[Records] | None:
        """Return the records of a part of a file, whose format is told from the file's start.

        Only JSON Lines can be cut at any line. Of other formats, the first part has all records.
        """
        with open_stream(span.path, stream.named_encoding) as whole:
            reader = self._reader_of(whole)
            if reader is None:
                return None
            field = self._field_for(reader, stream.name)
        if isinstance(reader, JsonLinesReader):
            return _json_lines_of_span(stream, field)
        return self._file_records(span.path, field) if stream.is_file_start else iter(())

    def _file_records(self, path: str, field: str) -> Iterator[Records]:
        with open_stream(path, "utf-8") as stream:
            if reader := self._reader_of(stream):
                yield from reader.records(field)

    def _archive_parts(self, archive: Stream) -> Iterator[Records | Stream]:
        self._left_out = {}
        self._files_read = 0
        self._plain_files = []
        yield from self._parts_of_members(archive, depth=1)
        for reason, names in self._left_out.items():
            warn(f"left out {_first_and_others(names)}: {reason}")
        if self.field is None and 0 < len(self._plain_files) < self._files_read:
            plain = _first_and_others(self._plain_files)
            warn(f"read {plain} as plain text, among records; --field reads only the records")
        if not self._files_read:
            wanted = "text" if self.field in (None, PLAIN) else f"a field '{self.field}'"
            raise BpeError(f"no file in this archive has {wanted}", archive.name)

    def _parts_of_members(self, archive: Stream, depth: int) -> Iterator[Records | Stream]:
        if depth > _DEEPEST_ARCHIVE:
            raise BpeError("the archives are nested too deeply: unpack them first", archive.name)
        for member in members(archive):
            head = member.peek(SAMPLE_BYTES)
            if member.container == "parquet":
                self._files_read += 1
                yield from self._parquet_records(member)
            elif member.container:
                yield from self._parts_of_members(member, depth + 1)
            elif fault := _fault_of(member.name, head):
                self._left_out.setdefault(fault, []).append(member.name)
            else:
                yield from self._parts_of_text(member)

    def _parts_of_text(self, member: Stream) -> Iterator[Records | Stream]:
        try:
            reader = None if self.field == PLAIN else reader_for(member, self.field)
        except OneJsonValue as error:  # such as a data set's description
            self._left_out.setdefault(error.reason, []).append(member.name)
            return
        if reader:
            self._files_read += 1
            yield from reader.records(self._field_for(reader, member.name))
        elif self.field in (None, PLAIN):
            self._files_read += 1
            self._plain_files.append(member.name)
            yield member
        else:
            reason = f"plain text has no field '{self.field}'"
            self._left_out.setdefault(reason, []).append(member.name)


def _first_and_others(names: list[str]) -> str:
    first, *others = names
    return f"{first} and {plural(len(others), 'other file')}" if others else first


def _fault_of(name: str, head: bytes) -> str | None:
    """Say why a file in an archive is no part of the corpus, if it isn't."""
    if is_paperwork(name):
        return _PAPERWORK_FAULT
    try:
        refuse_binary(head, name)
    except BpeError as error:
        return error.reason
    return None


def _json_lines_of_span(stream: Stream, field: str) -> Iterator[Records]:
    with placed_in_file(stream.span):
        yield from JsonLinesReader(stream).records(field)


def has_record_per_line(path: str, encoding: str | None, field: str | None) -> bool:
    """Whether a text file can be cut at any line: whether it is plain text or JSON Lines."""
    with open_stream(path, encoding) as stream:
        return field == PLAIN or isinstance(reader_for(stream, field), JsonLinesReader | None)


def _lines_of(member: Stream, kept_end: KeptEnd) -> Iterator[str]:
    for line in read_lines(member, keeps_ends=True):
        is_ended = line.endswith("\n")
        if is_ended and "\n" not in kept_end:
            line = line[:-1] if kept_end else line[:-1].removesuffix("\r")
        yield line


def _records_of(
    parts: Iterator[Records | Stream], whole: bool, kept_end: KeptEnd
) -> Iterator[Records]:
    for part in parts:
        if isinstance(part, Records):
            yield part
        elif whole:
            yield Records.one(decode_utf8(part.read_all(), part.name, is_corpus=True), part.name, 1)
        else:
            for number, line in enumerate(_lines_of(part, kept_end), 1):
                yield Records.one(line, part.name, number)


def placed_records(
    stream: Stream,
    field: str | None,
    *,
    guess: bool,
    whole: bool = False,
    guesses: list[str] | None = None,
    kept_end: KeptEnd = "",
) -> Iterator[Records] | None:
    """Return what `read_records` does, with where each record starts in its stream.

    `kept_end` is for the lines of a plain file in an archive.
    """
    if whole and field is None:
        field = PLAIN
    parts = RecordSource(field, guesses).parts(stream, guess)
    return None if parts is None else _records_of(parts, whole, kept_end)


def read_records(
    stream: Stream,
    field: str | None,
    *,
    guess: bool,
    whole: bool = False,
    guesses: list[str] | None = None,
) -> Iterator[str] | None:
    """Return each record's text, or None for plain text, which is then left unread.

    With no `field` and with `guess`, the obvious field is taken with a warning, and FieldNeeded
    lists the fields if none is obvious. Without `guess` any text file is plain, as it is with the
    field PLAIN; Parquet and archives can't be, so their field is guessed all the same.

    The records of a plain file in an archive are its lines, or with `whole` the file itself.
    `whole` asks for files rather than records, so with no field it makes any text file plain.
    The stream may be a span of a file: the spans together give each record once, in order.
    Calls that share one list of `guesses` announce each obvious field only once.
    """
    records = placed_records(stream, field, guess=guess, whole=whole, guesses=guesses)
    return None if records is None else (text for run in records for text in run.texts)
