"""Finding, filtering and sorting the tokens of a tokeniser with ids."""

import re
from bisect import bisect_left, insort
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from bpelab.analysis.merge_search import regex_search, text_tests, users_of
from bpelab.analysis.queries import Query
from bpelab.analysis.text_search import TextSearch
from bpelab.codes import Codes, Pair
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.display import visible_token
from bpelab.support.memo import Memo

_ID = re.compile("[0-9]{1,10}")
_SHOWN_SPACE = "␣"


def _is_in(number: int, ascending: Sequence[int]) -> bool:
    place = bisect_left(ascending, number)
    return place < len(ascending) and ascending[place] == number


class TokenIndex:
    """Look-ups into a pipeline's tokens, each built when it is first needed."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.texts = TokenTexts(pipeline)
        self.spellings = pipeline.spellings
        self.ids = sorted(self.spellings)
        self._users = Memo(users_of)

    @cached_property
    def _texts(self) -> dict[int, str]:
        return {number: self.texts.text(self.spellings[number]) for number in self.ids}

    @cached_property
    def _searched(self) -> list[str]:
        """Each token's text and spelling, with a NUL, which nobody can type, between them."""
        return [f"{text}\0{self.spellings[number]}" for number, text in self._texts.items()]

    @cached_property
    def _search(self) -> TextSearch:
        return TextSearch(self._searched)

    @cached_property
    def _shown_search(self) -> TextSearch:
        return TextSearch(list(map(visible_token, self._texts.values())))

    @cached_property
    def _by_text(self) -> dict[str, tuple[int, ...]]:
        by_text: dict[str, tuple[int, ...]] = {}
        for number, text in self._texts.items():
            by_text[text] = (*by_text.get(text, ()), number)
        return by_text

    def prepare(self) -> None:
        """Build what a search needs, so that the first is as quick as the others."""
        _ = self._search, self._by_text

    def builds_on(self, number: int, codes: Codes) -> list[tuple[Pair, int]]:
        """List the merges that join this token to something, each with the id of its result."""
        ids = self.pipeline.ids
        pairs = (codes.merges[rank] for rank in self._users(codes).get(self.spellings[number], ()))
        return [(pair, ids["".join(pair)]) for pair in pairs if "".join(pair) in ids]

    def _holding(self, sought: str) -> list[int]:
        """The tokens that hold a text, which may be typed as it is shown, like `␣\\n`."""
        places = self._search.find(sought)
        if "\\" in sought or _SHOWN_SPACE in sought:
            shown = sought.replace(" ", _SHOWN_SPACE)
            places = sorted({*places, *self._shown_search.find(shown)})
        return list(map(self.ids.__getitem__, places))

    def _with_text(self, sought: str) -> tuple[Sequence[int], list[int]]:
        """The tokens that match a text, and those of them that it names: by id, or as a whole."""
        if not sought:
            return self.ids, []
        if matches := regex_search(sought):
            return [number for number, text in self._texts.items() if matches(text)], []
        found = self._holding(sought)
        whole = (
            *self._by_text.get(sought.replace(_SHOWN_SPACE, " "), ()),
            self.pipeline.ids.get(sought),
        )
        named = sorted({each for each in whole if each is not None and _is_in(each, found)})
        if _ID.fullmatch(sought) and (number := int(sought)) in self.spellings:
            named = list(dict.fromkeys([number, *named]))
            if not _is_in(number, found):
                insort(found, number)
        return found, named

    def find(
        self, query: Query, flagged: Collection[int] = (), use: Mapping[int, int] | None = None
    ) -> Sequence[int]:
        """List the ids that match a query, in its order.

        `flagged` are the ids with the query's finding. In the order of ids, the token with the id
        that is sought comes first, and then any that is the whole text.
        """
        ids, named = self._with_text(query.text)
        if named and query.order == "rank":
            others = list(ids)
            for number in named:
                del others[bisect_left(others, number)]
            ids = named + others
        if query.finding:
            ids = [number for number in ids if number in flagged]
        for test in text_tests(query, lambda number: self._texts[number]):
            ids = list(filter(test, ids))
        if query.order == "result":
            return sorted(ids, key=self._texts.__getitem__)
        if query.order == "length":
            return sorted(ids, key=lambda number: -len(self._texts[number]))
        if query.order == "use" and use:
            return sorted(ids, key=lambda number: -use.get(number, 0))
        return ids
