"""How a model's tokens are spelled for the learner, whose merges only put two symbols together."""

from typing import NamedTuple

from bpelab.kernels.text_rules import LITERAL_MARK, escaped, unescaped

_WORD_START = LITERAL_MARK + "^"  # no escaped text begins with this


class TokenSymbols(NamedTuple):
    """Turns tokens into symbols and back. Most are the same in both spellings.

    A space and a line feed are escaped, as in a word list. A model with a subword prefix marks the
    tokens that don't begin a word, so that `a ##b` makes `ab`. Its symbols mark those that do.
    """

    prefix: str
    suffix: str

    def can_spell(self, word: str) -> bool:
        """Whether no token that is learned from this word could seem to have a marker."""
        if self.suffix and self.suffix in word:
            return False
        return not (self.prefix and word.startswith(self.prefix))

    def symbol(self, token: str) -> str:
        """The token as the learner has it."""
        if not self.prefix:
            return escaped(token)
        if token.startswith(self.prefix) and token != self.prefix:
            return escaped(token.removeprefix(self.prefix))
        return _WORD_START + escaped(token)

    def token(self, symbol: str) -> str:
        """The symbol as the vocabulary has it."""
        if symbol.startswith(_WORD_START):
            return unescaped(symbol.removeprefix(_WORD_START))
        return self.prefix + unescaped(symbol)
