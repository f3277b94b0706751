"""The decoders of `tokenizer.json`, which turn tokens back into text, one after another."""

import re
from itertools import groupby
from typing import Annotated

from msgspec import Meta

from bpelab.schemes.byte_level import CHARACTER_CLASS, to_bytes
from bpelab.schemes.pipeline.pre_tokenizers import Character, PrependScheme
from bpelab.schemes.pipeline.step import Sought, Step

_SPELLED_BYTES = re.compile(f"[{CHARACTER_CLASS}]*")
_BYTE_TOKEN = re.compile("<0x([0-9A-Fa-f]{2})>")
# The spaces that WordPiece's `cleanup` removes, in its order.
_CLEANUPS = [
    *((" " + sign, sign) for sign in ".?!,"),
    (" ' ", "'"),
    (" n't", "n't"),
    (" 'm", "'m"),
    (" do not", " don't"),
    *((" " + ending, ending) for ending in ("'s", "'ve", "'re")),
]


def byte_of(token: str) -> int | None:
    """The byte that a token such as `<0x0A>` stands for; None for any other token."""
    match = _BYTE_TOKEN.fullmatch(token)
    return int(match[1], 16) if match else None


def spelled_bytes(token: str) -> bytes:
    """The bytes that a byte-level token spells. One with any other character stands for itself."""
    return to_bytes(token) if _SPELLED_BYTES.fullmatch(token) else token.encode()


class BaseDecoder(Step, frozen=True):
    """A step from tokens to text. What the last one leaves is joined."""

    def apply(self, tokens: list[str]) -> list[str]:
        """The tokens after this step."""
        raise NotImplementedError


class ByteLevel(BaseDecoder, frozen=True, tag=True):
    """Reads the tokens as bytes, and those as UTF-8."""

    # `tokenizers` needs these in a file, but doesn't use them.
    add_prefix_space: bool = True
    trim_offsets: bool = True
    use_regex: bool = True

    def apply(self, tokens: list[str]) -> list[str]:
        """The tokens after this step."""
        return [b"".join(map(spelled_bytes, tokens)).decode(errors="replace")]


class ByteFallback(BaseDecoder, frozen=True, tag=True):
    """Reads each run of tokens such as `<0xC3>` as UTF-8. If it is not, every byte is U+FFFD."""

    def apply(self, tokens: list[str]) -> list[str]:
        """The tokens after this step."""
        result: list[str] = []
        for is_text, run in groupby(tokens, key=lambda token: byte_of(token) is None):
            if is_text:
                result += run
                continue
            data = bytes(byte_of(token) or 0 for token in run)
            try:
                result.append(data.decode())
            except UnicodeDecodeError:
                result += "\ufffd" * len(data)
        return result


class Fuse(BaseDecoder, frozen=True, tag=True):
    """Joins all tokens into one."""

    def apply(self, tokens: list[str]) -> list[str]:
        """The tokens after this step."""
        return ["".join(tokens)]


class Replace(BaseDecoder, frozen=True, tag=True):
    """Puts `content` in the place of every match, in each token."""

    pattern: Sought
    content: str

    def apply(self, tokens: list[str]) -> list[str]:
        """The tokens after this step."""
        return [self.pattern.replace(token, self.content) for token in tokens]


class Strip(BaseDecoder, frozen=True, tag=True):
    """Removes up to `start` of a character at the start of each token, and `stop` at its end."""

    content: Character
    start: Annotated[int, Meta(ge=0)]
    stop: Annotated[int, Meta(ge=0)]

    def apply(self, tokens: list[str]) -> list[str]:
        """The tokens after this step."""
        return list(map(self._stripped, tokens))

    def _stripped(self, token: str) -> str:
        start = min(self.start, len(token) - len(token.lstrip(self.content)))
        end = max(len(token) - self.stop, len(token.rstrip(self.content)))
        return token[start:end]


class Metaspace(BaseDecoder, frozen=True, tag=True):
    """Turns `replacement` into a space. The first token loses it, unless none is ever prepended."""

    replacement: Character
    prepend_scheme: PrependScheme = "always"
    split: bool = True  # it changes no text

    def apply(self, tokens: list[str]) -> list[str]:
        """The tokens after this step."""
        result = [token.replace(self.replacement, " ") for token in tokens]
        if tokens and self.prepend_scheme != "never":
            result[0] = tokens[0].replace(self.replacement, "")
        return result


class BPEDecoder(BaseDecoder, frozen=True, tag=True):
    """Turns the word-end marker into a space. The last token loses it."""

    suffix: str

    def apply(self, tokens: list[str]) -> list[str]:
        """The tokens after this step."""
        result = [token.replace(self.suffix, " ") for token in tokens]
        if tokens:
            result[-1] = tokens[-1].replace(self.suffix, "")
        return result


class WordPiece(BaseDecoder, frozen=True, tag=True):
    """Puts a space before each token but the first and those that begin with `prefix`."""

    prefix: str
    cleanup: bool

    def apply(self, tokens: list[str]) -> list[str]:
        """The tokens after this step."""
        result = tokens[:1]
        for token in tokens[1:]:
            continues_word = token.startswith(self.prefix)
            result.append(token.removeprefix(self.prefix) if continues_word else " " + token)
        if self.cleanup:
            for old, new in _CLEANUPS:
                result = [token.replace(old, new) for token in result]
        return result
