"""Writing a merge table in any format that can carry it."""

from bpelab.codes import Codes
from bpelab.errors import BpeError, warn
from bpelab.formats.merge_list_writer import as_learned
from bpelab.formats.registry import CODES_FORMATS, FORMAT_BY_NAME, Writer
from bpelab.io.atomic import write_text
from bpelab.io.stream import Path
from bpelab.schemes.base import Task
from bpelab.support.display import enumerated
from bpelab.tokenizer import Tokenizer

TABLE_FORMATS = tuple(format.name for format in CODES_FORMATS if format.writer)


def _writer_for(format: str | None) -> Writer:
    if format is None:
        return as_learned
    writer = FORMAT_BY_NAME[format].load_writer() if format in TABLE_FORMATS else None
    if writer is None:
        raise BpeError(f"a merge table can be written as {', '.join(TABLE_FORMATS)}; not {format}")
    return writer


def render_codes(codes: Codes, format: str | None = None, characters: str = "") -> str:
    """Return the codes' text in a format, with a warning for whatever the format can't carry."""
    tokenizer = Tokenizer.of(codes)
    tokenizer.require(Task.WRITE)
    write = _writer_for(format)
    if steps := tokenizer.scheme.skipped_steps:
        warn(f"only the merges are written, without the tokenizer's {enumerated(steps)}")
    return write(codes, characters)


def write_codes(codes: Codes, path: Path, format: str | None = None) -> None:
    """Write a merge table atomically, by default as `learn-bpe` does.

    `format` may be "subword-nmt", "textbook", "fastbpe" or "huggingface".
    """
    write_text(path, render_codes(codes, format))
