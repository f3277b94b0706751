"""Reading the parts of a pattern that match one character: escapes, and classes in brackets."""

import operator

from bpelab.schemes.patterns.charsets import CODE_POINTS, CharSet
from bpelab.schemes.patterns.named_classes import posix_class, property_class, shorthand_class
from bpelab.schemes.patterns.syntax import Cursor
from bpelab.support.unicode16 import longer_foldings

_CONTROLS = dict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v", strict=True))
_OPERATORS = {"&&": operator.and_, "--": operator.sub, "~~": operator.xor}
_HEX = "[0-9A-Fa-f]"
_SURROGATES = range(0xD800, 0xE000)
_UNCLOSED = "a [ is not closed"


class ClassParser:
    """Reads escapes and classes at a cursor.

    When case is ignored, tiktoken adds the other cases to each part of a class. Oniguruma adds
    them only to the whole of the outermost brackets.
    """

    def __init__(self, cursor: Cursor, ignore_case: bool) -> None:
        self._cursor = cursor
        self._ignore_case = ignore_case
        self._operator = "&&" if cursor.is_oniguruma else "&&|--|~~"

    def escape(self, in_brackets: bool = False) -> str | CharSet:
        """Read what follows a backslash: one character, or a named class."""
        cursor = self._cursor
        if match := cursor.take("[dhswDHSW]"):
            return shorthand_class(match[0], cursor.syntax, in_brackets)
        if match := cursor.take(r"([pP])\{(\^?)([ -|]*)\}"):
            return self._property(match[3], (match[1] == "P") != bool(match[2]), in_brackets)
        if not cursor.is_oniguruma and (match := cursor.take("([pP])()([A-Za-z])")):
            return self._property(match[3], match[1] == "P", in_brackets)
        if (code := self._code_point()) is not None:
            if code >= CODE_POINTS or code in _SURROGATES:
                raise cursor.unsupported(f"U+{code:X}, which is no character")
            return chr(code)
        char = cursor.take_char("it ends in a backslash")
        if char in _CONTROLS:
            return _CONTROLS[char]
        if char.isascii() and char.isalnum():
            raise cursor.unsupported(f"the escape \\{char}")
        return char

    def brackets(self, is_outermost: bool = True) -> CharSet:
        """Read what follows a `[`, up to its `]`."""
        cursor = self._cursor
        is_negated = bool(cursor.take(r"\^"))
        chars = self._members(is_first=True)
        while match := cursor.take(self._operator):
            chars = _OPERATORS[match[0]](chars, self._members(is_first=False))
        cursor.take_char(_UNCLOSED)
        if self._ignore_case and cursor.is_oniguruma and is_outermost:
            chars = chars.in_any_case()
            if not is_negated and (longer := [each for each in longer_foldings() if each in chars]):
                raise cursor.unsupported(f"a class that ignores case and holds {longer[0]}")
        return ~chars if is_negated else chars

    def _code_point(self) -> int | None:
        """Read a character that is given by its number, if one is here."""
        cursor = self._cursor
        if cursor.is_oniguruma:
            # Its \x80 to \xFF are bytes of UTF-8, not characters.
            forms = [rf"x\{{({_HEX}{{1,8}})\}}", f"x([0-7]{_HEX})", f"u({_HEX}{{4}})"]
            if match := cursor.take("0[0-7]{0,2}"):
                return int(match[0], 8)
        else:
            forms = [rf"[xuU]\{{({_HEX}{{1,8}})\}}", f"x({_HEX}{{2}})", f"u({_HEX}{{4}})"]
            forms.append(f"U({_HEX}{{8}})")
        for form in forms:
            if match := cursor.take(form):
                return int(match[1], 16)
        return None

    def _property(self, name: str, is_negated: bool, in_brackets: bool) -> CharSet:
        """Return the class of a Unicode property."""
        chars = property_class(name, self._cursor.syntax, in_brackets)
        if chars is None:
            raise self._cursor.unsupported(f"the unknown property {name}")
        return ~self._part(chars) if is_negated else self._part(chars)

    def _part(self, chars: CharSet) -> CharSet:
        """Return a part of a class, with its other cases if they are added to parts."""
        return chars.in_any_case() if self._ignore_case and not self._cursor.is_oniguruma else chars

    def _members(self, is_first: bool) -> CharSet:
        """Read a class's members, up to an operator or the `]`."""
        cursor = self._cursor
        members = []
        if is_first and not cursor.is_oniguruma:
            # To tiktoken, these can't start a range or an operator.
            if match := cursor.take(r"-+|\]"):
                members.append(CharSet.of(match[0]))
        elif is_first and cursor.sees(r"\]"):
            members.append(self._member())
        while not cursor.sees(rf"\]|{self._operator}"):
            members.append(self._member())
        return self._part(CharSet.union(members))

    def _member(self) -> CharSet:
        """Read a character, a range, or a class within the class."""
        cursor = self._cursor
        starts_range = rf"-(?!\]|{'&&' if cursor.is_oniguruma else '-'})"
        if cursor.take(r"\["):
            chars = self._posix() if cursor.sees(":") else self.brackets(is_outermost=False)
            if cursor.is_oniguruma and cursor.sees(starts_range):
                raise cursor.unsupported("a - after a class within a class")
            return chars
        first = self._single()
        if not cursor.take(starts_range):
            return CharSet.of(first) if isinstance(first, str) else first
        if cursor.sees(r"\["):
            raise cursor.unsupported("a range that ends in [")
        last = self._single()
        if not isinstance(first, str) or not isinstance(last, str):
            raise cursor.invalid("a range has a class as one of its ends")
        if first > last:
            raise cursor.invalid("a range runs backwards")
        return CharSet.of_ranges([(ord(first), ord(last))])

    def _single(self) -> str | CharSet:
        """Read a character or an escape, within brackets."""
        char = self._cursor.take_char(_UNCLOSED)
        return self.escape(in_brackets=True) if char == "\\" else char

    def _posix(self) -> CharSet:
        """Read what follows the `[` of `[:alpha:]`."""
        match = self._cursor.take(r":(\^?)([a-z]+):\]")
        chars = posix_class(match[2], self._cursor.syntax) if match else None
        if not match or chars is None:
            raise self._cursor.unsupported("a [: that starts no POSIX class")
        return ~self._part(chars) if match[1] else self._part(chars)
