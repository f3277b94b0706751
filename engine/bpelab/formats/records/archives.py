"""The files in a zip or tar archive. Nothing is unpacked to disk under its own name."""

import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from bpelab.errors import BpeError, warn
from bpelab.io.derived import ChunkFile, InnerStream, seekable
from bpelab.io.stream import CHUNK, Stream

_HIDDEN = r"(?:^|/)(?:\.[^./]|__MACOSX/)"
_OFFICE_MEMBERS = ("[Content_Types].xml", "META-INF/manifest.xml")
_ENCRYPTED_FLAG = 1

Member = tuple[str, Callable[[], IO[bytes] | None]]  # its name, and how to open it


class _TarEnd(Exception):
    """Nothing that follows the end of a tar archive is another archive."""


@contextmanager
def _archive_errors(kind: str | None, file: str) -> Iterator[None]:
    try:
        yield
    except (BpeError, MemoryError):
        raise
    except Exception as error:  # each method of compression has error types of its own
        raise BpeError(f"the {kind} archive is cut off or damaged ({error})", file) from error


def _zip_members(stream: Stream) -> Iterator[Member]:
    import zipfile

    with seekable(stream) as file, zipfile.ZipFile(file) as archive:
        if any(name in _OFFICE_MEMBERS for name in archive.namelist()):
            raise BpeError("this is an Office document, not text: save it as text", stream.name)
        for entry in archive.infolist():
            if entry.flag_bits & _ENCRYPTED_FLAG:
                raise BpeError("the zip archive has a password: unpack it first", stream.name)
            if stat.S_ISLNK(entry.external_attr >> 16):
                warn(f"left out {stream.name}/{entry.filename}: it is a link")
            elif not entry.is_dir():
                yield entry.filename, partial(archive.open, entry)


def _tar_members(stream: Stream) -> Iterator[Member]:
    """Yield the files of a tar archive, and of any that `cat` has put after it."""
    import tarfile

    is_after_end = False

    class StrictEntry(tarfile.TarInfo):
        """An entry whose damaged header is an error. tarfile would take it for the end."""

        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> "StrictEntry":
            nonlocal is_after_end
            try:
                entry = super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                fault = type(error).__name__
                if fault == "EOFHeaderError":  # the mark of a whole archive's end
                    is_after_end = True
                    raise
                if not is_after_end:
                    raise tarfile.ReadError(str(error)) from error
                if fault not in ("EmptyHeaderError", "TruncatedHeaderError"):
                    warn(f"{stream.name}: left out what follows the end of the tar archive")
                raise _TarEnd from error
            is_after_end = False
            return entry

    file = ChunkFile(iter(stream.read, b""))
    with (
        suppress(_TarEnd),
        tarfile.open(fileobj=file, mode="r|", tarinfo=StrictEntry, ignore_zeros=True) as archive,
    ):
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it lists all that it passed
            if entry.isfile():
                yield entry.name, partial(archive.extractfile, entry)
            elif entry.issym() or entry.islnk():
                warn(f"left out {stream.name}/{entry.name}: it is a link")
    while stream.read():  # a compressed file's checksum is at its end
        pass


def _chunks_of(file: IO[bytes], kind: str | None, name: str) -> Iterator[bytes]:
    with _archive_errors(kind, name):
        yield from iter(lambda: file.read(CHUNK), b"")


def members(stream: Stream) -> Iterator[Stream]:
    """Yield a stream for each file in the archive, in the order stored, without the hidden ones.

    Each must be done with before the next is asked for.
    """
    kind = stream.container
    with _archive_errors(kind, stream.name):
        for path, open_member in _zip_members(stream) if kind == "zip" else _tar_members(stream):
            if re.search(_HIDDEN, path) or (file := open_member()) is None:
                continue
            name = f"{stream.name}/{path.removeprefix('./')}"
            with file:
                yield InnerStream(_chunks_of(file, kind, name), name, stream, stream.named_encoding)
