"""The well-known patterns, and which scanner runs each."""

from bpelab.kernels.python.scan import PATTERNS
from bpelab.schemes.patterns.syntax import Syntax

# In tiktoken's syntax. Each name is also a scanner's.
NAMED_PATTERNS: dict[str, str] = dict(PATTERNS)

_CONTRACTIONS = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_CONTRACTIONS_SHARING_QUOTE = "'(?i:[sdmt]|ll|ve|re)"
_EARLY_CL100K = (
    rf"{_CONTRACTIONS_SHARING_QUOTE}|[^\r\n\p{{L}}\p{{N}}]?+\p{{L}}+|\p{{N}}{{1,3}}"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+"
)
# Other ways in which the same patterns are written, with the same matches in both syntaxes.
_OTHER_SPELLINGS = {
    "gpt2": [
        r"'s|'t|'re|'ve|'m|'ll|'d| ?[\p{L}]+| ?[\p{N}]+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
        r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
        r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s",
    ],
    "cl100k": [PATTERNS["cl100k"].replace("{1,3}+", "{1,3}")],
    "llama3": [
        _EARLY_CL100K,
        PATTERNS["llama3"].replace(_CONTRACTIONS, _CONTRACTIONS_SHARING_QUOTE),
    ],
    "qwen2": [_EARLY_CL100K.replace("{1,3}", "")],
    "clip": [r"'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"],
}

# The scanner for each spelling. Some files have a real CR and LF where others have `\r\n`.
SPELLINGS = {
    spelling: name
    for name, source in PATTERNS.items()
    for escaped in (source, *_OTHER_SPELLINGS.get(name, []))
    for spelling in (escaped, escaped.replace(r"\r\n", "\r\n"))
}


def scanner_for(source: str, syntax: Syntax) -> str | None:
    """Return the name of the scanner that finds this pattern's matches, if there is one."""
    # To Oniguruma, cl100k's `{1,3}+` is a repetition of `{1,3}`, so numbers are left whole.
    if syntax == "oniguruma" and "{1,3}+" in source:
        return None
    return SPELLINGS.get(source)
