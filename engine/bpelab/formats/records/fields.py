"""Records, their fields, and the choice of the field that holds the text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from bpelab.errors import BpeError
from bpelab.io.inputs import PLAIN, TEXT_NAMES
from bpelab.support.display import enumerated

# The names of fields that tell of the text, and so aren't it.
_METADATA_NAME = (
    r"(?i)(?:.*[._ ])?(?:id|idx|index|uuid|key|ur[li]|label|score|lang|language|date|timestamp"
    r"|split|category|license|path|hash)|meta(?:data)?\..*"
)
_MOST_LISTED = 20
_EXAMPLE_CHARACTERS = 80
_EXAMPLE_CHARACTERS_IN_ERROR = 30


class Record(NamedTuple):
    """The text of one record, and where it starts. A file without lines has no `line`."""

    text: str
    file: str
    line: int | None


class Records(NamedTuple):
    """Neighbouring records of one file. An object for each would slow the reading."""

    texts: list[str]
    file: str
    lines: Sequence[int | None]

    @classmethod
    def one(cls, text: str, file: str, line: int | None) -> "Records":
        """Make it of one record."""
        return cls([text], file, (line,))

    def each(self) -> Iterator[Record]:
        """Yield the records one by one."""
        for text, line in zip(self.texts, self.lines, strict=True):
            yield Record(text, self.file, line)


class Field(NamedTuple):
    """A field that holds text, with the start of one of its values."""

    name: str
    example: str

    @classmethod
    def of(cls, name: str, value: str) -> "Field":
        """Make the field that has this value."""
        return cls(name, value[:_EXAMPLE_CHARACTERS])


class Reader(Protocol):
    """Reads one file of records."""

    @property
    def format(self) -> str:
        """The format's name, in words that go on from "this is"."""

    def fields(self) -> list[Field]:
        """Return the fields that hold text in the first records, and leave those unread."""

    def records(self, field: str) -> Iterator[Records]:
        """Yield the records' text. A record that is garbled raises BpeError."""


class FieldNeeded(BpeError):
    """No field is obvious, or the one that was named isn't there. `fields` are the choices."""

    fields: Sequence[Field] = ()
    problem = ""  # the reason, without the list of fields
    may_be_plain = False  # PLAIN is a choice too


def is_metadata(name: str) -> bool:
    """Whether a field of this name usually tells of the text, as `id` and `url` do."""
    return bool(re.fullmatch(_METADATA_NAME, name))


def obvious_field(fields: Sequence[Field]) -> str | None:
    """Return the field that is plainly the text, by its name or because it has no rival."""
    names = [field.name for field in fields]
    for candidates in (
        [name for name in names if name.lower() == "text"],
        [name for name in names if name.lower() in TEXT_NAMES],
        # `id` is also Indonesian, so it rivals another language.
        [name for name in names if not is_metadata(name) or _is_among_languages(name, names)],
        names,
    ):
        if len(candidates) == 1:
            return candidates[0]
    return None


def _is_among_languages(name: str, names: Sequence[str]) -> bool:
    """Whether this name and another are both codes of two letters, such as `en` and `id`."""
    codes = [other for other in names if re.fullmatch(r"(?:.*\.)?[a-z]{2}(?:-\w+)?", other)]
    return name in codes and len(codes) > 1


def field_needed(
    problem: str,
    fields: Sequence[Field],
    file: str,
    line: int | None = None,
    may_be_plain: bool = False,
) -> FieldNeeded:
    """Make the error that states a problem, and then lists the fields to choose from."""
    names = [_described(field) for field in fields[:_MOST_LISTED]]
    if len(fields) > _MOST_LISTED:
        names.append(f"{len(fields) - _MOST_LISTED:,} more")
    advice = f"--field picks from {enumerated(names)}" if names else "no field holds text"
    if may_be_plain:
        advice += f" (--field {PLAIN} reads the file as plain text)"
    error = FieldNeeded(f"{problem}; {advice}", file, line)
    error.fields = tuple(fields)
    error.problem = problem
    error.may_be_plain = may_be_plain
    return error


def _described(field: Field) -> str:
    """Return a field's name. A number says too little, so it comes with its example."""
    if field.name.isdigit():
        return f"{field.name} ({field.example[:_EXAMPLE_CHARACTERS_IN_ERROR]}…)"
    return f"'{field.name}'"
