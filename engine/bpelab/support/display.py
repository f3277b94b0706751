"""Users' text as it may safely be shown on a terminal."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Python calls these printable, but they draw nothing or change their neighbour's width.
_HIDDEN = frozenset("\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0").union(
    map(chr, [*range(0x180B, 0x1810), *range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)])
)
# Non-spacing marks, enclosing marks, controls and format characters. Spacing marks are not here.
_ZERO_WIDTH_CATEGORIES = ("Mn", "Me", "Cc", "Cf", "Zl", "Zp")
# Korean vowels and final consonants, which join the cells of the initial consonant before them.
_JOINING_JAMO = (range(0x1160, 0x1200), range(0xD7B0, 0xD800))
# Circled numbers and hexagrams, which glibc makes as wide as the ideographs around them.
_WIDE_SYMBOLS = (range(0x3248, 0x3250), range(0x4DC0, 0x4E00))


@lru_cache(8192)
def char_width(char: str) -> int:
    """Return the number of terminal cells that a character takes: 0, 1 or 2.

    This follows glibc's `wcwidth`, as tmux and most terminals do. A spacing mark, such as the
    vowel sign in `हि`, has a cell of its own.
    """
    category = unicodedata.category(char)
    if category in _ZERO_WIDTH_CATEGORIES or any(ord(char) in block for block in _JOINING_JAMO):
        return 0
    if category == "Cn":  # unassigned; Python 3.11 calls all of these wide
        return 1
    if any(ord(char) in block for block in _WIDE_SYMBOLS):
        return 2
    return 2 if unicodedata.east_asian_width(char) in ("W", "F") else 1


def text_width(text: str) -> int:
    """Return the number of terminal cells that a text takes."""
    if text.isascii() and text.isprintable():
        return len(text)
    return sum(map(char_width, text))


def cut_to_width(text: str, width: int) -> str:
    """Return the longest start of a text that fits in `width` cells, with its combining marks."""
    used = 0
    for place, char in enumerate(text):
        used += char_width(char)
        if used > width:
            return text[:place]
    return text


def is_invisible(char: str) -> bool:
    """Say whether a character draws nothing, or could act on the terminal."""
    return not char.isprintable() or char in _HIDDEN


def _escape(char: str) -> str:
    if "\udc80" <= char <= "\udcff":  # a byte that wasn't text
        return f"\\x{ord(char) - 0xDC00:02x}"
    if "\x80" <= char <= "\xff":  # which must not look like such a byte
        return f"\\u{ord(char):04x}"
    return ascii(char)[1:-1]


def visible(text: str) -> str:
    """The text with every control, bidi and zero-width character written as an escape."""
    if text.isprintable() and (text.isascii() or _HIDDEN.isdisjoint(text)):
        return text
    return "".join(_escape(char) if is_invisible(char) else char for char in text)


def is_mark(char: str) -> bool:
    """Say whether a character is a combining mark, spacing or not."""
    return unicodedata.category(char).startswith("M")


def visible_symbol(text: str) -> str:
    """Make a symbol visible. A combining mark with no letter before it gets a dotted circle.

    Such a mark would else sit on a border, on the sign for a space or on an escape's last digit.
    """
    if text.isascii():
        return visible(text)
    shown = []
    has_base = False
    for char in text:
        if is_invisible(char):
            shown.append(_escape(char))
            has_base = False
        else:
            shown.append(f"◌{char}" if not has_base and is_mark(char) else char)
            has_base = char not in " ␣"
    return "".join(shown)


def visible_token(text: str) -> str:
    r"""Make a token's text visible, so that no two look alike.

    A space is `␣`, and so that sign itself is `\u2423`. A backslash is doubled, to tell the two
    characters `\\n` from the line end `\n`.
    """
    return visible_symbol(text.replace("\\", "\\\\").replace("␣", "\\u2423").replace(" ", "␣"))


def enumerated(items: Sequence[str]) -> str:
    """One or more items as `a, b and c`, safe to show."""
    *others, last = map(visible, items)
    return f"{', '.join(others)} and {last}" if others else last


def plural(count: int, noun: str) -> str:
    """A count with its noun: `1 merge`, `2,000 merges`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
