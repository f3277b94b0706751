"""Learning pieces as the BPE trainer of sentencepiece 0.2.3 does."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import count, pairwise
from typing import get_args

from msgspec import Struct

from bpelab.codes import Pair
from bpelab.errors import BpeError
from bpelab.kernels.learn_rules import LearnRules
from bpelab.kernels.text_rules import LITERAL_MARK, escaped, unescaped
from bpelab.schemes.pipeline.character_map import PieceNormalizer
from bpelab.schemes.pipeline.definition import Normalizer, Pipeline
from bpelab.schemes.pipeline.models import Piece, PieceKind, PieceModel
from bpelab.schemes.pipeline.normalizers import Replace
from bpelab.schemes.pipeline.piece_decoder import UNKNOWN_SURFACE, PieceDecoder
from bpelab.schemes.pipeline.piece_spec import (
    BOUNDARY_MARK,
    UNKNOWN_MARK,
    PieceConstraints,
    PieceSpec,
    as_float32,
)
from bpelab.schemes.pipeline.step import Sought
from bpelab.schemes.pipeline.word_reading import SpaceCut, WordReading
from bpelab.schemes.sentencepiece import PIECE_SPACE
from bpelab.schemes.trainers import piece_alphabet
from bpelab.schemes.trainers.piece_normalization import RuleName, character_map_of
from bpelab.schemes.trainers.spent_pairs import spent_pairs
from bpelab.words import WordCounts

NO_ID = -1
_UNKNOWN_PIECE = "<unk>"
_BYTE_PIECES = [f"<0x{byte:02X}>" for byte in range(256)]
_LONGEST_SYMBOL = 7999  # bytes; SentencePiece loads no model with a longer piece
# The least and the most that the trainer takes.
_RANGES = {
    "character_coverage": (0.98, 1),
    "max_sentencepiece_length": (1, 512),
    "max_sentence_length": (10, 1 << 30),
}


class PieceTrainer(Struct, frozen=True, kw_only=True, dict=True, tag="sentencepiece"):
    """SentencePiece's BPE trainer. The options' names and defaults are those of `spm_train`."""

    character_coverage: float = 0.9995
    required_chars: str = ""
    byte_fallback: bool = False

    normalization_rule_name: RuleName = "nmt_nfkc"
    add_dummy_prefix: bool = True
    remove_extra_whitespaces: bool = True
    max_sentence_length: int = 4192  # bytes

    max_sentencepiece_length: int = 16  # characters
    split_by_unicode_script: bool = True
    split_by_number: bool = True
    split_by_whitespace: bool = True
    split_digits: bool = False
    treat_whitespace_as_suffix: bool = False
    allow_whitespace_only_pieces: bool = False

    control_symbols: tuple[str, ...] = ()
    user_defined_symbols: tuple[str, ...] = ()
    unk_id: int = 0
    bos_id: int = 1
    eos_id: int = 2
    pad_id: int = NO_ID

    def check(self) -> None:
        """Refuse options that make no model."""
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                what = name.replace("_", " ")
                raise BpeError(f"the {what} must be from {least:,} to {most:,}, not {value:,}")
        if self.normalization_rule_name not in get_args(RuleName):
            rules = ", ".join(get_args(RuleName))
            raise BpeError(
                f"no normalisation rule is named {self.normalization_rule_name!r}: {rules}"
            )
        self._check_ids()
        self._check_symbols()
        reserved = {piece.text for piece in self.reserved.values()}
        for char in self.required_chars:
            if char in reserved:
                raise BpeError(f"{char!r} can't be both a symbol and a required character")
            if char in f" \0{UNKNOWN_MARK}" or not _is_text(char):
                raise BpeError(f"{char!r} can't be a required character: no piece may hold it")

    def _check_ids(self) -> None:
        if self.unk_id < 0:
            raise BpeError(f"{_UNKNOWN_PIECE} needs an id of 0 or more")
        owners: dict[int, str] = {}
        for text, number in self._fixed_ids.items():
            if owners.setdefault(number, text) != text:
                raise BpeError(f"{owners[number]} and {text} can't both have the id {number}")

    def _check_symbols(self) -> None:
        for text, times in Counter(text for text, _ in self._symbols).items():
            if times > 1 or text == _UNKNOWN_PIECE:
                raise BpeError(f"the symbol {text!r} is defined twice")
            if not text:
                raise BpeError("a symbol can't be empty")
            if "\0" in text or not _is_text(text):
                raise BpeError(f"the symbol {text!r} is not valid text")
            if len(text.encode()) > _LONGEST_SYMBOL:
                raise BpeError(f"a symbol can have at most {_LONGEST_SYMBOL:,} bytes")

    @property
    def _fixed_ids(self) -> dict[str, int]:
        ids = {
            _UNKNOWN_PIECE: self.unk_id,
            "<s>": self.bos_id,
            "</s>": self.eos_id,
            "<pad>": self.pad_id,
        }
        return {text: number for text, number in ids.items() if number >= 0}

    @property
    def _symbols(self) -> list[tuple[str, PieceKind]]:
        symbols: list[tuple[str, PieceKind]] = [(text, "control") for text in self.control_symbols]
        symbols += [(text, "user-defined") for text in self.user_defined_symbols]
        if self.byte_fallback:
            symbols += [(text, "byte") for text in _BYTE_PIECES]
        return symbols

    @cached_property
    def reserved(self) -> dict[int, Piece]:
        """The pieces that are not learned, by id. Symbols and bytes take the lowest free ids."""
        fixed = self._fixed_ids
        pieces = {number: Piece(text, 0.0, "control") for text, number in fixed.items()}
        pieces[self.unk_id] = Piece(_UNKNOWN_PIECE, 0.0, "unknown")
        free_ids = (number for number in count() if number not in pieces)
        for text, kind in self._symbols:
            pieces[fixed[text] if text in fixed else next(free_ids)] = Piece(text, 0.0, kind)
        return dict(sorted(pieces.items()))

    def size_problem(self, size: int) -> str | None:
        """Say why a reserved piece can't have its id among this many pieces, if it can't."""
        text, number = max(self._fixed_ids.items(), key=lambda item: item[1])
        if number < size:
            return None
        return (
            f"{text} can't have the id {number:,} in a vocabulary of {size:,}: that takes at least "
            f"{number + 1:,} pieces"
        )

    def check_size(self, size: int) -> None:
        """Refuse a size that has a `size_problem`."""
        if problem := self.size_problem(size):
            raise BpeError(problem)

    @property
    def spec(self) -> PieceSpec:
        """What the model records of these options."""
        names = PieceConstraints.__struct_fields__
        return PieceSpec(
            PieceConstraints(**{name: getattr(self, name) for name in names}),
            self.normalization_rule_name,
            as_float32(self.character_coverage),
            self.max_sentence_length,
            self.required_chars,
        )

    def normalizer(self, protected: Sequence[str] = ()) -> PieceNormalizer:
        """Return the normalizer. In training it protects no user-defined piece."""
        return PieceNormalizer(
            character_map_of(self.normalization_rule_name),
            tuple(protected),
            self.add_dummy_prefix,
            self.remove_extra_whitespaces,
            treat_whitespace_as_suffix=self.treat_whitespace_as_suffix,
        )

    @property
    def _space_cut(self) -> SpaceCut | None:
        if not self.split_by_whitespace:
            return None
        return SpaceCut(
            "after" if self.treat_whitespace_as_suffix else "before",
            unless_beside=PIECE_SPACE if self.allow_whitespace_only_pieces else "",
        )

    @cached_property
    def _reserved_pattern(self) -> str:
        """A pattern for the longest reserved piece, in a syntax that `re` and Oniguruma share."""
        texts = [piece.text for piece in self.reserved.values() if "\n" not in piece.text]
        texts.sort(key=len, reverse=True)
        return "|".join(re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text) for text in texts)

    @cached_property
    def _has_piece_across_words(self) -> bool:
        """Whether a reserved piece can only be found before the text is divided into words."""
        cut = self._space_cut
        pairs = (pair for piece in self.reserved.values() for pair in pairwise(piece.text))
        return cut is not None and any(cut.cuts_between(*pair) for pair in pairs)

    def without_reserved(self, words: str) -> str:
        """Return counted words, unescaped and with a mark in the place of each reserved piece."""
        if LITERAL_MARK in words:  # the reading leaves no space or line feed to be escaped
            words = unescaped(words)
        if self._has_piece_across_words:
            return words
        return re.sub(self._reserved_pattern, BOUNDARY_MARK, words)

    @property
    def reading(self) -> WordReading:
        """How text becomes words."""
        self.check()
        normalizers: list[Normalizer] = [self.normalizer()]
        if self._has_piece_across_words:
            normalizers.append(Replace(Sought(regex=self._reserved_pattern), BOUNDARY_MARK))
        return WordReading(
            tuple(normalizers),
            space_cut=self._space_cut,
            keeps_carriage_returns=True,
            splits_records=True,
            longest_document=self.max_sentence_length,
            skipped_if_holds=UNKNOWN_MARK,
        )

    def start(self, words: WordCounts) -> "PieceStart":
        """Choose the characters that cover these words."""
        self.check()
        return PieceStart(self, piece_alphabet.count_characters(words, self.without_reserved))


def _is_text(text: str) -> bool:
    """Whether UTF-8 can spell it, which it can't with the stand-ins for undecodable bytes."""
    return not any("\ud800" <= char <= "\udfff" for char in text)


class PieceStart:
    """A `PieceTrainer` that knows its alphabet."""

    def __init__(self, trainer: PieceTrainer, characters: Counter[str]) -> None:
        self._trainer = trainer
        self._characters = characters
        self._alphabet = piece_alphabet.covering(
            characters, trainer.character_coverage, trainer.required_chars
        )
        self._allows = trainer.spec.constraints.allows

    @property
    def rules(self) -> LearnRules:
        """How the next merge is chosen."""
        return LearnRules(ties="shortest", allows=self._allows)

    @property
    def tokens(self) -> list[str]:
        """The reserved pieces and the characters."""
        return [piece.text for piece in self._trainer.reserved.values()] + self._alphabet

    @property
    def seed(self) -> WordCounts:
        """A few words that give the same start: each character, with its count."""
        return WordCounts.of({escaped(char): n for char, n in self._characters.items()})

    def spell(self, words: WordCounts) -> WordCounts:
        """Put `▅`, which never merges, for reserved pieces and uncovered characters."""
        mask = piece_alphabet.masking(self._alphabet, self._trainer.byte_fallback)
        return piece_alphabet.rewritten(
            words, lambda text: mask(self._trainer.without_reserved(text))
        )

    def unspelled_tokens(self, words: WordCounts) -> int:
        """Return 0, since `spell` leaves a mark for each token that it takes out."""
        return 0

    def spare_merges(self, words: WordCounts, merges: Sequence[Pair]) -> list[Pair]:
        """Return what fills the vocabulary once `merges` leave no pair in the spelled words."""
        return spent_pairs(words, merges, self._allows)

    def token(self, symbol: str) -> str:
        """Return the symbol, which the vocabulary spells in the same way."""
        return symbol

    def pipeline(self, merges: Sequence[Pair]) -> Pipeline:
        """Return the model: merged pieces and then characters, around the reserved pieces.

        A reserved piece whose id lies beyond the end comes last, and a note says so.
        """
        trainer = self._trainer
        texts = dict.fromkeys([*(left + right for left, right in merges), *self._alphabet])
        pieces = [Piece(text, -float(place)) for place, text in enumerate(texts)]
        for number, piece in trainer.reserved.items():
            pieces.insert(number, piece)
        model = PieceModel(tuple(pieces), trainer.byte_fallback, trainer.spec)
        decoder = PieceDecoder(
            tuple(model.texts_of("control")),
            _UNKNOWN_PIECE,
            UNKNOWN_SURFACE,
            trainer.byte_fallback,
            trainer.add_dummy_prefix,
            trainer.remove_extra_whitespaces,
        )
        normalizer = trainer.normalizer(model.texts_of("user-defined"))
        problem = trainer.size_problem(len(pieces))
        notes = (problem,) if problem else ()
        return Pipeline(model, normalizers=(normalizer,), decoders=(decoder,), notes=notes)
