"""Refusing an output that would replace an input, or another output.

Files are compared by what they are and not by name, so links and redirections are seen through.
Only regular files count: a terminal, a pipe or /dev/null can be read and written at once.
"""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bpelab.errors import BpeError
from bpelab.io.atomic import STDOUT, inherited_descriptor
from bpelab.io.inputs import expand, is_container
from bpelab.io.stream import STDIN, Path, name_of, status_of


class _FileId(NamedTuple):
    """What all the names of one file have in common."""

    device: int
    inode: int


def _id_of(status: os.stat_result) -> _FileId | None:
    return _FileId(status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _input_id(path: Path) -> _FileId | None:
    try:
        return _id_of(status_of(path))
    except BpeError:
        return None


def _output_id(path: str) -> _FileId | None:
    descriptor = inherited_descriptor(path)
    try:
        return _id_of(os.stat(path if descriptor is None else descriptor))
    except OSError:
        return None


def _output_name(path: str) -> str:
    return "standard output" if path == STDOUT else path


def _files_of(inputs: Iterable[Path]) -> Iterator[str]:
    """Yield the inputs' files. An input that can't be listed is left for its reader to report."""
    for given in inputs:
        try:
            yield from expand(given)
        except BpeError:
            continue


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Raise BpeError if an output is one of the inputs, which are files, folders, globs or "-"."""
    existing = {_output_id(os.fspath(path)): os.fspath(path) for path in outputs}
    existing.pop(None, None)
    if not existing:
        return
    for file in _files_of(inputs):
        output = existing.get(_input_id(file))
        if output is None:
            continue
        is_same_name = file != STDIN and os.path.abspath(file) == os.path.abspath(output)
        alias = "" if is_same_name else f" ({name_of(file)})"
        reason = f"this file is an input{alias}, so the output must go elsewhere"
        raise BpeError(reason, _output_name(output))


def refuse_shared_outputs(outputs: Iterable[Path]) -> None:
    """Raise BpeError if two outputs lead to one file, so that the second would replace the first.

    Hard links may be shared, since each name gets a new file. So may "-", a FIFO or a device.
    """
    paths = [os.fspath(output) for output in outputs]
    descriptors = [path for path in paths if inherited_descriptor(path) is not None]
    redirected = {_output_id(path): path for path in descriptors}
    earlier: dict[str, str] = {}
    for path in paths:
        file = _output_id(path)
        if path in descriptors or (file is None and os.path.exists(path)):
            continue
        target = os.path.realpath(path)
        other = earlier.get(target) or (redirected.get(file) if file else None)
        if other is not None:
            alias = "" if other == path else f" (the other is {_output_name(other)})"
            raise BpeError(f"two outputs would be written to this file{alias}", path)
        earlier[target] = path


def _folder_entry(path: Path) -> tuple[str, str]:
    folder, name = os.path.split(path)
    return os.path.realpath(folder), name


def is_in_place(output: Path, inputs: Sequence[Path]) -> bool:
    """Whether the output is plainly meant to replace the input, as in `-i f -o f` or `-o f < f`.

    The file must be the only input, and be named itself: not through a link, folder or glob. An
    archive or a Parquet file is never meant, since text is no new version of it.
    """
    name = os.fspath(output)
    if len(inputs) != 1 or inherited_descriptor(name) is not None:
        return False
    if inputs[0] == STDIN:
        is_same = not os.path.islink(name) and _input_id(STDIN) == _output_id(name)
    else:
        is_same = _folder_entry(inputs[0]) == _folder_entry(name)
    return is_same and not is_container(name)
