"""Telling which reader a text file needs, from its name and its first lines."""

import re

from bpelab.errors import BpeError
from bpelab.formats.records import aligned, table_layout
from bpelab.formats.records.fields import Reader
from bpelab.formats.records.jsonl import JsonLinesReader, looks_like_json_lines
from bpelab.formats.records.lines import SAMPLE_BYTES, first_line
from bpelab.formats.records.sgm import SgmReader
from bpelab.formats.records.tables import TableReader
from bpelab.io.encodings import refuse_binary
from bpelab.io.inputs import JSON_LINES_SUFFIXES, TABLE_SEPARATORS, has_column_name, suffix_of
from bpelab.io.stream import Stream

# What may come before the first element: a declaration, comments and a document type.
_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+"
_MARKUP_START = r"(?i)<(?:\?xml|!|(?:tmx|dataset|(?:src|ref|tst)set|mteval|doc|seg)\b)"
_LEAST_REGULARITY = 0.5  # of a table that only its content shows to be one
_LIST_PATH = r"(?:[0-9]+|\*)(?:\.|$)"  # a field that leads into a list


class OneJsonValue(BpeError):
    """A field was named for a file that is one JSON value, and so has no records."""


def _markup_reader(stream: Stream, suffix: str) -> Reader | None:
    head = stream.peek(SAMPLE_BYTES).decode(errors="replace")
    root = re.match(rf"(?si){_PROLOGUE}<(\w+)", head)
    tag = root[1].lower() if root else ""
    has_segments = bool(re.search(r"(?i)<seg[\s>]", head))
    if tag == "tmx" or suffix == "tmx":
        return aligned.AlignedReader(stream, aligned.TMX)
    if tag == "dataset" and has_segments:
        return aligned.AlignedReader(stream, aligned.WMT)
    if tag in ("srcset", "refset", "tstset", "mteval"):
        return SgmReader(stream)
    if has_segments and (tag in ("doc", "seg") or suffix in ("sgm", "sgml")):
        return SgmReader(stream)
    return None


def _unnamed_table(stream: Stream, field: str | None, start: str) -> Reader | None:
    """Return a reader for a file whose name doesn't say that it is a table, if it is one.

    Prose has commas and tabs too. So it takes a field, or else a header with a usual name.
    """
    if field is None and not has_column_name(start):
        return None
    table = TableReader(stream, field, usual=",")
    if field is not None and table_layout.columns_named(field, table.names):
        return table
    if len(table.names) < 2 or table_layout.regularity(table.sample) < _LEAST_REGULARITY:
        return None
    if field is not None:
        return table if field.isdigit() or table_layout.has_likely_header(table.sample) else None
    # A comma in prose has a space after it.
    if table.is_spaced:
        return None
    has_bare_names = table.names == table.sample[0] and table_layout.are_names(table.names)
    is_regular = len(table.sample) > 1 and table_layout.regularity(table.sample) == 1
    return table if has_bare_names and is_regular else None


def reader_for(stream: Stream, field: str | None) -> Reader | None:
    """Return the reader for a text file, or None if it is plain. The stream is left unread.

    A first line that is plain text decides it, so that a pipe isn't kept waiting.
    """
    suffix = suffix_of(stream.name)
    start = first_line(stream).decode(errors="replace").strip()
    if not start:
        head = stream.peek_ready(1) if field is None else stream.peek(SAMPLE_BYTES)
        start = head[:SAMPLE_BYTES].decode(errors="replace").lstrip().partition("\n")[0]
    if not start:
        return None
    if field is not None or suffix in (*JSON_LINES_SUFFIXES, *TABLE_SEPARATORS):
        refuse_binary(stream.peek_ready(1), stream.name)
    if suffix in JSON_LINES_SUFFIXES:
        return JsonLinesReader(stream)
    if re.match(r'\{\s*"', start) and (field is not None or looks_like_json_lines(stream)):
        return JsonLinesReader(stream)
    if re.match(_MARKUP_START, start) and (reader := _markup_reader(stream, suffix)):
        return reader
    if suffix in TABLE_SEPARATORS:
        return TableReader(stream, field, TABLE_SEPARATORS[suffix])
    if field and re.match(_LIST_PATH, field) and re.fullmatch(r'\[ *["{\[][^\t]*', start):
        return JsonLinesReader(stream)
    if field is not None and re.match(r"\[\s*(?:\{|$)|\{\s*$", start):
        reason = "this is one JSON value, not JSON Lines; `jq -c '.[]'` puts a record on each line"
        raise OneJsonValue(reason, stream.name)
    return _unnamed_table(stream, field, start)
