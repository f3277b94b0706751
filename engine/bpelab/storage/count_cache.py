"""Word counts kept between runs, so that reopening a large corpus skips the count."""

import os
import struct
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress

from bpelab.errors import BpeError, warn
from bpelab.io.atomic import writing
from bpelab.storage.user_folders import make_private, newest_first, remove, set_aside, xdg_folder
from bpelab.words import WordCounts, packed

_MAGIC = b"bpelab counts 1" + sys.byteorder[0].encode()
_HEADER = struct.Struct("<16sQI")  # the magic, the words' length, a checksum of all that follows
_SMALLEST_CORPUS = 1 << 20  # a smaller one is counted as fast as it is looked up
_DEFAULT_LIMIT_MB = 1024


def _digest(data: bytes) -> str:
    from hashlib import sha256  # slow to import, and not needed for small corpora

    return sha256(_MAGIC + data).hexdigest()


def files_key(paths: Iterable[str], how: object) -> str | None:
    """It changes when a file does: even an edit that puts the old time back moves the ctime."""
    try:
        found = [(path, os.stat(path)) for path in paths]
    except (OSError, ValueError):
        return None
    if sum(status.st_size for _, status in found) < _SMALLEST_CORPUS:
        return None
    facts = [(path, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in found]
    return _digest(ascii((facts, how)).encode())


def words_key(words: WordCounts) -> str:
    return _digest(b"".join(packed(words)))


class CountCache:
    """The least recently used entries go once BPELAB_CACHE_MB is passed; 0 turns it off."""

    def __init__(self) -> None:
        self.folder = xdg_folder("XDG_CACHE_HOME", "~/.cache")
        limit = os.environ.get("BPELAB_CACHE_MB") or str(_DEFAULT_LIMIT_MB)
        if not (limit.isascii() and limit.isdigit()):
            raise BpeError(f"BPELAB_CACHE_MB is {limit!r}; it should be a whole number")
        self.limit = int(limit) << 20

    def _path(self, key: str) -> str:
        return os.path.join(self.folder, f"{os.path.basename(key)}.counts")

    def entries(self) -> list[tuple[str, os.stat_result]]:
        return newest_first(self.folder, ".counts") + newest_first(self.folder, ".counts.damaged")

    def get(self, key: str) -> WordCounts | None:
        if not self.limit:
            return None
        try:
            with open(self._path(key), "rb") as file:
                header, body = file.read(_HEADER.size), file.read()
        except (OSError, ValueError):
            return None
        magic, length, checksum = _HEADER.unpack(header.ljust(_HEADER.size))
        words, counts = body[:length], body[length:]
        if (magic, checksum, len(counts)) != (_MAGIC, zlib.crc32(body), 8 * words.count(b"\n")):
            set_aside(self._path(key), "these cached counts are damaged, so the text is recounted")
            return None
        with suppress(OSError):
            os.utime(self._path(key))
        return WordCounts(words, counts)

    def put(self, key: str, words: WordCounts) -> None:
        body = b"".join(packed(words))
        if len(body) + _HEADER.size > self.limit:
            return
        try:
            make_private(self.folder)
            with writing(self._path(key), private=True) as write:
                write(_HEADER.pack(_MAGIC, len(packed(words)[0]), zlib.crc32(body)) + body)
        except BpeError as error:
            warn(f"the counts aren't cached: {error}")
        used = 0
        for path, status in self.entries():
            if (used := used + status.st_size) > self.limit:
                remove(path)

    def clear(self) -> None:
        for path, _ in self.entries():
            remove(path)
