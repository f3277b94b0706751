"""Undoing segmentation."""

import re

from bpelab import kernels
from bpelab.codes import SEPARATOR
from bpelab.corpus.blocks import BadBlock, blocks
from bpelab.errors import BpeError
from bpelab.io.atomic import Write
from bpelab.io.inputs import Inputs, expand
from bpelab.io.stream import open_stream
from bpelab.support.arguments import check_text, check_type


def restore_block(block: bytes, separator: str) -> tuple[bytes, int]:
    if not separator:
        raise BpeError("text that was segmented with an empty separator cannot be restored")
    return kernels.active().restore_block(block, separator)


def restore(text: str, separator: str = SEPARATOR) -> str:
    """Join the units again: remove each `@@ `, and a `@@` at a line's end."""
    check_type(text, str, "text")
    check_text(separator, "the separator")
    try:
        return restore_block(text.encode(), separator)[0].decode()
    except UnicodeError as error:
        raise BpeError(f"not valid text: {error}") from error


def restore_files(inputs: Inputs, write: Write, separator: str, encoding: str | None) -> None:
    is_line_open = False
    for file in expand(inputs):
        with open_stream(file, encoding) as stream:
            if is_line_open:
                write(b"\n")
            is_line_open, lines = False, 0
            for block in blocks(stream, separator=separator):
                try:
                    restored, line_feeds = restore_block(block.data, separator)
                except ValueError:
                    raise BadBlock(block).explain(stream, lines) from None
                write(restored)
                lines, is_line_open = lines + line_feeds, not block.data.endswith(b"\n")


def looks_segmented(head: bytes, separator: str) -> bool:
    """Whether a text that starts with these bytes is full of cuts. A diff's `@@` stands alone."""
    mark = separator.encode()
    cuts = len(re.findall(rb"[^ \r\n]" + re.escape(mark) + rb" [^ \r\n]", head)) if mark else 0
    return cuts > 0 and 100 * cuts > head.count(b" ")
