"""Reading a merge table in any format."""

from bpelab.codes import Codes, dialect_of, with_pipeline
from bpelab.errors import BpeError
from bpelab.formats import merge_list
from bpelab.formats.merge_rows import is_merge
from bpelab.formats.model_folders import merges_beside, open_table, vocabulary_beside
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


def _parse_merge_list(stream: Stream, pattern: str | None, guesses: bool = True) -> Codes:
    """Read a list of merges, with its ids if it has any. Unless it `guesses`, it is byte-level."""
    if vocabulary_path := vocabulary_beside(stream.name):
        from bpelab.formats.tokenizers.byte_level_merges import parse_pair

        return parse_pair(stream, vocabulary_path, pattern, guesses)
    refuse_pattern(pattern, Kind.MERGE_LIST, stream.name)
    codes = merge_list.parse(stream) if guesses else merge_list.parse_byte_level(stream)
    if dialect_of(codes).alphabet == "bytes":
        from bpelab.formats.tokenizers.byte_level_merges import with_known_ids

        return with_known_ids(codes)
    return codes


def _with_settings(codes: Codes, folder: str) -> Codes:
    """Give the codes' pipeline what the settings in the model's folder add."""
    from bpelab.formats.tokenizers.model_settings import with_folder_settings
    from bpelab.tokenizer import Tokenizer

    pipeline = Tokenizer.of(codes).pipeline
    if pipeline is None:
        return codes
    return with_pipeline(codes, with_folder_settings(pipeline, folder))


def _parse_as(stream: Stream, format: CodesFormat, pattern: str | None) -> Codes:
    if format.name == "byte-level":
        return _parse_merge_list(stream, pattern, guesses=False)
    if format.kind is Kind.TIKTOKEN:
        from bpelab.formats.tokenizers import tiktoken

        codes = tiktoken.parse(stream, pattern)
    else:
        refuse_pattern(pattern, format.kind, stream.name)
        read = format.load_reader()
        codes = read(stream)
    return _with_settings(codes, stream.model_folder) if stream.model_folder else codes


def parse_table(stream: Stream, kind: Kind, pattern: str | None = None) -> Codes:
    """Read a merge table of the kind that `sniff` found. Any other kind is refused by its name."""
    if kind is Kind.JSON_IDS and (merges_path := merges_beside(stream.name)):
        with open_stream(merges_path) as merges:
            return parse_table(merges, sniff(merges), pattern)
    # Several formats are lists of merges. Only the whole list can tell them apart.
    if kind is not Kind.MERGE_LIST:
        for format in CODES_FORMATS:
            if format.kind is kind:
                return _parse_as(stream, format, pattern)
        _refuse_unless_merges(stream, kind)
    return _parse_merge_list(stream, pattern)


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
    with open_table(source) as stream:
        return parse_table_as(stream, format, pattern)


def read_codes(path: Path, *, format: str | None = None) -> Codes:
    """Read a merge table, compressed or not, or that of a model's folder or of `hf:owner/name`.

    Its format is told from its content, unless `format` names it: "subword-nmt", "textbook",
    "fastbpe", "byte-level", "huggingface", "tiktoken", "sentencepiece", "minbpe" or "youtokentome".
    """
    return read_table(path, format)
