"""Counting a text's tokens at every step of a model that loses tokens, in Python.

A word's tokens change only when it loses one that was made in it. So each word is merged once, and
again at each such step. Here `ab` is removed at step 5, which frees `b` to join `c`:

>>> ids = {"a": 0, "b": 1, "c": 2, "ab": 3, "bc": 4}
>>> recounter = Recounter(IdRules(ids, merges=[("a", "b"), ("b", "c")]))
>>> removed_at = array("i", [NEVER, NEVER, NEVER, 5, NEVER]).tobytes()
>>> schedule = Schedule(removed_at, split_at=array("i", [NEVER] * 5).tobytes())
>>> changes = array("q", recounter.recount(b"abc\\n", array("q", [7]).tobytes(), schedule))
>>> list(zip(changes[::3], changes[1::3], changes[2::3]))  # step, id, amount
[(0, 2, 7), (0, 3, 7), (5, 0, 7), (5, 2, -7), (5, 3, -7), (5, 4, 7)]

The native kernel gets the same by merging again only around the lost token.
"""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy

from bpelab.kernels.id_rules import IdRules
from bpelab.kernels.python.ids import Symbol, WordMerger
from bpelab.kernels.rules import unpack
from bpelab.kernels.schedule import NEVER, NO_ID, Schedule
from bpelab.kernels.text_rules import unescaped


def _nodes(symbols: Sequence[Symbol]) -> Iterator[Symbol]:
    """Yield the symbols, their parts, and theirs."""
    waiting = list(symbols)
    while waiting:
        symbol = waiting.pop()
        waiting += symbol.parts
        yield symbol


class StepMerger(WordMerger):
    """Runs a model as it is at `step` of a schedule."""

    step = 0
    left_out: str | None = None  # one more token that is not made
    _removed_at: Sequence[int] = ()
    _split_at: Sequence[int] = ()

    def __init__(self, rules: IdRules) -> None:
        super().__init__(rules)
        self._highest_id = max(rules.ids.values(), default=-1)

    def under(self, schedule: Schedule) -> "StepMerger":
        """A merger with the same tables, for one thread."""
        merger = copy(self)
        merger._removed_at = memoryview(schedule.removed_at).cast("i")
        merger._split_at = memoryview(schedule.split_at).cast("i")
        if self._highest_id >= min(map(len, schedule)) // 4:
            raise ValueError("the schedule lacks an id")
        return merger

    def _rank(self, left: Symbol, right: Symbol) -> int | None:
        rank = super()._rank(left, right)
        text = left.text + right.text[len(self._rules.prefix) :]
        if rank is None or text == self.left_out:
            return None
        return rank if self._removed_at[self._rules.ids[text]] > self.step else None

    def _split(self, symbols: Sequence[Symbol]) -> Iterator[Symbol]:
        waiting = list(reversed(symbols))
        while waiting:
            symbol = waiting.pop()
            if symbol.parts and self._split_at[self._rules.ids[symbol.text]] <= self.step:
                waiting += reversed(symbol.parts)
            else:
                yield symbol

    def _merged_letters(self, letters: list[Symbol]) -> list[Symbol]:
        if self._rules.ranks is None:
            letters = list(self._known(letters, waits=True))
        return self._merged(letters, None)

    def merged(self, word: str) -> list[Symbol]:
        """The symbols of a word once it is merged, before any is split."""
        ids = self._rules.ids
        if self._rules.whole_word_first and word in ids and self._removed_at[ids[word]] > self.step:
            return [Symbol(word, "lookup")]
        return self._merged_letters(self._letters(word))

    def tokens(self, word: str) -> tuple[list[int], int]:
        """The ids of a word, and the next step at which they may change."""
        rules, ids = self._rules, self._rules.ids
        if rules.whole_word_first and word in ids and self._removed_at[ids[word]] > self.step:
            return [ids[word]], self._removed_at[ids[word]]
        merged = self._merged_letters(self._letters(word))
        pieces = list(self._split(merged))
        losses = [self._removed_at[ids[symbol.text]] for symbol in _nodes(merged) if symbol.parts]
        losses += [self._split_at[ids[symbol.text]] for symbol in pieces if symbol.parts]
        if rules.ranks is not None:
            pieces = list(self._known(pieces, waits=False))
        return [ids[symbol.text] for symbol in pieces], min(losses, default=NEVER)

    def parts(self, token: str) -> list[int]:
        """The ids that a token's own letters come to, if it is not made itself."""
        prefix, suffix = self._rules.prefix, self._rules.suffix
        first = prefix if token.startswith(prefix) and token != prefix else ""
        text = token.removeprefix(first)
        last = suffix if text.endswith(suffix) and text != suffix else ""
        text = text.removesuffix(last)
        if len(text) < 2:
            return []
        letters = [first + text[0], *(prefix + char for char in text[1:])]
        letters[-1] += last
        self.left_out = token
        pieces = self._split(self._merged_letters(list(map(Symbol, letters))))
        return [self._rules.ids.get(symbol.text, NO_ID) for symbol in pieces]


class Recounter:
    """Counts tokens under a schedule."""

    def __init__(self, rules: IdRules) -> None:
        self._merger = StepMerger(rules)
        self._tokens = {number: token for token, number in rules.ids.items()}

    def recount(self, words: bytes, counts: bytes, schedule: Schedule, /) -> bytes:
        """Rows of a step, an id and the amount by which its count then changes."""
        merger = self._merger.under(schedule)
        changes: Counter[tuple[int, int]] = Counter()
        for word, count in unpack(words, counts):
            merger.step = 0
            while merger.step != NEVER:
                ids, next_step = merger.tokens(unescaped(word))
                for number in ids:
                    changes[merger.step, number] += count
                    changes[next_step, number] -= count
                merger.step = next_step
        rows = array("q")
        for (step, number), amount in sorted(changes.items()):
            if amount and step != NEVER:
                rows.extend((step, number, amount))
        return rows.tobytes()

    def parts(self, ids: Sequence[int], schedule: Schedule, /) -> tuple[bytes, bytes]:
        """The parts of these tokens, and where each one's parts end."""
        merger = self._merger.under(schedule)
        parts, ends = array("q"), array("q")
        for number in ids:
            parts.extend(merger.parts(self._tokens.get(number, "")))
            ends.append(len(parts))
        return parts.tobytes(), ends.tobytes()
