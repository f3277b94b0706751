"""SentencePiece's family, which spells a space as `▁`."""

from dataclasses import dataclass

from bpelab.codes import Codes, dialect_of
from bpelab.schemes.alphabet import EncodedAlphabet
from bpelab.schemes.base import Scheme, inspection_only
from bpelab.schemes.notation import Notation
from bpelab.schemes.pre_tokenizers import Spaces

PIECE_SPACE = "▁"

# What every tokeniser of this family does, even if its file holds only the merges.
_USUAL_STEPS = ("normalizer", "special tokens", "handling of unknown characters")


@dataclass(frozen=True)
class PieceAlphabet(EncodedAlphabet):
    """Characters, after the space that stands before the word: `▁ l o w`."""

    def spell(self, word: str) -> list[str]:
        """The symbols that a word starts as in mid-sentence."""
        return super().spell(PIECE_SPACE + word)

    def text(self, symbol: str) -> str:
        """The text that the symbol stands for."""
        return self.bare(symbol).replace(PIECE_SPACE, " ")

    @property
    def description(self) -> str:
        """How words are spelled, in a few words."""
        return f"{PIECE_SPACE} marks a space, {super().description}"


def scheme(codes: Codes, separator: str) -> Scheme:
    """The scheme of these codes. Spaces stand in for their own normaliser."""
    return Scheme(
        Spaces(),
        PieceAlphabet(codes.convention),
        Notation(separator=""),
        inspection_only("SentencePiece-style merges", codes),
        dialect_of(codes).skipped_steps or _USUAL_STEPS,
    )
