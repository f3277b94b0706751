"""The well-known patterns, and which scanner runs each."""

from bpelab.kernels.python.scan import PATTERNS
from bpelab.schemes.patterns.syntax import Syntax

# In tiktoken's syntax. Each name is also a scanner's.
NAMED_PATTERNS: dict[str, str] = dict(PATTERNS)

_SCANNERS = {source: name for name, source in NAMED_PATTERNS.items()}


def scanner_for(source: str, syntax: Syntax) -> str | None:
    """Return the name of the scanner that finds this pattern's matches, if there is one."""
    # Oniguruma reads `{1,3}+` as a repetition of `{1,3}`, and `$` as the end of any line.
    if syntax == "oniguruma" and "{1,3}+" in source:
        return None
    return _SCANNERS.get(source)
