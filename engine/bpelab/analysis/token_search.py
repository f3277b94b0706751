"""Finding, filtering and sorting the tokens of a tokeniser with ids."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from bpelab.analysis.merge_search import regex_search, text_tests
from bpelab.analysis.queries import Query
from bpelab.codes import Codes, Pair
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.display import visible_token

_ID = re.compile("[0-9]{1,10}")
_SHOWN_SPACE = "␣"


class TokenIndex:
    """Look-ups into a pipeline's tokens, each built when it is first needed."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.texts = TokenTexts(pipeline)
        self.spellings = pipeline.spellings
        self.ids = sorted(self.spellings)

    @cached_property
    def _texts(self) -> dict[int, str]:
        return {number: self.texts.text(self.spellings[number]) for number in self.ids}

    @cached_property
    def _searched(self) -> list[str]:
        """Each token's text and spelling, with a NUL, which nobody can type, between them."""
        return [f"{text}\0{self.spellings[number]}" for number, text in self._texts.items()]

    def prepare(self) -> None:
        """Build what a search needs, so that the first is as quick as the others."""
        _ = self._searched

    def builds_on(self, number: int, codes: Codes) -> list[tuple[Pair, int]]:
        """List the merges that join this token to something, each with the id of its result."""
        spelling = self.spellings[number]
        ids = self.pipeline.ids
        pairs = [pair for pair in codes.merges if spelling in pair]
        return [(pair, ids["".join(pair)]) for pair in pairs if "".join(pair) in ids]

    def _with_text(self, sought: str) -> tuple[Sequence[int], list[int]]:
        """The tokens that match a text, and those of them that it names: by id, or as a whole."""
        if not sought:
            return self.ids, []
        if matches := regex_search(sought):
            return [number for number, text in self._texts.items() if matches(text)], []
        spaced = sought.replace(_SHOWN_SPACE, " ")
        rows = zip(self.ids, self._searched, strict=True)
        if "\\" in sought or spaced != sought:  # it may be typed as it is shown, like `␣\n`
            shown = sought.replace(" ", _SHOWN_SPACE)
            found = [
                number
                for number, row in rows
                if sought in row or shown in visible_token(row[: row.rindex("\0")])
            ]
        else:
            found = [number for number, row in rows if sought in row]
        texts = self._texts
        named = [
            number
            for number in found
            if texts[number] == spaced or self.spellings[number] == sought
        ]
        if _ID.fullmatch(sought) and int(sought) in texts:
            named.insert(0, int(sought))
            found = sorted({*found, int(sought)})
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
            ids = list(dict.fromkeys([*named, *ids]))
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
