"""Turning a word into token ids, in Python: the definition for tokenisers that have ids.

Unlike subword-nmt (`encode.py`), their tools join one pair at a time: the one of lowest rank, and
of those the leftmost.

>>> rules = IdRules({"a": 0, "b": 1, "ab": 2, "aba": 3}, merges=[("ab", "a"), ("a", "b")])
>>> [symbol.text for symbol in WordMerger(rules).symbols("abab")]
['aba', 'b']

`a b` joins once. That makes `ab a`, whose rank is lower, and it takes the second `a`.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from bpelab.errors import BpeError
from bpelab.kernels.id_rules import CHAR_OF_BYTE, IdRules

Origin = Literal["letter", "merge", "lookup", "byte", "unknown"]
Skip = Callable[[], bool]  # for dropout: whether to pass over the next join

_MASK_64 = (1 << 64) - 1


class Symbol(NamedTuple):
    """A token of a word, and how it came about. One that was merged has `parts` and a `rank`."""

    text: str
    origin: Origin = "letter"
    parts: tuple["Symbol", ...] = ()
    rank: int = -1


def skipping(dropout: float, seed: int) -> Skip:
    """Return a `Skip` that says yes with the chance `dropout`. Its numbers are SplitMix64's."""
    state = seed

    def skip() -> bool:
        nonlocal state
        state = (state + 0x9E3779B97F4A7C15) & _MASK_64
        mixed = ((state ^ (state >> 30)) * 0xBF58476D1CE4E5B9) & _MASK_64
        mixed = ((mixed ^ (mixed >> 27)) * 0x94D049BB133111EB) & _MASK_64
        return ((mixed ^ (mixed >> 31)) >> 11) / (1 << 53) < dropout

    return skip


class WordMerger:
    """Runs a model on one word at a time, and keeps the way to each token."""

    def __init__(self, rules: IdRules) -> None:
        self._rules = rules
        self._pair_ranks = {pair: rank for rank, pair in enumerate(rules.merges or ())}

    def symbols(self, word: str, skip: Skip | None = None) -> list[Symbol]:
        """The tokens of a word. Under dropout, a word that is a token is merged like any other."""
        rules = self._rules
        if rules.spells_bytes:
            word = word.encode().decode("latin-1").translate(CHAR_OF_BYTE)
        if rules.whole_word_first and not skip and word in rules.ids:
            return [Symbol(word, "lookup")]
        if rules.ranks is None:
            return self._merged(list(self._known(self._letters(word), waits=True)), skip)
        merged = self._merged([Symbol(char) for char in word], skip)
        return list(self._known(list(self._without_unused(merged)), waits=False))

    def _letters(self, word: str) -> list[Symbol]:
        letters = [word[:1], *(self._rules.prefix + char for char in word[1:])]
        letters[-1] += self._rules.suffix
        return list(map(Symbol, letters)) if word else []

    def _known(self, symbols: list[Symbol], waits: bool) -> Iterator[Symbol]:
        """Put bytes or the unknown token in the place of each symbol that has no id, or drop it.

        With `waits`, an unknown token comes after any bytes that follow it, as in `tokenizers`.
        """
        rules = self._rules
        unknown: list[Symbol] = []
        for symbol in symbols:
            if symbol.text in rules.ids and (waits or symbol.text != rules.unknown):
                yield from unknown
                unknown = []
                yield symbol
            elif byte_tokens := self._byte_tokens(symbol.text):
                if not waits:
                    yield from unknown
                    unknown = []
                yield from byte_tokens
            elif rules.unknown is not None:
                if rules.unknown not in rules.ids:
                    raise BpeError(f"the unknown token {rules.unknown} is not in the vocabulary")
                if not rules.fuse_unknown:
                    yield from unknown
                unknown = [Symbol(rules.unknown, "unknown")]
            elif rules.ranks is not None:
                raise BpeError("the text holds a byte that the tokenizer has no token for")
        yield from unknown

    def _byte_tokens(self, text: str) -> list[Symbol]:
        """The tokens for the text's bytes; none if the model can't fall back to them."""
        tokens = [f"<0x{byte:02X}>" for byte in text.encode()]
        if self._rules.byte_fallback and all(token in self._rules.ids for token in tokens):
            return [Symbol(token, "byte") for token in tokens]
        return []

    def _without_unused(self, symbols: Sequence[Symbol]) -> Iterator[Symbol]:
        waiting = list(reversed(symbols))
        while waiting:
            symbol = waiting.pop()
            if symbol.parts and symbol.text in self._rules.unused:
                waiting += reversed(symbol.parts)
            else:
                yield symbol

    def _rank(self, left: Symbol, right: Symbol) -> int | None:
        if self._rules.ranks is None:
            return self._pair_ranks.get((left.text, right.text))
        return self._rules.ranks.get(left.text + right.text)

    def _merged(self, letters: list[Symbol], skip: Skip | None) -> list[Symbol]:
        """Join pairs until none is left. One that is skipped gets a new chance after each join."""
        symbols = dict(enumerate(letters))  # by the position of their first letter
        previous = list(range(-1, len(letters)))
        following = list(range(1, len(letters) + 1))
        heap: list[tuple[int, int, int]] = []  # each pair's rank, start and end
        skipped = []

        def offer(start: int) -> None:
            middle = following[start] if start >= 0 else len(letters)
            if middle < len(letters):
                rank = self._rank(symbols[start], symbols[middle])
                if rank is not None:
                    heapq.heappush(heap, (rank, start, following[middle]))

        for start in range(len(letters)):
            offer(start)
        while heap:
            rank, start, end = candidate = heapq.heappop(heap)
            middle = following[start]
            if start not in symbols or middle not in symbols or following[middle] != end:
                continue  # an earlier join took one of its symbols
            if skip and skip():
                skipped.append(candidate)
                continue
            left, right = symbols[start], symbols.pop(middle)
            text = left.text + right.text[len(self._rules.prefix) :]
            symbols[start] = Symbol(text, "merge", (left, right), rank)
            following[start] = end
            previous[end] = start
            offer(previous[start])
            offer(start)
            while skipped:
                heapq.heappush(heap, skipped.pop())
        return list(symbols.values())
