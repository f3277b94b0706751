"""Cutting text into words by the well-known patterns. Each pattern defines a native scanner.

>>> scan("llama3", "It's 2024!")
['It', "'s", ' ', '202', '4', '!']
>>> scan("gpt2", "It's 2024!")
['It', "'s", ' 2024', '!']
"""

from functools import cache
from typing import TYPE_CHECKING

from bpelab.support.unicode16 import WHITESPACE, category_runs

if TYPE_CHECKING:
    import regex

_CONTRACTION = r"'s|'t|'re|'ve|'m|'ll|'d"
_PREFIX = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SYMBOLS = r"[^\s\p{L}\p{N}]+"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"

# In tiktoken's syntax. The `regex` package reads these seven in the same way.
PATTERNS = {
    "gpt2": rf"{_CONTRACTION}| ?\p{{L}}+| ?\p{{N}}+| ?{_SYMBOLS}|\s+(?!\S)|\s+",
    "cl100k": (
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
        r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
    ),
    "o200k": (
        rf"{_PREFIX}{_UPPER}*{_LOWER}+(?i:{_CONTRACTION})?"
        rf"|{_PREFIX}{_UPPER}+{_LOWER}*(?i:{_CONTRACTION})?"
        rf"|\p{{N}}{{1,3}}| ?{_SYMBOLS}[\r\n/]*|{_SPACES}"
    ),
    "llama3": (
        rf"(?i:{_CONTRACTION})|{_PREFIX}\p{{L}}+|\p{{N}}{{1,3}}| ?{_SYMBOLS}[\r\n]*|{_SPACES}"
    ),
    "qwen2": rf"(?i:{_CONTRACTION})|{_PREFIX}\p{{L}}+|\p{{N}}| ?{_SYMBOLS}[\r\n]*|{_SPACES}",
    "tekken": (
        rf"{_PREFIX}{_UPPER}*{_LOWER}+|{_PREFIX}{_UPPER}+{_LOWER}*"
        rf"|\p{{N}}| ?{_SYMBOLS}[\r\n/]*|{_SPACES}"
    ),
    "clip": rf"{_CONTRACTION}|[\p{{L}}]+|[\p{{N}}]|{_SYMBOLS}",
}

# For each category that the patterns tell apart, a character that has it in every Unicode version.
_STAND_INS = {"Lu": "É", "Lt": "É", "Ll": "é", "L": "中", "M": "\u0301", "N": "0"}
_OTHER_STAND_IN = "!"
_LONG_S = "ſ"  # an `s`, when case is ignored


@cache
def _stand_ins() -> str:
    """Return a table for `str.translate`, after which any version of `regex` acts as Unicode 16."""
    starts, categories = category_runs()
    table: list[str] = []
    for end, name in zip([*starts[1:], 0x110000], categories, strict=True):
        stand_in = _STAND_INS.get(name) or _STAND_INS.get(name[0], _OTHER_STAND_IN)
        table += [stand_in] * (end - len(table))
    for code in (*range(128), *map(ord, WHITESPACE + _LONG_S)):
        table[code] = chr(code)
    return "".join(table)


@cache
def _compiled(scanner: str) -> "regex.Pattern[str]":
    """Compile a scanner's pattern."""
    import regex

    if scanner not in PATTERNS:
        raise ValueError(f"no scanner is named {scanner}")
    return regex.compile(PATTERNS[scanner])


def scan(scanner: str, text: str, /) -> list[str]:
    """Return the matches in the text of the pattern that `scanner` names."""
    pattern = _compiled(scanner)
    if text.isascii():
        return pattern.findall(text)
    matches = pattern.finditer(text.translate(_stand_ins()))
    return [text[match.start() : match.end()] for match in matches]
