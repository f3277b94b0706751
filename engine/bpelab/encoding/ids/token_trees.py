"""The merges that make a token. They are the same in every word, so its own spelling shows them."""

from itertools import product

from bpelab.kernels.python.ids import Symbol, WordMerger
from bpelab.schemes.pipeline.models import Model
from bpelab.support.characters import unused_characters


class TokenTrees:
    """Finds the tree of merges behind each token of a model."""

    def __init__(self, model: Model) -> None:
        rules = model.rules()
        self._prefixes = dict.fromkeys([rules.prefix, ""])
        # A character that the model drops goes before a word, to give its first letter the prefix.
        (self._stranger,) = unused_characters("".join(rules.ids), 1)
        rules = rules._replace(
            whole_word_first=False, unused=frozenset(), unknown=None, byte_fallback=False
        )
        if rules.ranks is not None:  # such a model drops nothing, and has no prefix
            rules = rules._replace(ids={**rules.ids, self._stranger: 0}, unknown=self._stranger)
        suffixes = dict.fromkeys([rules.suffix, ""])
        self._mergers = {suffix: WordMerger(rules._replace(suffix=suffix)) for suffix in suffixes}

    def of(self, token: str) -> Symbol | None:
        """The token with its parts, and theirs. It is None if merging never makes the token."""
        for prefix, suffix in product(self._prefixes, self._mergers):
            if token.startswith(prefix) and token.endswith(suffix):
                letters = token[len(prefix) : len(token) - len(suffix)]
                word = self._stranger + letters if prefix else letters
                symbols = self._mergers[suffix].symbols(word)
                if len(symbols) == 1 and symbols[0].text == token:
                    return symbols[0]
        return None
