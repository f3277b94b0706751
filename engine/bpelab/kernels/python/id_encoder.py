"""Turning documents into token ids, in Python: cutting them into words, and remembering those.

>>> rules = IdRules({"a": 0, "1": 1, "aa": 2}, merges=[("a", "a")], cuts=(WordCut("around", "1"),))
>>> ids, ends = IdEncoder(rules).encode_lines(b"aaa1a\\naa\\n", (), (9,), 0.0, 0)
>>> format_ids(array("I", ids), array("Q", ends))
b'2 0 1 0 9\\n2 9\\n'
"""

import re
import struct
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from bpelab.errors import BpeError
from bpelab.kernels.id_rules import IdRules, WordCut, document_lines
from bpelab.kernels.protocols import Document
from bpelab.kernels.python.ids import Skip, WordMerger, skipping
from bpelab.kernels.python.scan import scan
from bpelab.kernels.text_rules import detector

_WORD_START = "▁"  # stands for a space in models that take a whole line as one word
_CACHED_WORDS = 100_000
_LONGEST_CACHED_WORD = 64
_ITEM_CODES = {1: "B", 2: "H", 4: "I"}  # of `struct`, by size
_SEED_STRIDE = 0xD1342543DE82EF95  # keeps apart the random numbers of neighbouring seeds


@cache
def _places_of(cut: WordCut) -> re.Pattern[str]:
    """The pattern at which `re.split` makes a cut before or around characters."""
    one = f"[{re.escape(cut.argument)}]"
    return re.compile(f"({one})" if cut.kind == "around" else f"(?={one})")


def cut_words(text: str, cuts: Sequence[WordCut]) -> list[str]:
    """The words of a text. Each cut divides the parts that the one before it has left."""
    parts = [text]
    for cut in cuts:
        if cut.kind == "scan":
            parts = [word for part in parts for word in scan(cut.argument, part)]
        else:
            parts = [word for part in parts for word in _places_of(cut).split(part)]
    return parts


def piece_ends(rules: IdRules) -> frozenset[str]:
    """The characters between which and a `▁` a word can be cut, with no change to its ids.

    No token holds such a character before a `▁`, so no merge crosses the cut. Both have ids, so
    no run of unknown characters does. There are none if the ends of a word are special.
    """
    if rules.spells_bytes or rules.whole_word_first or rules.prefix or rules.suffix:
        return frozenset()
    if _WORD_START not in rules.ids or _WORD_START in (rules.unknown or ""):
        return frozenset()
    crossing = (token for token in rules.ids if _WORD_START in token[1:])
    joining = {
        left for token in crossing for left, right in pairwise(token) if right == _WORD_START
    }
    return frozenset(token for token in rules.ids if len(token) == 1) - joining


class _LeftToCaller(Exception):
    """A raw document needs a step that the kernel doesn't have."""


class IdEncoder:
    """Turns documents into ids, and remembers the words that it has seen."""

    def __init__(self, rules: IdRules) -> None:
        self._rules = rules
        self._merger = WordMerger(rules)
        self._piece_ends = piece_ends(rules)
        self._has_raw_stop = detector(rules.raw_stops)
        self._has_normalized_stop = detector(rules.normalized_stops)
        self._cache: dict[str, list[int]] = {}

    def encode_words(self, words: Sequence[str], dropout: float, seed: int, /) -> list[int]:
        """The ids of the words' tokens."""
        return self._encode(words, skipping(dropout, seed) if dropout else None)

    def encode_documents(
        self,
        documents: Iterable[Document],
        before: Sequence[int],
        after: Sequence[int],
        dropout: float,
        seed: int,
        /,
    ) -> tuple[bytes, bytes]:
        """The ids of the documents, and where each one's ids end."""
        ids, ends = array("I"), array("Q")
        for document_seed, document in enumerate(documents, seed):
            ids.extend(self._encode_document(document, before, dropout, document_seed))
            ids.extend(after)
            ends.append(len(ids))
        return ids.tobytes(), ends.tobytes()

    def encode_raw(
        self,
        documents: Iterable[str | bytes],
        before: Sequence[int],
        after: Sequence[int],
        dropout: float,
        seed: int,
        /,
    ) -> tuple[bytes, bytes] | None:
        """The same for raw documents; None if one is left to the caller."""
        texts = [each if isinstance(each, str) else each.decode() for each in documents]
        try:
            return self.encode_documents(map(self._normalized, texts), before, after, dropout, seed)
        except _LeftToCaller:
            return None

    def encode_lines(
        self,
        block: bytes,
        before: Sequence[int],
        after: Sequence[int],
        dropout: float,
        seed: int,
        /,
    ) -> tuple[bytes, bytes] | None:
        """The same, with each line as a raw document."""
        return self.encode_raw(document_lines(block.decode()), before, after, dropout, seed)

    def encode_one(self, document: str, /) -> list[int] | None:
        """The ids of one raw document; None if it is left to the caller."""
        encoded = self.encode_raw([document.encode()], (), (), 0.0, 0)
        return None if encoded is None else array("I", encoded[0]).tolist()

    def _normalized(self, document: str) -> str:
        if self._has_raw_stop(document):
            raise _LeftToCaller
        try:
            text = self._rules.normalizer.apply(document) if self._rules.normalizer else document
        except BpeError:
            raise _LeftToCaller from None
        if self._has_normalized_stop(text):
            raise _LeftToCaller
        return text

    def _encode_document(
        self, document: Document, before: Sequence[int], dropout: float, seed: int
    ) -> list[int]:
        ids = list(before)

        def fresh_skip() -> Skip | None:
            return skipping(dropout, ((seed << 20) + len(ids)) * _SEED_STRIDE) if dropout else None

        skip = fresh_skip()
        for part in [document] if isinstance(document, str) else document:
            if isinstance(part, str):
                ids += self._encode(cut_words(part, self._rules.cuts), skip)
            else:
                ids.append(part)
                skip = fresh_skip()
        return ids

    def _encode(self, words: Iterable[str], skip: Skip | None) -> list[int]:
        ids: list[int] = []
        for word in filter(None, words):
            if skip:
                ids += self._merged(word, skip)
            else:
                for piece in self._pieces(word):
                    ids += self._remembered(piece)
        return ids

    def _pieces(self, word: str) -> Iterator[str]:
        """Cut a word where that changes nothing, since short pieces recur and long words don't."""
        done = at = 0
        while (at := word.find(_WORD_START, at + 1)) > 0:
            if word[at - 1] in self._piece_ends:
                yield word[done:at]
                done = at
        yield word[done:]

    def _remembered(self, word: str) -> list[int]:
        ids = self._cache.get(word)
        if ids is None:
            ids = self._merged(word, None)
            if len(self._cache) < _CACHED_WORDS and len(word) <= _LONGEST_CACHED_WORD:
                self._cache[word] = ids
        return ids

    def _merged(self, word: str, skip: Skip | None) -> list[int]:
        return [self._rules.ids[symbol.text] for symbol in self._merger.symbols(word, skip)]


def format_ids(ids: "array[int]", ends: "array[int]", /) -> bytes:
    """A line for each document, with spaces between its ids."""
    spans = pairwise([0, *ends])
    return "".join(" ".join(map(str, ids[start:end])) + "\n" for start, end in spans).encode()


def pack_ids(ids: "array[int]", item_bytes: int, /) -> bytes:
    """The ids as little-endian numbers of this size."""
    return struct.pack(f"<{len(ids)}{_ITEM_CODES[item_bytes]}", *ids)
