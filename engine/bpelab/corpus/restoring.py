"""Undoing segmentation."""

import re
from collections.abc import Iterator

from bpelab import kernels
from bpelab.codes import SEPARATOR
from bpelab.corpus.block_loop import JoinedOutput, run_blocks
from bpelab.corpus.blocks import Block, as_text, blocks
from bpelab.corpus.threads import ThreadPool
from bpelab.errors import BpeError
from bpelab.io.atomic import Write
from bpelab.io.inputs import Inputs, expand
from bpelab.io.stream import Stream, ignore_progress, open_each
from bpelab.support.arguments import check_text, check_type

_MOST_SPACES_PER_CUT = 100  # text with fewer cuts than that is not taken to be segmented


def restore_block(block: bytes, separator: str) -> tuple[bytes, int]:
    """Return the block with its segmentation undone, and its number of line feeds."""
    if not separator:
        raise BpeError("text that was segmented with an empty separator cannot be restored")
    return kernels.active().restore_block(block, separator)


def restore(text: str, separator: str = SEPARATOR) -> str:
    """Join the units again: remove each `@@ `, and a `@@` at a line's end."""
    check_type(text, str, "text")
    check_text(separator, "the separator")
    try:
        restored, _ = restore_block(text.encode(), separator)
        return restored.decode()
    except UnicodeError as error:
        raise BpeError(f"not valid text: {error}") from error


class _RestoringHandler:
    """Restores each block, and writes it. It needs no kernel object of its own."""

    def __init__(self, separator: str, write: Write) -> None:
        self._separator = separator
        self._output = JoinedOutput(write)

    def start_stream(self, stream: Stream) -> Iterator[Block]:
        self._output.start_input()
        return blocks(stream, separator=self._separator)

    def process(self, kernel: None, block: Block) -> tuple[bytes, int]:
        return restore_block(block.data, self._separator)

    def take(self, block: Block, result: bytes) -> None:
        self._output.write(result)


def restore_files(
    inputs: Inputs, write: Write, separator: str, encoding: str | None, field: str | None = None
) -> None:
    """Write the restored text of files, folders or globs, one after another."""
    streams = as_text(open_each(expand(inputs), encoding), field)
    with ThreadPool(threads=1, new_kernel=lambda: None) as pool:
        run_blocks(_RestoringHandler(separator, write), streams, pool, ignore_progress)


def looks_segmented(head: bytes, separator: str) -> bool:
    """Whether a text that starts with these bytes is full of cuts.

    A cut has a letter on each side, so the `@@` of a diff, which stands alone, is not one.
    """
    if not separator:
        return False
    letter = rb"[^ \r\n]"
    cuts = re.findall(letter + re.escape(separator.encode()) + b" " + letter, head)
    return _MOST_SPACES_PER_CUT * len(cuts) > head.count(b" ")
