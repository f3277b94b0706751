"""Writing an output so that the old file stays whole until the new one is."""

import errno
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from bpelab.errors import os_errors
from bpelab.io.stream import Path
from bpelab.support.arguments import file_name

STDOUT = "-"

Write = Callable[[bytes], None]

_STANDARD_DESCRIPTORS = {STDOUT: 1, "/dev/stdout": 1, "/dev/stderr": 2}
_PRIVATE_MODE = 0o600
_DEFAULT_MODE = 0o666  # less the umask
_DRAFT_NAME_CHARACTERS = 50  # of the target's name, so that the draft's name is never too long


def _writer(descriptor: int, name: str) -> Write:
    """Return a function that writes all of its bytes, even to a non-blocking descriptor."""

    def write(data: bytes) -> None:
        rest = memoryview(data)
        with os_errors("write", name):
            while rest:
                try:
                    rest = rest[os.write(descriptor, rest) :]
                except BlockingIOError:
                    import select

                    select.select([], [descriptor], [])

    return write


class DraftWriter:
    """The `Write` for a new file that nobody reads yet, so that its start can still be changed."""

    def __init__(self, descriptor: int, name: str) -> None:
        self.size = 0
        self._descriptor = descriptor
        self._write = _writer(descriptor, name)

    def __call__(self, data: bytes) -> None:
        """Add to the file's end."""
        self._write(data)
        self.size += len(data)

    def replace_start(self, data: bytes) -> None:
        """Write over the file's first bytes."""
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        self._write(data)
        os.lseek(self._descriptor, 0, os.SEEK_END)


def inherited_descriptor(path: str) -> int | None:
    """Return the open descriptor that a name such as "-" or /dev/stdout stands for, if it is one.

    Opening these names anew would truncate a file that the shell has opened for appending.
    """
    numbered = re.fullmatch(r"(?:/dev|/proc/self)/fd/(\d+)", path)
    if numbered:
        return int(numbered[1])
    return _STANDARD_DESCRIPTORS.get(path)


class _Draft:
    """The new file, beside the target that it will replace.

    Where the system allows, it has no name until it is whole, so not even a kill leaves it behind.
    """

    def __init__(self, target: str, mode: int) -> None:
        folder, name = os.path.split(target)
        self.path = os.path.join(
            folder, f".{name[:_DRAFT_NAME_CHARACTERS]}.{os.urandom(4).hex()}.tmp"
        )
        self.is_named = False
        if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
            with suppress(OSError):
                self.descriptor = os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
                return
        self.descriptor = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        self.is_named = True

    def replace(self, target: str, old: os.stat_result | None) -> None:
        """Take the target's place, with the owner and permissions of the `old` file if any."""
        if old:
            with suppress(OSError):
                os.fchown(self.descriptor, -1, old.st_gid)
                os.fchown(self.descriptor, old.st_uid, -1)
            with suppress(PermissionError):  # some shared disks have no modes
                os.fchmod(self.descriptor, stat.S_IMODE(old.st_mode))
        if old or self.is_named:  # a network disk may only now say that it is full
            os.fsync(self.descriptor)
        if not self.is_named:
            # The descriptor's only use here is to make Python call linkat, which follows links.
            os.link(f"/proc/self/fd/{self.descriptor}", self.path, src_dir_fd=self.descriptor)
            self.is_named = True
        os.replace(self.path, target)
        self.is_named = False

    def close(self) -> None:
        """Close the draft, and remove it unless it has replaced the target."""
        os.close(self.descriptor)
        if self.is_named:
            with suppress(OSError):
                os.unlink(self.path)


@contextmanager
def writing(path: Path, private: bool = False) -> Iterator[Write]:
    """Open an output, and give a function that writes to it without buffering.

    A file is replaced when the block ends without an error, and keeps its permissions. A symlink is
    followed. "-", a FIFO or a device is written as it goes.
    """
    name = file_name(path)
    if (inherited := inherited_descriptor(name)) is not None:
        yield _writer(inherited, "standard output" if name == STDOUT else name)
        return
    with os_errors("write", name):
        if name.endswith(os.sep):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        old = os.stat(name) if os.path.exists(name) else None
        if old and not os.access(name, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        is_special = old is not None and not stat.S_ISREG(old.st_mode)
        target = os.path.realpath(name)
        mode = _PRIVATE_MODE if private or old else _DEFAULT_MODE  # the old mode is set at the end
        draft = None if is_special else _Draft(target, mode)
        descriptor = draft.descriptor if draft else os.open(name, os.O_WRONLY)
    try:
        yield DraftWriter(descriptor, name) if draft else _writer(descriptor, name)
        if draft:
            with os_errors("write", name):
                draft.replace(target, old)
    finally:
        if draft:
            draft.close()
        else:
            os.close(descriptor)


def write_text(path: Path, text: str, private: bool = False) -> None:
    """Write text as UTF-8, and replace the old file only once that is done."""
    with writing(path, private) as write:
        write(text.encode())
