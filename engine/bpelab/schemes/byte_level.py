"""The byte-level family (GPT-2, Llama 3, CLIP), which spells each byte as a printable character."""

from dataclasses import dataclass
from typing import ClassVar

from bpelab.codes import Codes, dialect_of
from bpelab.kernels.id_rules import CHAR_OF_BYTE
from bpelab.schemes.alphabet import EncodedAlphabet
from bpelab.schemes.base import Scheme, inspection_only
from bpelab.schemes.notation import Notation
from bpelab.schemes.pre_tokenizers import Spaces

_TO_BYTE = {char: byte for byte, char in CHAR_OF_BYTE.items()}

CHARACTER_CLASS = "!-~\xa1-\xac\xae-\u0143"  # all 256, for a regular expression

# What every tokeniser of this family does, even if its file holds only the merges.
_USUAL_STEPS = ("normalizer", "pre-tokenizer", "special tokens")


def from_bytes(data: bytes) -> str:
    """Spell bytes as characters: `b" the"` is `Ġthe`."""
    return data.decode("latin-1").translate(CHAR_OF_BYTE)


def to_bytes(symbol: str) -> bytes:
    """The bytes that these characters spell."""
    return symbol.translate(_TO_BYTE).encode("latin-1", "backslashreplace")


@dataclass(frozen=True)
class ByteAlphabet(EncodedAlphabet):
    """The 256 bytes. Unless word ends are marked, a word is spelled after a space: `Ġ l o w`."""

    letter_noun: ClassVar[str] = "byte"
    is_text: ClassVar[bool] = False

    def spell(self, word: str) -> list[str]:
        """The symbols that a word starts as in mid-sentence."""
        lead = "" if self.end else " "
        return super().spell(from_bytes((lead + word).encode()))

    def text(self, symbol: str) -> str:
        """The text that the symbol stands for. Stray bytes become lone surrogates."""
        return to_bytes(self.bare(symbol)).decode("utf-8", "surrogateescape")

    @property
    def description(self) -> str:
        """How words are spelled, in a few words."""
        return f"byte-level, {super().description}"


def scheme(codes: Codes, separator: str) -> Scheme:
    """The scheme of these codes. Spaces stand in for their own pre-tokeniser."""
    return Scheme(
        Spaces(),
        ByteAlphabet(codes.convention),
        Notation(separator=""),
        inspection_only("byte-level merges", codes),
        dialect_of(codes).skipped_steps or _USUAL_STEPS,
    )
