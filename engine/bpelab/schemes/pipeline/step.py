"""What all steps of a pipeline have in common."""

import re
from typing import NamedTuple, Self

from msgspec import Struct

from bpelab.schemes.patterns import Pattern, Syntax, compile_pattern

Span = tuple[int, int]


class Step(Struct, frozen=True, tag_field="type"):
    """One step of a pipeline."""

    @property
    def name(self) -> str:
        """What `tokenizer.json` calls it."""
        return str(self.__struct_config__.tag)


class Segment(NamedTuple):
    """A stretch of a document on its way through the steps.

    `lead` counts its characters that stem from the document's first character. There are several
    once `Prepend` has run, for one. `Metaspace` can treat the segments that have any differently.
    """

    text: str
    lead: int = 0

    def part(self, start: int, end: int) -> Self:
        """The segment between two of its positions."""
        return type(self)(self.text[start:end], max(0, min(self.lead, end) - start))


_SOUGHT_KEYS = {"string": "String", "regex": "Regex"}


class Sought(Struct, frozen=True, omit_defaults=True, rename=_SOUGHT_KEYS):
    """What a step looks for: a literal `string`, or else a `regex` in one library's `syntax`."""

    string: str | None = None
    regex: str | None = None
    syntax: Syntax = "oniguruma"

    @property
    def pattern(self) -> Pattern:
        """The compiled regular expression. A string is escaped to make one."""
        if self.regex is not None:
            return compile_pattern(self.regex, self.syntax)
        escaped = re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", self.string or "")
        return compile_pattern(escaped, self.syntax)

    def replace(self, text: str, content: str) -> str:
        """Put `content` in the place of every match."""
        if self.string:
            return text.replace(self.string, content)
        if not text:
            return text
        parts = []
        done = 0
        for start, end in self.pattern.spans(text):
            parts += [text[done:start], content]
            done = end
        return "".join(parts) + text[done:]
