"""Finding, filtering and sorting the merges of a table, and walking between them."""

import math
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property

from bpelab.analysis.queries import Query
from bpelab.analysis.summary import script_of
from bpelab.encoding.reachability import first_makers
from bpelab.errors import BpeError
from bpelab.tokenizer import Tokenizer

REGEX_SECONDS = 1.5


def _matcher(pattern: str) -> Callable[[str], bool]:
    import regex  # unlike `re`, it can give up

    # Counted repeats are unrolled when compiling, which no timeout covers.
    if math.prod(int(n or 1) or 1 for n in re.findall(r"\{\s*(\d{0,9})", pattern)) > 10_000:
        raise BpeError("the pattern repeats too many times")
    try:
        search = regex.compile(pattern).search
    except Exception as error:  # its parser raises more kinds than regex.error
        raise BpeError(f"not a regular expression: {error}") from error
    deadline = time.monotonic() + REGEX_SECONDS

    def matches(text: str) -> bool:
        try:
            if (left := deadline - time.monotonic()) > 0:
                return search(text, timeout=left) is not None
        except (TimeoutError, MemoryError):
            pass
        raise BpeError(f"the pattern is too slow: gave up after {REGEX_SECONDS} s")

    return matches


class MergeIndex:
    """Look-ups into one table, each built when it is first needed."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.codes = tokenizer.codes

    @cached_property
    def _results(self) -> Sequence[str]:
        return self.tokenizer.alphabet.readable(list(map("".join, self.codes.merges)))

    @cached_property
    def _pairs(self) -> list[str]:
        return list(map(" ".join, map(self.tokenizer.alphabet.readable, self.codes.merges)))

    @cached_property
    def _texts(self) -> list[str]:
        return list(map(self.tokenizer.alphabet.text, map("".join, self.codes.merges)))

    @cached_property
    def _makers(self) -> dict[str, int]:
        return first_makers(self.codes)

    def tree(self, rank: int) -> Iterator[tuple[str, int | None, tuple[bool, ...]]]:
        """Top down: each symbol, its merge, and at each level whether it is in the left half."""
        merges = self.codes.merges
        waiting: list[tuple[str, int | None, tuple[bool, ...]]] = [
            ("".join(merges[rank]), rank, ())
        ]
        while waiting:
            yield (node := waiting.pop())
            if (maker := node[1]) is not None:
                for part, is_left in zip(merges[maker][::-1], (False, True), strict=True):
                    waiting.append((part, self._makers.get(part), (*node[2], is_left)))

    def builds_on(self, rank: int) -> list[int]:
        result = "".join(self.codes.merges[rank])
        return [user for user, pair in enumerate(self.codes.merges) if result in pair]

    def _with_text(self, text: str) -> Sequence[int]:
        if text.startswith("/") and len(text) > 1:
            matches = _matcher(text[1:-1] if text.endswith("/") and len(text) > 2 else text[1:])
            return [rank for rank, result in enumerate(self._results) if matches(result)]
        if not text:
            return range(len(self.codes))
        rows = self._pairs if " " in text else self._results
        return [rank for rank, row in enumerate(rows) if text in row]

    def _tests(self, query: Query, flagged: Collection[int]) -> Iterable[Callable[[int], bool]]:
        merges, ends_word = self.codes.merges, self.tokenizer.alphabet.ends_word
        if query.finding:
            yield flagged.__contains__
        if query.final is not None:
            yield lambda rank: ends_word(merges[rank][1]) == query.final
        if query.digits is not None:
            yield lambda rank: any(map(str.isdigit, self._texts[rank])) == query.digits
        if query.script:
            yield lambda rank: script_of(self._texts[rank]) == query.script
        if query.min_length or query.max_length:
            longest = query.max_length or math.inf
            yield lambda rank: query.min_length <= len(self._texts[rank]) <= longest

    def find(
        self, query: Query, flagged: Collection[int] = (), use: Sequence[int] = ()
    ) -> Sequence[int]:
        """The matching ranks. `flagged` are those with the query's finding."""
        ranks = self._with_text(query.text)
        for test in self._tests(query, flagged):
            ranks = list(filter(test, ranks))
        if query.order == "result":
            return sorted(ranks, key=self._results.__getitem__)
        if query.order == "length":
            return sorted(ranks, key=lambda rank: -len(self._texts[rank]))
        numbers = {"frequency": self.codes.frequencies, "use": use}.get(query.order)
        return sorted(ranks, key=numbers.__getitem__, reverse=True) if numbers else ranks
