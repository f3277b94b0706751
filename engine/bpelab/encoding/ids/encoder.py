"""The `Encoder`, which runs a pipeline on the kernels."""

from array import array
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bpelab.encoding.ids.segments import DocumentDivider, pre_tokenize
from bpelab.errors import BpeError
from bpelab.kernels.python.ids import IdEncoder
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel
from bpelab.schemes.pipeline.step import Segment


class EncodeOptions(NamedTuple):
    """How documents are encoded."""

    special: bool = True  # whether special tokens in the text are recognised
    before: tuple[int, ...] = ()  # ids that begin each document
    after: tuple[int, ...] = ()  # and that end it
    dropout: float = 0.0
    seed: int = 0  # of 64 bits; each further document of a batch takes the next number


class Encoded(NamedTuple):
    """The ids of several documents in one array, and where each document's ids end."""

    ids: "array[int]"  # of type "I"
    ends: "array[int]"  # of type "Q"

    def lines(self) -> bytes:
        """A line for each document, with spaces between its ids."""
        spans = zip([0, *self.ends], self.ends, strict=False)
        return "".join(" ".join(map(str, self.ids[a:b])) + "\n" for a, b in spans).encode()


_PLAIN = EncodeOptions()
_SEED_STRIDE = 0xD1342543DE82EF95  # keeps apart the random numbers of neighbouring seeds


class Encoder:
    """Turns text into a pipeline's ids, and back. Threads can share one."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.divider = DocumentDivider(pipeline)
        # If spelling the bytes is the last step, the kernel does it, and only for new words.
        steps = pipeline.pre_tokenizers
        self._speller = steps[-1] if steps and isinstance(steps[-1], ByteLevel) else None
        self._steps = steps[:-1] if self._speller else steps
        self._kernel = IdEncoder(pipeline.model.rules()._replace(spells_bytes=bool(self._speller)))

    def encode(self, document: str, options: EncodeOptions = _PLAIN) -> list[int]:
        """The ids of one document, which must hold no lone surrogate."""
        ids = list(options.before)
        for part in self.divider.divide(document, options.special):
            if isinstance(part, AddedToken):
                ids.append(part.id)
            else:
                seed = ((options.seed << 20) + len(ids)) * _SEED_STRIDE % (1 << 64)
                ids += self._kernel.encode_words(self._words(part), options.dropout, seed)
        return [*ids, *options.after]

    def _words(self, segment: Segment) -> list[str]:
        parts = pre_tokenize(segment, self._steps)
        if self._speller:
            parts = [word for part in parts for word in self._speller.unspelled(part)]
        return [part.text for part in parts]

    def encode_documents(self, documents: Iterable[str], options: EncodeOptions) -> Encoded:
        """The ids of many documents."""
        encoded = Encoded(array("I"), array("Q"))
        for seed, document in enumerate(documents, options.seed):
            encoded.ids.extend(self.encode(document, options._replace(seed=seed)))
            encoded.ends.append(len(encoded.ids))
        return encoded

    def encode_lines(self, block: bytes, options: EncodeOptions) -> Encoded:
        """The ids of each line of a block, without its LF or CRLF. The last may lack a line end.

        It raises ValueError if the block is not UTF-8.
        """
        lines = block.decode().replace("\r\n", "\n").split("\n")
        if not lines[-1]:
            lines.pop()
        return self.encode_documents(lines, options)

    def decode(self, ids: Sequence[int]) -> str:
        """The text of these ids, special tokens included. An id without a token is refused."""
        try:
            tokens = [self.pipeline.spellings[number] for number in ids]
        except KeyError as error:
            raise BpeError(f"the tokenizer has no token with the id {error.args[0]}") from None
        if self.pipeline.decoders is None:
            return " ".join(tokens)
        for decoder in self.pipeline.decoders:
            tokens = decoder.apply(tokens)
        return "".join(tokens)
