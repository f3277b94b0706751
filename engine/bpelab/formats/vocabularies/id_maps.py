"""Vocabularies that give each unit an id: Marian's YAML, and the JSON of Sockeye and GPT.

Marian's YAML is one `key: id` a line. It is read here line by line: a general YAML reader is
far slower, and takes the bare keys `no` and `010` for a boolean and a number.
"""

import json
import re
import sys

from bpelab.errors import BpeError
from bpelab.formats.rows import excerpt, is_count, read_blocks, rows_of, unexpected
from bpelab.io.json_text import load_json, read_json_text
from bpelab.io.stream import Stream

_LONGEST_SIMPLE_KEY = 1000  # bytes; past 1,024, YAML wants `? key` and then `: value`
_ESCAPED = dict(
    zip('0abt\tnvfre "/\\N_LP', '\0\a\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029', strict=True)
)
_ESCAPE = re.compile(r"\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)")
_DOUBLE_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_SINGLE_QUOTED = re.compile(r"'((?:[^']|'')*+)'")


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    if code in _ESCAPED:
        return _ESCAPED[code]
    if len(code) == 1 or int(code[1:], 16) > sys.maxunicode:
        raise ValueError(escape[0])
    return chr(int(code[1:], 16))


def _unquote(key: str) -> str:
    """Return the string that a YAML key spells. A malformed one raises ValueError."""
    if quoted := _DOUBLE_QUOTED.fullmatch(key):
        return _ESCAPE.sub(_unescape, quoted[1])
    if quoted := _SINGLE_QUOTED.fullmatch(key):
        return quoted[1].replace("''", "'")
    if not key or key.startswith(('"', "'")):
        raise ValueError(key)
    return key


def _without_comment(row: str) -> str:
    """Cut ` # comment` off a row. No comment starts inside a quoted key."""
    quoted = _DOUBLE_QUOTED.match(row) or _SINGLE_QUOTED.match(row)
    start = row.find(" #", quoted.end() if quoted else 0)
    return row if start < 0 else row[:start]


def parse_yaml(stream: Stream) -> dict[str, int]:
    """Read `unit: id` lines, with the units bare or quoted."""
    ids = {}
    long_key = ""
    for row in rows_of(read_blocks(stream)):
        if row.text.startswith("#") or row.text in ("---", "..."):
            continue
        if row.text.startswith("? ") and not long_key:
            long_key = row.text.removeprefix("? ")
            continue
        key, _, value = _without_comment(row.text).rpartition(":")
        value = value.strip(" \t")
        try:
            if not is_count(value) or (key and long_key):
                raise ValueError(row.text)
            ids[_unquote(long_key or key.rstrip(" "))] = int(value)
        except ValueError as error:
            raise unexpected(row, "a unit, a colon and an id", stream.name) from error
        long_key = ""
    return ids


def parse_json(stream: Stream) -> dict[str, int]:
    """Read `{"unit": id, ...}`."""
    ids: dict[str, int] = load_json(read_json_text(stream), stream.name)
    for unit, number in ids.items():
        if type(number) is not int:
            raise BpeError(f"the id of {excerpt(unit)} is not a whole number", stream.name)
    return ids


def _yaml_key(unit: str) -> str:
    """Quote a unit, always: bare, `no`, `null` and `010` would stop being strings."""
    escaped = (
        char if char.isprintable() and char not in '"\\' else f"\\U{ord(char):08x}" for char in unit
    )
    key = f'"{"".join(escaped)}"'
    return key if len(key.encode()) < _LONGEST_SIMPLE_KEY else f"? {key}\n"


def render_yaml(ids: dict[str, int]) -> str:
    """Write the ids as Marian reads them."""
    return "".join(f"{_yaml_key(unit)}: {number}\n" for unit, number in ids.items())


def render_json(ids: dict[str, int]) -> str:
    """Write the ids as Sockeye reads them."""
    return json.dumps(ids, ensure_ascii=False, indent=4) + "\n"
