"""A compiled pattern, which runs on a scanner if it is well known and on `regex` if not."""

from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, pairwise

from bpelab import kernels
from bpelab.kernels.python.scan import scan
from bpelab.schemes.patterns.known import scanner_for
from bpelab.schemes.patterns.syntax import Syntax


def _scan(scanner: str, text: str) -> list[str]:
    """Return the words that a scanner finds, on the kernels in use."""
    try:
        return kernels.active().scan_words(scanner, text)
    except UnicodeEncodeError:  # a lone surrogate
        return scan(scanner, text)


def _spans_of(words: list[str], text: str) -> list[tuple[int, int]]:
    """Return where a scanner's words stand. Only whitespace that no word has lies between them."""
    ends = list(accumulate(map(len, words), initial=0))
    if ends[-1] == len(text):
        return list(pairwise(ends))
    spans = []
    end = 0
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        spans.append((start, end))
    return spans


class Pattern:
    """A regular expression in one library's syntax. It can be pickled, and shared by threads.

    `scanner` names the kernel that runs it, if it is well known. Any other pattern raises BpeError
    on a text that makes it backtrack for seconds.
    """

    def __init__(self, source: str, syntax: Syntax) -> None:
        self.source = source
        self.syntax: Syntax = syntax
        self.scanner = scanner_for(source, syntax)
        if self.scanner is None:
            from bpelab.schemes.patterns.matcher import Matcher

            self._matcher = Matcher(source, syntax)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return the start and end of each match, empty ones too."""
        if self.scanner:
            return _spans_of(_scan(self.scanner, text), text)
        if not text and self.syntax == "oniguruma":
            return []  # `tokenizers` doesn't search an empty text
        return self._matcher.spans(text)

    def matches(self, text: str) -> list[str]:
        """Return the text of each match that isn't empty."""
        if self.scanner:
            return _scan(self.scanner, text)
        return [text[start:end] for start, end in self.spans(text) if start < end]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return (self.source, self.syntax) == (other.source, other.syntax)

    def __hash__(self) -> int:
        return hash((self.source, self.syntax))

    def __reduce__(self) -> tuple[Callable[[str, Syntax], "Pattern"], tuple[str, Syntax]]:
        return compile_pattern, (self.source, self.syntax)

    def __repr__(self) -> str:
        return f"Pattern({self.source!r}, {self.syntax!r})"


@lru_cache(maxsize=64)
def compile_pattern(source: str, syntax: Syntax) -> Pattern:
    """Compile a pattern. Raise BpeError if it is invalid, or can't be run exactly."""
    return Pattern(source, syntax)
