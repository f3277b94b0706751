"""The rows of a list of merges: its header, column titles and comments, and then the merges."""

import re
from itertools import chain, takewhile

from bpelab.codes import END, Codes, Pair, unchecked_codes
from bpelab.formats.rows import (
    Block,
    Row,
    clean_fields,
    fields,
    is_count,
    leading_rows,
    read_blocks,
    rest_after,
    rows_of,
    unexpected,
)
from bpelab.io.stream import CHUNK, Stream

MAX_LINES = 4_000_000
# Whether it marks a word's start, marks its end and folds case, and then the two markers.
LUA_HEADER = r"v3;(true|false);(true|false);(true|false);([^;\s]+);([^;\s]+)"

_LONGEST_PREAMBLE = 1000  # rows of header, titles and comments
_VERSION_HEADER = r'(?:"\S*\.txt)?#version:.*'  # CLIP's has a file name in front
_TITLE_WORDS = r"(?i)(left|right|first|second|symbol|token|part|pair|merge|count|freq(uency)?)_?\d?"
_LONG_NAME = r"[A-Za-z_]\w+"


def is_header(row: str) -> bool:
    """Whether the row is subword-nmt's version line, or OpenNMT Lua's line of options."""
    return bool(re.fullmatch(_VERSION_HEADER, row) or re.fullmatch(LUA_HEADER, row))


def is_title(row: str) -> bool:
    """Whether the row names the columns, as `left right` and `sym1 sym2 freq` do.

    A first merge never looks like that, since it joins single characters.
    """
    names = fields(row)
    if len(names) == 3:
        return all(re.fullmatch(_LONG_NAME, name) for name in names)
    return len(names) == 2 and all(re.fullmatch(_TITLE_WORDS, name) for name in names)


def is_merge(parts: list[str]) -> bool:
    """Whether a row's fields are two symbols, and perhaps a count."""
    return len(parts) == 2 or (len(parts) == 3 and is_count(parts[2]))


def _comments(rows: list[Row]) -> list[Row]:
    """Return the comments that OpenNMT puts before the merges, as `# any text`.

    Merges start with `#` too (`# #`, `# 1</w>`), so the comments reach only as far as the last
    such row that can't be a merge. Any file that subword-nmt takes therefore has none.
    """
    marked = list(takewhile(lambda row: row.text.startswith("#"), rows))
    unmarked = rows[len(marked) :]
    may_have_counts = not unmarked or len(fields(unmarked[0].text)) == 3

    def can_be_merge(row: Row) -> bool:
        parts = fields(row.text)
        return is_merge(parts) if may_have_counts else len(parts) == 2

    def can_be_first_merge(row: Row) -> bool:
        return can_be_merge(row) and len(fields(row.text)[1].removesuffix(END)) <= 1

    comments = 0
    for number, row in enumerate(marked, 1):
        if not can_be_merge(row):
            comments = number
    if comments:
        # `# licence` has two fields, but a first merge joins single characters.
        while comments < len(marked) and not can_be_first_merge(marked[comments]):
            comments += 1
    return marked[:comments]


def _opening_rows(block: Block) -> list[Row]:
    """Return a file's first rows, up to and with the first that can only be meant as a merge."""
    rows = []
    for row in leading_rows(block, _LONGEST_PREAMBLE):
        rows.append(row)
        if not (row.text.startswith("#") or is_header(row.text) or is_title(row.text)):
            break
    return rows


def _preamble(rows: list[Row]) -> tuple[Row | None, list[Row]]:
    """Find the header among a file's first rows; return it, and all the rows before the merges."""
    header = None
    size = 0
    for row in rows:
        if header is None and is_header(row.text):
            header = row
        elif not is_title(row.text):
            break
        size += 1
    return header, rows[:size] + _comments(rows[size:])


def _parse_block(block: Block, file: str) -> tuple[list[Pair], list[int]]:
    """Return the block's merges, and the counts of those that have one."""
    if symbols := clean_fields(block):
        return list(zip(symbols[::2], symbols[1::2], strict=True)), []
    merges = []
    counts = []
    for row in rows_of([block]):
        parts = fields(row.text)
        if len(parts) == 3 and is_count(parts[2]):
            counts.append(int(parts.pop()))
        if len(parts) != 2 or not all(parts):
            raise unexpected(row, "two symbols, and perhaps a count", file)
        merges.append((parts[0], parts[1]))
    return merges, counts


def read_merges(stream: Stream) -> tuple[Row | None, Codes]:
    """Return the file's header, and its merges as they are spelled."""
    stream.peek(CHUNK)  # so that the first block holds the whole preamble, even from a pipe
    blocks = read_blocks(stream, max_lines=MAX_LINES)
    first_block = next(blocks, Block(1, ""))
    header, preamble = _preamble(_opening_rows(first_block))
    if preamble:
        first_block = rest_after(first_block, preamble[-1])
    merges: list[Pair] = []
    counts: list[int] = []
    for block in chain([first_block], blocks):
        block_merges, block_counts = _parse_block(block, stream.name)
        merges += block_merges
        counts += block_counts
    frequencies = tuple(counts) if len(counts) == len(merges) else ()
    return header, unchecked_codes(tuple(merges), frequencies)
