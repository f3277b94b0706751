"""The kernels in Python: the definition of what the native ones do.

This is all of byte-pair encoding. To *learn*, join the most frequent pair of neighbouring symbols,
over and over. To *apply*, make the same merges in a new word.

>>> import collections, itertools
>>> def merge(word, pair):  # a word is its symbols, each between spaces: " l  o  w "
...     return word.replace(" %s  %s " % pair, " %s%s " % pair)
>>> def learn(words, limit):
...     for _ in range(limit):
...         pairs = collections.Counter()
...         for word, count in words.items():
...             for pair in itertools.pairwise(word.split()):
...                 pairs[pair] += count
...         best = max(pairs, key=lambda pair: (pairs[pair], pair))
...         words = {merge(word, best): count for word, count in words.items()}
...         yield best
>>> merges = list(learn({" l  o  w ": 5, " l  o  t ": 2, " o  w  l ": 1}, limit=2))
>>> merges
[('l', 'o'), ('lo', 'w')]
>>> word = " s  l  o  w "
>>> for pair in merges:
...     word = merge(word, pair)
>>> word.split()
['s', 'low']

That recounts every word for every merge, and tries every merge on every word. The modules here get
the same results without doing so. Read them in this order:

count    reduces a text to its distinct words and their counts
learn    learns merges, and updates only the counts that each one changes
encode   applies merges to one word, by looking up the pairs that it has
segment  applies them to a text, and remembers the words that it has seen

For tokenisers with ids, `scan` finds words, `ids` merges one, `id_encoder` runs both on documents,
`document_counter` counts their words, `recover` finds the merges of ranked tokens, and `recount`
follows a text while tokens are pruned. Few commands need these, so they are imported late.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bpelab.kernels import protocols
from bpelab.kernels.python.count import Counter, rank_words
from bpelab.kernels.python.learn import Learner
from bpelab.kernels.python.segment import Segmenter, restore_block

if TYPE_CHECKING:
    from array import array

    from bpelab.kernels.id_rules import IdRules
    from bpelab.kernels.text_rules import TextRules

__all__ = [
    "Counter",
    "DocumentCounter",
    "IdEncoder",
    "Learner",
    "Recounter",
    "Segmenter",
    "clean_ranks",
    "count_line_feeds",
    "format_ids",
    "is_utf8",
    "pack_ids",
    "rank_words",
    "recover_merges",
    "restore_block",
    "scan_words",
]


def count_line_feeds(block: bytes, /) -> int:
    """Return the number of line feeds."""
    return block.count(b"\n")


def is_utf8(block: bytes, /) -> bool:
    """Return whether the block is valid UTF-8."""
    try:
        block.decode()
    except UnicodeDecodeError:
        return False
    return True


def scan_words(scanner: str, text: str, /) -> list[str]:
    """Return the matches of a well-known pattern."""
    from bpelab.kernels.python.scan import scan

    return scan(scanner, text)


def recover_merges(tokens: Sequence[str], /) -> tuple[list[protocols.Pair], int]:
    """Return the merges of ranked tokens, and how many have none."""
    from bpelab.kernels.python import recover

    return recover.recover_merges(tokens)


def clean_ranks(data: bytes, longest_token: int, /) -> dict[str, int] | None:
    """Return each token's rank, unless the file has an oddity."""
    from bpelab.kernels.python import rank_file

    return rank_file.clean_ranks(data, longest_token)


def DocumentCounter(rules: "TextRules", /) -> protocols.DocumentCounter:
    """Make an empty counter for a tokeniser with ids."""
    from bpelab.kernels.python import document_counter

    return document_counter.DocumentCounter(rules)


def IdEncoder(rules: "IdRules", /) -> protocols.IdEncoder:
    """Make an encoder for a model with ids."""
    from bpelab.kernels.python import id_encoder

    return id_encoder.IdEncoder(rules)


def Recounter(rules: "IdRules", /) -> protocols.Recounter:
    """Make a recounter for a model with ids."""
    from bpelab.kernels.python import recount

    return recount.Recounter(rules)


def format_ids(ids: "array[int]", ends: "array[int]", /) -> bytes:
    """Return a line for each document, with spaces between its ids."""
    from bpelab.kernels.python import id_encoder

    return id_encoder.format_ids(ids, ends)


def pack_ids(ids: "array[int]", item_bytes: int, /) -> bytes:
    """Return the ids as little-endian numbers of this size."""
    from bpelab.kernels.python import id_encoder

    return id_encoder.pack_ids(ids, item_bytes)
