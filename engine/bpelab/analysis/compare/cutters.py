"""The `Cutter`: a tokeniser of any family, as a comparison asks it."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import NamedTuple, Protocol

import numpy as np

from bpelab.analysis.compare.figures import Tally
from bpelab.analysis.compare.texts import Text
from bpelab.corpus.compared_counts import EARLIER_WORD, IdCountingJob
from bpelab.corpus.encoded_batches import BatchEncoder
from bpelab.encoding.ids.encoder import EncodeOptions
from bpelab.errors import BpeError
from bpelab.schemes.base import Task
from bpelab.schemes.notation import Unit
from bpelab.schemes.pipeline.decoders import byte_of
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import PieceModel, RankModel
from bpelab.schemes.pipeline.token_bytes import WORD_END, TokenBytes
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.segmenter import SegmenterConfig, refusal
from bpelab.tokenizer import Tokenizer
from bpelab.words import packed


class Token(NamedTuple):
    """A token of a text."""

    text: str  # for people: ` the`, `low@@`, `<unk>`. A stray byte is a lone surrogate.
    data: bytes  # what it stands for
    ends_word: bool = False  # so the last byte of `data` is the space after it


class WordLengths(NamedTuple):
    """The number of each word's tokens, and whether those lose any of its text."""

    lengths: Sequence[int]
    are_lossy: Sequence[bool]


class Cutter(Protocol):
    """Cuts text into tokens. Threads can share one."""

    def tally(self, text: Text) -> Tally:
        """Count the tokens of a corpus."""

    def cut(self, document: str) -> list[Token]:
        """Return a document's tokens."""

    def cut_word(self, word: str) -> list[Token]:
        """Return the tokens of a word that follows a space."""

    def word_lengths(self, words: Sequence[str]) -> WordLengths:
        """Measure `cut_word` for each word."""

    def loses_text(self, document: str) -> bool:
        """Whether any of a document is dropped, or becomes the unknown token."""

    @property
    def vocabulary(self) -> dict[bytes, None]:
        """The bytes of its tokens in their order, without special and unknown tokens."""


def is_partial(data: bytes) -> bool:
    """Whether the bytes hold part of a character."""
    return not data.isascii() and data.decode(errors="ignore").encode() != data


class IdCutter:
    """A tokeniser with ids, which gives the tokens that `encode` does."""

    def __init__(self, pipeline: Pipeline, special: bool = True) -> None:
        self._pipeline = pipeline
        self._options = EncodeOptions(special)
        self._batches = BatchEncoder(pipeline)
        self._bytes = TokenBytes(pipeline)
        self._texts = TokenTexts(pipeline)
        self._facts = cache(self._find_facts)

    def _find_facts(self, number: int) -> tuple[int, bool]:
        """A token's weight, and whether it holds part of a character."""
        data = self._bytes.of_id(number)
        return self._bytes.weight(data), is_partial(data)

    @cached_property
    def _fallback_ids(self) -> list[int]:
        model = self._pipeline.model
        if isinstance(model, RankModel) or not model.byte_fallback:
            return []
        return [number for token, number in model.vocab.items() if byte_of(token) is not None]

    def tally(self, text: Text) -> Tally:
        """Count the tokens of a corpus."""
        job = IdCountingJob(self._batches, text.reading, self._options)
        counts = text.sum(job) if text.listed is None else job.run_listed(text.listed, text.advance)
        ids = counts.ids
        partial = spelled = 0
        for number, count in ids.items():
            weight, holds_part = self._facts(number)
            spelled += count * weight
            if holds_part:
                partial += count
        unknown_id = self._bytes.unknown_id
        return Tally(
            size=counts.size,
            tokens=ids.total(),
            types=frozenset(ids),
            vocabulary=range(self._pipeline.vocab_size),
            unknown=0 if unknown_id is None else ids[unknown_id],
            byte_fallback=sum(ids[number] for number in self._fallback_ids),
            partial=partial,
            lost_bytes=max(0, counts.spellable_bytes - spelled),
            normalized_away=counts.size.nonblank_bytes - counts.normalized_bytes,
        )

    def _token(self, number: int) -> Token:
        text = self._texts.text(self._pipeline.spellings[number])
        return Token(text, self._bytes.of_id(number), self._bytes.ends_word(number))

    def cut(self, document: str) -> list[Token]:
        """Return a document's tokens."""
        return list(map(self._token, self._batches.encoder.encode(document, self._options)))

    @cached_property
    def _earlier_tokens(self) -> int:
        return len(self.cut(EARLIER_WORD))

    def cut_word(self, word: str) -> list[Token]:
        """Return the tokens of a word that follows a space."""
        return self.cut(f"{EARLIER_WORD} {word}")[self._earlier_tokens :]

    def _is_short(self, document: str, spelled: int) -> bool:
        """Whether tokens of this weight spell less than the normalizers leave of a document."""
        weight = self._bytes.weight
        if spelled >= weight(document.encode()):
            return False
        parts = self._batches.encoder.divider.divide(document, self._options.special)
        return spelled < weight(b"".join(map(self._bytes.of_part, parts)))

    def _measured(self, documents: Sequence[str]) -> WordLengths:
        ids, ends = self._batches.encoder.encode_documents(documents, self._options)
        used, places = np.unique(np.asarray(ids), return_inverse=True)
        weights = np.array([self._facts(number)[0] for number in used.tolist()], np.int64)
        bounds = np.array([0, *ends], np.int64)
        spelled = np.diff(np.append(0, weights[places].cumsum())[bounds]).tolist()
        return WordLengths(np.diff(bounds).tolist(), list(map(self._is_short, documents, spelled)))

    def word_lengths(self, words: Sequence[str]) -> WordLengths:
        """Measure `cut_word` for each word."""
        lengths, are_lossy = self._measured([f"{EARLIER_WORD} {word}" for word in words])
        if self.loses_text(EARLIER_WORD):
            are_lossy = self._measured(words).are_lossy
        return WordLengths([max(0, size - self._earlier_tokens) for size in lengths], are_lossy)

    def loses_text(self, document: str) -> bool:
        """Whether any of a document is dropped, or becomes the unknown token."""
        return self._measured([document]).are_lossy[0]

    @cached_property
    def vocabulary(self) -> dict[bytes, None]:
        """The bytes of its tokens in their order, without special and unknown tokens."""
        pipeline = self._pipeline
        numbers = pipeline.spellings.keys() - pipeline.special_ids
        if isinstance(pipeline.model, PieceModel):
            pieces = enumerate(pipeline.model.pieces)
            numbers -= {number for number, piece in pieces if piece.kind == "unused"}
        return dict.fromkeys(filter(None, map(self._bytes.of_id, sorted(numbers))))


def _bytes_of(unit: Unit) -> bytes:
    text, is_final = unit
    return text.encode() + WORD_END if is_final else text.encode()


class UnitCutter:
    """Codes without ids, which give the units that `apply-bpe` does."""

    def __init__(self, config: SegmenterConfig) -> None:
        self._config = config
        self._tokenizer = config.tokenizer
        self._kernel = config.kernel()

    @cached_property
    def _units(self) -> dict[Unit, None]:
        """The merges' characters inside a word and at its end, and the units that they make.

        With a filter, the characters stay but only those longer units that pass it.
        """
        tokenizer, kept = self._tokenizer, self._config.kept
        merges = tokenizer.codes.merges
        letters = sorted(
            {char for pair in merges for char in tokenizer.alphabet.text("".join(pair))}
        )
        units = [(letter, is_final) for letter in letters for is_final in (False, True)]
        for _, unit in tokenizer.alphabet.outcomes(merges):
            if not kept or tokenizer.notation.printed(unit) in kept:
                units.append(unit)
        return dict.fromkeys(units)

    def tally(self, text: Text) -> Tally:
        """Count the units of a corpus."""
        words, size = text.spaced_words()
        units: Counter[Unit] = Counter()
        for unit_text, is_final, count, _ in self._kernel.sibling(0).tally(*packed(words)):
            units[unit_text, is_final] += count
        return Tally(
            size=size,
            tokens=units.total(),
            types=frozenset(unit for unit in units if unit in self._units),
            vocabulary=self._units,
            unlisted=sum(count for unit, count in units.items() if unit not in self._units),
        )

    def _segmented(self, words: Sequence[str]) -> list[list[str]]:
        """The texts of each word's units."""
        try:
            lines = self._kernel.sibling(0).segment("\n".join(words), 0.0, None)
        except ValueError as error:
            raise refusal(error) from error
        cut = f"{self._config.separator} "
        return [line.split(cut) for line in lines.split("\n")] if words else []

    def cut(self, document: str) -> list[Token]:
        """Return a document's units."""
        tokens = []
        for *inner, last in self._segmented(self._tokenizer.words(document)):
            tokens += [Token(text + self._config.separator, text.encode()) for text in inner]
            tokens.append(Token(last, _bytes_of((last, True)), ends_word=True))
        return tokens

    def cut_word(self, word: str) -> list[Token]:
        """Return a word's units."""
        return self.cut(word)

    def word_lengths(self, words: Sequence[str]) -> WordLengths:
        """Count each word's units."""
        return WordLengths(list(map(len, self._segmented(words))), [False] * len(words))

    def loses_text(self, document: str) -> bool:
        """Codes pass every character through."""
        return False

    @cached_property
    def vocabulary(self) -> dict[bytes, None]:
        """The bytes of its units in their order."""
        return dict.fromkeys(map(_bytes_of, self._units))


def cutter_of(tokenizer: Tokenizer, file: str | None = None) -> Cutter:
    """Return the cutter of a whole tokeniser. Raise BpeError if it can't be run."""
    if tokenizer.pipeline:
        return IdCutter(tokenizer.pipeline)
    if tokenizer.refusal and not tokenizer.can(Task.APPLY):
        raise BpeError(tokenizer.refusal, file)
    tokenizer.require(Task.APPLY, file)
    return UnitCutter(SegmenterConfig(tokenizer.codes, tokenizer.notation.separator))
