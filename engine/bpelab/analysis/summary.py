"""What a merge table holds, at a glance."""

import heapq
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache

from bpelab.tokenizer import Tokenizer

NO_SCRIPT = "no letters"
_LETTER_CATEGORIES = ("Ll", "Lu", "Lt", "Lo")
# A letter's Unicode name begins with its script, except for these.
_SCRIPTS = {"CJK": "Han", "MASCULINE": "Latin", "FEMININE": "Latin", "MICRO": "Greek"}
_LONGEST_LISTED = 5


@cache
def _script_of(char: str) -> str:
    words = unicodedata.name(char, "").replace("-", " ").split()
    words = [word for word in words if word not in ("FULLWIDTH", "HALFWIDTH")]
    if not words or unicodedata.category(char) not in _LETTER_CATEGORIES:
        return ""
    return _SCRIPTS.get(words[0], words[0].title())


def script_of(text: str) -> str:
    """The script of the first letter, or NO_SCRIPT."""
    for char in text:
        if script := _script_of(char):
            return script
    return NO_SCRIPT


@dataclass(frozen=True)
class Summary:
    """Counts over the results of a table's merges."""

    alphabet: int  # how many letters they use
    scripts: list[tuple[str, int]]  # how many are in each script, commonest first
    lengths: dict[int, int]  # how many have each length
    longest: list[int]  # the ranks of the longest few


def summarise(tokenizer: Tokenizer) -> Summary:
    """Count the letters, scripts and lengths of the merges' results."""
    results = list(map("".join, tokenizer.codes.merges))
    texts = list(map(tokenizer.alphabet.text, results))
    sizes = list(map(len, texts))
    return Summary(
        alphabet=len(set("".join(map(tokenizer.alphabet.bare, results)))),
        scripts=Counter(map(script_of, texts)).most_common(),
        lengths=dict(sorted(Counter(sizes).items())),
        longest=heapq.nlargest(_LONGEST_LISTED, range(len(sizes)), key=sizes.__getitem__),
    )
