"""Telling a file's kind from its first bytes."""

import re
from enum import Enum
from itertools import islice

from bpelab.codes import SEPARATOR
from bpelab.errors import BpeError
from bpelab.formats import row_shapes
from bpelab.formats.merge_rows import is_header, is_title
from bpelab.formats.rows import fields, is_count, numbered_rows, split_lines
from bpelab.io.encodings import refuse_binary
from bpelab.io.inputs import JSON_LINES_SUFFIXES, PLAIN, TABLE_SEPARATORS, suffix_of
from bpelab.io.stream import Stream

HEAD_BYTES = 1 << 16
WORKSPACE_MARK = "bpelab-workspace"

_LEAST_BUILDING_SHARE = 0.5  # of the rows of a list of merges, such as one with lines missing

# Protobuf: the first piece (field 1), its text (field 1), its score (field 2), and what follows.
# A score of 0 may be left out. The piece's kind (field 3) and the next piece's start then tell.
_SENTENCEPIECE_START = rb"(?s)\n.\n.{2,60}(\x15.{4}[\x18\n]|\x18[\x01-\x06]\n.\n)"
_MINBPE_FIRST_TOKEN = r"\[\\u0000\] \[?0\]?"  # [\u0000] 0
_JSON_START = r'\s*(\{\s*("[^\n]*?"\s*:|\}\s*\Z)|\[{20})'  # `{"key":`, `{}` or deeply nested lists
_JSON_LINES = r"\s*\{[^\n]*\}\s*\n\{"
_JSON_ID = r'\s*+"(?:[^"\\]|\\.)*+"\s*+:\s*+\d++\s*+'  # "cat": 2
# A map of ids starts with three of them, or is so short that it ends before.
_JSON_ID_MAP = rf"\s*+\{{(?:(?:{_JSON_ID},){{3}}|(?:{_JSON_ID},)*+{_JSON_ID}\}})"


class Kind(Enum):
    """What a file holds. Each value is the kind's name in a sentence."""

    EMPTY = "an empty file"
    TEXT = "running text"
    COUNTS = "a vocabulary or word-count list"
    UNITS = "a vocabulary with no counts"
    JSON_IDS = "a JSON vocabulary of ids"
    YAML_IDS = "a YAML vocabulary of ids"
    SCORES = "a SentencePiece vocabulary (pieces with scores; the merges are in the .model)"
    MINBPE_LISTING = "minbpe's listing of its tokens (the merges are in the .model)"
    ID_PAIRS = "a list of merges as pairs of token ids (without the tokens, it can't be read)"
    MERGE_LIST = "a merge table"
    JSON = "a tokenizer.json or other JSON"
    TIKTOKEN = "a .tiktoken table of byte-level tokens"
    SENTENCEPIECE = "a SentencePiece model"
    MINBPE = "a minbpe model"
    YOUTOKENTOME = "a YouTokenToMe model"
    WORKSPACE = "a saved workspace"


TABLES = (
    Kind.MERGE_LIST,
    Kind.JSON,
    Kind.TIKTOKEN,
    Kind.SENTENCEPIECE,
    Kind.MINBPE,
    Kind.YOUTOKENTOME,
)
VOCABULARIES = (Kind.COUNTS, Kind.UNITS, Kind.JSON_IDS, Kind.YAML_IDS)


def _kind_of_numbers(rows: list[list[str]]) -> Kind | None:
    """Return the kind of a file that holds nothing but numbers, if they are token ids."""
    # YouTokenToMe's last line has -1 for a special token that it lacks.
    if not all(is_count(field.removeprefix("-")) for row in rows for field in row):
        return None
    numbers = [list(map(int, row)) for row in rows]
    if row_shapes.is_youtokentome(numbers):
        return Kind.YOUTOKENTOME
    return Kind.ID_PAIRS if row_shapes.are_id_pairs(numbers) else None


def _kind_of_rows(lines: list[str], separator: str) -> Kind:
    """Return the kind of a file with no header. The most telling signs are tried first."""
    rows = [fields(line) for line in lines]
    if row_shapes.is_tiktoken(rows):
        return Kind.TIKTOKEN
    if lines[0] == "minbpe v1":
        return Kind.MINBPE
    if re.fullmatch(_MINBPE_FIRST_TOKEN, lines[0]):
        return Kind.MINBPE_LISTING
    if row_shapes.are_scores(lines):
        return Kind.SCORES
    if row_shapes.are_yaml_ids(lines):
        return Kind.YAML_IDS
    body = rows[1:] if _has_titles(lines) else rows
    building_share = row_shapes.building_share(body)
    # `a 1` is a merge or a count. Only merges go on to build on their rows, as in `a1 b`.
    if building_share == 1 and any(len(row[0]) > 1 for row in body):
        return Kind.MERGE_LIST
    if building_share < 1 and (kind := _kind_of_numbers(rows)):
        return kind
    if row_shapes.are_counts(rows):
        return Kind.COUNTS
    if building_share >= _LEAST_BUILDING_SHARE or row_shapes.build_on_larger_atoms(body):
        return Kind.MERGE_LIST
    return Kind.UNITS if row_shapes.are_units(lines, separator) else Kind.TEXT


def _kind_of_json(text: str) -> Kind | None:
    """Return the kind of a file that starts as JSON does, and None for any other."""
    if re.match(rf'\s*\{{\s*"format":\s*"{WORKSPACE_MARK}"', text):
        return Kind.WORKSPACE
    if not re.match(_JSON_START, text):
        return None
    if re.match(_JSON_LINES, text):
        return Kind.TEXT
    return Kind.JSON_IDS if re.match(_JSON_ID_MAP, text) else Kind.JSON


def _has_titles(lines: list[str]) -> bool:
    return len(lines) > 1 and is_title(lines[0])


def first_rows(stream: Stream) -> list[str]:
    """Return the stream's first lines that aren't blank, and leave them unread."""
    head = stream.peek(HEAD_BYTES)
    lines = split_lines(head.decode(errors="replace"))
    if len(head) == HEAD_BYTES and len(lines) > 1:
        lines.pop()  # it may be cut off
    return [row for _, row in islice(numbered_rows(lines), row_shapes.HEAD_ROWS)]


def are_plain_counts(rows: list[str]) -> bool:
    """Whether each row is a unit, one space and a count, as `get-vocab` writes them."""
    return bool(rows) and all(is_count(row.partition(" ")[2]) for row in rows)


def sniff(stream: Stream, separator: str = SEPARATOR) -> Kind:
    """Tell what the stream holds, and leave it unread. A binary file is refused."""
    head = stream.peek(HEAD_BYTES)
    if re.match(_SENTENCEPIECE_START, head):
        return Kind.SENTENCEPIECE
    # Symbols and units can be anything, even control characters or the start of some JSON.
    rows = first_rows(stream)
    if not (are_plain_counts(rows) or (rows and is_header(rows[0]))):
        refuse_binary(head, stream.name)
        if kind := _kind_of_json(head.decode(errors="replace")):
            return kind
    if not rows:
        return Kind.EMPTY if len(head) < HEAD_BYTES else Kind.TEXT
    first = rows[1] if _has_titles(rows) else rows[0]
    return Kind.MERGE_LIST if is_header(first) else _kind_of_rows(rows, separator)


def sniff_corpus(stream: Stream, separator: str, field: str | None, is_corpus: bool) -> Kind:
    """Tell the kind of a file that may be a corpus of records, which counts as text.

    A table of texts and numbers looks like a list of counts, so there a `field` decides.
    `is_corpus` says that the file was named as one.
    """
    suffix = suffix_of(stream.name)
    stream.peek(1)  # the first read finds any container
    if stream.container or suffix in JSON_LINES_SUFFIXES:
        return Kind.TEXT
    kind = sniff(stream, separator)
    if field in (None, PLAIN) or are_plain_counts(first_rows(stream)):
        return kind
    is_in_doubt = is_corpus and kind in (Kind.COUNTS, Kind.UNITS, Kind.JSON)
    return Kind.TEXT if is_in_doubt or suffix in TABLE_SEPARATORS else kind


def wrong_kind(found: Kind, wanted: str, file: str) -> BpeError:
    """Make the error for a file of one kind where another is wanted."""
    return BpeError(f"this is {found.value}, not {wanted}", file)


def _name_of_text(rows: list[str]) -> str:
    """Say what sort of text has these first rows."""
    if re.match(_JSON_LINES, "\n".join(rows[:2])):
        return "JSON Lines"
    for delimiter, noun in ((",", "comma"), ("\t", "tab")):
        delimiters_in_a_row = {row.count(delimiter) for row in rows}
        if len(rows) > 1 and len(delimiters_in_a_row) == 1 and delimiters_in_a_row != {0}:
            return f"text in {noun}-separated columns"
    return Kind.TEXT.value


def wrong_content(stream: Stream, found: Kind, wanted: str) -> BpeError:
    """Make the error that `wrong_kind` does, but name the sort of text. `stream` is unread."""
    if found is not Kind.TEXT:
        return wrong_kind(found, wanted, stream.name)
    return BpeError(f"this is {_name_of_text(first_rows(stream))}, not {wanted}", stream.name)
