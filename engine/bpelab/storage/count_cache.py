"""Word counts kept between runs, so that reopening a large corpus skips the count."""

import os
import struct
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from bpelab.errors import BpeError, warn
from bpelab.io.atomic import writing
from bpelab.io.stamps import stamp_of
from bpelab.kernels.rules import COUNT_BYTES
from bpelab.storage.user_folders import make_private, newest_first, remove, set_aside, xdg_folder
from bpelab.words import WordCounts, packed

if TYPE_CHECKING:
    from bpelab.corpus.counting import ReadOptions

_MAGIC = b"bpelab counts 1" + sys.byteorder[0].encode()
_HEADER = struct.Struct("<16sQI")  # the magic, the words' length, a checksum of all that follows
_SMALLEST_CORPUS_BYTES = 1 << 20  # a smaller one is counted as fast as it is looked up
_DEFAULT_LIMIT_MB = 1024


def _digest(data: bytes) -> str:
    from hashlib import sha256  # slow to import, and not needed for small corpora

    return sha256(_MAGIC + data).hexdigest()


def files_key(paths: Iterable[str], how: "tuple[bool, ReadOptions]") -> str | None:
    """Return a cache key for these files, or None if one is missing or they are too small to cache.

    `how` says whether they are lists of word counts, and how they are read. The key changes
    whenever that does, or a file does.
    """
    files = []
    total_bytes = 0
    for path in paths:
        stamp = stamp_of(path)
        if stamp is None:
            return None
        files.append((path, stamp.inode, stamp.size, stamp.mtime, stamp.ctime))
        total_bytes += stamp.size
    if total_bytes < _SMALLEST_CORPUS_BYTES:
        return None
    is_word_list, options = how
    return _digest(ascii((files, is_word_list, options.fingerprint())).encode())


def words_key(words: WordCounts) -> str:
    """Return a cache key made from the counts themselves, for text that came through a pipe."""
    return _digest(b"".join(packed(words)))


class CountCache:
    """Word counts in the user's cache folder, one file for each key.

    The least recently used entries go once BPELAB_CACHE_MB is passed; 0 turns the cache off.
    """

    def __init__(self) -> None:
        self.folder = xdg_folder("XDG_CACHE_HOME", "~/.cache")
        limit = os.environ.get("BPELAB_CACHE_MB") or str(_DEFAULT_LIMIT_MB)
        if not (limit.isascii() and limit.isdigit()):
            raise BpeError(f"BPELAB_CACHE_MB is {limit!r}; it should be a whole number")
        self.limit = int(limit) << 20

    def _path(self, key: str) -> str:
        return os.path.join(self.folder, f"{os.path.basename(key)}.counts")

    def entries(self) -> list[tuple[str, os.stat_result]]:
        """List the cache's files: the sound ones, newest first, and then the damaged ones."""
        return newest_first(self.folder, ".counts") + newest_first(self.folder, ".counts.damaged")

    def get(self, key: str) -> WordCounts | None:
        """Return the counts for a key, or None if they are missing or damaged."""
        if not self.limit:
            return None
        try:
            with open(self._path(key), "rb") as file:
                header = file.read(_HEADER.size)
                body = file.read()
        except (OSError, ValueError):
            return None
        magic, words_length, checksum = _HEADER.unpack(header.ljust(_HEADER.size))
        words = body[:words_length]
        counts = body[words_length:]
        has_all_counts = len(counts) == COUNT_BYTES * words.count(b"\n")
        if magic != _MAGIC or checksum != zlib.crc32(body) or not has_all_counts:
            set_aside(self._path(key), "these cached counts are damaged, so the text is recounted")
            return None
        with suppress(OSError):
            os.utime(self._path(key))  # marks it as recently used
        return WordCounts(words, counts)

    def put(self, key: str, words: WordCounts) -> None:
        """Keep the counts if they fit, and remove the oldest entries beyond the limit."""
        text, counts = packed(words)
        body = text + counts
        if len(body) + _HEADER.size > self.limit:
            return
        try:
            make_private(self.folder)
            with writing(self._path(key), private=True) as write:
                write(_HEADER.pack(_MAGIC, len(text), zlib.crc32(body)) + body)
        except BpeError as error:
            warn(f"the counts aren't cached: {error}")
        used = 0
        for path, status in self.entries():
            used += status.st_size
            if used > self.limit:
                remove(path)

    def clear(self) -> None:
        """Remove every entry."""
        for path, _ in self.entries():
            remove(path)
