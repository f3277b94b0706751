"""How often each merge fires on a corpus.

Text whose ends no merge crosses is merged as it would be alone, so it is enough to encode each
distinct unit of the output once.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from bpelab.codes import Codes, ranks_of, select
from bpelab.kernels.python.encode import heap_rounds
from bpelab.schemes.base import Task
from bpelab.schemes.notation import Unit
from bpelab.segmenter import tally_units
from bpelab.tokenizer import Tokenizer
from bpelab.words import WordCounts


@dataclass(frozen=True)
class Usage:
    """For each merge, how often it fires and how often its result is left as a unit."""

    fired: list[int]
    kept: list[int]


def usage_on(units: Iterable[tuple[Unit, int]], tokenizer: Tokenizer) -> Usage:
    """The merges' use in an output that has these units, each so many times."""
    size, ranks = len(tokenizer.codes), ranks_of(tokenizer.codes)
    usage = Usage([0] * size, [0] * size)
    for unit, count in units:
        symbols = tokenizer.alphabet.spell_unit(unit)
        made_by = {}
        for rank, (left, right) in heap_rounds(symbols, ranks):
            usage.fired[rank] += count
            made_by[left + right] = rank
        for symbol in symbols:
            if symbol in made_by:
                usage.kept[made_by[symbol]] += count
    return usage


def usage_in(words: WordCounts, tokenizer: Tokenizer) -> Usage:
    """The merges' use on these words."""
    tokenizer.require(Task.APPLY)
    if not tokenizer.alphabet.kernels_can_spell:
        return usage_on((((word, True), count) for word, count in words), tokenizer)
    tally = tally_units(words, tokenizer)
    return usage_on((((text, is_final), count) for text, is_final, count, _ in tally), tokenizer)


def prune(tokenizer: Tokenizer, words: WordCounts) -> Codes:
    """Drop the merges that never fire on these words, whose segmentation stays the same."""
    fired = usage_in(words, tokenizer).fired
    return select(tokenizer.codes, [rank for rank, times in enumerate(fired) if times])
