"""The `Encoder`, which runs a pipeline on the kernels."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from bpelab import kernels
from bpelab.encoding.ids.kernel_input import KernelInput
from bpelab.encoding.ids.segments import DocumentDivider
from bpelab.errors import BpeError
from bpelab.kernels.id_rules import document_lines
from bpelab.schemes.pipeline.decoders import ByteLevel, spelled_bytes
from bpelab.schemes.pipeline.definition import Pipeline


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

    @classmethod
    def of(cls, result: tuple[bytes, bytes]) -> "Encoded":
        """Make it of what the kernel returns."""
        ids, ends = result
        return cls(array("I", ids), array("Q", ends))

    def lines(self) -> bytes:
        """A line for each document, with spaces between its ids."""
        return kernels.active().format_ids(self.ids, self.ends)


class _TokenBytes(dict[int, str]):
    """The bytes of each id's token in a byte-level pipeline, worked out on first use.

    They are kept as Latin-1, since many strings are joined much faster than many `bytes`.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def __missing__(self, number: int) -> str:
        self[number] = spelled_bytes(self._pipeline.spellings[number]).decode("latin-1")
        return self[number]

    def joined(self, ids: Sequence[int]) -> bytes:
        """The bytes of all these ids."""
        return "".join(map(self.__getitem__, ids)).encode("latin-1")


_PLAIN = EncodeOptions()


def _for_kernel(options: EncodeOptions) -> tuple[Sequence[int], Sequence[int], float, int]:
    """The last arguments of the kernel's methods."""
    return options.before, options.after, options.dropout, options.seed % (1 << 64)


class Encoder:
    """Turns text into a pipeline's ids, and back. Threads can share one."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.divider = DocumentDivider(pipeline)
        self._input = KernelInput(pipeline, self.divider)
        self._kernel = kernels.active().IdEncoder(self._input.rules)
        self._token_bytes = _TokenBytes(pipeline)

    def __reduce__(self) -> tuple[type["Encoder"], tuple[Pipeline]]:
        """Pickle the pipeline alone. The kernel's tables are built again from it."""
        return type(self), (self.pipeline,)

    def encode(self, document: str, options: EncodeOptions = _PLAIN) -> list[int]:
        """The ids of one document, which must hold no lone surrogate."""
        return self.encode_documents([document], options).ids.tolist()

    def encode_plainly(self, document: str) -> list[int] | None:
        """The same with no options, in one call of the kernel; None if it takes more.

        Such a document holds no special token. A lone surrogate raises ValueError.
        """
        return self._kernel.encode_one(document) if self._input.kernel_takes_raw_text else None

    def encode_documents(self, documents: Sequence[str | bytes], options: EncodeOptions) -> Encoded:
        """The ids of many documents, which may be given in UTF-8."""
        if self._input.kernel_takes_raw_text and (
            result := self._kernel.encode_raw(documents, *_for_kernel(options))
        ):
            return Encoded.of(result)
        return self._encode_prepared(documents, options)

    def encode_lines(self, block: bytes, options: EncodeOptions) -> Encoded:
        """The ids of each line of a block, without its LF or CRLF. The last may lack a line end.

        It raises ValueError if the block is not UTF-8.
        """
        ready = self._ready_lines(block)
        if ready and (result := self._kernel.encode_lines(ready, *_for_kernel(options))):
            return Encoded.of(result)
        return self._encode_prepared(document_lines(block.decode()), options)

    def _ready_lines(self, block: bytes) -> bytes | None:
        """The block as the kernel takes it; None if each line must be prepared by itself."""
        if self._input.kernel_takes_raw_text:
            return block
        text = block.decode()
        ready = self._input.ready_lines(text)
        if ready is None:
            return None
        return block if ready == text else ready.encode()

    def _encode_prepared(self, documents: Sequence[str | bytes], options: EncodeOptions) -> Encoded:
        """Run the first steps in Python, and the rest on the kernel."""
        texts = (each if isinstance(each, str) else each.decode() for each in documents)
        prepared = (self._input.prepare(text, options.special) for text in texts)
        return Encoded.of(self._kernel.encode_documents(prepared, *_for_kernel(options)))

    def decode(self, ids: Sequence[int]) -> str:
        """The text of these ids, special tokens included. An id without a token is refused."""
        decoders = self.pipeline.decoders
        try:
            if decoders and len(decoders) == 1 and isinstance(decoders[0], ByteLevel):
                return self._token_bytes.joined(ids).decode(errors="replace")
            tokens = list(map(self.pipeline.spellings.__getitem__, ids))
        except KeyError as error:
            raise BpeError(f"the tokenizer has no token with the id {error.args[0]}") from None
        return self.decode_tokens(tokens)

    def decode_tokens(self, tokens: list[str]) -> str:
        """The text of tokens that are given by their spellings."""
        decoders = self.pipeline.decoders
        if decoders is None:
            return " ".join(tokens)
        for decoder in decoders:
            tokens = decoder.apply(tokens)
        return "".join(tokens)
