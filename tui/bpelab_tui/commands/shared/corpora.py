"""A corpus for the commands that only report on it."""

import argparse

from bpelab.errors import warn
from bpelab.formats.sniff import Kind, sniff_corpus, wrong_kind
from bpelab.io.inputs import expand
from bpelab.io.stream import open_stream
from bpelab.schemes.base import Task
from bpelab.tokenizer import Tokenizer
from bpelab.words import WordCounts
from bpelab.workbench.corpus_loader import CorpusLoader, refuse_vocabulary


def read_corpus(path: str | None, options: argparse.Namespace) -> WordCounts | None:
    """Count running text, segmented text or a word-count list, as the workbench does."""
    if path is None:
        return None
    files = expand(path)
    with open_stream(files[0], options.encoding) as stream:
        kind = sniff_corpus(stream, options.separator, options.field, is_corpus=True)
        if kind not in (Kind.TEXT, Kind.COUNTS, Kind.EMPTY, Kind.UNITS):
            raise wrong_kind(kind, "a corpus", stream.name)
        refuse_vocabulary(stream, kind, options.separator)
        loader = CorpusLoader(separator=options.separator)
        paths = files if len(files) > 1 else []
        is_list = kind is Kind.COUNTS
        return loader.load(path, stream, paths, is_list, options.encoding, options.field).words


def usable_with(path: str | None, *tokenizers: Tokenizer) -> str | None:
    """Return the corpus's path, or None if a table is not one that `apply-bpe` can apply."""
    if path and not all(tokenizer.can(Task.APPLY) for tokenizer in tokenizers):
        warn(
            "the corpus is left out: diff compares only the merges of byte-level and SentencePiece "
            "tokenizers, and `bpelab compare` shows how they cut a text"
        )
        return None
    return path
