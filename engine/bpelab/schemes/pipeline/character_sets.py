"""The characters that the steps of `tokenizers` 0.23 take for marks, numerals and so on.

Each step has its own version of Unicode, and so has each Python. These sets make the steps give the
same everywhere. `engine/scripts/make_character_sets.py` writes them.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import Literal

SetName = Literal[
    "marks",
    "bert_accents",
    "bert_controls",
    "numerals",
    "punctuation",
    "word",
    "too_new_to_normalize",
]


@cache
def _stored() -> dict[str, str]:
    stored: dict[str, str] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return stored


@cache
def members(name: SetName) -> str:
    """A set's characters, as they stand between the brackets of a class in `re`."""
    ranges = _stored()[name]
    return re.sub("([0-9a-f]+) ?", lambda code: re.escape(chr(int(code[1], 16))), ranges)


def characters(name: SetName) -> str:
    """Every character of a set."""
    ranges = [[int(code, 16) for code in each.split("-")] for each in _stored()[name].split()]
    return "".join(chr(code) for ends in ranges for code in range(ends[0], ends[-1] + 1))


@cache
def one_of(name: SetName) -> re.Pattern[str]:
    """The pattern that matches, and captures, one character of a set."""
    return re.compile(f"([{members(name)}])")


@cache
def new_lowercase() -> dict[int, int]:
    """A table for `str.translate`, of the capitals that Python 3.11 doesn't know."""
    pairs = (pair.split(":") for pair in _stored()["new_lowercase"].split())
    return {int(capital, 16): int(small, 16) for capital, small in pairs}
