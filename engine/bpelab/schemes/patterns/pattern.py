"""A compiled pattern."""

from functools import lru_cache

from bpelab import kernels
from bpelab.errors import BpeError
from bpelab.kernels.python.scan import scan
from bpelab.schemes.patterns.known import scanner_for
from bpelab.schemes.patterns.syntax import Syntax


class Pattern:
    """A regular expression in one library's syntax. It can be pickled, and shared by threads."""

    def __init__(self, source: str, syntax: Syntax) -> None:
        import regex

        self.source = source
        self.syntax = syntax
        self.scanner = scanner_for(source, syntax)
        try:
            self._compiled = regex.compile(source, regex.V1)
        except regex.error as error:
            raise BpeError(f"the pattern {source} is not valid: {error}") from error

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return the start and end of each match, empty ones too."""
        return [match.span() for match in self._compiled.finditer(text)]

    def matches(self, text: str) -> list[str]:
        """Return the text of each match that isn't empty."""
        if self.scanner:
            try:
                return kernels.active().scan_words(self.scanner, text)
            except UnicodeEncodeError:
                return scan(self.scanner, text)
        return [text[start:end] for start, end in self.spans(text) if start < end]


@lru_cache(maxsize=64)
def compile_pattern(source: str, syntax: Syntax) -> Pattern:
    """Compile a pattern. Raise BpeError if it is invalid, or can't be run exactly."""
    return Pattern(source, syntax)
