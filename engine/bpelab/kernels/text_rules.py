"""What the kernels are told of how to find the words of a text, for a tokeniser with ids.

A word list can't hold a space or a line feed, and such a tokeniser's words may. So they are
*escaped*: two noncharacters stand for those two, and a third marks any that the text itself has.

>>> escaped("a b\\n"), unescaped(escaped("a b\\n\\ufdd0"))
('a\\ufdd1b\\ufdd0', 'a b\\n\\ufdd0')
"""

import re

LINE_FEED_MARK = "\ufdd0"
SPACE_MARK = "\ufdd1"
LITERAL_MARK = "\ufdd2"
MARKS = LINE_FEED_MARK + SPACE_MARK + LITERAL_MARK

_ESCAPES = {"\n": LINE_FEED_MARK, " ": SPACE_MARK} | {mark: LITERAL_MARK + mark for mark in MARKS}
_ESCAPING = str.maketrans(_ESCAPES)
_UNESCAPES = {escape: char for char, escape in _ESCAPES.items()}
_ESCAPE = f"{LITERAL_MARK}?[{MARKS}]"


def escaped(word: str) -> str:
    """Return a word as a word list holds it."""
    return word.translate(_ESCAPING)


def unescaped(word: str) -> str:
    """Return the word that `escaped` was given."""
    return re.sub(_ESCAPE, lambda match: _UNESCAPES.get(match[0], match[0]), word)
