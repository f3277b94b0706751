"""The pre-tokenizers of `tokenizer.json`, which divide text into words. No merge crosses a word."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Literal

from msgspec import Meta

from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.patterns import NAMED_PATTERNS, WHITESPACE
from bpelab.schemes.pipeline.character_sets import members, one_of
from bpelab.schemes.pipeline.splitting import Behavior, split
from bpelab.schemes.pipeline.step import Segment, Sought, Span, Step

Character = Annotated[str, Meta(min_length=1, max_length=1)]
PrependScheme = Literal["always", "first", "never"]

GPT2_WORDS = Sought(regex=NAMED_PATTERNS["gpt2"], syntax="tiktoken")
_ONE_WHITESPACE = re.compile(f"[{WHITESPACE}]")


def _spans(pattern: re.Pattern[str], segment: Segment) -> Iterator[Span]:
    return (match.span() for match in pattern.finditer(segment.text))


@cache
def _words_and_signs() -> re.Pattern[str]:
    word = members("word")
    return re.compile(f"[{word}]+|[^{word}{WHITESPACE}]+")


class BasePreTokenizer(Step, frozen=True):
    """A step that divides text. It runs on each part that the step before it has left."""

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        raise NotImplementedError


class Split(BasePreTokenizer, frozen=True, tag=True):
    """Divides text at the matches of a pattern."""

    pattern: Sought
    behavior: Behavior = "Isolated"
    invert: bool = False

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        return split(segment, self.pattern.pattern.spans(segment.text), self.behavior, self.invert)


class ByteLevel(BasePreTokenizer, frozen=True, tag=True):
    """Spells each byte as a printable character. With `use_regex` it first splits as GPT-2 does."""

    add_prefix_space: bool
    trim_offsets: bool = True  # it changes no id
    use_regex: bool = True

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        return [
            Segment(from_bytes(text.encode()), len(text[:lead].encode()))
            for text, lead in self.unspelled(segment)
        ]

    def unspelled(self, segment: Segment) -> list[Segment]:
        """The parts of the segment, still as text."""
        if self.add_prefix_space:
            segment = _starting_with(" ", segment)
        return Split(GPT2_WORDS).apply(segment) if self.use_regex else [segment]


def _starting_with(prefix: str, segment: Segment) -> Segment:
    if segment.text.startswith(prefix):
        return segment
    return Segment(prefix + segment.text, segment.lead + 1 if segment.lead else 0)


class Metaspace(BasePreTokenizer, frozen=True, tag=True):
    """Spells a space as `replacement`, may put one before the text, and may split before each."""

    replacement: Character
    prepend_scheme: PrependScheme = "always"
    split: bool = True

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        segment = Segment(segment.text.replace(" ", self.replacement), segment.lead)
        if self.prepend_scheme == "always" or (self.prepend_scheme == "first" and segment.lead):
            segment = _starting_with(self.replacement, segment)
        if not self.split:
            return [segment]
        return Split(Sought(self.replacement), "MergedWithNext").apply(segment)


class Digits(BasePreTokenizer, frozen=True, tag=True):
    """Sets numerals apart, one by one or in runs."""

    individual_digits: bool

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        behavior: Behavior = "Isolated" if self.individual_digits else "Contiguous"
        return split(segment, _spans(one_of("numerals"), segment), behavior)


class Punctuation(BasePreTokenizer, frozen=True, tag=True):
    """Divides text at punctuation marks."""

    behavior: Behavior = "Isolated"

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        return split(segment, _spans(one_of("punctuation"), segment), self.behavior)


class Whitespace(BasePreTokenizer, frozen=True, tag=True):
    """Keeps runs of word characters and runs of other signs, and drops whitespace."""

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        return split(segment, _spans(_words_and_signs(), segment), "Removed", invert=True)


class WhitespaceSplit(BasePreTokenizer, frozen=True, tag=True):
    """Divides text at whitespace, which it drops."""

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        return split(segment, _spans(_ONE_WHITESPACE, segment), "Removed")


class BertPreTokenizer(BasePreTokenizer, frozen=True, tag=True):
    """Divides text at whitespace, which it drops, and sets punctuation marks apart."""

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        words = WhitespaceSplit().apply(segment)
        return [part for word in words for part in Punctuation().apply(word)]


class CharDelimiterSplit(BasePreTokenizer, frozen=True, tag=True):
    """Divides text at one character, which it drops."""

    delimiter: Character

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        return Split(Sought(self.delimiter), "Removed").apply(segment)


class FixedLength(BasePreTokenizer, frozen=True, tag=True):
    """Divides text into parts of `length` characters."""

    length: Annotated[int, Meta(ge=1)] = 5

    def apply(self, segment: Segment) -> list[Segment]:
        """The parts of the segment."""
        starts = range(0, len(segment.text), self.length)
        return [segment.part(start, start + self.length) for start in starts]
