"""Why a word splits as it does, merge by merge."""

from collections import deque
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise, takewhile

from bpelab.codes import START, Codes, Pair, dialect_of, end_of, ranks_of, spell
from bpelab.encoding.vocabulary_filter import Unit, VocabularySplitter
from bpelab.kernels.python.encode import encode, rounds
from bpelab.kernels.rules import word_pattern
from bpelab.support.display import decoded


@dataclass(frozen=True)
class Step:
    rank: int  # from 0; people see it from 1
    pair: Pair
    symbols: tuple[str, ...]


@dataclass(frozen=True)
class Miss:
    """A listed merge whose pair stood in the word, until `winner` took one of its symbols."""

    rank: int
    pair: Pair
    winner: Step


@dataclass(frozen=True)
class Trace:
    word: str
    start: tuple[str, ...]
    steps: tuple[Step, ...]
    misses: tuple[Miss, ...]
    splits: tuple[tuple[Unit, tuple[Unit, ...]], ...]  # by the vocabulary filter
    units: tuple[str, ...]

    def segmented(self, separator: str) -> str:
        return f"{separator} ".join(self.units)


@dataclass(frozen=True)
class Filter:
    splitter: VocabularySplitter
    kept: Container[str]
    separator: str


def words_in(text: str) -> list[str]:
    return word_pattern().findall(text)


def _texts(word: str, symbols: list[str], codes: Codes) -> list[str]:
    """The symbols as parts of the word, in the word's own case and with no markers."""
    dialect = dialect_of(codes)
    if dialect.alphabet != "characters":
        return [decoded(symbol, codes) for symbol in symbols]
    sizes = [len(symbol) for symbol in symbols]
    sizes[0] -= len(START) if dialect.start_marker else 0
    sizes[-1] -= len(end_of(codes.convention))
    return [word[start:end] for start, end in pairwise([0, *accumulate(sizes)]) if start < end]


def units_of(word: str, codes: Codes) -> list[str]:
    return _texts(word, encode(spell(word, codes), ranks_of(codes)), codes)


def steps_of(word: str, codes: Codes, merges: int | None = None) -> Iterator[Step]:
    """A table that is cut makes the same steps as the whole one, up to the first it lacks."""
    limit = len(codes) if merges is None else merges
    made = rounds(spell(word, codes), ranks_of(codes))
    for rank, symbols in takewhile(lambda step: step[0] < limit, made):
        yield Step(rank, codes.merges[rank], tuple(symbols))


def symbols_at(word: str, codes: Codes, merges: int) -> tuple[str, ...]:
    last = deque(steps_of(word, codes, merges), maxlen=1)
    return last[0].symbols if last else tuple(spell(word, codes))


def _misses(before: tuple[str, ...], step: Step, codes: Codes, limit: int) -> Iterator[Miss]:
    ranks = ranks_of(codes)
    edges = {0, *accumulate(map(len, step.symbols))}
    starts = [0, *accumulate(map(len, before))]
    for at, pair in enumerate(pairwise(before)):
        is_broken = starts[at] not in edges or starts[at + 2] not in edges
        if is_broken and pair != step.pair and ranks.get(pair, limit) < limit:
            yield Miss(ranks[pair], pair, step)


def trace(word: str, codes: Codes, merges: int | None = None, by: Filter | None = None) -> Trace:
    """Trace a word under the first `merges` merges, and then through a vocabulary filter."""
    limit = len(codes) if merges is None else merges
    start, steps = tuple(spell(word, codes)), tuple(steps_of(word, codes, limit))
    states = [start, *(step.symbols for step in steps)]
    fired = {step.pair for step in steps}
    misses = {
        miss.pair: miss
        for before, step in zip(states, steps, strict=False)
        for miss in _misses(before, step, codes, limit)
        if miss.pair not in fired
    }
    texts = _texts(word, list(states[-1]), codes)
    units = [(text, place == len(texts)) for place, text in enumerate(texts, 1)]
    outcomes = [
        (unit, tuple(by.splitter.split(unit, by.kept, by.separator, limit) if by else [unit]))
        for unit in units
    ]
    return Trace(
        word,
        start,
        steps,
        tuple(sorted(misses.values(), key=lambda miss: miss.rank)),
        tuple((unit, parts) for unit, parts in outcomes if len(parts) > 1),
        tuple(text for _, parts in outcomes for text, _ in parts),
    )
