"""Tables with one merge a line: subword-nmt, textbook, fastBPE, OpenNMT Lua, `merges.txt`."""

import re
from dataclasses import replace
from itertools import chain, islice, takewhile

from bpelab.codes import (
    END,
    START,
    Codes,
    Convention,
    Dialect,
    Pair,
    relabelled,
    unchecked_codes,
)
from bpelab.errors import BpeError, warn
from bpelab.formats.byte_level_guess import Evidence, evidence_of_bytes, uses_end
from bpelab.formats.rows import (
    Block,
    Row,
    clean_fields,
    excerpt,
    fields,
    is_count,
    read_blocks,
    rows_of,
    unexpected,
)
from bpelab.io.stream import CHUNK, Stream
from bpelab.schemes.registry import scheme_of

MAX_LINES = 4_000_000
FORMATS = ("subword-nmt", "textbook", "fastbpe", "byte-level")
_LONGEST_PREAMBLE = 1000  # rows of header, titles and comments
HEADERS = {
    Convention.ATTACHED: "#version: 0.2",
    Convention.SEPARATE: "#version: 0.1",
    Convention.TEXTBOOK: "#version: bpelab-1 end-of-word=none",
}
_NAMES = {
    Convention.ATTACHED: "subword-nmt 0.2",
    Convention.SEPARATE: "subword-nmt 0.1",
    Convention.TEXTBOOK: "textbook",
}
# CLIP's table has a file name in front of its version.
_VERSION = r'(?:"\S*\.txt)?#version:.*'
_LUA = r"v3;(true|false);(true|false);(true|false);([^;\s]+);([^;\s]+)"
_TITLE_WORDS = r"(?i)(left|right|first|second|symbol|token|part|pair|merge|count|freq(uency)?)_?\d?"


def is_header(row: str) -> bool:
    """Whether the row is subword-nmt's version line, or OpenNMT Lua's line of options."""
    return bool(re.fullmatch(_VERSION, row) or re.fullmatch(_LUA, row))


def is_title(row: str) -> bool:
    """Whether the row names the columns. A first merge never does: it joins characters."""
    names = fields(row)
    if len(names) == 3 and min(map(len, names)) > 1 and not is_count(names[2]):
        return all(re.fullmatch(r"[A-Za-z_]\w+", name) for name in names)
    return len(names) == 2 and all(re.fullmatch(_TITLE_WORDS, name) for name in names)


def _comments(rows: list[Row]) -> list[Row]:
    """The comments that OpenNMT puts before the merges, as `# any text`.

    Merges start with `#` too (`# #`, `# 1</w>`), so the comments reach only as far as the last
    such row that can't be a merge. Any file that subword-nmt takes therefore has none.
    """
    marked = list(takewhile(lambda row: row.text.startswith("#"), rows))
    has_counts = len(marked) == len(rows) or len(fields(rows[len(marked)].text)) == 3

    def can_be_merge(row: Row) -> bool:
        parts = fields(row.text)
        return len(parts) == 2 or (has_counts and len(parts) == 3 and is_count(parts[2]))

    def can_be_first_merge(row: Row) -> bool:
        return can_be_merge(row) and len(fields(row.text)[1].removesuffix(END)) <= 1

    end = max((at for at, row in enumerate(marked, 1) if not can_be_merge(row)), default=0)
    while 0 < end < len(marked) and not can_be_first_merge(marked[end]):
        end += 1
    return marked[:end]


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
    if symbols := clean_fields(block.lines):
        return list(zip(symbols[::2], symbols[1::2], strict=True)), []
    merges, counts = [], []
    for row in rows_of([block]):
        parts = fields(row.text)
        if len(parts) == 3 and is_count(parts[2]):
            counts.append(int(parts.pop()))
        if len(parts) != 2 or not all(parts):
            raise unexpected(row, "two symbols, and perhaps a count", file)
        merges.append((parts[0], parts[1]))
    return merges, counts


def _read_rows(stream: Stream) -> tuple[Row | None, Codes]:
    """Return the file's header, and its merges as they are spelled."""
    stream.peek(CHUNK)  # so that the first block holds the whole preamble, even from a pipe
    blocks = read_blocks(stream, max_lines=MAX_LINES)
    first = next(blocks, Block(1, []))
    header, preamble = _preamble(list(islice(rows_of([first]), _LONGEST_PREAMBLE)))
    for row in preamble:
        first.lines[row.number - first.first] = ""
    merges: list[Pair] = []
    counts: list[int] = []
    for block in chain([first], blocks):
        block_merges, block_counts = _parse_block(block, stream.name)
        merges += block_merges
        counts += block_counts
    frequencies = tuple(counts) if len(counts) == len(merges) else ()
    return header, unchecked_codes(tuple(merges), frequencies)


def _refuse_byte_mode(stream: Stream) -> None:
    """Such a file holds raw bytes, so it is refused before it is decoded."""
    if re.match(rb"\s*#version:[ \t]*0\.2[ \t]+byte\b", stream.peek(100)):
        reason = "these are codes of subword-nmt's byte mode ('#version: 0.2 byte')"
        raise BpeError(f"{reason}, which bpelab doesn't apply", stream.name, 1)


def _has_attached_ends(merges: tuple[Pair, ...]) -> bool:
    """Whether some `t</w>` is used that no merge with a separate `</w>` makes."""
    finals = {right for _, right in merges if right.endswith(END)}
    made = {left + right for left, right in merges if right == END}
    return any(len(symbol) == len(END) + 1 and symbol not in made for symbol in finals) and (
        END not in finals or len(made) < sum(len(symbol) == len(END) + 1 for symbol in finals) / 2
    )


def _lua_codes(header: re.Match[str], merges: tuple[Pair, ...]) -> Codes:
    prefix, suffix, lowercase = (flag == "true" for flag in header.group(1, 2, 3))
    start, end = header.group(4, 5)

    def respell(symbol: str) -> str:
        if prefix and symbol.startswith(start):
            symbol = START + symbol.removeprefix(start)
        return symbol.removesuffix(end) + END if suffix and symbol.endswith(end) else symbol

    return Codes(
        tuple((respell(left), respell(right)) for left, right in merges),
        Convention.SEPARATE if suffix else Convention.TEXTBOOK,
        format="OpenNMT Lua v3",
        _dialect=Dialect(start_marker=prefix, lowercase=lowercase),
    )


def _stated_convention(header: Row, file: str) -> Convention:
    version = " ".join(header.text.partition("#version:")[2].split())
    if HEADERS[Convention.TEXTBOOK] == f"#version: {version}":
        return Convention.TEXTBOOK
    if known := re.match(r"0\.([12])(?:\.0+)*(?: |$)", version):
        return Convention.ATTACHED if known[1] == "2" else Convention.SEPARATE
    raise BpeError(f"unknown version of codes: {excerpt(version)}", file, header.number)


def _with_convention(codes: Codes, convention: Convention) -> Codes:
    return relabelled(codes, convention, _NAMES[convention])


def _as_byte_level(codes: Codes) -> Codes:
    if uses_end(codes.merges):
        return relabelled(codes, Convention.ATTACHED, "CLIP merges.txt", Dialect("bytes"))
    return relabelled(codes, Convention.TEXTBOOK, "GPT-2 merges.txt", Dialect("bytes"))


def _unmade_symbols(codes: Codes) -> list[str]:
    """The symbols of several characters that merges use, but that no merge makes."""
    parts = set(chain.from_iterable(codes.merges))
    made = {left + right for left, right in codes.merges}
    is_atom = scheme_of(codes).alphabet.is_atom
    return sorted(symbol for symbol in parts - made if not is_atom(symbol))


def _guess_headerless(codes: Codes, file: str) -> Codes:
    has_end = uses_end(codes.merges)
    # Byte-level files have no counts.
    if not codes.frequencies and evidence_of_bytes(codes.merges, has_end) is not Evidence.NONE:
        return _as_byte_level(codes)
    if not has_end and (atoms := _unmade_symbols(codes)):
        warn(
            f"{file} has no header and no word-end marker, and joins symbols that no merge makes, "
            f"such as {excerpt(atoms[0])}. It may come from a tool that starts from larger atoms, "
            "such as molecules' or music's; here words start as characters, so those merges never "
            "fire"
        )
        convention = Convention.ATTACHED if codes.frequencies else Convention.SEPARATE
        return relabelled(codes, convention, "merge list over multi-character atoms")
    has_attached_ends = _has_attached_ends(codes.merges)
    if codes.frequencies and (has_attached_ends or all(end != END for _, end in codes.merges)):
        return relabelled(codes, Convention.ATTACHED, "fastBPE")
    if has_attached_ends:
        warn(f"{file} has no '#version: 0.2' line, but its merges are of that kind: read as 0.2")
        return relabelled(codes, Convention.ATTACHED, "subword-nmt 0.2 without its header")
    return _with_convention(codes, Convention.SEPARATE)


def _guess_version_2(codes: Codes, header: str, file: str) -> Codes:
    """subword-nmt and Hugging Face write the same header over different kinds of merges."""
    has_end = uses_end(codes.merges)
    evidence = evidence_of_bytes(codes.merges, has_end)
    may_be_learned_here = header == HEADERS[Convention.ATTACHED]
    if evidence is Evidence.CERTAIN or (evidence is Evidence.LIKELY and not may_be_learned_here):
        return _as_byte_level(codes)
    if evidence is Evidence.LIKELY:
        warn(
            f"{file} is read as subword-nmt's codes, but its symbols look like bytes. If it is a "
            "byte-level merges.txt, such as GPT-2's or CLIP's, add --codes-format byte-level"
        )
    elif codes.merges and not has_end:
        warn(
            f"{file} is read as subword-nmt's codes, but no merge has </w>, so a word's last "
            "character is never merged. If it is a Hugging Face merges.txt, add "
            "--codes-format textbook"
        )
    return _with_convention(codes, Convention.ATTACHED)


def parse(stream: Stream, format: str | None = None) -> Codes:
    """Read a list of merges. `format`, one of FORMATS, replaces every guess at its kind."""
    _refuse_byte_mode(stream)
    header, codes = _read_rows(stream)
    if format == "byte-level":
        return _as_byte_level(codes)
    if format == "textbook":
        return _with_convention(codes, Convention.TEXTBOOK)
    if format == "fastbpe":
        return relabelled(codes, Convention.ATTACHED, "fastBPE")
    if header is None:
        if format == "subword-nmt":
            return _with_convention(codes, Convention.SEPARATE)
        return _guess_headerless(codes, stream.name)
    if lua := re.fullmatch(_LUA, header.text):
        return replace(_lua_codes(lua, codes.merges), frequencies=codes.frequencies)
    convention = _stated_convention(header, stream.name)
    if format is None and convention is Convention.ATTACHED:
        return _guess_version_2(codes, header.text, stream.name)
    return _with_convention(codes, convention)


def render(codes: Codes) -> str:
    """Write the convention's header, and then one merge a line."""
    lines = [f"{left} {right}\n" for left, right in codes.merges]
    return "".join([HEADERS[codes.convention], "\n", *lines])


def render_fastbpe(codes: Codes) -> str:
    """Write one merge a line with its frequency, or 0 if that isn't known."""
    rows = zip(codes.merges, codes.frequencies or [0] * len(codes), strict=True)
    return "".join(f"{left} {right} {count}\n" for (left, right), count in rows)
