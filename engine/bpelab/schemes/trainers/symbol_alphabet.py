"""The text that a trainer's symbols stand for, to show them and to search them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bpelab.codes import Convention
from bpelab.kernels.text_rules import escaped
from bpelab.schemes.alphabet import SHOWN_SPACE, EncodedAlphabet
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.schemes.trainers.base import Start


@dataclass(frozen=True)
class SymbolAlphabet(EncodedAlphabet):
    """Shows a learner's symbols as text: `Ġthe` and `▁the` are `␣the`. It spells no words."""

    texts: TokenTexts
    token: Callable[[str], str]
    space: str | None  # what the model has for a space; None if it spells every byte

    @classmethod
    def of(cls, start: Start, space: str) -> "SymbolAlphabet":
        """The alphabet of a trainer whose model gets `space` for a space, unless it has bytes."""
        pipeline = start.pipeline(())
        spelled_space = None if pipeline.is_byte_level else space
        return cls(Convention.TEXTBOOK, TokenTexts(pipeline), start.token, spelled_space)

    def of_tokens(self) -> "SymbolAlphabet":
        """The same for tokens, as the vocabulary spells them."""
        return replace(self, token=str)

    def text(self, symbol: str) -> str:
        """The text that the symbol stands for. Stray bytes become lone surrogates."""
        return self.texts.text(self.token(symbol))

    def sought(self, text: str) -> str:
        """Spell a search as the symbols are. A space may be typed as it is shown."""
        text = text.replace(SHOWN_SPACE, " ")
        if self.space is None:
            return from_bytes(text.encode(errors="replace"))
        return escaped(text.replace(" ", self.space))
