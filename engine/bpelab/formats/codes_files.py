"""Reading a merge table in any format."""

from bpelab.codes import Codes
from bpelab.errors import BpeError
from bpelab.formats import merge_list
from bpelab.formats.merge_rows import is_merge
from bpelab.formats.registry import CODES_FORMATS, FORMAT_BY_NAME, CodesFormat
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


def refuse_pattern(pattern: str | None, kind: Kind | None, file: str) -> None:
    """Refuse a pattern for a file that has no use for one."""
    if pattern is None:
        return
    reason = "--pattern is for tiktoken ranks, and for vocab.json with merges.txt"
    if kind in (Kind.JSON, Kind.SENTENCEPIECE):
        reason = f"this file says itself how text is split: {reason}"
    raise BpeError(reason, file)


def _parse_as(stream: Stream, format: CodesFormat, pattern: str | None) -> Codes:
    if format.kind is Kind.TIKTOKEN:
        from bpelab.formats import tiktoken

        return tiktoken.parse(stream, pattern)
    refuse_pattern(pattern, format.kind, stream.name)
    read = format.load_reader()
    return read(stream)


def parse_table(stream: Stream, kind: Kind, pattern: str | None = None) -> Codes:
    """Read a merge table of the kind that `sniff` found. Any other kind is refused by its name."""
    # Several formats are lists of merges. Only the whole list can tell them apart.
    if kind is not Kind.MERGE_LIST:
        for format in CODES_FORMATS:
            if format.kind is kind:
                return _parse_as(stream, format, pattern)
        _refuse_unless_merges(stream, kind)
    refuse_pattern(pattern, kind, stream.name)
    return merge_list.parse(stream)


def parse_table_as(stream: Stream, format: str | None, pattern: str | None = None) -> Codes:
    """Read a merge table in one of READ_FORMATS, or in the format that its content suggests."""
    if format is None:
        return parse_table(stream, sniff(stream), pattern)
    if format not in READ_FORMATS:
        raise BpeError(f"a merge table can be read as {', '.join(READ_FORMATS)}; not {format}")
    return _parse_as(stream, FORMAT_BY_NAME[format], pattern)


def read_table(source: Path, format: str | None = None, pattern: str | None = None) -> Codes:
    """Read the merges of a file, a model's folder or `hf:owner/name`, with their pipeline if any.

    `pattern` is a name or a regular expression, for a file that doesn't hold its own.
    """
    with open_stream(source) as stream:
        return parse_table_as(stream, format, pattern)


def read_codes(path: Path, *, format: str | None = None) -> Codes:
    """Read a merge table, compressed or not.

    Its format is told from its content, unless `format` names it: "subword-nmt", "textbook",
    "fastbpe", "byte-level", "huggingface", "tiktoken", "sentencepiece", "minbpe" or "youtokentome".
    """
    return read_table(path, format)
