"""A text's tokens word by word, with each word's merges in the order in which they fired."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from bpelab.codes import Pair
from bpelab.encoding.ids.explanation import ExplainedToken, Explainer, merge_states
from bpelab.encoding.ids.segments import DocumentDivider, pre_tokenize
from bpelab.kernels.python.ids import Symbol
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel, Model, RankModel
from bpelab.schemes.pipeline.pre_tokenizers import Split
from bpelab.schemes.pipeline.token_text import TokenTexts


class Join(NamedTuple):
    """One join of two symbols in a word."""

    rank: int | None  # the merge's place in the table, from 0; None if it has none there
    pair: Pair
    token: int  # the place in the word of the token that it helps to make
    symbols: list[str]  # of that token, after the join


class Miss(NamedTuple):
    """A pair that could have joined, until `winner` took one of its symbols."""

    rank: int
    pair: Pair
    winner: Join


class WordTrace(NamedTuple):
    """The whole way of one word, or of an added token."""

    text: str  # as the model gets it
    tokens: list[ExplainedToken]
    starts: list[list[str]]  # the symbols that each token starts as
    joins: list[Join]
    misses: list[Miss]
    dropped: str  # the letters that the model drops, for lack of a token; spelled as in the file

    def states(self) -> Iterator[list[str]]:
        """Yield the word's symbols at the start, and after each join."""
        tokens = list(self.starts)
        yield [symbol for symbols in tokens for symbol in symbols]
        for join in self.joins:
            tokens[join.token] = join.symbols
            yield [symbol for symbols in tokens for symbol in symbols]


def with_first_merges(pipeline: Pipeline, merges: Sequence[Pair], count: int) -> Pipeline:
    """The pipeline with only the first `count` of its `merges`. Its ids stay."""
    if count >= len(merges):
        return pipeline
    model: Model = pipeline.model
    made = {left + right for left, right in merges[:count]}
    if isinstance(model, MergeModel):
        model = replace(model, merges=model.merges[:count], ignore_merges=False)
    elif isinstance(model, RankModel):
        model = RankModel({t: id for t, id in model.vocab.items() if len(t) == 1 or t in made})
    else:
        # No merge makes a control piece, and it keeps its place.
        pieces = (
            replace(piece, kind="control")
            if piece.kind in ("normal", "unused") and len(piece.text) > 1 and piece.text not in made
            else piece
            for piece in model.pieces
        )
        model = replace(model, pieces=tuple(pieces))
    return replace(pipeline, model=model)


class WordTracer:
    """Traces texts under one pipeline.

    A model that ranks tokens lists no merges, so `merges` are those that were recovered from it.
    """

    def __init__(self, pipeline: Pipeline, merges: Sequence[Pair]) -> None:
        self.pipeline = pipeline
        self.texts = TokenTexts(pipeline)
        self._explainer = Explainer(pipeline)
        self._divider = DocumentDivider(pipeline)
        self._rules = rules = pipeline.model.rules()
        self._pair_ranks = {pair: rank for rank, pair in enumerate(rules.merges or ())}
        self._token_ranks = {}
        if rules.ranks is not None:
            results = enumerate(left + right for left, right in merges)
            self._token_ranks = {token: rank for rank, token in results if token in rules.ranks}

    def normalized(self, document: str, special: bool) -> str:
        """The document after the normalizers."""
        parts = self._divider.divide(document, special)
        return "".join(p.content if isinstance(p, AddedToken) else p.text for p in parts)

    def removed(self, document: str, special: bool) -> str:
        """The distinct characters that a pattern takes out of the document, but for whitespace."""
        divided = self._divider.divide(document, special)
        parts = [part for part in divided if not isinstance(part, AddedToken)]
        removed: Counter[str] = Counter()
        for step in self.pipeline.pre_tokenizers:
            before = "".join(part.text for part in parts)
            parts = [smaller for part in parts for smaller in step.apply(part)]
            if isinstance(step, Split):
                removed += Counter(before) - Counter("".join(part.text for part in parts))
        return "".join(letter for letter in removed if not letter.isspace())

    def bare(self, spelling: str) -> str:
        """A token without the marks for a word's inside and end."""
        return spelling.removeprefix(self._rules.prefix).removesuffix(self._rules.suffix)

    def words(self, document: str, special: bool) -> Iterator[tuple[str, list[ExplainedToken]]]:
        """Yield each word's spelling and tokens.

        What no pre-tokenizer has cut at spaces is cut there now, unless a token spans one.
        """
        explained = self._explainer.explain(document, special)
        tokens_of = {word: list(run) for word, run in groupby(explained, lambda token: token.word)}
        for number, word in enumerate(self._spelled_words(document, special)):
            tokens = tokens_of.get(number, [])
            runs = self._cut_at_spaces(tokens)
            parts = self._parts_at_spaces(word)
            if len(runs) == len(parts):
                yield from zip(parts, runs, strict=True)
            else:
                yield word, tokens

    def unmerged_words(self, document: str, special: bool) -> Iterator[str]:
        """Yield the words' spellings without merging. Each lies within one of the `words`."""
        for word in self._spelled_words(document, special):
            yield from self._parts_at_spaces(word)

    def _parts_at_spaces(self, spelling: str) -> list[str]:
        """The spelling, cut before each run of letters that stand for a space."""
        spaces = {ord(letter): " " for letter in set(spelling) if self.texts.text(letter) == " "}
        cuts = (match.end() for match in re.finditer("[^ ](?= )", spelling.translate(spaces)))
        return [spelling[start:end] for start, end in pairwise([0, *cuts, len(spelling)])]

    def _spelled_words(self, document: str, special: bool) -> Iterator[str]:
        for part in self._divider.divide(document, special):
            if isinstance(part, AddedToken):
                yield part.content
            else:
                yield from (word.text for word in pre_tokenize(part, self.pipeline.pre_tokenizers))

    def _cut_at_spaces(self, tokens: list[ExplainedToken]) -> list[list[ExplainedToken]]:
        runs = [tokens[:1]]
        for before, token in pairwise(tokens):
            starts_with_space = self.texts.text(token.spelling).startswith(" ")
            if starts_with_space and not self.texts.text(before.spelling).endswith(" "):
                runs.append([])
            runs[-1].append(token)
        return runs

    def trace(self, word: str, tokens: list[ExplainedToken]) -> WordTrace:
        """Trace one of the `words`."""
        starts = []
        queues = []
        for place, token in enumerate(tokens):
            (_, start), *later = merge_states(token.symbol)
            starts.append(start)
            queues.append([(node, place, symbols) for node, symbols in later if node])
        # No merge crosses a token's ends, so the next join is the best of each token's next.
        in_order = heapq.merge(*queues, key=lambda entry: (entry[0].rank, entry[1]))
        joins = [self._join(*entry) for entry in in_order]
        is_added = bool(tokens) and tokens[0].origin == "added"
        text = word if is_added else self.texts.text(word)
        trace = WordTrace(text, tokens, starts, joins, [], self._dropped(word, tokens))
        return trace._replace(misses=self._misses(trace))

    def _rank(self, pair: Pair) -> int | None:
        return self._pair_ranks.get(pair, self._token_ranks.get("".join(pair)))

    def _join(self, node: Symbol, token: int, symbols: list[str]) -> Join:
        pair = node.parts[0].text, node.parts[1].text
        return Join(self._rank(pair), pair, token, symbols)

    def _misses(self, trace: WordTrace) -> list[Miss]:
        """The pairs with a rank that stood beside a join, and never joined in this word."""
        fired = {join.pair for join in trace.joins}
        misses = {}
        for (before, after), join in zip(pairwise(trace.states()), trace.joins, strict=True):
            at = next(at for at, symbol in enumerate(after) if symbol != before[at])
            for pair in pairwise(before[max(0, at - 1) : at + 3]):
                if pair not in fired and (rank := self._rank(pair)) is not None:
                    misses[pair] = Miss(rank, pair, join)
        return sorted(misses.values(), key=lambda miss: miss.rank)

    def _dropped(self, word: str, tokens: list[ExplainedToken]) -> str:
        if any(token.origin in ("added", "byte", "unknown") for token in tokens):
            return ""
        kept = "".join(self.bare(token.spelling) for token in tokens)
        return "".join((Counter(word) - Counter(kept)).elements())
