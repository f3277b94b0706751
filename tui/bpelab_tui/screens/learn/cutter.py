"""Texts as a tokeniser with ids cuts them while it is being learned. It runs on a thread."""

from itertools import islice
from typing import NamedTuple

from bpelab.codes import Codes, Pair
from bpelab.encoding.ids.word_traces import WordTrace, WordTracer
from bpelab.schemes.pipeline.appending import joined
from bpelab.schemes.trainers.base import Start
from bpelab_tui.screens.word_steps import Join, LateMerge, WordSteps

_MOST_WORDS = 60  # of a test text
_LONGEST_TEXT = 2000  # characters


class CutWord(NamedTuple):
    """A word's way. In an extension, it starts as the old merges leave it."""

    steps: WordSteps
    tokens: list[str]
    ids: list[int]


class Cutter:
    """Gives the tokens that `encode` would, with the first `cursor` learned merges."""

    def __init__(self, start: Start, is_extension: bool, learned: Codes, cursor: int) -> None:
        merges = learned.merges[:cursor]
        self._start = start
        self._remark = "no new merge applies" if is_extension else "no merge applies"
        self._counts = learned.frequencies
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

    def _rank(self, pair: Pair) -> int | None:
        """The rank of a pair among the merges that were learned here."""
        return self._ranks.get(joined(self._model, pair))

    def _steps(self, trace: WordTrace) -> WordSteps:
        start, *states = trace.states()
        joins: list[Join] = []
        for join, state in zip(trace.joins, states, strict=True):
            rank = self._rank(join.pair)
            if rank is None and not joins:
                start = state
            elif rank is None:
                joins.append(Join(None, join.pair, state, name="old"))
            else:
                if joins and (joins[-1].rank, joins[-1].pair) == (rank, join.pair):
                    joins.pop()  # the same merge, in another place of the word
                count = self._counts[rank] if self._counts else 0
                joins.append(Join(rank, join.pair, state, count))
        late = [
            LateMerge(rank, miss.pair, winner)
            for miss in trace.misses
            if (rank := self._rank(miss.pair)) is not None
            and (winner := self._rank(miss.winner.pair)) is not None
        ]
        return WordSteps(start, joins, late, self._remark)

    def words(self, text: str) -> list[CutWord]:
        """Trace a test text's words."""
        document = text[:_LONGEST_TEXT].encode(errors="replace").decode()
        words = []
        for word, tokens in islice(self._tracer.words(document, special=True), _MOST_WORDS):
            steps = self._steps(self._tracer.trace(word, tokens))
            spellings = [token.spelling for token in tokens]
            words.append(CutWord(steps, spellings, [token.id for token in tokens]))
        return words
