"""SentencePiece's way from pieces back to text."""

import re
from itertools import groupby

from bpelab.schemes.pipeline.character_map import PieceNormalizer
from bpelab.schemes.pipeline.decoders import BaseDecoder, byte_of
from bpelab.schemes.sentencepiece import PIECE_SPACE

UNKNOWN_SURFACE = " \u2047 "  # what the unknown piece decodes as, unless a model says otherwise


def _text_of_bytes(data: bytes) -> str:
    """Read UTF-8, with one U+FFFD for each byte that is not part of a character."""
    return re.sub("[\udc80-\udcff]", "\ufffd", data.decode(errors="surrogateescape"))


class ForeignPiece(str):
    """Text among pieces that is none of the model's. It is decoded as it stands."""


class PieceDecoder(BaseDecoder, frozen=True, tag="SentencePiece"):
    """All that SentencePiece does to decode."""

    control_pieces: tuple[str, ...]  # they stand for no text
    unknown_piece: str
    unknown_surface: str
    byte_fallback: bool
    add_dummy_prefix: bool
    remove_extra_whitespaces: bool
    denormalizer: PieceNormalizer | None = None

    def apply(self, tokens: list[str]) -> list[str]:
        """The text, as one token."""
        control_pieces = set(self.control_pieces)
        parts = []
        drops_space = self.add_dummy_prefix or self.remove_extra_whitespaces
        for are_bytes, run in groupby(tokens, key=self._is_byte):
            if are_bytes:
                parts.append(_text_of_bytes(bytes(byte_of(piece) or 0 for piece in run)))
                drops_space = False
                continue
            for piece in run:
                if piece in control_pieces:
                    continue
                parts.append(self._surface(piece, drops_space))
                if parts[-1] or (piece == PIECE_SPACE and not self.remove_extra_whitespaces):
                    drops_space = False
        text = "".join(parts)
        return [self.denormalizer.apply(text) if self.denormalizer else text]

    def _is_byte(self, piece: str) -> bool:
        if not self.byte_fallback or byte_of(piece) is None:
            return False
        return not isinstance(piece, ForeignPiece)

    def _surface(self, piece: str, drops_space: bool) -> str:
        if piece == self.unknown_piece:
            return self.unknown_surface
        if isinstance(piece, ForeignPiece):
            return piece
        if drops_space:
            piece = piece.removeprefix(PIECE_SPACE)
        return piece.replace(PIECE_SPACE, " ")
