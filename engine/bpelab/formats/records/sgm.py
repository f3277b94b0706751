"""WMT's SGM files. They are not XML: a bare `&` or `<` is text, and values may lack quotes."""

import re
import sys
from collections.abc import Iterator

from bpelab.errors import BpeError, warn
from bpelab.formats.records.fields import Field, Records, field_needed
from bpelab.formats.records.lines import MAX_RECORD_BYTES, SAMPLE_BYTES, read_lines, too_long
from bpelab.io.stream import Stream

_FIELD = "seg"
_SEG_TAG = re.compile(r"(?i)(</?seg(?:\s[^<>]*)?>)")
_TAG = re.compile(r"(?i)(</?seg(?:\s[^<>]*)?>|</?(?:src|ref|tst)set\b|<!--|-->)")
_LANGUAGE = r"""(?i)<(?:srcset\b[^>]*\bsrclang|(?:ref|tst)set\b[^>]*\btrglang)=["']?([\w-]+)"""
_ENTITY = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#([0-9]{1,7})|#x([0-9a-fA-F]{1,6}));")
_NAMED_CHARACTERS = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_SURROGATES = range(0xD800, 0xE000)


def _character_of(entity: re.Match[str]) -> str:
    """Return the character that an entity stands for, or the entity if there is none."""
    name, decimal, hexadecimal = entity.groups()
    if name:
        return _NAMED_CHARACTERS[name]
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return entity[0] if code > sys.maxunicode or code in _SURROGATES else chr(code)


class SgmReader:
    """Reads the segments of an SGM file. Its one field is `seg`, `text` or its language."""

    format = "SGM"

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._head = stream.peek(SAMPLE_BYTES).decode(errors="replace")

    def fields(self) -> list[Field]:
        """Return the one field."""
        _, *tags_and_texts = _SEG_TAG.split(self._head, maxsplit=2)
        return [Field.of(_FIELD, tags_and_texts[1] if tags_and_texts else "")]

    def _pieces(self) -> Iterator[tuple[int, str, bool]]:
        """Yield each piece's line, its text, and whether it is a segment's tag.

        Comments between segments are left out. Inside a segment, all but its end is text.
        """
        file = self._stream.name
        comment_start = None  # the line of the comment that is open
        is_in_segment = is_in_set = False
        for number, line in enumerate(read_lines(self._stream), 1):
            for piece in _TAG.split(line.removesuffix("\r") + "\n"):
                if comment_start is not None:
                    if piece == "-->":
                        comment_start = None
                elif _SEG_TAG.fullmatch(piece):
                    is_in_segment = not piece.startswith("</") and not piece.endswith("/>")
                    yield number, piece, True
                elif is_in_segment:
                    yield number, piece, False
                elif piece == "<!--":
                    comment_start = number
                elif piece != "-->" and _TAG.fullmatch(piece):
                    is_in_set = not piece.startswith("</")
        if comment_start is not None:
            raise BpeError("this comment is not closed", file, comment_start)
        if is_in_set and not is_in_segment:
            warn(f"{file} may be cut off: it ends before its set of documents is closed")

    def records(self, field: str) -> Iterator[Records]:
        """Yield each segment's text."""
        file = self._stream.name
        languages = re.findall(_LANGUAGE, self._head)[:1]
        if field.lower() not in (_FIELD, "text", *map(str.lower, languages)):
            raise field_needed(f"there is no field '{field}'", self.fields(), file)
        start = None  # the line of the segment that is open
        parts: list[str] = []
        size = 0
        for number, piece, is_tag in self._pieces():
            if not is_tag:
                parts.append(piece)
                size += len(piece)
                if size > MAX_RECORD_BYTES:
                    raise too_long(file, start or number)
            elif piece.startswith("</"):
                if start is None:
                    raise BpeError("this </seg> has no <seg> before it", file, number)
                text = "".join(parts).strip("\n")
                yield Records.one(_ENTITY.sub(_character_of, text), file, start)
                start = None
            elif start is not None:
                raise BpeError("this <seg> is not closed", file, start)
            elif piece.endswith("/>"):
                yield Records.one("", file, number)
            else:
                start, parts, size = number, [], 0
        if start is not None:
            raise BpeError("this <seg> is not closed", file, start)
