"""Running any pattern on the `regex` package, within a time limit."""

import time

import regex

from bpelab.schemes.patterns.charsets import EVERYTHING, CharSet
from bpelab.schemes.patterns.expressions import Empty
from bpelab.schemes.patterns.parser import Parser
from bpelab.schemes.patterns.stand_ins import stand_ins_for
from bpelab.schemes.patterns.syntax import Syntax, pattern_error

Span = tuple[int, int]

# The processor time that one thread can spend on one text: this much, a little for each character,
# and more for each one that it gets past. Real patterns take under a microsecond for each.
_BASE_SECONDS = 1.5
_SECONDS_PER_CHAR = 1e-6
_SECONDS_PER_CHAR_PASSED = 20e-6
_TURN_SECONDS = 0.05
_LONG_TEXT = 4096  # characters; for fewer, releasing the GIL costs more than it saves

# Two ways to wrap a pattern, so that group 1 captures its matches.
# After an empty match `regex` looks for a longer one at the same place, which neither library does.
# An atomic group has no other to give.
_ONE_MATCH = "(?>({}))"
# `regex` asks the system for the time at each match, which takes longer than matching a word. So
# this finds many as one, and then passes over the text that is left when there are no more.
_MANY_MATCHES = "(?>(?s:.)*?({})){{1,1024}}|(?s:.)+"


def _written(chars: CharSet) -> str:
    """Write a set in the syntax of `regex`."""
    if chars == EVERYTHING:
        return "(?s:.)"
    if not chars.edges:
        return "(?!)"
    ranges = (
        rf"\U{first:08x}" if first == last else rf"\U{first:08x}-\U{last:08x}"
        for first, last in chars.ranges()
    )
    return f"[{''.join(ranges)}]"


class Matcher:
    """Finds the matches of one pattern."""

    def __init__(self, source: str, syntax: Syntax) -> None:
        self._source = source
        parser = Parser(source, syntax)
        try:
            expression = parser.parse()
            sets = {part: part for part in expression.parts if isinstance(part, CharSet)}
            self._table = ""
            if not parser.has_backreference:  # which tells every character from every other
                self._table, sets = stand_ins_for(sets)
            written = "".join(
                part if isinstance(part, str) else _written(sets[part]) for part in expression.parts
            )
            self._can_be_empty = expression.empty is not Empty.NEVER
            if self._can_be_empty or parser.has_backreference:
                written = _ONE_MATCH.format(written)
            else:
                written = _MANY_MATCHES.format(written)
            self._compiled = regex.compile(written, regex.V0, cache_pattern=False)
        except RecursionError:
            raise pattern_error(source, "can't be run: it is nested too deeply") from None

    def spans(self, text: str) -> list[Span]:
        """Return the start and end of each match."""
        spans = self._search(text.translate(self._table) if self._table else text)
        if not self._can_be_empty:
            return spans
        # An empty match doesn't count where the match before it ends.
        previous_ends = [-1, *(end for _, end in spans)]
        return [span for span, end in zip(spans, previous_ends, strict=False) if span[1] != end]

    def _search(self, text: str) -> list[Span]:
        """Return the matches of the compiled pattern, or raise BpeError if they take too long.

        The timeout of `regex` counts the time of all threads, so it only ends a turn. The next
        turn goes on from the last match, unless this thread's own time is used up.
        """
        spans: list[Span] = []
        position = 0
        turn = _TURN_SECONDS
        spent = 0.0
        while True:
            is_slow = len(text) >= _LONG_TEXT or turn > _TURN_SECONDS
            matches = self._compiled.finditer(text, position, concurrent=is_slow, timeout=turn)
            started = time.thread_time()
            try:
                for match in matches:
                    spans += match.spans(1)
                return spans
            except MemoryError:
                raise pattern_error(self._source, "needs too much memory on this text") from None
            except TimeoutError:
                spent += time.thread_time() - started
            reached = spans[-1][1] if spans else 0
            allowed = len(text) * _SECONDS_PER_CHAR + reached * _SECONDS_PER_CHAR_PASSED
            if spent > _BASE_SECONDS + allowed:
                raise pattern_error(
                    self._source, "backtracks too much on this text, and was stopped"
                )
            turn = turn * 2 if reached == position else _TURN_SECONDS
            position = reached
