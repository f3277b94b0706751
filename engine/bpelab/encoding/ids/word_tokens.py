"""Running a model alone on words that are divided and spelled already."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from bpelab import kernels
from bpelab.kernels.id_rules import IdRules

_WORDS_PER_CALL = 20_000


class WordTokens:
    """Gives the tokens of many words, on the kernels."""

    def __init__(self, rules: IdRules) -> None:
        self._tokens = list(rules.ids)
        # Each token is numbered by its place, since the model's own ids may be shared or far apart.
        places = {token: place for place, token in enumerate(self._tokens)}
        self._kernel = kernels.active().IdEncoder(rules._replace(ids=places))

    def of(self, words: Iterable[str]) -> Iterator[list[str]]:
        """Yield the tokens of each word."""
        waiting = iter(words)
        while batch := list(islice(waiting, _WORDS_PER_CALL)):
            places, ends = self._kernel.encode_documents(batch, (), (), 0.0, 0)
            tokens = list(map(self._tokens.__getitem__, array("I", places)))
            for start, end in pairwise([0, *array("Q", ends)]):
                yield tokens[start:end]
