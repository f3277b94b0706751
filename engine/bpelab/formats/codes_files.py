"""Reading a merge table in any format."""

from bpelab.codes import Codes
from bpelab.errors import BpeError
from bpelab.formats import merge_list
from bpelab.formats.merge_rows import is_merge
from bpelab.formats.registry import CODES_FORMATS, FORMAT_BY_NAME
from bpelab.formats.rows import fields, is_count
from bpelab.formats.sniff import Kind, first_rows, sniff, wrong_content
from bpelab.io.stream import Path, Stream, open_stream

READ_FORMATS = tuple(FORMAT_BY_NAME)
_LEAST_MERGE_SHARE = 0.5  # of the first rows; a file with fewer is not a damaged list of merges


def _refuse_unless_merges(stream: Stream, kind: Kind) -> None:
    """Let through only a list of merges that is too odd to be recognised unasked."""
    file = stream.name
    if kind is Kind.EMPTY:
        raise BpeError(
            "the file is empty: even a table with no merges has a header line, "
            "unless it is read with --codes-format fastbpe",
            file,
        )
    rows = [fields(row) for row in first_rows(stream)]
    if kind is Kind.COUNTS:
        reason = "this is a vocabulary (units with their counts)"
        if all(is_count(field) for row in rows for field in row):
            reason += " or merges as pairs of token ids"
        raise BpeError(f"{reason}, not codes", file)
    merges = sum(map(is_merge, rows))
    if kind is not Kind.TEXT or merges < _LEAST_MERGE_SHARE * len(rows):
        raise wrong_content(stream, kind, "codes")


def parse_table(stream: Stream, kind: Kind) -> Codes:
    """Read a merge table of the kind that `sniff` found. Any other kind is refused by its name."""
    # Several formats are lists of merges. Only the whole list can tell them apart.
    if kind is Kind.MERGE_LIST:
        return merge_list.parse(stream)
    for format in CODES_FORMATS:
        if format.kind is kind:
            read = format.load_reader()
            return read(stream)
    _refuse_unless_merges(stream, kind)
    return merge_list.parse(stream)


def parse_table_as(stream: Stream, format: str | None) -> Codes:
    """Read a merge table in one of READ_FORMATS, or in the format that its content suggests."""
    if format is None:
        return parse_table(stream, sniff(stream))
    if format not in READ_FORMATS:
        raise BpeError(f"a merge table can be read as {', '.join(READ_FORMATS)}; not {format}")
    read = FORMAT_BY_NAME[format].load_reader()
    return read(stream)


def read_codes(path: Path, *, format: str | None = None) -> Codes:
    """Read a merge table, compressed or not.

    Its format is told from its content, unless `format` names it: "subword-nmt", "textbook",
    "fastbpe", "byte-level", "huggingface", "tiktoken", "sentencepiece", "minbpe" or "youtokentome".
    """
    with open_stream(path) as stream:
        return parse_table_as(stream, format)
