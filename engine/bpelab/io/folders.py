"""Listing folders and globs, in a way that symbolic links can't make endless."""

import os
from collections import Counter
from collections.abc import Iterator

from bpelab.errors import BpeError, os_errors

# Links may repeat a folder on purpose, but nested pairs of them double the listing at each level.
MAX_VISITS = 100

_FolderId = tuple[int, int]  # device and inode


def _entries(folder: str, skip_unreadable: bool) -> list[str]:
    """List the paths in a folder, by name and without the hidden ones."""
    try:
        with os_errors("read", folder):
            names = os.listdir(folder)
    except BpeError:
        if not skip_unreadable:
            raise
        return []
    return [os.path.join(folder, name) for name in sorted(names) if not name.startswith(".")]


def files_under(top: str, skip_unreadable: bool = False) -> Iterator[str]:
    """Yield the files in a folder and its subfolders, by name and without the hidden ones."""
    visits: Counter[_FolderId] = Counter()
    # Each path that is still to be looked at, last first, with the folders that lead to it.
    pending: list[tuple[str, tuple[_FolderId, ...]]] = [(top, ())]
    while pending:
        path, ancestors = pending.pop()
        if not os.path.isdir(path):
            yield path
            continue
        with os_errors("read", path):
            status = os.stat(path)
        folder = status.st_dev, status.st_ino
        if folder in ancestors:
            raise BpeError("symbolic links make a loop here: this folder is inside itself", path)
        visits[folder] += 1
        if visits[folder] > MAX_VISITS:
            raise BpeError(f"symbolic links lead to this folder over {MAX_VISITS} times", path)
        trail = (*ancestors, folder)
        pending += [(entry, trail) for entry in reversed(_entries(path, skip_unreadable))]


def matches_of(pattern: str) -> list[str]:
    """List the paths that match a glob, sorted. `**` stands for any depth of folders."""
    import glob

    # `glob` follows links without looking for loops, so what `**` covers is walked here first.
    parts = pattern.split("/")
    for place, part in enumerate(parts):
        if part != "**":
            continue
        start = "".join(f"{earlier}/" for earlier in parts[:place]) or os.curdir
        for folder in glob.glob(start, recursive=True):
            for _ in files_under(folder, skip_unreadable=True):
                pass
    try:
        return sorted(glob.glob(pattern, recursive=True))
    except RecursionError as error:
        raise BpeError("the folders are nested too deeply for a glob", pattern) from error
