"""SentencePiece's character map, and the two normalizers that use it."""

import re
import struct
import threading
from collections.abc import Iterator
from functools import lru_cache

from bpelab.errors import BpeError
from bpelab.schemes.pipeline.normalizers import BaseNormalizer
from bpelab.schemes.sentencepiece import PIECE_SPACE

_UNIT_BYTES = 4
_LABEL_BITS = 0x800000FF
_ENDS_KEY = 0x100
_VALUE_BITS = 0x7FFFFFFF
_LONGEST_CHARACTER = 4  # bytes
_LONGEST_WHOLE_GRAPHEME = 5  # bytes; `tokenizers` looks up a longer one character by character


def _offset(unit: int) -> int:
    """How far a node's children are from it. Bit 9 says that the number is in steps of 256."""
    return (unit >> 10) << ((unit & 0x200) >> 6)


class CharacterMap:
    """Maps strings to their replacements. It is stored as a double-array trie over UTF-8.

    Walking the trie is slow, and it may have 200,000 keys. So each character is looked up when it
    is first met, and most text is then rewritten by `str.translate`. Threads can share a map.
    """

    def __init__(self, data: bytes) -> None:
        size = int.from_bytes(data[:_UNIT_BYTES], "little")
        if size % _UNIT_BYTES or not 0 < size <= len(data) - _UNIT_BYTES:
            raise BpeError("the normalizer's character map is cut off or garbled")
        self._units = struct.unpack_from(f"<{size // _UNIT_BYTES}I", data, _UNIT_BYTES)
        self._replacements = data[_UNIT_BYTES + size :]
        self._lock = threading.Lock()
        self._met: set[str] = set()
        # What is known of the characters that have been met:
        self._table: dict[int, str] = {}  # the replacement of each that is a key
        self._keys: set[str] = set()  # those characters themselves
        self._uneven: set[str] = set()  # those whose replacement is empty or has two spaces
        self._seconds: set[str] = set()  # and what follows any of them at the start of a key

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

    def meet(self, text: str) -> set[str]:
        """Return the text's characters, and look up the new ones. The methods below need that."""
        characters = set(text)
        if not characters <= self._met:
            with self._lock:
                for char in characters - self._met:
                    self._look_up(char)
                self._met |= characters
        return characters

    def may_change(self, characters: set[str]) -> bool:
        """Whether a text of these characters may hold a key."""
        return not (characters.isdisjoint(self._keys) and characters.isdisjoint(self._seconds))

    def translate(self, text: str) -> str:
        """Replace each character that is a key by itself."""
        return text.translate(self._table)

    def unusual_places(self, text: str, characters: set[str]) -> Iterator[int]:
        """Yield each place where a longer key may begin, or a character with an uneven result."""
        for char in characters & self._uneven:
            yield from _places_of(char, text)
        for char in characters & self._seconds:
            yield from (place - 1 for place in _places_of(char, text) if place)

    def _look_up(self, char: str) -> None:
        for _, replacement in self.matches(char):
            self._table[ord(char)] = replacement
            self._keys.add(char)
            if not replacement or "  " in replacement:
                self._uneven.add(char)
        node: int | None = _offset(self._units[0])
        for byte in char.encode():
            node = None if node is None else self._child(node, byte)
        if node is not None:
            self._seconds.update(self._next_characters(node))

    def _child(self, node: int, byte: int) -> int | None:
        place = node ^ byte
        if place >= len(self._units) or self._units[place] & _LABEL_BITS != byte:
            return None
        return place ^ _offset(self._units[place])

    def _next_characters(self, node: int, start: bytes = b"") -> Iterator[str]:
        """Yield the characters by which keys go on from a node, which `start` has led to."""
        for byte in range(0x80, 0xC0) if start else range(1, 0xF5):
            if (child := self._child(node, byte)) is None:
                continue
            spelled = start + bytes([byte])
            try:
                yield spelled.decode()
            except UnicodeDecodeError:
                if len(spelled) < _LONGEST_CHARACTER:
                    yield from self._next_characters(child, spelled)

    def _replacement(self, node: int) -> str:
        try:
            start = self._units[node] & _VALUE_BITS
            return self._replacements[start : self._replacements.index(0, start)].decode()
        except (IndexError, ValueError):
            raise BpeError("the normalizer's character map is garbled") from None


def _places_of(char: str, text: str) -> Iterator[int]:
    place = -1
    while (place := text.find(char, place + 1)) >= 0:
        yield place


@lru_cache(maxsize=8)
def character_map(data: bytes) -> CharacterMap:
    """Read a character map, once for all the texts that it is used on."""
    return CharacterMap(data)


class Precompiled(BaseNormalizer, frozen=True, tag=True):
    """A character map as `tokenizers` runs it: a short grapheme is replaced whole."""

    precompiled_charsmap: bytes

    def apply(self, text: str) -> str:
        """The rewritten text."""
        keys = character_map(self.precompiled_charsmap)
        if not keys.may_change(keys.meet(text)):
            return text
        if text.isascii() and "\r\n" not in text:  # each character is a grapheme
            return keys.translate(text)
        import regex

        graphemes = regex.findall(r"\X", text)
        rewritten = {grapheme: _rewritten(grapheme, keys) for grapheme in set(graphemes)}
        return "".join(map(rewritten.__getitem__, graphemes))


def _rewritten(grapheme: str, keys: CharacterMap) -> str:
    """The replacement of a short grapheme's shortest key, or else those of its characters."""
    if len(grapheme) > 1 and len(grapheme.encode()) <= _LONGEST_WHOLE_GRAPHEME:
        for _, replacement in keys.matches(grapheme):
            return replacement
    return keys.translate(grapheme)


@lru_cache(maxsize=8)
def _any_of(pieces: tuple[str, ...]) -> re.Pattern[str]:
    """A pattern for the longest of these pieces."""
    return re.compile("|".join(map(re.escape, sorted(pieces, key=len, reverse=True))) or "(?!)")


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
        """Yield what each user-defined piece, longest key or stretch of other text becomes.

        A piece or a key's replacement keeps the runs of spaces inside it.
        """
        keys = character_map(self.character_map) if self.character_map else None
        places: set[int] = set()
        if keys and keys.may_change(characters := keys.meet(text)):
            places.update(keys.unusual_places(text, characters))
        else:
            keys = None
        if self.protected and (keys or self.remove_extra_whitespaces):
            places.update(self._protected_places(text))
        done = 0
        for place in sorted(places):
            if place >= done and (found := self._longest_at(text, place, keys)):
                if done < place:
                    yield self._ordinary(text[done:place], keys)
                done, part = found
                yield part
        if done < len(text):
            yield self._ordinary(text[done:], keys)

    def _protected_places(self, text: str) -> Iterator[int]:
        """Yield each place where a user-defined piece begins, even inside another."""
        pattern = _any_of(self.protected)
        place = -1
        while match := pattern.search(text, place + 1):
            place = match.start()
            yield place

    def _longest_at(
        self, text: str, place: int, keys: CharacterMap | None
    ) -> tuple[int, str] | None:
        """The end and the result of the user-defined piece at this place, or else of a key."""
        if match := _any_of(self.protected).match(text, place):
            return match.end(), match[0]
        return max(keys.matches(text, place), default=None) if keys else None

    def _ordinary(self, text: str, keys: CharacterMap | None) -> str:
        if keys:
            text = keys.translate(text)
        if self.remove_extra_whitespaces and "  " in text:
            text = re.sub("  +", " ", text)
        return text


def _without_extra_spaces(parts: list[str]) -> Iterator[str]:
    """Drop the spaces that begin a part, at the start of the text and after another space."""
    follows_space = True
    for part in parts:
        if follows_space:
            part = part.lstrip(" ")
        if part:
            follows_space = part.endswith(" ")
            yield part
