"""Why a word splits as it does, merge by merge."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from bpelab.codes import Codes, Pair, ranks_of
from bpelab.encoding.vocabulary_filter import VocabularyFilter
from bpelab.kernels.python.encode import rounds
from bpelab.schemes.notation import Unit
from bpelab.tokenizer import Tokenizer


class Step(NamedTuple):
    """One merge that fired, and the word's symbols after it."""

    rank: int  # from 0; people see it from 1
    pair: Pair
    symbols: tuple[str, ...]


class Miss(NamedTuple):
    """A listed merge whose pair stood in the word, until `winner` took one of its symbols."""

    rank: int
    pair: Pair
    winner: Step


@dataclass(frozen=True)
class Trace:
    """The whole way of one word, from its first symbols to the texts of its units."""

    word: str
    start: tuple[str, ...]
    steps: tuple[Step, ...]
    misses: tuple[Miss, ...]
    splits: tuple[tuple[Unit, tuple[Unit, ...]], ...]  # by the vocabulary filter
    units: tuple[str, ...]


def _steps(word: str, tokenizer: Tokenizer, merges: int) -> Iterator[Step]:
    """A table that is cut makes the same steps as the whole one, up to the first it lacks."""
    codes = tokenizer.codes
    for rank, symbols in rounds(tokenizer.alphabet.spell(word), ranks_of(codes)):
        if rank >= merges:
            return
        yield Step(rank, codes.merges[rank], tuple(symbols))


def symbols_at(word: str, tokenizer: Tokenizer, merges: int) -> tuple[str, ...]:
    """The word's symbols under the first `merges` merges."""
    last = deque(_steps(word, tokenizer, merges), maxlen=1)
    return last[0].symbols if last else tuple(tokenizer.alphabet.spell(word))


def _misses(before: tuple[str, ...], step: Step, codes: Codes, merges: int) -> Iterator[Miss]:
    """The listed pairs that stood in the word before this step, and that it broke up."""
    ranks = ranks_of(codes)
    edges_after = {0, *accumulate(map(len, step.symbols))}
    edges = [0, *accumulate(map(len, before))]
    for at, pair in enumerate(pairwise(before)):
        is_broken = edges[at] not in edges_after or edges[at + 2] not in edges_after
        if is_broken and pair != step.pair and ranks.get(pair, merges) < merges:
            yield Miss(ranks[pair], pair, step)


def trace(
    word: str,
    tokenizer: Tokenizer,
    merges: int | None = None,
    filter: VocabularyFilter | None = None,
) -> Trace:
    """Trace a word under the first `merges` merges, and then through a vocabulary filter."""
    if merges is None:
        merges = len(tokenizer.codes)
    start = tuple(tokenizer.alphabet.spell(word))
    steps = tuple(_steps(word, tokenizer, merges))
    states = [start, *(step.symbols for step in steps)]
    fired = {step.pair for step in steps}
    misses = {
        miss.pair: miss
        for before, step in zip(states, steps, strict=False)
        for miss in _misses(before, step, tokenizer.codes, merges)
        if miss.pair not in fired
    }
    texts = tokenizer.alphabet.unit_texts(word, states[-1])
    units = [(text, place == len(texts)) for place, text in enumerate(texts, 1)]
    outcomes = [(unit, tuple(filter.split(unit, merges) if filter else [unit])) for unit in units]
    return Trace(
        word,
        start,
        steps,
        tuple(sorted(misses.values(), key=lambda miss: miss.rank)),
        tuple((unit, parts) for unit, parts in outcomes if len(parts) > 1),
        tuple(text for _, parts in outcomes for text, _ in parts),
    )
