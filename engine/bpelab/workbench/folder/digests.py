"""The SHA-256 digests of an export's inputs."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from bpelab.errors import os_errors
from bpelab.io.stream import CHUNK

Role = Literal["training", "held-out", "vocabulary", "codes"]


@dataclass(frozen=True)
class InputFile:
    """A file that the export was made from, as it is stored."""

    role: Role
    language: str  # empty for the codes
    path: str
    size: int
    digest: str


def digest_of(path: str, progress: Callable[[int, int], None] | None = None) -> str:
    """Return a file's digest, as `sha256sum` prints it."""
    digest = hashlib.sha256()
    with os_errors("read", path), open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        while chunk := file.read(CHUNK):
            digest.update(chunk)
            if progress:
                progress(file.tell(), size)
    return digest.hexdigest()


def input_file(
    role: Role, language: str, path: str, progress: Callable[[int, int], None] | None = None
) -> InputFile:
    """Measure and digest an input."""
    with os_errors("read", path):
        size = os.path.getsize(path)
    return InputFile(role, language, path, size, digest_of(path, progress))
