"""Expressions in the syntax of the `regex` package, and the ways to combine them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from bpelab.schemes.patterns.charsets import CharSet


class Empty(Enum):
    """When an expression matches no text. Engines differ on repeating one that does so `EARLY`."""

    NEVER = auto()
    LAST = auto()  # anywhere, once every other way has been tried: `a*`
    EARLY = auto()  # before some other way, or only in some places: `a*?`, `|a`, `^`


class Count(NamedTuple):
    """How often something is repeated. `most` is None if there is no limit."""

    least: int
    most: int | None
    is_lazy: bool = False


@dataclass(frozen=True)
class Expression:
    """Source for the `regex` package, in which each set of characters is still to be written.

    `size` counts those sets with repetitions written out, as `regex` does when it compiles.
    A sequence keeps its `items`. A repetition keeps its `count`, and its body as its one item.
    """

    parts: tuple[str | CharSet, ...]
    empty: Empty
    size: int
    items: tuple["Expression", ...] = ()
    count: Count | None = None


def one_of(chars: CharSet) -> Expression:
    """Match one character of a set."""
    return Expression((chars,), Empty.NEVER, 1)


def assertion(*parts: str | CharSet) -> Expression:
    """Match no text, at the places where this source matches."""
    return Expression(("(?:", *parts, ")"), Empty.EARLY, 1)


def sequence(items: Sequence[Expression]) -> Expression:
    """Match each item in turn."""
    items = tuple(item for item in items if item.parts)
    if len(items) == 1:
        return items[0]
    empties = {item.empty for item in items}
    empty = next((each for each in (Empty.NEVER, Empty.EARLY) if each in empties), Empty.LAST)
    parts = tuple(part for item in items for part in item.parts)
    return Expression(parts, empty, sum(item.size for item in items), items)


def alternatives(branches: Sequence[Expression]) -> Expression:
    """Match the first branch that leads to a match."""
    if len(branches) == 1:
        return branches[0]
    is_early = any(branch.empty is not Empty.NEVER for branch in branches[:-1])
    parts = [part for branch in branches for part in ("|", *branch.parts)]
    return Expression(
        ("(?:", *parts[1:], ")"),
        Empty.EARLY if is_early else branches[-1].empty,
        sum(branch.size for branch in branches),
    )


def group(opening: str, body: Expression) -> Expression:
    """Put an expression in a group that starts with `opening`, such as `(?>` or `(?!`."""
    if opening == "(?:":
        return body  # whatever needs such a group makes its own
    is_lookaround = opening[-1] in "=!"
    is_conditional = is_lookaround or (opening == "(?>" and body.empty is Empty.LAST)
    empty = Empty.EARLY if is_conditional else body.empty
    return Expression((opening, *body.parts, ")"), empty, body.size)


def repetition(body: Expression, count: Count) -> Expression:
    """Match an expression a number of times."""
    least, most, is_lazy = count
    empty = body.empty
    if is_lazy and (least == 0 or empty is Empty.LAST):
        empty = Empty.EARLY
    elif least == 0 and empty is Empty.NEVER:
        empty = Empty.LAST
    written = f"{{{least},{'' if most is None else most}}}{'?' if is_lazy else ''}"
    size = max(body.size, 1) * (least + 1)
    return Expression(("(?:", *body.parts, ")", written), empty, size, (body,), count)
