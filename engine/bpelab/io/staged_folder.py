"""Writing many files into a folder, so that either all of them arrive or none does.

The files are written one at a time into a hidden draft folder, and moved out of it at the end.
"""

import fcntl
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from bpelab.errors import BpeError, os_errors
from bpelab.io.atomic import Write, writing

_DRAFT_PREFIX = ".bpelab-draft-"
_DRAFT_NAME = re.compile(re.escape(_DRAFT_PREFIX) + "[0-9a-f]{8}")
_OLD = ".old"  # in a draft folder: the files that are being replaced or removed


class StagedFolder:
    """New files for a folder. The folder's own files stay as they are until `commit`."""

    def __init__(self, folder: str, draft: str) -> None:
        self._folder = folder
        self._draft = draft
        self.names: list[str] = []  # of the new files, in the order of writing

    def path(self, name: str) -> str:
        """Return where a new file is until it is committed."""
        return os.path.join(self._draft, name)

    @contextmanager
    def writing(self, name: str) -> Iterator[Write]:
        """Open a new file, and give a function that writes to it."""
        try:
            with writing(self.path(name)) as write:
                yield write
        except BpeError as error:
            if error.file != self.path(name):
                raise
            raise BpeError(error.reason, os.path.join(self._folder, name)) from error
        self.names.append(name)

    def write_text(self, name: str, text: str) -> None:
        """Write a new file as UTF-8."""
        with self.writing(name) as write:
            write(text.encode())

    def _prepare_to_replace(self, name: str) -> None:
        """Give a new file the permissions of the old one, and see that it is on the disk."""
        old = os.path.join(self._folder, name)
        if not os.path.isfile(old):
            return
        with os_errors("write", old), open(self.path(name), "rb") as file:
            os.fsync(file.fileno())
            with suppress(PermissionError):  # some shared disks have no modes
                shutil.copymode(old, self.path(name))

    def commit(self, removing: Iterable[str] = ()) -> None:
        """Move the new files in, and remove the named old ones. A failure undoes every move."""
        for name in self.names:
            self._prepare_to_replace(name)
        old_files = self.path(_OLD)
        moves = []
        for name in [*removing, *self.names]:
            if os.path.lexists(target := os.path.join(self._folder, name)):
                moves.append((target, os.path.join(old_files, name)))
        moves += [(self.path(name), os.path.join(self._folder, name)) for name in self.names]
        begun = []
        try:
            with os_errors("write", self._folder):
                os.mkdir(old_files)
                for source, destination in moves:
                    begun.append((source, destination))
                    os.rename(source, destination)
        except BaseException:
            for source, destination in reversed(begun):
                if not os.path.lexists(source):
                    os.rename(destination, source)
            raise
        shutil.rmtree(old_files, ignore_errors=True)


def _discard(draft: str) -> None:
    """Remove a draft folder, unless it holds the only copy of a file that was being replaced."""
    old_files = os.path.join(draft, _OLD)
    if not (os.path.isdir(old_files) and os.listdir(old_files)):
        shutil.rmtree(draft, ignore_errors=True)


def _lock(folder: str, stack: ExitStack) -> bool:
    """Keep other writers out until `stack` closes. Return False if the disk has no such locks."""
    descriptor = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise BpeError("another export is writing to this folder", folder) from None
    except OSError:
        return False
    return True


def _remove_if_empty(folder: str) -> None:
    with suppress(OSError):
        os.rmdir(folder)


def _make_folders(folder: str, stack: ExitStack) -> None:
    """Make the folder and its missing parents. `stack` removes those that stay empty."""
    if os.path.isdir(folder):
        return
    _make_folders(os.path.dirname(folder), stack)
    os.mkdir(folder)
    stack.callback(_remove_if_empty, folder)


@contextmanager
def staging(folder: str) -> Iterator[StagedFolder]:
    """Stage files for a folder, which is made if need be. Without a commit, no trace is left."""
    folder = os.path.abspath(folder)
    with ExitStack() as stack:
        with os_errors("write", folder):
            _make_folders(folder, stack)
            if _lock(folder, stack):
                # With the lock held, any draft is one that a killed process left behind.
                for name in filter(_DRAFT_NAME.fullmatch, os.listdir(folder)):
                    _discard(os.path.join(folder, name))
            draft = os.path.join(folder, _DRAFT_PREFIX + os.urandom(4).hex())
            stack.callback(_discard, draft)
            os.mkdir(draft)
        yield StagedFolder(folder, draft)
