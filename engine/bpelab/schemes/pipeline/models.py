"""The three kinds of model, which turn a word into ids. Each hands the kernels its `rules`.

All spell their tokens as their files do, except that ranks, which are bytes, are spelled as in a
byte-level `tokenizer.json`: `Ġthe`.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from bpelab.kernels.id_rules import MAX_ID, IdRules
from bpelab.schemes.pipeline.piece_spec import PieceConstraints, PieceSpec
from bpelab.schemes.pipeline.step import Step

TokenId = Annotated[int, Meta(ge=0, le=MAX_ID)]
PieceKind = Literal["normal", "unknown", "control", "user-defined", "unused", "byte"]


class MergeModel(Step, frozen=True, tag="BPE"):
    """The model of `tokenizer.json`: listed pairs join. A pair listed twice has its last rank."""

    vocab: dict[str, TokenId]
    merges: tuple[tuple[str, str], ...]
    unk_token: str | None = None  # without one, an unknown character is dropped
    continuing_subword_prefix: str | None = None
    end_of_word_suffix: str | None = None
    fuse_unk: bool = False
    byte_fallback: bool = False
    ignore_merges: bool = False

    def rules(self) -> IdRules:
        """What the kernels need to run this model."""
        return IdRules(
            self.vocab,
            merges=self.merges,
            whole_word_first=self.ignore_merges,
            prefix=self.continuing_subword_prefix or "",
            suffix=self.end_of_word_suffix or "",
            unknown=self.unk_token,
            fuse_unknown=self.fuse_unk,
            byte_fallback=self.byte_fallback,
        )


class RankModel(Step, frozen=True, tag="ranks"):
    """The model of tiktoken and Tekken: neighbours join if together they spell a token.

    The token with the lowest id is made first. A word that is a token is not merged at all.
    """

    vocab: dict[str, TokenId]

    def rules(self) -> IdRules:
        """What the kernels need to run this model."""
        return IdRules(self.vocab, ranks=self.vocab, whole_word_first=True)


class Piece(Struct, frozen=True, array_like=True):
    """A token of a SentencePiece model."""

    text: str
    score: float
    kind: PieceKind = "normal"


class PieceModel(Step, frozen=True, tag="SentencePiece"):
    """SentencePiece's model: neighbours join if together they spell a piece, best score first.

    A piece's id is its place. User-defined pieces are found before merging, as added tokens are.
    """

    pieces: tuple[Piece, ...]
    byte_fallback: bool = False
    spec: PieceSpec | None = None  # a model that was converted from another format has none

    @property
    def constraints(self) -> PieceConstraints:
        """What its trainer let a piece look like."""
        return self.spec.constraints if self.spec else PieceConstraints()

    @property
    def vocab(self) -> dict[str, int]:
        """Each piece's id. It is made anew on every use."""
        return {piece.text: number for number, piece in enumerate(self.pieces)}

    def texts_of(self, kind: PieceKind) -> list[str]:
        """The pieces of one kind."""
        return [piece.text for piece in self.pieces if piece.kind == kind]

    def rules(self) -> IdRules:
        """What the kernels need to run this model."""
        ids = self.vocab
        for text in self.texts_of("unused") + self.texts_of("control"):
            if len(text) == 1:  # such a character is unknown, unless it merges
                del ids[text]
        joinable = [p for p in self.pieces if p.kind in ("normal", "unused") and p.text in ids]
        scores = sorted({piece.score for piece in joinable}, reverse=True)
        rank_of_score = {score: rank for rank, score in enumerate(scores)}
        return IdRules(
            ids,
            ranks={piece.text: rank_of_score[piece.score] for piece in joinable},
            unused=frozenset(text for text in self.texts_of("unused") if text in ids),
            unknown=next(iter(self.texts_of("unknown")), None),
            fuse_unknown=True,
            byte_fallback=self.byte_fallback,
        )


Model = MergeModel | RankModel | PieceModel
