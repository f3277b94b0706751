"""SentencePiece's vocabularies of `piece<TAB>count` lines, which its threshold is held against.

A piece may hold a space or a CR, so these rows are not trimmed as those of other vocabularies are.
"""

import re
from collections.abc import Iterator, Mapping

from bpelab.errors import BpeError, warn
from bpelab.formats.rows import Row, excerpt, is_count, read_blocks, unexpected
from bpelab.formats.sniff import TABLES, Kind, sniff, wrong_kind
from bpelab.io.stream import Path, Stream, open_stream
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.support.display import plural

_WITHOUT_COUNTS = (Kind.SCORES, Kind.JSON_IDS, Kind.WORKSPACE, *set(TABLES) - {Kind.MERGE_LIST})
_MISSING_COUNT = 1  # as SentencePiece has it


def _rows(stream: Stream) -> Iterator[Row]:
    for block in read_blocks(stream):
        for number, line in enumerate(block.text.split("\n"), block.first):
            if text := line.removesuffix("\r"):
                yield Row(number, text, line)


def _entry(row: Row, ids: Mapping[str, int], file: str) -> tuple[str, int]:
    """Split a row. A space may stand for the tab, as in what `get-vocab` makes of pieces."""
    if row.text in ids or not re.search("[\t ]", row.text):
        return row.text, _MISSING_COUNT
    text = row.text.rstrip(" \t")  # which follow the count
    piece, _, count = text.rpartition("\t" if "\t" in text else " ")
    if not (piece and is_count(count)):
        raise unexpected(row, "a piece, a tab and a whole number", file)
    return piece, int(count)


def read_piece_counts(path: Path, pipeline: Pipeline) -> dict[str, int]:
    """Read the count of each piece. Warn of those that the model lacks, which have no effect."""
    ids = pipeline.ids
    counts: dict[str, int] = {}
    with open_stream(path) as stream:
        file = stream.name
        if (kind := sniff(stream)) in _WITHOUT_COUNTS:
            raise wrong_kind(kind, "a list of pieces and their counts", file)
        for row in _rows(stream):
            if row.text not in ids and not row.text.strip(" \t"):
                continue
            piece, count = _entry(row, ids, file)
            counts[piece] = max(count, counts.get(piece, 0))  # it passes if either line does
    foreign = [piece for piece in counts if piece not in ids]
    if len(foreign) == len(counts):
        raise BpeError("this vocabulary lists none of the model's pieces", file)
    if foreign:
        warn(
            f"{file} may belong to another model: this one lacks {len(foreign):,} of its "
            f"{plural(len(counts), 'piece')}, such as {excerpt(foreign[0])}"
        )
    return counts


def render_piece_counts(pipeline: Pipeline, counts: Mapping[int, int]) -> bytes:
    """Write the tokens that have counts, by id, commonest first. Special tokens are left out."""
    spellings, special = pipeline.spellings, pipeline.special_ids
    entries = [(spellings[n], count) for n, count in counts.items() if count and n not in special]
    listed = [(piece, count) for piece, count in entries if "\n" not in piece]
    if left_out := len(entries) - len(listed):
        warn(f"left out {plural(left_out, 'token')} with a line feed, which no line can hold")
    listed.sort(key=lambda entry: (-entry[1], entry[0]))
    return "".join(f"{piece}\t{count}\n" for piece, count in listed).encode()
