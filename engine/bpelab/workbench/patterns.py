"""Giving a pattern to an open file of ranks, which doesn't say how text is split."""

from dataclasses import replace

from bpelab.errors import BpeError
from bpelab.formats.codes_files import read_table
from bpelab.formats.tokenizers.tiktoken import NEEDS_PATTERN
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.open_tokenizer import OpenTokenizer


def lacks_pattern(opened: OpenTokenizer) -> bool:
    """Whether the tokeniser would have ids if its file were read again with a pattern."""
    return opened.path is not None and Tokenizer.of(opened.codes).refusal == NEEDS_PATTERN


def with_pattern(opened: OpenTokenizer, pattern: str) -> OpenTokenizer:
    """Read the tokeniser's file again, with a pattern's name or a regular expression."""
    codes = read_table(opened.path or "", opened.read_as, pattern)
    if codes != opened.codes:
        raise BpeError("the file has changed since it was opened: open it again", opened.name)
    return replace(opened, codes=codes, pattern=pattern)
