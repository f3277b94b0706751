"""The two syntaxes of patterns, and a cursor that reads a pattern's source."""

import re
from typing import Literal

from bpelab.errors import BpeError

# Oniguruma runs the patterns of a tokenizer.json. tiktoken runs its own on fancy-regex.
Syntax = Literal["oniguruma", "tiktoken"]

_SHOWN_CHARS = 60


def pattern_error(source: str, fault: str) -> BpeError:
    """Make an error that names the pattern, on one line."""
    shown = "".join(char if char.isprintable() else repr(char)[1:-1] for char in source)
    if len(shown) > _SHOWN_CHARS:
        shown = f"{shown[:_SHOWN_CHARS]}…"
    return BpeError(f"the pattern `{shown}` {fault}")


class Cursor:
    """A place in a pattern's source."""

    def __init__(self, source: str, syntax: Syntax) -> None:
        self.source = source
        self.syntax: Syntax = syntax
        self.is_oniguruma = syntax == "oniguruma"
        self.at = 0

    def sees(self, form: str) -> re.Match[str] | None:
        """Match the regular expression `form` at this place."""
        return re.compile(form, re.ASCII).match(self.source, self.at)

    def take(self, form: str) -> re.Match[str] | None:
        """Match the regular expression `form` at this place, and move past the match."""
        match = self.sees(form)
        if match:
            self.at = match.end()
        return match

    def take_char(self, missing: str) -> str:
        """Move past one character and return it. `missing` is the fault if there is none."""
        if self.at == len(self.source):
            raise self.invalid(missing)
        self.at += 1
        return self.source[self.at - 1]

    def invalid(self, cause: str) -> BpeError:
        """Make the error for a pattern that its library refuses too."""
        return pattern_error(self.source, f"is not valid: {cause}, at character {self.at}")

    def unsupported(self, construct: str) -> BpeError:
        """Make the error for a construct that might not be matched as its library matches it."""
        fault = f"can't be run exactly: it has {construct}, at character {self.at}"
        return pattern_error(self.source, fault)
