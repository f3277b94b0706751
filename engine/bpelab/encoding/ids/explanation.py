"""Why a text gets its tokens: which step cut each word, and which merges made each token."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from bpelab.encoding.ids.segments import DocumentDivider
from bpelab.kernels.python.ids import Origin, Symbol, WordMerger
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline, PreTokenizer
from bpelab.schemes.pipeline.step import Segment

# What stands at a token's start, if no pre-tokenizer cut there: the text's start, an added token
# (this one or the one before), or only the end of merging.
Boundary = PreTokenizer | Literal["start", "added token", "merges"]

_CACHED_WORDS = 20_000  # so that a long text is explained quickly after each edit


class ExplainedToken(NamedTuple):
    """A token of a text, and how it came about."""

    id: int
    spelling: str  # as in the file
    origin: Origin | Literal["added"]
    boundary: Boundary
    word: int  # the number of its word, from 0; an added token is a word by itself
    symbol: Symbol  # the tree of its merges


def merge_states(symbol: Symbol) -> Iterator[tuple[Symbol | None, list[str]]]:
    """Yield the symbols that a token starts as, and then each join with the symbols after it."""
    parts: list[Symbol] = []
    joins: list[tuple[int, Symbol]] = []  # each with the place of its first letter
    waiting = [symbol]
    while waiting:
        node = waiting.pop()
        if node.parts:
            joins.append((len(parts), node))
            waiting += reversed(node.parts)
        else:
            parts.append(node)
    state = dict(enumerate(parts))
    yield None, [part.text for part in state.values()]
    while joins:
        ready = (join for join in joins if _is_ready(join, state))
        start, node = min(ready, key=lambda join: (join[1].rank, join[0]))
        joins = [join for join in joins if join[1] is not node]
        del state[min(place for place in state if place > start)]
        state[start] = node
        yield node, [part.text for part in state.values()]


def _is_ready(join: tuple[int, Symbol], state: dict[int, Symbol]) -> bool:
    """Whether both parts of a join have been made."""
    start, node = join
    left, right = node.parts
    return state.get(start) is left and any(part is right for part in state.values())


class Explainer:
    """Encodes as `Encoder` does, on the Python kernels, and keeps the reasons."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self._divider = DocumentDivider(pipeline)
        self._rules = pipeline.model.rules()
        self._merger = WordMerger(self._rules)
        self._symbols = lru_cache(_CACHED_WORDS)(self._find_symbols)

    def explain(self, document: str, special: bool = True) -> list[ExplainedToken]:
        """The document's tokens, in order."""
        tokens = []
        for number, (boundary, word) in enumerate(self._words(document, special)):
            if isinstance(word, AddedToken):
                symbol = Symbol(word.content)
                tokens.append(
                    ExplainedToken(word.id, symbol.text, "added", boundary, number, symbol)
                )
                continue
            for symbol in self._symbols(word):
                token_id = self._rules.ids[symbol.text]
                tokens.append(
                    ExplainedToken(token_id, symbol.text, symbol.origin, boundary, number, symbol)
                )
                boundary = "merges"
        return tokens

    def _find_symbols(self, word: str) -> list[Symbol]:
        """The word's tokens. One that was looked up is shown as merged, if merging makes it too."""
        symbols = self._merger.symbols(word)
        if len(symbols) == 1 and symbols[0].origin == "lookup":
            merged = self._merger.symbols(word, skip=lambda: False)
            if [symbol.text for symbol in merged] == [word]:
                return merged
        return symbols

    def _words(self, document: str, special: bool) -> Iterator[tuple[Boundary, str | AddedToken]]:
        boundary: Boundary = "start"
        for part in self._divider.divide(document, special):
            if isinstance(part, AddedToken):
                yield boundary, part
            else:
                yield from self._cut(part, boundary)
            boundary = "added token"

    def _cut(self, segment: Segment, boundary: Boundary) -> list[tuple[Boundary, str]]:
        """The segment's words, each with the step that cut before it."""
        parts = [(boundary, segment)]
        for step in self.pipeline.pre_tokenizers:
            parts = [
                (step if place else boundary, smaller)
                for boundary, part in parts
                for place, smaller in enumerate(step.apply(part))
            ]
        return [(boundary, part.text) for boundary, part in parts]
