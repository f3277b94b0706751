"""The tokens that tokenisers have in common, by the bytes that they stand for."""

from collections.abc import Sequence

from bpelab.analysis.compare.cutters import Cutter


class SharedTokens:
    """The overlap of several vocabularies. `pairs[i][j]` counts the tokens of both i and j."""

    def __init__(self, cutters: Sequence[Cutter]) -> None:
        self._vocabularies = vocabularies = [cutter.vocabulary for cutter in cutters]
        self.pairs = [
            [sum(map(other.__contains__, one)) for other in vocabularies] for one in vocabularies
        ]
        self.in_all = self.common(0)
        self.own = [self._own(tokenizer) for tokenizer in range(len(cutters))]

    def common(self, tokenizer: int) -> list[bytes]:
        """The tokens that all have, in the order of one of them."""
        tokens = self.tokens(tokenizer)
        for other in self._vocabularies:
            tokens = list(filter(other.__contains__, tokens))
        return tokens

    def _own(self, tokenizer: int) -> list[bytes]:
        tokens = self.tokens(tokenizer)
        for place, other in enumerate(self._vocabularies):
            if place != tokenizer:
                tokens = [token for token in tokens if token not in other]
        return tokens

    def tokens(self, tokenizer: int) -> list[bytes]:
        """All the tokens of one tokeniser, in its order."""
        return list(self._vocabularies[tokenizer])

    def holders(self, token: bytes) -> list[bool]:
        """Whether each tokeniser has a token."""
        return [token in vocabulary for vocabulary in self._vocabularies]
