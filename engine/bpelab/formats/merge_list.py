"""Tables with one merge a line: subword-nmt, textbook, fastBPE, OpenNMT Lua, `merges.txt`."""

import re
from dataclasses import replace
from itertools import chain

from bpelab.codes import END, START, Codes, Convention, Dialect, Pair, relabelled
from bpelab.errors import BpeError, warn
from bpelab.formats.byte_level_guess import Evidence, evidence_of_bytes, uses_end
from bpelab.formats.merge_rows import LUA_HEADER, read_merges
from bpelab.formats.rows import Row, excerpt
from bpelab.io.stream import Stream
from bpelab.schemes.registry import scheme_of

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
_HEADER_BYTES = 100  # within which a header names the byte mode


def _read(stream: Stream) -> tuple[Row | None, Codes]:
    """Return the header and the merges. Byte-mode codes are refused before they are decoded."""
    if re.match(rb"\s*#version:[ \t]*0\.2[ \t]+byte\b", stream.peek(_HEADER_BYTES)):
        reason = "these are codes of subword-nmt's byte mode ('#version: 0.2 byte')"
        raise BpeError(f"{reason}, which bpelab doesn't apply", stream.name, 1)
    return read_merges(stream)


def _has_attached_ends(merges: tuple[Pair, ...]) -> bool:
    """Whether words start as `c a t</w>`: some `t</w>` is used that no merge `t </w>` makes."""
    finals = {right for _, right in merges if right.endswith(END)}
    final_letters = {symbol for symbol in finals if len(symbol.removesuffix(END)) == 1}
    made_with_end = {left + right for left, right in merges if right == END}
    if final_letters <= made_with_end:
        return False
    # Version 0.1 codes with a few lines missing still join `</w>` to most final letters.
    return not made_with_end or len(made_with_end) < len(final_letters) / 2


def _lua_codes(header: re.Match[str], merges: tuple[Pair, ...]) -> Codes:
    """Make codes of OpenNMT Lua's merges, with its two markers respelled as ours."""
    marks_start, marks_end, lowercase = (flag == "true" for flag in header.group(1, 2, 3))
    start, end = header.group(4, 5)

    def respell(symbol: str) -> str:
        if marks_start and symbol.startswith(start):
            symbol = START + symbol.removeprefix(start)
        if marks_end and symbol.endswith(end):
            symbol = symbol.removesuffix(end) + END
        return symbol

    return Codes(
        tuple((respell(left), respell(right)) for left, right in merges),
        Convention.SEPARATE if marks_end else Convention.TEXTBOOK,
        format="OpenNMT Lua v3",
        _dialect=Dialect(start_marker=marks_start, lowercase=lowercase),
    )


def _stated_convention(header: Row, file: str) -> Convention:
    """Return the convention that a `#version:` line names."""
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
    """List the symbols of several characters that merges use, but that no merge makes."""
    parts = set(chain.from_iterable(codes.merges))
    made = {left + right for left, right in codes.merges}
    is_atom = scheme_of(codes).alphabet.is_atom
    return sorted(symbol for symbol in parts - made if not is_atom(symbol))


def _guess_headerless(codes: Codes, file: str) -> Codes:
    """Tell from the merges alone which tool wrote them, with a warning if that is in doubt."""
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
    has_separate_ends = any(right == END for _, right in codes.merges)
    if codes.frequencies and (has_attached_ends or not has_separate_ends):
        return relabelled(codes, Convention.ATTACHED, "fastBPE")
    if has_attached_ends:
        warn(f"{file} has no '#version: 0.2' line, but its merges are of that kind: read as 0.2")
        return relabelled(codes, Convention.ATTACHED, "subword-nmt 0.2 without its header")
    return _with_convention(codes, Convention.SEPARATE)


def _guess_version_2(codes: Codes, header: str, file: str) -> Codes:
    """Tell subword-nmt's merges from Hugging Face's, which have the same header."""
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


def _as_stated(header: Row, codes: Codes, file: str) -> Codes:
    """Take the merges for what their header says."""
    if lua := re.fullmatch(LUA_HEADER, header.text):
        return replace(_lua_codes(lua, codes.merges), frequencies=codes.frequencies)
    return _with_convention(codes, _stated_convention(header, file))


def parse(stream: Stream) -> Codes:
    """Read a list of merges, and work out from its header and symbols which tool's it is."""
    header, codes = _read(stream)
    if header is None:
        return _guess_headerless(codes, stream.name)
    stated = _as_stated(header, codes, stream.name)
    if stated.convention is Convention.ATTACHED:
        return _guess_version_2(codes, header.text, stream.name)
    return stated


def parse_subword_nmt(stream: Stream) -> Codes:
    """Read a list of merges as its header says, or as version 0.1 if it has none."""
    header, codes = _read(stream)
    if header is None:
        return _with_convention(codes, Convention.SEPARATE)
    return _as_stated(header, codes, stream.name)


def parse_textbook(stream: Stream) -> Codes:
    """Read a list of merges as having no word-end marker, whatever its header says."""
    _, codes = _read(stream)
    return _with_convention(codes, Convention.TEXTBOOK)


def parse_fastbpe(stream: Stream) -> Codes:
    """Read a list of merges as fastBPE's, with the word-end marker on the last letter."""
    _, codes = _read(stream)
    return relabelled(codes, Convention.ATTACHED, "fastBPE")


def parse_byte_level(stream: Stream) -> Codes:
    """Read a list of merges as GPT-2's, or as CLIP's if it uses the word-end marker."""
    _, codes = _read(stream)
    return _as_byte_level(codes)


def render(codes: Codes) -> str:
    """Write the convention's header, and then one merge a line."""
    lines = [f"{left} {right}\n" for left, right in codes.merges]
    return "".join([HEADERS[codes.convention], "\n", *lines])
