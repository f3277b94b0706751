"""Finding, filtering and sorting the merges of a table, and walking between them."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from bpelab.analysis.queries import Query
from bpelab.analysis.summary import script_of
from bpelab.analysis.text_search import TextSearch
from bpelab.codes import Codes
from bpelab.encoding.reachability import first_makers
from bpelab.errors import BpeError
from bpelab.tokenizer import Tokenizer

REGEX_SECONDS = 1.5
_MOST_REPEATS = 10_000  # the product of a pattern's counted repeats, as in `(a{100}){100}`


class TreeNode(NamedTuple):
    """A symbol in the tree of the merges that build another."""

    symbol: str
    maker: int | None  # the rank of the merge that makes it
    path: tuple[bool, ...]  # for each level down from the root, whether it is in the left half


def _matcher(pattern: str) -> Callable[[str], bool]:
    """Compile a pattern into a test that raises BpeError once all its calls have taken too long."""
    import regex  # unlike `re`, it can give up

    # Counted repeats are unrolled when compiling, which no timeout covers.
    repeats = [int(digits) for digits in re.findall(r"\{\s*(\d{1,9})", pattern)]
    if math.prod(max(repeat, 1) for repeat in repeats) > _MOST_REPEATS:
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


def regex_search(text: str) -> Callable[[str], bool] | None:
    """The test that a search for `/regex` or `/regex/` stands for; None for any other search."""
    if not text.startswith("/") or len(text) == 1:
        return None
    pattern = text[1:]
    return _matcher(pattern.removesuffix("/") if len(pattern) > 1 else pattern)


def text_tests(query: Query, text_of: Callable[[int], str]) -> Iterator[Callable[[int], bool]]:
    """Yield the query's tests of digits, script and length, for rows that have these texts."""
    if query.digits is not None:
        yield lambda row: any(map(str.isdigit, text_of(row))) == query.digits
    if query.script:
        yield lambda row: script_of(text_of(row)) == query.script
    if query.min_length or query.max_length:
        longest = query.max_length or math.inf
        yield lambda row: query.min_length <= len(text_of(row)) <= longest


def users_of(codes: Codes) -> dict[str, list[int]]:
    """For each symbol, the ranks of the merges that join it to something."""
    users: defaultdict[str, list[int]] = defaultdict(list)
    for rank, (left, right) in enumerate(codes.merges):
        users[left].append(rank)
        if right != left:
            users[right].append(rank)
    return users


class MergeIndex:
    """Look-ups into one table, each built when it is first needed."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.codes = tokenizer.codes

    @cached_property
    def _results(self) -> Sequence[str]:
        return self.tokenizer.alphabet.readable(list(map("".join, self.codes.merges)))

    @cached_property
    def _in_results(self) -> TextSearch:
        return TextSearch(self._results)

    @cached_property
    def _in_pairs(self) -> TextSearch:
        pairs = map(self.tokenizer.alphabet.readable, self.codes.merges)
        return TextSearch(list(map(" ".join, pairs)))

    @cached_property
    def _users(self) -> dict[str, list[int]]:
        return users_of(self.codes)

    @cached_property
    def _texts(self) -> list[str]:
        return list(map(self.tokenizer.alphabet.text, map("".join, self.codes.merges)))

    @cached_property
    def _makers(self) -> dict[str, int]:
        return first_makers(self.codes)

    def prepare(self) -> None:
        """Build what a search needs, so that the first is as quick as the others."""
        _ = self._in_results

    def tree(self, rank: int) -> Iterator[TreeNode]:
        """Yield a merge's result and all that it is built from: top down, and left before right."""
        merges = self.codes.merges
        waiting = [TreeNode("".join(merges[rank]), rank, ())]
        while waiting:
            node = waiting.pop()
            yield node
            if node.maker is not None:
                left, right = merges[node.maker]
                waiting.append(TreeNode(right, self._makers.get(right), (*node.path, False)))
                waiting.append(TreeNode(left, self._makers.get(left), (*node.path, True)))

    def builds_on(self, rank: int) -> list[int]:
        """List the ranks of the merges that join this merge's result to something."""
        return self._users.get("".join(self.codes.merges[rank]), [])

    def _with_text(self, text: str) -> Sequence[int]:
        if matches := regex_search(text):
            return [rank for rank, result in enumerate(self._results) if matches(result)]
        if not text:
            return range(len(self.codes))
        return (self._in_pairs if " " in text else self._in_results).find(text)

    def _tests(self, query: Query, flagged: Collection[int]) -> Iterable[Callable[[int], bool]]:
        merges, ends_word = self.codes.merges, self.tokenizer.alphabet.ends_word
        if query.finding:
            yield flagged.__contains__
        if query.final is not None:
            yield lambda rank: ends_word(merges[rank][1]) == query.final
        yield from text_tests(query, lambda rank: self._texts[rank])

    def find(
        self, query: Query, flagged: Collection[int] = (), use: Sequence[int] = ()
    ) -> Sequence[int]:
        """List the ranks that match a query, in its order.

        `flagged` are the ranks with the query's finding, and `use` is each merge's use.
        """
        ranks = self._with_text(query.text)
        for test in self._tests(query, flagged):
            ranks = list(filter(test, ranks))
        if query.order == "result":
            return sorted(ranks, key=self._results.__getitem__)
        if query.order == "length":
            return sorted(ranks, key=lambda rank: -len(self._texts[rank]))
        numbers = {"frequency": self.codes.frequencies, "use": use}.get(query.order)
        return sorted(ranks, key=numbers.__getitem__, reverse=True) if numbers else ranks
