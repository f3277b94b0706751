"""The parts of a word that must stay whole: literal tokens, and glossaries (regexes)."""

import re
from collections.abc import Iterable
from itertools import pairwise

from bpelab.errors import BpeError
from bpelab.support.arguments import check_type, wrong_type


def _compile(pattern: str) -> re.Pattern[str]:
    if not isinstance(getattr(pattern, "pattern", pattern), str):  # it may be compiled already
        raise wrong_type("a glossary", "a str", pattern)
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        reason = f"the glossary '{pattern}' is not a valid regular expression ({error})"
        raise BpeError(f"{reason}; --protect takes literal text") from error


def _divide(text: str, pattern: re.Pattern[str]) -> list[str]:
    """Cut the text before and after each match, unless the pattern matches all of it."""
    if pattern.fullmatch(text):
        return [text]
    edges = [edge for match in pattern.finditer(text) for edge in match.span()]
    return [text[start:end] for start, end in pairwise([0, *edges, len(text)]) if start < end]


class Glossary:
    """Cuts words around the literal tokens and the patterns that must stay whole."""

    def __init__(self, patterns: Iterable[str], tokens: Iterable[str]) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]
        self._tokens = frozenset(tokens)
        for token in self._tokens:
            check_type(token, str, "a protected token")
            if not token or re.search("[ \r\n]", token):
                raise BpeError(f"cannot protect {token!r}: a token is one word or a part of one")
        longest_first = sorted(self._tokens, key=len, reverse=True)
        self._literal = re.compile("|".join(map(re.escape, longest_first))) if tokens else None
        self._searches = [pattern.search for pattern in (self._literal, *self._patterns) if pattern]

    def __call__(self, word: str) -> list[tuple[str, bool]]:
        """Return the word's parts as (text, is protected), or none if nothing in it matches.

        With the pattern `USA`, `theUSA` gives `[("the", False), ("USA", True)]`.
        """
        # Most words end here. A loop is faster than `any`.
        for search in self._searches:
            if search(word):
                break
        else:
            return []
        parts = _divide(word, self._literal) if self._literal else [word]
        for pattern in self._patterns:
            parts = self._divide_further(parts, pattern)
        return [(part, self._is_protected(part)) for part in parts]

    def _divide_further(self, parts: list[str], pattern: re.Pattern[str]) -> list[str]:
        """Divide each part by a pattern. A literal token is never divided."""
        divided = []
        for part in parts:
            if part in self._tokens:
                divided.append(part)
            else:
                divided += _divide(part, pattern)
        return divided

    def _is_protected(self, part: str) -> bool:
        return part in self._tokens or any(pattern.fullmatch(part) for pattern in self._patterns)
