"""JSON Lines: one object on each line."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from bpelab.errors import BpeError
from bpelab.formats.records.fields import Field, Records, field_needed
from bpelab.formats.records.lines import read_line_lists, sample_lines
from bpelab.io.inputs import PLAIN
from bpelab.io.json_text import load_any_json
from bpelab.io.stream import Stream

MISSING = object()

_EVERY = "*"  # in a path, it stands for each item of a list
_BYTE_ORDER_MARK = "\ufeff"  # files that were joined by `cat` have one at each start
_SAMPLE_RECORDS = 50
_DEEPEST_LISTED = 4  # levels of a record
_LISTED_ITEMS = 2  # of each list in a record
_VALUE_NAMES = {dict: "an object", list: "a list", bool: "true or false", type(None): "null"}


def values_at(record: Any, path: str) -> list[Any]:
    """Return the values at a path such as `translation.en`, `turns.0` or `turns.*.text`.

    There is one, or with `*` one for each item. It is MISSING where the path leads nowhere.
    A key may have dots of its own.
    """
    if isinstance(record, list):
        index, dot, rest = path.partition(".")
        if index == _EVERY:
            items = record
        elif re.fullmatch(r"[0-9]{1,9}", index) and int(index) < len(record):
            items = [record[int(index)]]
        else:
            return [MISSING]
        return [value for item in items for value in values_at(item, rest)] if dot else items
    if not isinstance(record, dict):
        return [MISSING]
    if path in record:
        return [record[path]]
    for key, inner in record.items():
        if path.startswith(f"{key}."):
            values = values_at(inner, path.removeprefix(f"{key}."))
            if values != [MISSING]:
                return values
    return [MISSING]


def _texts_in(value: Any, path: tuple[str, ...] = ()) -> Iterator[Field]:
    """Yield each string in a value, named by its path."""
    if isinstance(value, str) and path:
        yield Field.of(".".join(path), value)
    elif isinstance(value, dict | list) and len(path) < _DEEPEST_LISTED:
        if isinstance(value, list) and len(value) > 1:
            yield from _texts_in(value[0], (*path, _EVERY))
        parts = value.items() if isinstance(value, dict) else enumerate(value[:_LISTED_ITEMS])
        for key, inner in parts:
            yield from _texts_in(inner, (*path, str(key)))


def fields_of(records: list[Any]) -> list[Field]:
    """Return the paths at which any of the records has a string, in order of appearance."""
    fields: dict[str, Field] = {}
    for record in records:
        for field in _texts_in(record):
            if field.name not in fields or not fields[field.name].example:
                fields[field.name] = field
    return list(fields.values())


def fault_of(value: Any, field: str) -> str:
    """Say what is wrong with a field's value, which isn't a string."""
    if value is MISSING:
        return f"the record has no field '{field}'"
    return f"'{field}' is {_VALUE_NAMES.get(type(value), 'a number')}, not text"


def _parsed(line: str) -> Any:
    """Return the line's JSON value, or None if it has none."""
    try:
        return json.loads(line.removeprefix(_BYTE_ORDER_MARK))
    except (ValueError, RecursionError):
        return None


def looks_like_json_lines(stream: Stream) -> bool:
    """Whether the first line is a JSON object, as half of the first lines are, and any has text."""
    lines = [line for line in sample_lines(stream) if line.strip()][:_SAMPLE_RECORDS]
    values = [_parsed(line) for line in lines]
    objects = [value for value in values if isinstance(value, dict)]
    if not fields_of(objects):
        return False
    return isinstance(values[0], dict) and 2 * len(objects) >= len(lines)


class JsonLinesReader:
    """Reads JSON Lines. A field is a key, or a path of keys with dots between them."""

    format = "JSON Lines"

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._is_first = stream.is_file_start  # whether no record of the file has been read

    def fields(self) -> list[Field]:
        """Return the fields that hold text in the first records, and leave those unread."""
        lines = sample_lines(self._stream)[:_SAMPLE_RECORDS]
        fields = fields_of([_parsed(line) for line in lines])
        if not fields:  # it may be for a fault, which then has its own error
            for number, line in enumerate(lines, 1):
                if line.strip():
                    self._load(line, number, f" (--field {PLAIN} reads the file as plain text)")
        return fields

    def _load(self, line: str, number: int, advice: str = "") -> Any:
        try:
            return load_any_json(line.removeprefix(_BYTE_ORDER_MARK), self._stream.name)
        except BpeError as error:
            raise BpeError(error.reason + advice, error.file, number) from error

    def records(self, field: str) -> Iterator[Records]:
        """Yield the records' text. Blank lines are not records."""
        first = 1
        for lines in read_line_lists(self._stream):
            numbers = range(first, first + len(lines))
            first = numbers.stop
            if texts := _plain_texts(lines, field):
                self._is_first = False
                yield Records(texts, self._stream.name, numbers)
            else:
                yield from self._checked_records(zip(numbers, lines, strict=True), field)

    def _checked_records(self, lines: Iterable[tuple[int, str]], field: str) -> Iterator[Records]:
        """Read numbered lines one by one, and refuse the first that is at fault."""
        file = self._stream.name
        for number, line in lines:
            if not line or line.isspace():
                continue
            record = self._load(line, number)
            for text in values_at(record, field):
                if not isinstance(text, str):
                    if self._is_first and (fields := fields_of([record])):
                        raise field_needed(fault_of(text, field), fields, file, number)
                    raise BpeError(fault_of(text, field), file, number)
                if not text.isascii():
                    _refuse_surrogates(text, file, number)
                self._is_first = False
                yield Records.one(text, file, number)


def _plain_texts(lines: list[str], key: str) -> list[str] | None:
    """Return each line's text, quickly; None unless each is an object with valid text at `key`."""
    decode = json.JSONDecoder().raw_decode
    texts = []
    try:
        for line in lines:
            record, end = decode(line)
            if end < len(line) and line[end:] != "\r":
                return None
            texts.append(record[key])
        "".join(texts).encode()  # only strings can be joined, and a surrogate can't be encoded
    except (ValueError, RecursionError, KeyError, TypeError):
        return None
    return texts


def _refuse_surrogates(text: str, file: str, line: int) -> None:
    """Refuse half of a surrogate pair, which JSON can spell though it is no character."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        reason = f"the text holds \\u{ord(text[error.start]):04x}, which is half of a character"
        raise BpeError(reason, file, line) from error
