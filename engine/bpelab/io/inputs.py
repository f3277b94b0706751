"""The files that make up a corpus: folders, globs, and the parts of a large file."""

import os
import re
import stat
from collections.abc import Callable, Iterable
from itertools import pairwise

from bpelab.errors import BpeError, os_errors
from bpelab.io.folders import files_under, matches_of
from bpelab.io.stream import (
    CHUNK,
    STDIN,
    Path,
    Progress,
    Span,
    name_of,
    open_stream,
    status_of,
)
from bpelab.support.arguments import file_name, wrong_type

Inputs = Path | Iterable[Path]


def listed(inputs: Inputs) -> list[str]:
    """The paths as they were given: one, or any number."""
    if isinstance(inputs, str | bytes | os.PathLike):
        return [file_name(inputs)]
    if not isinstance(inputs, Iterable):
        raise wrong_type("inputs", "a path or a list of paths", inputs)
    return [file_name(path) for path in inputs]


def expand(inputs: Inputs) -> list[str]:
    """Files in order: a folder or a glob gives its files sorted by name, hidden ones left out."""
    files: list[str] = []
    for path in listed(inputs):
        is_glob = not os.path.lexists(path) and re.search(r"[*?[]", path)
        matches = matches_of(path) if is_glob else [path]
        found = [file for match in matches for file in files_under(match)]
        if not found:
            raise BpeError("the folder is empty" if os.path.isdir(path) else "no such file", path)
        files += dict.fromkeys(found)
    return files


def total_size(files: Iterable[str]) -> int | None:
    """The files' bytes, unless one is a pipe. A missing file is reported here, before any work."""
    total: int | None = 0
    for file in files:
        status = status_of(file)
        is_file = stat.S_ISREG(status.st_mode)
        total = total + status.st_size if is_file and total is not None else None
    return total


def measured(inputs: Inputs, progress: Progress | None) -> tuple[list[str], Callable[[int], None]]:
    """The files, and a function that tells `progress` how many of their bytes are read."""
    total = total_size(files := expand(inputs))
    return files, lambda done: progress(done, total) if progress else None


def spans(path: str, size: int, encoding: str | None) -> list[str | Span]:
    """A large plain file as runs of whole lines of about `size` bytes; any other file whole."""
    with open_stream(path, encoding) as stream:
        stream.peek(1)
        total = stream.size or 0
        if stream.compression or stream.encoding != "utf-8" or total <= size:
            return [path]
    starts = [0]
    with os_errors("read", path), open(path, "rb") as file:
        while starts[-1] < total:
            file.seek(min(total, starts[-1] + size))
            while (line := file.readline(CHUNK)) and not line.endswith(b"\n"):
                pass
            starts.append(file.tell())
    return [Span(path, start, end) for start, end in pairwise(starts)]


def require_files(files: list[str], purpose: str) -> list[str]:
    """The files' absolute paths, for work that must be able to open them again."""
    for file in files:
        if (
            file == STDIN
            or total_size([file]) is None
            or file.startswith(("/dev/fd/", "/dev/stdin"))
        ):
            raise BpeError(f"{purpose} needs files, named with -i, not a pipe", name_of(file))
    return [os.path.abspath(file) for file in files]
