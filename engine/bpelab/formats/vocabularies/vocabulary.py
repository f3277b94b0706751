"""Reading vocabularies and word-count lists."""

import re

from bpelab.errors import BpeError, warn
from bpelab.formats.rows import (
    excerpt,
    numbered_rows,
    read_blocks,
    rows_of,
    split_lines,
    unexpected,
)
from bpelab.formats.sniff import (
    HEAD_BYTES,
    Kind,
    are_plain_counts,
    first_rows,
    sniff,
    wrong_content,
)
from bpelab.formats.vocabularies.count_lists import CountList, entry_of
from bpelab.formats.vocabularies.vocabulary_writer import (
    VOCABULARY_FORMATS,
    VocabularyFile,
    render_vocabulary,
)
from bpelab.io.stream import Path, Stream, open_stream
from bpelab.vocabulary import Vocabulary
from bpelab.words import WordCounts, counts_of, packed

__all__ = [
    "VOCABULARY_FORMATS",
    "parse_vocabulary",
    "parse_vocabulary_file",
    "parse_word_counts",
    "read_tokens",
    "read_vocabulary",
    "render_counts",
    "render_vocabulary",
]

_MAX_WORD_LIST_BYTES = 1 << 30
_SPREADSHEET_SAMPLE_LINES = 200
_SPREADSHEET_ROW = r'.+[,;\t ]"?\d[\d.eE+]*"?'  # cat,12 or "cat";"1.2E+3"
_ROWS_TO_FIRST_ENTRY = 3  # titles may come before it
_ROW_KINDS = (Kind.COUNTS, Kind.UNITS, Kind.TEXT, Kind.EMPTY, Kind.ID_PAIRS)


def _check_kind(stream: Stream, kind: Kind, wanted: str) -> None:
    """Refuse a file that is not made of rows of units or words."""
    # `1 2` and then `12 1` look like merges, but `get-vocab` can write them too.
    could_be_counts = kind is Kind.MERGE_LIST and are_plain_counts(first_rows(stream))
    if kind not in _ROW_KINDS and not could_be_counts:
        raise wrong_content(stream, kind, wanted)


def _refuse_spreadsheet(stream: Stream) -> None:
    """Refuse rows with commas or quotes, each of which would pass for a unit with no count."""
    lines = split_lines(stream.peek(HEAD_BYTES).decode(errors="replace"))
    rows = list(numbered_rows(lines[:_SPREADSHEET_SAMPLE_LINES]))
    odd = [
        (number, row)
        for number, row in rows
        if re.fullmatch(_SPREADSHEET_ROW, row) and not entry_of(row)
    ]
    if len(odd) > len(rows) / 2:
        number, row = odd[0]
        reason = "a row should be a unit, a space or a tab, and a whole number, with no quotes"
        raise BpeError(f"{reason}, but found {excerpt(row)}", stream.name, number)


def _read_id_map(stream: Stream, kind: Kind) -> VocabularyFile:
    from bpelab.formats.vocabularies import id_maps

    ids = id_maps.parse_json(stream) if kind is Kind.JSON_IDS else id_maps.parse_yaml(stream)
    left_out = () if ids.pop("", None) is None else ("the empty unit",)
    try:
        vocabulary = Vocabulary(dict.fromkeys(sorted(ids, key=ids.__getitem__), 0), False)
    except BpeError as error:
        raise BpeError(error.reason, stream.name) from error
    return VocabularyFile(vocabulary, ids, left_out=left_out)


def _read_units(stream: Stream) -> VocabularyFile:
    units = {}
    for row in rows_of(read_blocks(stream)):
        if " " in row.text:
            raise unexpected(row, "one unit a line, as in the lines before", stream.name)
        units[row.text] = 0
    return VocabularyFile(Vocabulary(units, has_counts=not units))


def _read_counts(stream: Stream) -> VocabularyFile:
    reader = CountList(stream)
    counts: dict[str, int] = {}
    listed = 0
    for entries in reader.blocks():
        listed += len(entries)
        block = dict(entries)
        if len(block) == len(entries) and counts.keys().isdisjoint(block):
            counts.update(block)
            continue
        for unit, count in entries:  # a unit that is listed twice passes if either line does
            counts[unit] = max(count, counts.get(unit, 0))
    left_out = []
    if reader.has_third_column:
        left_out.append("the third column")
    if listed > len(counts):
        left_out.append(f"the lines that repeat a unit ({listed - len(counts):,})")
    return VocabularyFile(Vocabulary(counts), {}, frozenset(reader.overwrites), tuple(left_out))


def parse_vocabulary_file(stream: Stream, kind: Kind) -> VocabularyFile:
    """Read a vocabulary of the kind that `sniff` found, with what a conversion must know of it."""
    if kind in (Kind.JSON_IDS, Kind.YAML_IDS):
        return _read_id_map(stream, kind)
    _check_kind(stream, kind, "a vocabulary")
    if kind in (Kind.UNITS, Kind.TEXT, Kind.EMPTY):
        _refuse_spreadsheet(stream)
        rows = first_rows(stream)
        if not any(" " in row or re.search(r"\t\d", row) for row in rows):
            return _read_units(stream)
        if not any(map(entry_of, rows[:_ROWS_TO_FIRST_ENTRY])):
            raise wrong_content(stream, kind, "a vocabulary")
    return _read_counts(stream)


def parse_vocabulary(stream: Stream, kind: Kind) -> Vocabulary:
    """Read a vocabulary of the kind that `sniff` found. Any other kind is refused by its name."""
    return parse_vocabulary_file(stream, kind).vocabulary


def read_vocabulary(path: Path) -> Vocabulary:
    """Read `unit count` lines, one unit a line, or a YAML or JSON map of units to ids."""
    with open_stream(path) as stream:
        return parse_vocabulary(stream, sniff(stream))


def read_tokens(path: Path) -> list[str]:
    """Read one literal token a line."""
    tokens: dict[str, None] = {}
    with open_stream(path) as stream:
        for row in rows_of(read_blocks(stream)):
            if " " in row.text:
                reason = f"a token has no spaces, but found {excerpt(row.line)}"
                raise BpeError(reason, stream.name, row.number)
            tokens[row.text] = None
    return list(tokens)


def parse_word_counts(stream: Stream) -> WordCounts:
    """Read `word count` lines. The counts of a word that is listed again add up."""
    kind = sniff(stream)
    if kind is Kind.YAML_IDS:
        warn(f"{stream.name} looks like {kind.value}, but is read as words with their counts")
    else:
        _check_kind(stream, kind, "a word-count list")
    counts: dict[str, int] = {}
    for entries in CountList(stream, _MAX_WORD_LIST_BYTES, is_corpus=True).blocks():
        for word, count in entries:
            counts[word] = counts.get(word, 0) + count
    try:
        return WordCounts.of(counts)
    except BpeError as error:
        raise BpeError(error.reason, stream.name) from error


def render_counts(words: WordCounts) -> bytes:
    """Write `word count` lines, in the order given."""
    template = packed(words)[0].replace(b"%", b"%%").replace(b"\n", b" %d\n")
    return template % tuple(counts_of(words))
