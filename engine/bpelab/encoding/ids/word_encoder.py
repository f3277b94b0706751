"""Encoding a corpus's distinct words with a model alone."""

from collections.abc import Iterable, Iterator

from bpelab import kernels
from bpelab.encoding.ids.encoder import Encoded
from bpelab.schemes.pipeline.models import Model


class WordEncoder:
    """Turns the words of a model's reading, such as `Ġthe`, into ids. Threads can share one."""

    def __init__(self, model: Model) -> None:
        self._kernel = kernels.active().IdEncoder(model.rules())

    def encode(self, words: Iterable[str]) -> Encoded:
        """The ids of all the words in one array, and where each word's ids end."""
        return Encoded.of(self._kernel.encode_documents(words, (), (), 0.0, 0))

    def each(self, words: Iterable[str]) -> Iterator[list[int]]:
        """Yield each word's ids."""
        ids, ends = self.encode(words)
        start = 0
        for end in ends:
            yield ids[start:end].tolist()
            start = end
