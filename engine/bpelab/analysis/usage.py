"""Which merges can fire, and how often each does on a corpus.

Both rest on one fact: text whose ends no merge crosses is merged as it would be alone.
"""

from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass

from bpelab.codes import (
    END,
    PLAIN,
    START,
    Codes,
    Convention,
    bare,
    dialect_of,
    end_of,
    is_atom,
    ranks_of,
    require_characters,
    select,
    spell,
)
from bpelab.encoding.vocabulary_filter import Unit
from bpelab.kernels.python.encode import heap_rounds
from bpelab.segmenter import SegmenterConfig
from bpelab.words import WordCounts, packed

_IN_NO_TABLE = "\U0010ffff"


def stay_whole(units: Iterable[Unit], codes: Codes) -> list[bool]:
    """Whether each unit, encoded by itself, comes out as that one unit."""
    kernel = SegmenterConfig(Codes(codes.merges, codes.convention), separator="").kernel()
    lines = "".join(f"{text}\n" if final else f"{text}{_IN_NO_TABLE}\n" for text, final in units)
    output = kernel.segment_block(lines.encode(), 0, None)[0].decode()
    return [" " not in line for line in output.replace(f" {_IN_NO_TABLE}", "").split("\n")[:-1]]


def _atoms(symbol: str, codes: Codes) -> list[str]:
    """The symbols that this one's text starts as."""
    text, end = bare(symbol, codes), end_of(codes.convention)
    atoms = [START, *text] if len(symbol.removesuffix(end)) > len(text) else list(text)
    if not (end and symbol.endswith(end)):
        return atoms
    return (
        [*atoms, END]
        if codes.convention is Convention.SEPARATE or not atoms
        else [
            *atoms[:-1],
            atoms[-1] + END,
        ]
    )


def _fires_last(rank: int, codes: Codes) -> bool:
    left, right = codes.merges[rank]
    symbols = _atoms(left + right, codes)
    last = deque(heap_rounds(symbols, ranks_of(codes)), maxlen=1)
    return symbols[0] == left + right and bool(last) and last[0][0] == rank


def can_fire(codes: Codes) -> list[bool]:
    """For each merge, whether any word would use it."""
    results = [left + right for left, right in codes.merges]
    makers, end = Counter(results), end_of(codes.convention)
    is_simple = codes.convention is not Convention.SEPARATE and not dialect_of(codes).start_marker
    # A result that stays whole and has one maker needs no closer look, and most are such.
    quick = [
        rank
        for rank, result in enumerate(results)
        if is_simple
        and makers[result] == 1
        and result.isprintable()
        and " " not in result
        and len(result.removesuffix(end)) > 1
        and len(result) < 10_000
    ]
    units = [(results[r].removesuffix(end), bool(end) and results[r].endswith(end)) for r in quick]
    known = {rank for rank, whole in zip(quick, stay_whole(units, codes), strict=True) if whole}
    return [rank in known or _fires_last(rank, codes) for rank in range(len(codes))]


def first_makers(codes: Codes) -> dict[str, int]:
    """Each result's earliest merge."""
    return {left + right: rank for rank, (left, right) in reversed(list(enumerate(codes.merges)))}


def out_of_order(codes: Codes) -> list[int]:
    """The merges that are listed before the first merge that makes one of their parts."""
    made = first_makers(codes)
    return [
        rank
        for rank, (left, right) in enumerate(codes.merges)
        if made.get(left, -1) > rank or made.get(right, -1) > rank
        if any(made.get(part, -1) > rank and not is_atom(part, codes) for part in (left, right))
    ]


@dataclass(frozen=True)
class Usage:
    """For each merge, how often it fires and how often its result is left as a unit."""

    fired: list[int]
    kept: list[int]


def usage_on(units: Iterable[tuple[Unit, int]], codes: Codes) -> Usage:
    usage = Usage([0] * len(codes), [0] * len(codes))
    ranks = ranks_of(codes)
    for (text, final), count in units:
        symbols, made_by = spell(text, codes) if final else list(text), {}
        for rank, (left, right) in heap_rounds(symbols, ranks):
            usage.fired[rank] += count
            made_by[left + right] = rank
        for symbol in symbols:
            if symbol in made_by:
                usage.kept[made_by[symbol]] += count
    return usage


def usage_in(words: WordCounts, codes: Codes) -> Usage:
    require_characters(codes)
    if dialect_of(codes) != PLAIN:
        return usage_on((((word, True), count) for word, count in words), codes)
    tally = SegmenterConfig(codes).kernel().tally(*packed(words))
    return usage_on((((text, final), count) for text, final, count, _ in tally), codes)


def prune(codes: Codes, words: WordCounts) -> Codes:
    """Without the merges that never fire on these words, whose segmentation stays the same."""
    return select(codes, [rank for rank, n in enumerate(usage_in(words, codes).fired) if n])
