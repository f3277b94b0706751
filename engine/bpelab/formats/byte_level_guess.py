"""Telling byte-level merges (GPT-2, CLIP) from merges of the Latin letters that spell them.

`Ġ` is a space in a byte-level table, and a letter in Maltese; `ół` is two stray bytes, or Polish.
"""

import re
from collections.abc import Sequence
from enum import Enum

from bpelab.codes import END, Pair

_LAST_SPELLING = "\u0143"  # the highest character that stands for a byte
_SAMPLE_MERGES = 5000
_ENOUGH_MERGES = 100  # for a pattern among them not to be chance
_ENOUGH_CHARACTERS = 8  # distinct ones that are spelled as UTF-8 bytes, such as `âĢĻ` for U+2019
_LEADING_SPACE_SHARE = 0.2  # of the symbols, that start with a space as `Ġthe` does
_INNER_SPACE_SHARE = 0.1  # symbols with `Ġ` further in, for each that starts with it
_UTF8_SHARE = 0.9  # of the symbols beyond ASCII, that must be parts of valid UTF-8
_SIZES_OF_CLIP = (48_894, 262_144)  # the merges that the model uses, and all that were learned

_TAIL = rb"[\x80-\xbf]"
_CHARACTER = rb"[\xc2-\xdf]%b|[\xe0-\xef]%b{2}|[\xf0-\xf4]%b{3}" % (_TAIL, _TAIL, _TAIL)
_CUT_CHARACTER = rb"[\xc2-\xf4]|[\xe0-\xf4]%b|[\xf0-\xf4]%b{2}" % (_TAIL, _TAIL)
# A symbol can start or stop inside a character, but a word can't end inside one.
_PART_OF_UTF8 = rb"%b{0,3}(?:[\t\n\r -~]|%b)*+(?:%b)?" % (_TAIL, _CHARACTER, _CUT_CHARACTER)
_SHIFTED_BYTE = rb"[\x80-\xa0\xad]"  # spelled Ģ to Ń, which mis-decoded Latin-1 never is


class Evidence(Enum):
    """How strongly a table's symbols suggest that they are bytes."""

    NONE = 0
    LIKELY = 1  # enough for a file that learn-bpe didn't write
    CERTAIN = 2  # enough even under learn-bpe's own header


def _marks_spaces(results: list[str]) -> bool:
    """Whether `Ġ` starts many of the symbols, and is seldom anywhere else."""
    leading = sum(result.startswith("Ġ") for result in results)
    inside = sum("Ġ" in result.lstrip("ĠĊĉč") for result in results)
    return leading / len(results) >= _LEADING_SPACE_SHARE and inside / leading <= _INNER_SPACE_SHARE


def _utf8_characters(results: list[str]) -> int:
    """Count the distinct characters that only bytes would spell so; 0 if this isn't UTF-8."""
    from bpelab.schemes import byte_level

    wide = [byte_level.to_bytes(result) for result in results if not result.isascii()]
    is_part_of_utf8 = re.compile(_PART_OF_UTF8).fullmatch
    fitting = [symbol for symbol in wide if is_part_of_utf8(symbol)]
    if len(fitting) / len(wide) < _UTF8_SHARE:
        return 0
    characters = set(re.findall(_CHARACTER, b" ".join(fitting)))
    return sum(re.search(_SHIFTED_BYTE, character) is not None for character in characters)


def evidence_of_bytes(merges: Sequence[Pair], has_end: bool) -> Evidence:
    """Weigh the signs that the merges are byte-level. `has_end` says that they use `</w>`."""
    results = [left + right for left, right in merges[:_SAMPLE_MERGES]]
    text = " ".join(results)
    if text.isascii() or max(text) > _LAST_SPELLING:
        return Evidence.NONE
    from bpelab.schemes import byte_level  # most tables never get here, and start-up counts

    if re.search(f"[^ {byte_level.CHARACTER_CLASS}]", text):
        return Evidence.NONE
    characters = _utf8_characters(results)
    if has_end:
        if characters < _ENOUGH_CHARACTERS:
            return Evidence.NONE
        return Evidence.CERTAIN if len(merges) in _SIZES_OF_CLIP else Evidence.LIKELY
    is_large = len(merges) >= _ENOUGH_MERGES
    if _marks_spaces(results):
        return Evidence.CERTAIN if is_large or "Ġthe" in results else Evidence.LIKELY
    if is_large and characters >= _ENOUGH_CHARACTERS:
        return Evidence.CERTAIN
    return Evidence.LIKELY if characters else Evidence.NONE


def uses_end(merges: Sequence[Pair]) -> bool:
    """Whether any merge has the word-end marker."""
    return any(right.endswith(END) for _, right in merges)
