"""The count kernel for tokenisers with ids, in Python: from documents to their distinct words.

>>> from bpelab.kernels.id_rules import WordCut
>>> from bpelab.kernels.rules import unpack
>>> rules = TextRules((WordCut("scan", "gpt2"),), spells_bytes=True, raw_stops=("<s>",))
>>> counter = DocumentCounter(rules)
>>> counter.add_lines(b"to be\\n<s>or\\nnot to be\\n", 0)
[1]
>>> counter.add_prepared(["or"], [1], 0)
>>> dict(unpack(*counter.result()))
{'to': 1, 'Ġbe': 2, 'or': 1, 'not': 1, 'Ġto': 1}
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Self

from bpelab.errors import BpeError
from bpelab.kernels.id_rules import CHAR_OF_BYTE
from bpelab.kernels.python.id_encoder import cut_words
from bpelab.kernels.rules import MAX_WORD_BYTES, check_length, pack
from bpelab.kernels.text_rules import SpaceRule, TextRules, detector, escaped, split_lines

_MOST_GROWTH = 9  # the bytes that a character takes once it is spelled, and one more

_Place = tuple[int, int]  # a document's number, and a word's among those of that document


def _places_of(cut: SpaceRule) -> re.Pattern[str]:
    """The pattern at which `re.split` makes a cut beside spaces."""
    space = re.escape(cut.space)
    neighbour = f"[^{re.escape(cut.unless_beside)}]" if cut.unless_beside else "(?s:.)"
    left, right = (neighbour, space) if cut.side == "before" else (space, neighbour)
    return re.compile(f"(?<={left})(?={right})")


class DocumentCounter:
    """Counts words as they stand in the text. See `protocols.DocumentCounter`."""

    def __init__(self, rules: TextRules) -> None:
        self._rules = rules
        self._space_cut = _places_of(rules.space_cut) if rules.space_cut else None
        self._has_raw_stop = detector(rules.raw_stops)
        self._has_normalized_stop = detector(rules.normalized_stops)
        self._counts: Counter[str] = Counter()
        self._first_places: dict[str, _Place] = {}

    def add_lines(self, block: bytes, first_number: int, /) -> list[int]:
        """Count the lines of a block, and return those that are left to the caller."""
        return self.add_documents(split_lines(block.decode(), self._rules.kept_end), first_number)

    def add_documents(self, documents: Sequence[str], first_number: int, /) -> list[int]:
        """Count documents, and return those that are left to the caller."""
        left = []
        for index, document in enumerate(documents):
            text = self._normalized(document)
            if text is None:
                left.append(index)
            else:
                self._add_words(self._words(text), first_number + index)
        return left

    def add_prepared(self, texts: Sequence[str], numbers: Sequence[int], skipped: int, /) -> None:
        """Count texts that only need to be cut, less their first few words."""
        for number, pairs in groupby(zip(texts, numbers, strict=True), itemgetter(1)):
            words = [word for text, _ in pairs for word in self._words(text)]
            self._add_words(words[skipped:], number)
            skipped = max(0, skipped - len(words))

    def characters_in(self, block: bytes, /) -> int:
        """Return the length of a block."""
        return len(block.decode())

    def _normalized(self, document: str) -> str | None:
        """The document, normalised; None if it is left to the caller."""
        rules = self._rules
        if rules.longest_document is not None and len(document.encode()) > rules.longest_document:
            return None
        if self._has_raw_stop(document):
            return None
        try:
            text = rules.normalizer.apply(document) if rules.normalizer else document
        except BpeError:
            return None
        return None if self._has_normalized_stop(text) else text

    def _words(self, text: str) -> list[str]:
        words = cut_words(text, self._rules.cuts)
        if self._space_cut:
            words = [part for word in words for part in self._space_cut.split(word)]
        return list(filter(None, words))

    def _add_words(self, words: list[str], number: int) -> None:
        self._counts.update(words)
        for index, word in enumerate(words):
            self._note_place(word, (number, index))

    def _note_place(self, word: str, place: _Place) -> None:
        known = self._first_places.get(word)
        if known is None and len(word) * _MOST_GROWTH > MAX_WORD_BYTES:
            check_length(self._spelled(word))
        if known is None or place < known:
            self._first_places[word] = place

    def _spelled(self, word: str) -> str:
        if self._rules.spells_bytes:
            return word.encode().decode("latin-1").translate(CHAR_OF_BYTE)
        return escaped(word)

    def absorb(self, other: Self, /) -> None:
        """Add all that another counter has counted."""
        self._counts.update(other._counts)
        for word, place in other._first_places.items():
            self._note_place(word, place)

    def result(self) -> tuple[bytes, bytes]:
        """Return the word list, in order of first occurrence."""
        in_order = sorted(self._counts, key=self._first_places.__getitem__)
        return pack({self._spelled(word): self._counts[word] for word in in_order})
