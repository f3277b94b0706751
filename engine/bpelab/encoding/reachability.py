"""Which merges of a table can ever fire.

It rests on one fact: text whose ends no merge crosses is merged as it would be alone. So a merge
can fire in some word exactly if it fires last when its own result is encoded.
"""

from collections import Counter, deque
from collections.abc import Iterable

from bpelab import kernels
from bpelab.codes import Codes, ranks_of
from bpelab.kernels.python.encode import heap_rounds
from bpelab.schemes.notation import Unit
from bpelab.tokenizer import Tokenizer

LONGEST_QUICK_UNIT = 10_000  # characters; a longer one is not given to the kernel
_IN_NO_TABLE = "\U0010ffff"  # after a unit, it keeps that from ending its word
_CACHE_WORDS = 1000  # no unit comes twice


def stay_whole(units: Iterable[Unit], tokenizer: Tokenizer) -> list[bool]:
    """Whether each unit, encoded by itself, comes out as that one unit."""
    alphabet, merges = tokenizer.alphabet, tokenizer.codes.merges
    kernel = kernels.active().Segmenter(
        merges, alphabet.end, alphabet.has_separate_end, "", {}, "lines", None, _CACHE_WORDS
    )
    lines = "".join(f"{text}\n" if final else f"{text}{_IN_NO_TABLE}\n" for text, final in units)
    output, _ = kernel.segment_block(lines.encode(), 0, None)
    segmented = output.decode().replace(f" {_IN_NO_TABLE}", "").split("\n")[:-1]
    return [" " not in line for line in segmented]


def _fires_last(rank: int, tokenizer: Tokenizer) -> bool:
    result = "".join(tokenizer.codes.merges[rank])
    symbols = tokenizer.alphabet.atoms(result)
    last = deque(heap_rounds(symbols, ranks_of(tokenizer.codes)), maxlen=1)
    return symbols[0] == result and bool(last) and last[0][0] == rank


def _surely_firing(tokenizer: Tokenizer) -> set[int]:
    """The merges that alone make a result which stays whole. Most are such, and this is quick."""
    alphabet = tokenizer.alphabet
    if alphabet.has_marker_symbols:
        return set()
    results = list(map("".join, tokenizer.codes.merges))
    makers = Counter(results)
    candidates = {
        rank: alphabet.unit(result)
        for rank, result in enumerate(results)
        if makers[result] == 1 and result.isprintable() and " " not in result
    }
    units = {
        rank: (text, is_final)
        for rank, (text, is_final) in candidates.items()
        if 1 < len(text) < LONGEST_QUICK_UNIT
    }
    wholes = stay_whole(units.values(), tokenizer)
    return {rank for rank, is_whole in zip(units, wholes, strict=True) if is_whole}


def can_fire(tokenizer: Tokenizer) -> list[bool]:
    """For each merge, whether any word would use it."""
    known = _surely_firing(tokenizer)
    return [rank in known or _fires_last(rank, tokenizer) for rank in range(len(tokenizer.codes))]


def first_makers(codes: Codes) -> dict[str, int]:
    """Each result's earliest merge."""
    results = map("".join, reversed(codes.merges))  # backwards, so that the earliest stays
    return dict(zip(results, reversed(range(len(codes))), strict=True))


def out_of_order(tokenizer: Tokenizer) -> list[int]:
    """The merges that are listed before the first merge that makes one of their parts."""
    made, is_atom = first_makers(tokenizer.codes), tokenizer.alphabet.is_atom
    return [
        rank
        for rank, (left, right) in enumerate(tokenizer.codes.merges)
        if (made.get(left, -1) > rank and not is_atom(left))
        or (made.get(right, -1) > rank and not is_atom(right))
    ]
