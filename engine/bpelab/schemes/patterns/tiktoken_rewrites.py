r"""The shapes of pattern whose matches depend on the version of tiktoken.

tiktoken 0.14 rewrites them to save backtracking, and so changes their meaning: `\d+\.?\d+` matches
a single digit, and `(?:\d+(?:\.\d+)?)+` matches all of `1.2.3`.
"""

from typing import NamedTuple

from bpelab.schemes.patterns.charsets import CharSet
from bpelab.schemes.patterns.expressions import Count, Expression


class _Repeat(NamedTuple):
    """The sets of characters in a repetition's body, and its count."""

    sets: list[CharSet]
    times: Count


def _is_plain(count: Count) -> bool:
    """Whether a count is that of `?`, `*` or `+`."""
    return count in (Count(0, 1), Count(0, None), Count(1, None))


def _as_repeat(expression: Expression) -> _Repeat | None:
    """Return an expression as a repetition, with `(?:a+)?` read as `a*`; or None if it is none."""
    count = expression.count
    if count is None:
        return None
    inner = _as_repeat(expression.items[0])
    if inner and _is_plain(count) and _is_plain(inner.times):
        count = Count(count.least * inner.times.least, count.most and inner.times.most)
    return _Repeat([part for part in expression.parts if isinstance(part, CharSet)], count)


def _is_run(repeat: _Repeat) -> bool:
    """Whether a repetition is a `*` or a `+`."""
    return _is_plain(repeat.times) and repeat.times.most is None


def _are_alike_runs(left: Expression, right: Expression) -> bool:
    """Whether both are a `*` or a `+` of the same thing."""
    first, last = _as_repeat(left), _as_repeat(right)
    return bool(first and last and _is_run(first) and _is_run(last) and first.sets == last.sets)


def _is_changed_triple(left: Expression, middle: Expression, right: Expression) -> bool:
    """Whether these are `a+b?a+`, or something like it that the rewriting changes."""
    first, optional, last = map(_as_repeat, (left, middle, right))
    if not (first and optional and last and _are_alike_runs(left, right)):
        return False
    if optional.times.least > 0:
        return False
    if optional.times.is_lazy or len(first.sets) != 1:
        return True
    if last.times.least == 0:
        return False
    overlap = first.sets[0] & CharSet.union(optional.sets)
    return first.times.least > 0 or bool(overlap.edges)


def _is_changed_loop(loop: Expression) -> bool:
    """Whether this is `(?:a+(?:ba+)?)+` or `(?:a+b?a*)+`, or something like them."""
    repeat = _as_repeat(loop)
    if not repeat or not _is_run(repeat):
        return False
    while loop.count:
        loop = loop.items[0]
    match loop.items:
        case (left, middle, right) if middle.count and middle.count.least == 0:
            return _are_alike_runs(left, right)
        case (left, tail) if tail.count == Count(0, 1):
            return any(_are_alike_runs(left, right) for right in tail.items[0].items[1:])
    return False


def is_changed_by_tiktoken(expression: Expression) -> bool:
    """Whether a sequence or a repetition has one of the shapes, at its top level."""
    items = expression.items
    triples = zip(items, items[1:], items[2:], strict=False)
    return _is_changed_loop(expression) or any(_is_changed_triple(*each) for each in triples)
