"""Dividing a segment at the matches of a pattern, in the five ways of `tokenizer.json`.

With the matches of `-` in `a--b`:

    Removed  a b      Isolated  a - - b      Contiguous  a -- b
    MergedWithPrevious  a- - b      MergedWithNext  a - -b
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from bpelab.schemes.pipeline.step import Segment, Span

Behavior = Literal["Removed", "Isolated", "Contiguous", "MergedWithPrevious", "MergedWithNext"]


class _Stretch(NamedTuple):
    start: int
    end: int
    is_match: bool


def _stretches(size: int, matches: Iterable[Span], invert: bool) -> Iterator[_Stretch]:
    """Yield the matches and the gaps between them. With `invert`, the gaps count as the matches."""
    done = 0
    for start, end in matches:
        if done < start:
            yield _Stretch(done, start, invert)
        yield _Stretch(start, end, not invert)
        done = end
    if done < size:
        yield _Stretch(done, size, invert)


def _are_joined(behavior: Behavior, left: _Stretch, right: _Stretch) -> bool:
    if behavior == "Contiguous":
        return left.is_match == right.is_match
    if behavior == "MergedWithPrevious":
        return right.is_match and not left.is_match
    if behavior == "MergedWithNext":
        return left.is_match and not right.is_match
    return False


def split(
    segment: Segment, matches: Iterable[Span], behavior: Behavior, invert: bool = False
) -> list[Segment]:
    """Divide the segment at these matches. Empty parts are left out."""
    spans: list[Span] = []
    previous = None
    for stretch in _stretches(len(segment.text), matches, invert):
        if behavior == "Removed" and stretch.is_match:
            continue
        if previous and _are_joined(behavior, previous, stretch):
            spans[-1] = spans[-1][0], stretch.end
        else:
            spans.append((stretch.start, stretch.end))
        previous = stretch
    return [segment.part(start, end) for start, end in spans if start < end]
