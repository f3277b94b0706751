"""Translations that are aligned in XML: TMX, and WMT's test sets.

Both are a series of *units*, each of which has the same text in several *versions*.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bpelab.errors import BpeError, warn
from bpelab.formats.records import safe_xml
from bpelab.formats.records.fields import Field, Record, Records, field_needed
from bpelab.formats.records.lines import MAX_RECORD_BYTES, too_long
from bpelab.io.stream import Stream
from bpelab.support.display import plural

_SAMPLE_UNITS = 50
_DEEPEST = 200  # levels of elements


@dataclass(frozen=True)
class Elements:
    """The names of a format's elements."""

    format: str
    unit: str
    versions: tuple[str, ...]
    codes: tuple[str, ...] = ()  # inside a segment, these hold formatting rather than text


TMX = Elements("TMX", "tu", ("tuv",), ("bpt", "ept", "it", "ph", "ut"))
WMT = Elements("WMT's XML", "doc", ("src", "ref", "hyp"))


class _Version(NamedTuple):
    """A unit's text in one language, or by one translator."""

    name: str
    aliases: tuple[str, ...]  # looser names, as `en` is for `en-GB`
    segments: list[Record]


def _folded(name: str) -> str:
    return name.lower().replace("_", "-")


def _new_version(tag: str, attributes: dict[str, str]) -> _Version:
    language = attributes.get("xml:lang") or attributes.get("lang", "")
    main_language = _folded(language).partition("-")[0]
    if tag in TMX.versions:
        return _Version(language, (main_language,), [])
    author = attributes.get("translator") or attributes.get("system")
    # A language stands for the source or the reference, and never for a system's output.
    aliases = (tag,) if tag == "hyp" else (tag, _folded(language), main_language)
    return _Version(f"{tag}.{author}" if author else tag, aliases, [])


def _fields_of(versions: list[_Version]) -> list[Field]:
    fields: dict[str, Field] = {}
    for version in versions:
        if version.segments:
            field = Field.of(version.name, version.segments[0].text)
            fields.setdefault(_folded(version.name), field)
    return list(fields.values())


class AlignedReader:
    """Reads TMX or WMT's XML. A field is a language, or in the latter `src`, `ref.A` and so on."""

    def __init__(self, stream: Stream, elements: Elements) -> None:
        self.format = elements.format
        self._elements = elements
        self._stream = safe_xml.as_declared(stream)
        self._parser = safe_xml.new_parser(stream.name)
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._add_text
        self._units: deque[list[_Version]] = deque()  # parsed, and not yet taken
        self._is_finished = False
        self._unit_bytes = 0  # parsed since a unit last ended
        self._depth = 0
        self._versions: list[_Version] = []  # of the open unit
        self._is_in_version = False
        self._parts: list[str] | None = None  # of the open segment
        self._segment_line = 0
        self._open_codes = 0

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        line = self._parser.CurrentLineNumber
        if self._depth > _DEEPEST:
            raise BpeError("the XML is nested too deeply", self._stream.name, line)
        if tag in self._elements.codes:
            self._open_codes += 1
        elif tag in self._elements.versions:
            self._versions.append(_new_version(tag, attributes))
            self._is_in_version = True
        elif tag == "seg" and self._is_in_version:
            self._parts = []
            self._segment_line = line

    def _add_text(self, text: str) -> None:
        if self._parts is not None and not self._open_codes:
            self._parts.append(text)

    def _end(self, tag: str) -> None:
        self._depth -= 1
        if tag in self._elements.codes:
            self._open_codes -= 1
        elif tag in self._elements.versions:
            self._is_in_version = False
        elif tag == "seg" and self._parts is not None and self._versions:
            record = Record("".join(self._parts), self._stream.name, self._segment_line)
            self._versions[-1].segments.append(record)
            self._parts = None
        elif tag == self._elements.unit:
            self._units.append(self._versions)
            self._versions = []
            self._unit_bytes = 0

    def _parse_until(self, units: int) -> None:
        """Parse on until so many units are waiting, or the file ends."""
        while len(self._units) < units and not self._is_finished:
            chunk = self._stream.read()
            self._is_finished = not chunk
            self._unit_bytes += len(chunk)
            safe_xml.feed(self._parser, chunk, self._stream.name)
            if self._unit_bytes > MAX_RECORD_BYTES:
                raise too_long(self._stream.name, self._parser.CurrentLineNumber)

    def fields(self) -> list[Field]:
        """Return the versions that the first units have, and keep those units for `records`."""
        self._parse_until(_SAMPLE_UNITS)
        first_units = list(self._units)[:_SAMPLE_UNITS]
        return _fields_of([version for unit in first_units for version in unit])

    def _each_unit(self) -> Iterator[list[_Version]]:
        self._parse_until(1)
        while self._units:
            yield self._units.popleft()
            self._parse_until(1)

    def records(self, field: str) -> Iterator[Records]:
        """Yield the segments of one version. Units that lack it are left out, with a warning."""
        file = self._stream.name
        fields = self.fields()
        wanted = _folded(field)
        units = lacking = repeating = 0
        for unit in self._each_unit():
            versions = [version for version in unit if _folded(version.name) == wanted]
            versions = versions or [version for version in unit if wanted in version.aliases]
            if len(rivals := _fields_of(versions)) > 1:
                raise field_needed(f"'{field}' could mean several versions", rivals, file)
            units += 1
            if not versions:
                lacking += 1
            elif len(versions) > 1:
                repeating += 1
            for version in versions:
                yield from (Records.one(*segment) for segment in version.segments)
        if lacking and lacking == units:
            raise field_needed(f"there is no text in '{field}'", fields, file)
        all_units = plural(units, f"<{self._elements.unit}> element")
        if lacking:
            warn(f"{file}: left out {lacking:,} of {all_units}, for having no text in '{field}'")
        if repeating:
            warn(f"{file}: read several texts in '{field}' from {repeating:,} of {all_units}")
