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
    if pattern.fullmatch(text):
        return [text]
    cuts = [0, *(edge for match in pattern.finditer(text) for edge in match.span()), len(text)]
    return [text[start:end] for start, end in pairwise(cuts) if start < end]


class Glossary:
    """Called with a word, gives its (piece, is protected); nothing if no pattern matches."""

    def __init__(self, patterns: Iterable[str], tokens: Iterable[str]) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]
        self._tokens = frozenset(tokens)
        for token in self._tokens:
            check_type(token, str, "a protected token")
            if not token or re.search("[ \r\n]", token):
                raise BpeError(f"cannot protect {token!r}: a token is one word or a part of one")
        longest_first = sorted(self._tokens, key=len, reverse=True)
        self._literal = re.compile("|".join(map(re.escape, longest_first))) if tokens else None
        self._searches = [p.search for p in (self._literal, *self._patterns) if p]

    def __call__(self, word: str) -> list[tuple[str, bool]]:
        for search in self._searches:
            if search(word):
                break
        else:
            return []
        pieces = _divide(word, self._literal) if self._literal else [word]
        for pattern in self._patterns:
            pieces = [
                part
                for piece in pieces
                for part in ([piece] if piece in self._tokens else _divide(piece, pattern))
            ]
        return [
            (piece, piece in self._tokens or any(p.fullmatch(piece) for p in self._patterns))
            for piece in pieces
        ]
