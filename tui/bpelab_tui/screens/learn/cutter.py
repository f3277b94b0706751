"""Texts as a tokeniser with ids cuts them while it is being learned. It runs on a thread."""

from itertools import islice
from typing import NamedTuple

from bpelab.codes import Codes, Pair
from bpelab.encoding.ids.word_traces import WordTracer
from bpelab.schemes.pipeline.appending import joined
from bpelab.schemes.trainers.base import Start

_MOST_WORDS = 60  # of a test text
_LONGEST_TEXT = 2000  # characters


class LearnedStep(NamedTuple):
    """A merge that was learned here, and a word's tokens after it."""

    rank: int
    pair: Pair
    tokens: list[str]


class CutWord(NamedTuple):
    """A word's way. In an extension, it starts as the old merges leave it."""

    start: list[str]
    steps: list[LearnedStep]
    tokens: list[str]
    ids: list[int]


class Cutter:
    """Gives the tokens that `encode` would, with the first `cursor` learned merges."""

    def __init__(self, start: Start, learned: Codes, cursor: int) -> None:
        merges = learned.merges[:cursor]
        self._start = start
        self._tracer = WordTracer(start.pipeline(merges), ())
        self._model = self._tracer.pipeline.model
        self._ranks = {start.token("".join(pair)): rank for rank, pair in enumerate(merges)}

    def as_tokens(self, pair: Pair | None) -> Pair | None:
        """Spell a pair of the learner's as the vocabulary does."""
        return (self._start.token(pair[0]), self._start.token(pair[1])) if pair else None

    def tokens(self, line: str) -> list[list[str]]:
        """Return the tokens of each word of a line."""
        words = self._tracer.words(line[:_LONGEST_TEXT], special=True)
        return [[token.spelling for token in tokens] for _, tokens in words if tokens]

    def words(self, text: str) -> list[CutWord]:
        """Trace a test text's words."""
        document = text[:_LONGEST_TEXT].encode(errors="replace").decode()
        words = []
        for word, tokens in islice(self._tracer.words(document, special=True), _MOST_WORDS):
            trace = self._tracer.trace(word, tokens)
            start, *states = trace.states()
            steps: list[LearnedStep] = []
            for join, state in zip(trace.joins, states, strict=True):
                rank = self._ranks.get(joined(self._model, join.pair))
                if rank is not None:
                    steps.append(LearnedStep(rank, join.pair, state))
                elif not steps:
                    start = state
            spellings = [token.spelling for token in tokens]
            words.append(CutWord(start, steps, spellings, [token.id for token in tokens]))
        return words
