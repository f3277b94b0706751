"""Keeping `TextCounts` in the count cache, which holds word lists.

The figures go before the words, as entries such as `added 50256`. No counted word holds a space.
"""

from collections import Counter
from hashlib import sha256

from bpelab.corpus.text_counts import TextCounts
from bpelab.kernels.rules import COUNT_BYTES, pack, unpack
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.storage.count_cache import CountCache
from bpelab.version import __version__
from bpelab.words import WordCounts, packed

_FIGURES = TextCounts._fields[2:]  # all but the words and the added tokens


def reading_key(files_key: str, reading: WordReading) -> str:
    """Return the cache key for files under a reading, given the key for the files."""
    return sha256(ascii((files_key, reading, _FIGURES, __version__)).encode()).hexdigest()


def put_text_counts(cache: CountCache, key: str, counts: TextCounts) -> None:
    """Keep the counts, if they fit."""
    entries = {f"added {number}": count for number, count in counts.added.items()}
    entries |= {f"figure {name}": getattr(counts, name) for name in _FIGURES}
    names, numbers = pack(entries)
    words, word_counts = packed(counts.words)
    cache.put(key, WordCounts(names + words, numbers + word_counts))


def get_text_counts(cache: CountCache, key: str) -> TextCounts | None:
    """Return the counts for a key, or None if they are missing or damaged."""
    stored = cache.get(key)
    if stored is None:
        return None
    text, numbers = packed(stored)
    text_start = text.index(b"\n", text.rindex(b" ")) + 1
    numbers_start = COUNT_BYTES * text.count(b"\n", 0, text_start)
    entries = dict(unpack(text[:text_start], numbers[:numbers_start]))
    figures = [entries.pop(f"figure {name}") for name in _FIGURES]
    added = Counter({int(name.split()[1]): count for name, count in entries.items()})
    return TextCounts(WordCounts(text[text_start:], numbers[numbers_start:]), added, *figures)
