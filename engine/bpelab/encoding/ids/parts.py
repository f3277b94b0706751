"""Encoding a long document in parts, so that it need not be held whole."""

import re
from array import array

from bpelab.encoding.ids.cuts import SEPARATORS, CutRules
from bpelab.encoding.ids.encoder import EncodeOptions, Encoder
from bpelab.schemes.pipeline.models import MergeModel

_CANDIDATES = re.compile(rf"(?<=\w)({'|'.join(SEPARATORS)})(?=\w)")
_STAND_IN_LETTERS = "axAXя一"
_FIRST_REACH = 64  # characters from the end, in which a cut is looked for first
_MARGIN = 256  # characters that are needed on each side of a cut, to judge it


class CutFinder:
    """Finds safe cuts in a document.

    The steps treat the start of a text specially: they may put a space there, or strip one. So a
    later part is read behind a *stand-in* letter, which is then taken off again.
    """

    def __init__(self, rules: CutRules, margin: int = _MARGIN) -> None:
        self._margin = margin
        self._rules = rules
        self.stand_in = max(_STAND_IN_LETTERS, key=self._count_separators_after)
        self.can_cut = self._count_separators_after(self.stand_in) > 0

    def _count_separators_after(self, letter: str) -> int:
        return sum(self._rules.allows_between(letter, separator) for separator in SEPARATORS)

    def last_cut(self, text: str) -> int:
        """The last position at which a stretch of a document can be cut; 0 if there is none."""
        reach = _FIRST_REACH
        end = len(text) - self._margin
        while self.can_cut and end > self._margin:
            start = max(self._margin, end - reach)
            for match in reversed(list(_CANDIDATES.finditer(text, start, end))):
                if self._is_safe(text, match.start(), match[0]):
                    return match.start()
            end = start
            reach *= 4
        return 0

    def _is_safe(self, text: str, at: int, separator: str) -> bool:
        if not self._rules.allows(text, at, separator):
            return False
        return self._rules.allows(self.stand_in + text[at : at + _MARGIN], 1, separator)


class PartEncoder(CutFinder):
    """Finds safe cuts in a document, and encodes the parts between them."""

    def __init__(self, encoder: Encoder, margin: int = _MARGIN) -> None:
        super().__init__(CutRules(encoder.pipeline, encoder.divider), margin)
        self._encoder = encoder
        model = encoder.pipeline.model
        # With such a prefix, spellings don't add up to the text, as `encode` needs them to.
        if isinstance(model, MergeModel) and model.continuing_subword_prefix:
            self.can_cut = False

    def encode(self, part: bytes, options: EncodeOptions, *, is_first: bool) -> "array[int]":
        """The ids of a part in UTF-8, without the options' `before` and `after`."""
        options = options._replace(before=(), after=())
        if is_first:
            return self._encoder.encode_documents([part], options).ids
        stand_in_ids = self._encoder.encode(self.stand_in, options._replace(dropout=0.0))
        ids = self._encoder.encode_documents([self.stand_in.encode() + part], options).ids
        del ids[: self._count_stand_in_ids(ids, stand_in_ids)]
        return ids

    def _count_stand_in_ids(self, ids: "array[int]", stand_in_ids: list[int]) -> int:
        """How many of the ids are the stand-in's, given those that it has by itself."""
        if ids[: len(stand_in_ids)].tolist() == stand_in_ids:
            return len(stand_in_ids)
        # Under dropout it may be more tokens than usual, so its length is what counts.
        spellings = self._encoder.pipeline.spellings
        remaining = sum(len(spellings[number]) for number in stand_in_ids)
        taken = 0
        while remaining > 0:
            remaining -= len(spellings[ids[taken]])
            taken += 1
        return taken
