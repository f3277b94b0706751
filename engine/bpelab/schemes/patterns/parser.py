r"""Reading a pattern in either library's syntax, as an expression for the `regex` package.

Nothing is passed on unread: a construct is either rewritten in terms whose meaning is the same in
every engine, or refused. So `\b` becomes look-arounds on the library's own set of word characters.
"""

from functools import cache

from bpelab.schemes.patterns.charsets import EVERYTHING, CharSet
from bpelab.schemes.patterns.class_parser import ClassParser
from bpelab.schemes.patterns.expressions import (
    Count,
    Empty,
    Expression,
    alternatives,
    assertion,
    group,
    one_of,
    repetition,
    sequence,
)
from bpelab.schemes.patterns.named_classes import shorthand_class
from bpelab.schemes.patterns.syntax import Cursor, Syntax
from bpelab.schemes.patterns.tiktoken_rewrites import is_changed_by_tiktoken
from bpelab.support.unicode16 import case_variants, longer_foldings

_MAX_COUNT = 100_000  # Oniguruma's limit on a repetition
_MAX_SIZE = 200_000  # what `regex` compiles in about a second
_MAX_DEPTH = 30  # of groups

_LINE_FEED = CharSet.of("\n")
_LINE_BREAK = group(
    "(?>",
    alternatives(
        [
            sequence([one_of(CharSet.of("\r")), one_of(_LINE_FEED)]),
            one_of(CharSet.of("\n\v\f\r\x85\u2028\u2029")),
        ]
    ),
)
_COUNTS = {"?": Count(0, 1), "*": Count(0, None), "+": Count(1, None)}


@cache
def _folding_starts() -> set[str]:
    """Return the first two characters of each longer case folding, in every case: `ss`, `Fi`."""
    variants = case_variants()
    return {
        first + second
        for folding in longer_foldings().values()
        for first in variants.get(folding[0], folding[0])
        for second in variants.get(folding[1], folding[1])
    }


class Parser:
    """Reads one pattern."""

    def __init__(self, source: str, syntax: Syntax) -> None:
        self._cursor = Cursor(source, syntax)
        self._flags: set[str] = set()  # as tiktoken names them
        self._open_groups: list[str] = []  # how each starts
        self._groups = 0  # the number that capture
        self._references: dict[str, Expression] = {}  # to closed groups, by name and by number
        self._previous_literal = ""  # in this branch, if its case is ignored
        self._branch_start = 0  # of the latest branch that a match can start with
        self._is_after_flags = False  # which make one group of all that follows
        self.has_backreference = False

    def parse(self) -> Expression:
        """Read the whole pattern."""
        expression = self._alternatives()
        if self._cursor.take(r"\)"):
            raise self._cursor.invalid("a ) closes no group")
        if expression.size > _MAX_SIZE:
            raise self._cursor.unsupported("too many repetitions")
        return expression

    def _alternatives(self) -> Expression:
        """Read branches, up to the end of the group."""
        branches = [self._branch()]
        while self._cursor.take(r"\|"):
            self._previous_literal = ""
            branches.append(self._branch())
        return alternatives(branches)

    def _branch(self) -> Expression:
        """Read one branch."""
        cursor = self._cursor
        items = []
        self._skip_comments()
        if not self._open_groups and not self._is_after_flags:
            self._branch_start = cursor.at
        while not cursor.sees(r"[|)]|\Z"):
            if match := cursor.take(r"\(\?([A-Za-z-]+)\)"):
                items.append(self._after_flags(match[1]))
            else:
                items.append(self._repeated(self._atom()))
            self._skip_comments()
        return self._checked(sequence(items))

    def _skip_comments(self) -> None:
        """Move past comments, and under the flag `x` past spaces."""
        spaces = r"[ \t\r\n\f]" if self._cursor.is_oniguruma else r"[ \t\r\n]"
        extended = rf"|{spaces}|#.*" if "x" in self._flags else ""
        self._cursor.take(rf"(?:\(\?#(?:[^\\)]|\\.)*\){extended})*")

    def _set_flags(self, written: str) -> None:
        """Apply flags that are written as `i-x`."""
        cursor = self._cursor
        if not set(written) <= set("imx-" if cursor.is_oniguruma else "imsxU-"):
            raise cursor.unsupported(f"the flags {written}")
        if cursor.is_oniguruma:
            written = written.replace("m", "s")
        added, _, removed = written.partition("-")
        self._flags = (self._flags | set(added)) - set(removed)

    def _after_flags(self, written: str) -> Expression:
        """Apply `(?i)`, and read whatever it makes a group of."""
        self._set_flags(written)
        if self._cursor.is_oniguruma:
            self._is_after_flags = True
            return self._alternatives()  # `a(?i)b|c` is `a(?i:b|c)`
        if self._open_groups and self._open_groups[-1] != "(?:":
            raise self._cursor.unsupported("flags that would outlast their group")
        return sequence([])

    def _atom(self) -> Expression:
        """Read the smallest thing that can be repeated."""
        cursor = self._cursor
        char = cursor.take_char("it ends too soon")
        if char in _COUNTS or (
            char == "{" and cursor.is_oniguruma and cursor.sees(r",?\d+,?\d*\}")
        ):
            raise cursor.invalid(f"{char} has nothing to repeat")
        match char:
            case "(":
                return self._group()
            case "\\":
                return self._escape()
            case "[":
                return one_of(ClassParser(cursor, "i" in self._flags).brackets())
            case ".":
                return one_of(EVERYTHING if "s" in self._flags else ~_LINE_FEED)
            case "^" if cursor.is_oniguruma:
                return assertion(r"\A|(?<=", _LINE_FEED, r")(?!\Z)")
            case "^":
                return assertion("(?<!", ~_LINE_FEED if "m" in self._flags else EVERYTHING, ")")
            case "$":
                by_line = cursor.is_oniguruma or "m" in self._flags
                return assertion("(?!", ~_LINE_FEED if by_line else EVERYTHING, ")")
        return self._literal(char)

    def _literal(self, char: str) -> Expression:
        """Match one character, in any case if case is ignored."""
        if "i" not in self._flags:
            return one_of(CharSet.of(char))
        if self._cursor.is_oniguruma:
            # It matches `ss` with `ß`, but only in some of the ways of writing them.
            pair = self._previous_literal + char
            if char in longer_foldings() or pair in _folding_starts():
                letters = char if char in longer_foldings() else pair
                raise self._cursor.unsupported(f"{letters} with case ignored (as in ß and ss)")
        self._previous_literal = char
        return one_of(CharSet.of(char).in_any_case())

    def _escape(self) -> Expression:
        """Read what follows a backslash."""
        cursor = self._cursor
        if match := cursor.take(r"([1-9])(?!\d)|k<(\w+)>"):
            return self._backreference(match[1] or match[2])
        if not cursor.is_oniguruma and cursor.sees(r"[bB]\s*\{"):
            raise cursor.unsupported(r"a { after \b")
        if match := cursor.take("[AzZbBRNO]" if cursor.is_oniguruma else "[AzZbBRNO<>]"):
            return self._special(match[0])
        escaped = ClassParser(cursor, "i" in self._flags).escape()
        return self._literal(escaped) if isinstance(escaped, str) else one_of(escaped)

    def _special(self, letter: str) -> Expression:
        """Return the meaning of an escape that can't stand in brackets."""
        match letter:
            case "A":
                return assertion(r"\A")
            case "z":
                return assertion(r"\Z")
            case "Z":
                return assertion(
                    "(?=", _LINE_FEED, "?" if self._cursor.is_oniguruma else "*", r"\Z)"
                )
            case "R" if self._is_looking_behind():
                raise self._cursor.unsupported(r"\R in a look-behind")
            case "R":
                return _LINE_BREAK
            case "N":
                return one_of(~_LINE_FEED)
            case "O":
                return one_of(EVERYTHING)
        word = shorthand_class("w", self._cursor.syntax)
        start = assertion("(?<!", word, ")(?=", word, ")")
        end = assertion("(?<=", word, ")(?!", word, ")")
        boundary = alternatives([start, end])
        return {"<": start, ">": end, "b": boundary, "B": group("(?!", boundary)}[letter]

    def _backreference(self, name: str) -> Expression:
        """Match again what a group matched."""
        if name not in self._references:
            raise self._cursor.unsupported(
                f"a reference to {name}, which is not one character that starts the match"
            )
        if "i" in self._flags or self._is_looking_behind():
            raise self._cursor.unsupported("a reference that ignores case or looks behind")
        self.has_backreference = True
        return self._references[name]

    def _is_looking_behind(self) -> bool:
        """Whether the cursor is within a look-behind."""
        return any(opening.startswith("(?<") for opening in self._open_groups)

    def _group(self) -> Expression:
        """Read what follows a `(`, up to its `)`."""
        cursor = self._cursor
        outer_flags = self._flags
        starts_match = cursor.at - 1 == self._branch_start
        names = []
        if match := cursor.take(r"\?([A-Za-z-]*):"):
            self._set_flags(match[1])
            opening = "(?:"
        elif match := cursor.take(r"\?(<?[=!]|>)"):
            opening = f"({match[0]}"
        elif match := cursor.take(r"\?P?<([A-Za-z_]\w*)>|(?![?*])"):
            self._groups += 1
            names = [str(self._groups), *filter(None, [match[1]])]
            opening = f"(?P<group{self._groups}>"
        else:
            raise cursor.unsupported(f"a group that starts {cursor.source[cursor.at - 1 :][:3]!r}")
        if len(self._open_groups) == _MAX_DEPTH:
            raise cursor.unsupported("groups nested too deeply")
        self._open_groups.append(opening)
        body = self._alternatives()
        cursor.take_char("a ( is not closed")
        self._open_groups.pop()
        self._flags = outer_flags
        # `regex` won't try again where it has failed, even if a group now holds something else.
        # So a reference is safe only if the place where the match starts decides what it holds.
        self._skip_comments()
        if names and starts_match and len(body.parts) == 1 and not cursor.sees("[?*+{]"):
            reference = Expression((f"(?P=group{names[0]})",), Empty.NEVER, 1)
            self._references.update(dict.fromkeys(names, reference))
        return group(opening, body)

    def _repeated(self, body: Expression) -> Expression:
        """Read the repetitions of an atom."""
        if self._cursor.is_oniguruma:
            return self._oniguruma_repetitions(body)
        return self._tiktoken_repetition(body)

    def _oniguruma_repetitions(self, body: Expression) -> Expression:
        """Read any number of counts. `{1,3}+` is two of them, and so is `{2}?`."""
        cursor = self._cursor
        previous = None
        while found := self._count(body):
            count, written = found
            if previous and previous.least == previous.most == 1:
                # It would apply to the last character alone in `(?:ab){1}+`.
                raise cursor.unsupported("a repetition straight after {1}")
            is_symbol = written in _COUNTS
            if (is_symbol or "," in written) and cursor.take(r"\?"):
                body = repetition(body, count._replace(is_lazy=True))
            elif is_symbol and cursor.take(r"\+"):
                body = group("(?>", repetition(body, count))
            else:
                body = repetition(body, count)
            previous = count
        return body

    def _tiktoken_repetition(self, body: Expression) -> Expression:
        """Read at most one count. A `?` after it makes it lazy, and a `+` possessive."""
        found = self._count(body)
        if found is None:
            return body
        count, _ = found
        self._skip_comments()
        is_lazy = bool(self._cursor.take(r"\?")) != ("U" in self._flags)
        repeated = self._checked(repetition(body, count._replace(is_lazy=is_lazy)))
        return group("(?>", repeated) if self._cursor.take(r"\+") else repeated

    def _count(self, body: Expression) -> tuple[Count, str] | None:
        """Read how often `body` is repeated, if a count is here. Return its source too."""
        cursor = self._cursor
        self._skip_comments()
        if cursor.is_oniguruma and cursor.sees(r"\{,\}"):
            return None
        match = cursor.take(r"[?*+]|\{(?!\})(\d{0,99})(?:(,)(\d{0,99}))?\}")
        if not match:
            return None
        if match[0] in _COUNTS:
            count = _COUNTS[match[0]]
        elif match[2]:
            count = Count(int(match[1] or 0), int(match[3]) if match[3] else None)
        else:
            count = Count(int(match[1]), int(match[1]))
        if count.most is not None and count.most < count.least:
            raise cursor.unsupported(f"the backward count {match[0]}")
        if max(count.least, count.most or 0) > _MAX_COUNT:
            raise cursor.unsupported("too many repetitions")
        if body.empty is Empty.EARLY and count.most != 1:
            raise cursor.unsupported("a repetition of something that may prefer to match nothing")
        return count, match[0]

    def _checked(self, expression: Expression) -> Expression:
        """Return a sequence or a repetition, unless tiktoken's versions differ on its meaning."""
        if not self._cursor.is_oniguruma and is_changed_by_tiktoken(expression):
            raise self._cursor.unsupported("a shape like a+b?a+, which tiktoken 0.14 misreads")
        return expression
