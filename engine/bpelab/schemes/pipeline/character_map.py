"""SentencePiece's character map, and the two normalizers that use it."""

import re
import struct
from collections.abc import Iterator
from functools import lru_cache

from bpelab.errors import BpeError
from bpelab.schemes.pipeline.normalizers import BaseNormalizer
from bpelab.schemes.sentencepiece import PIECE_SPACE

_UNIT_BYTES = 4
_LABEL_BITS = 0x800000FF
_ENDS_KEY = 0x100
_VALUE_BITS = 0x7FFFFFFF
_LONGEST_WHOLE_GRAPHEME = 5  # bytes; `tokenizers` looks up a longer one character by character


def _offset(unit: int) -> int:
    """How far a node's children are from it. Bit 9 says that the number is in steps of 256."""
    return (unit >> 10) << ((unit & 0x200) >> 6)


class CharacterMap:
    """Maps strings to their replacements. It is stored as a double-array trie over UTF-8."""

    def __init__(self, data: bytes) -> None:
        size = int.from_bytes(data[:_UNIT_BYTES], "little")
        if size % _UNIT_BYTES or not 0 < size <= len(data) - _UNIT_BYTES:
            raise BpeError("the normalizer's character map is cut off or garbled")
        self._units = struct.unpack_from(f"<{size // _UNIT_BYTES}I", data, _UNIT_BYTES)
        self._replacements = data[_UNIT_BYTES + size :]

    def matches(self, text: str, start: int = 0) -> Iterator[tuple[int, str]]:
        """Yield the end and the replacement of each key that begins at `start`, shortest first."""
        units = self._units
        node = _offset(units[0])
        for at in range(start, len(text)):
            for byte in text[at].encode():
                node ^= byte
                if node >= len(units) or units[node] & _LABEL_BITS != byte:
                    return
                ends_key = units[node] & _ENDS_KEY
                node ^= _offset(units[node])
            if ends_key:
                yield at + 1, self._replacement(node)

    def _replacement(self, node: int) -> str:
        try:
            start = self._units[node] & _VALUE_BITS
            return self._replacements[start : self._replacements.index(0, start)].decode()
        except (IndexError, ValueError):
            raise BpeError("the normalizer's character map is garbled") from None


@lru_cache(maxsize=8)
def character_map(data: bytes) -> CharacterMap:
    """Read a character map, once for all the texts that it is used on."""
    return CharacterMap(data)


class Precompiled(BaseNormalizer, frozen=True, tag=True):
    """A character map as `tokenizers` runs it: a short grapheme is replaced whole."""

    precompiled_charsmap: bytes

    def apply(self, text: str) -> str:
        """The rewritten text."""
        import regex

        return "".join(map(self._rewritten, regex.findall(r"\X", text)))

    def _rewritten(self, grapheme: str) -> str:
        if len(grapheme.encode()) <= _LONGEST_WHOLE_GRAPHEME:
            for _, replacement in character_map(self.precompiled_charsmap).matches(grapheme):
                return replacement
        return grapheme if len(grapheme) == 1 else "".join(map(self._rewritten, grapheme))


class PieceNormalizer(BaseNormalizer, frozen=True, tag="SentencePiece"):
    """All that SentencePiece does to a text before it merges."""

    character_map: bytes  # empty if the text is left as it is
    protected: tuple[str, ...]  # the user-defined pieces, which the map leaves alone
    add_dummy_prefix: bool
    remove_extra_whitespaces: bool
    escape_whitespaces: bool = True
    treat_whitespace_as_suffix: bool = False

    def apply(self, text: str) -> str:
        """The rewritten text."""
        if not text:
            return text
        parts = list(self._mapped(text))
        if self.remove_extra_whitespaces:
            if all(part == " " for part in parts):
                return ""
            parts = list(_without_extra_spaces(parts))
        space = PIECE_SPACE if self.escape_whitespaces else " "
        text = "".join(parts).replace(" ", space)
        if self.add_dummy_prefix and not self.treat_whitespace_as_suffix:
            text = space + text
        if self.remove_extra_whitespaces:
            text = text.rstrip(space)
        if self.add_dummy_prefix and self.treat_whitespace_as_suffix:
            text += space
        return text

    def _mapped(self, text: str) -> Iterator[str]:
        """Yield what each user-defined piece, key of the map or other character becomes."""
        protected = re.compile("|".join(map(re.escape, sorted(self.protected, key=len)[::-1])))
        at = 0
        while at < len(text):
            end, part = at + 1, text[at]
            if self.protected and (match := protected.match(text, at)):
                end, part = match.end(), match[0]
            elif self.character_map:
                end, part = [(end, part), *character_map(self.character_map).matches(text, at)][-1]
            yield part
            at = end


def _without_extra_spaces(parts: list[str]) -> Iterator[str]:
    """Drop the spaces that begin a part, at the start of the text and after another space."""
    follows_space = True
    for part in parts:
        if follows_space:
            part = part.lstrip(" ")
        if part:
            follows_space = part.endswith(" ")
            yield part
