"""Telling that a file has changed, without reading it."""

import os
from collections.abc import Iterable
from typing import NamedTuple


class Stamp(NamedTuple):
    """What the system knows of a file. An edit that puts the old time back still moves `ctime`."""

    inode: int
    size: int
    mtime: int
    ctime: int


Stamps = tuple[Stamp | None, ...]


def stamp_of(path: str) -> Stamp | None:
    """Return the file's stamp, or None if there is no such file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def stamps_of(paths: Iterable[str]) -> Stamps:
    """Return each file's stamp, in order."""
    return tuple(map(stamp_of, paths))
