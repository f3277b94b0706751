"""The loop that every pass shares: cut the inputs into blocks, process them, take the results."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Protocol, TypeVar

from bpelab.corpus.blocks import Block
from bpelab.corpus.threads import ThreadPool
from bpelab.errors import BpeError
from bpelab.io.atomic import Write
from bpelab.io.encodings import decode_utf8
from bpelab.io.inputs import lines_before
from bpelab.io.stream import Advance, Stream
from bpelab.kernels.rules import (
    DROPOUT_LIMIT,
    MAX_DROPOUT_CHARACTERS,
    MAX_WORD_BYTES,
    is_dropout_refusal,
    word_pattern,
)

Kernel = TypeVar("Kernel")
Kernel_contra = TypeVar("Kernel_contra", contravariant=True)
Result = TypeVar("Result")

_TOO_LONG = "a word is longer than 1 MiB: is this text with no spaces or line ends?"


class BlockHandler(Protocol[Kernel_contra, Result]):
    """What one pass does with blocks. Only `process` is called on other threads."""

    def start_stream(self, stream: Stream) -> Iterator[Block]:
        """Begin the next input, once all results of the last are taken, and return its blocks."""

    def process(self, kernel: Kernel_contra, block: Block) -> tuple[Result, int]:
        """Return the block's result and its number of line feeds; ValueError refuses the block."""

    def take(self, block: Block, result: Result) -> None:
        """Use a block's result. Results come in the order of the input."""


class _RefusedBlock(Exception):
    """Carries a refusal from a thread to the loop, which knows the line that the block is on."""

    def __init__(self, block: Block, refusal: ValueError) -> None:
        self.block = block
        self.refusal = refusal


def _process(
    handler: BlockHandler[Kernel, Result], kernel: Kernel, block: Block
) -> tuple[Block, Result, int]:
    try:
        result, line_feeds = handler.process(kernel, block)
    except ValueError as error:
        raise _RefusedBlock(block, error) from error
    return block, result, line_feeds


def run_blocks(
    handler: BlockHandler[Kernel, Result],
    streams: Iterable[Stream],
    pool: ThreadPool[Kernel],
    advance: Advance,
) -> int:
    """Put every block of the streams through the handler, and return the number of lines.

    A block that is refused raises a BpeError that names the file, the line and the cause.
    """
    lines = 0
    earlier_bytes = 0  # of the streams that are done, as they are stored
    for stream in streams:
        line_feeds = 0
        open_line_bytes = 0  # of the last line, if it has not ended
        results = pool.map(partial(_process, handler), handler.start_stream(stream))
        try:
            for block, result, block_line_feeds in results:
                handler.take(block, result)
                line_feeds += block_line_feeds
                if b"\n" in block.data:
                    open_line_bytes = 0
                open_line_bytes += len(block.data) - (block.data.rfind(b"\n") + 1)
                advance(earlier_bytes + stream.position)
        except _RefusedBlock as refused:
            line = lines_before(stream.span) + line_feeds + 1
            error = _explain(refused, stream.name, line, open_line_bytes + 1)
            raise BpeError(error.reason, error.file) if stream.is_extracted else error from None
        lines += line_feeds
        if open_line_bytes:
            lines += 1
        earlier_bytes += stream.position
    return lines


def _explain(refused: _RefusedBlock, file: str, first_line: int, first_column: int) -> BpeError:
    """Find what is wrong with a block that starts at this place: a bad byte or a long word."""
    try:
        text = decode_utf8(
            refused.block.data, file, first_line, is_corpus=True, first_column=first_column
        )
    except BpeError as error:
        return error
    words = word_pattern().finditer(text)
    if is_dropout_refusal(refused.refusal):
        reason = DROPOUT_LIMIT
        starts = (word.start() for word in words if len(word[0]) > MAX_DROPOUT_CHARACTERS)
    else:
        reason = _TOO_LONG
        starts = (word.start() for word in words if len(word[0].encode()) > MAX_WORD_BYTES)
    first_long_word = next(starts, 0)
    return BpeError(reason, file, first_line + text.count("\n", 0, first_long_word))


class JoinedOutput:
    """One output for several inputs, in which each input starts on a line of its own."""

    def __init__(self, write: Write) -> None:
        self._write = write
        self._is_line_open = False

    def start_input(self) -> None:
        """End the last line of the previous input, if it had no line feed."""
        if self._is_line_open:
            self.write(b"\n")

    def write(self, data: bytes) -> None:
        """Write some of the present input's output."""
        self._write(data)
        self._is_line_open = not data.endswith(b"\n")
