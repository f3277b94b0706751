"""The characters of a text that none of its tokens stands for."""

from collections import Counter
from collections.abc import Sequence

from bpelab.encoding.ids.explanation import ExplainedToken
from bpelab.encoding.ids.segments import DocumentDivider
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import RankModel
from bpelab.schemes.pipeline.step import Segment
from bpelab.schemes.pipeline.token_text import TokenTexts

_SPACES = " \t\n\r"


class DropFinder:
    """Finds what a pattern didn't match, and the letters that have no token."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._divider = DocumentDivider(pipeline)
        self._texts = TokenTexts(pipeline)

    def _is_word_gap(self, char: str) -> bool:
        """Whether it is a space, which any tokeniser but one of ranks may drop by design."""
        if isinstance(self._pipeline.model, RankModel):
            return False
        if self._pipeline.is_byte_level:
            return char in _SPACES
        return self._texts.text(char).isspace()

    def dropped(self, document: str, tokens: Sequence[ExplainedToken]) -> Counter[str]:
        """Count the normalised document's characters that its tokens lack.

        The count is empty if there is an unknown token, which may stand for any of them.
        """
        if any(token.origin == "unknown" for token in tokens):
            return Counter()
        parts = self._divider.divide(document)
        given = "".join(part.text for part in parts if isinstance(part, Segment))
        spellings = [token.spelling for token in tokens if token.origin != "added"]
        texts = {spelling: self._texts.text(spelling) for spelling in set(spellings)}
        joined = "".join(map(texts.__getitem__, spellings))
        kept = joined.encode(errors="surrogateescape").decode(errors="surrogateescape")
        lost = Counter(given) - Counter(kept)
        return Counter({char: count for char, count in lost.items() if not self._is_word_gap(char)})
