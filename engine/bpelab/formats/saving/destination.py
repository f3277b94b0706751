"""Where a tokeniser's files may go, and putting them there."""

import errno
import os
from collections.abc import Mapping

from bpelab.errors import BpeError, os_errors
from bpelab.formats.saving.forms import Form, names_folder
from bpelab.io.atomic import inherited_descriptor
from bpelab.io.staged_folder import staging


def _require_access(path: str, destination: str) -> None:
    with os_errors("write", destination):
        os.stat(path)
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def check_file(destination: str, form: Form) -> None:
    """Refuse a destination at which no file can be written."""
    if inherited_descriptor(destination) is not None:
        return
    if names_folder(destination):
        raise BpeError(f"this is a folder, and the form {form} is one file: name it", destination)
    if os.path.exists(destination):
        _require_access(destination, destination)
    if os.path.isfile(destination) or not os.path.exists(destination):
        _require_access(os.path.dirname(os.path.realpath(destination)) + os.sep, destination)


def check_folder(destination: str, form: Form) -> None:
    """Refuse a destination that is no folder, and can't become one."""
    if inherited_descriptor(destination) is not None:
        raise BpeError(f"the form {form} has several files: give -o a folder")
    nearest = os.path.abspath(destination)
    while not os.path.lexists(nearest):
        nearest = os.path.dirname(nearest)
    if not os.path.isdir(nearest):
        raise BpeError(f"this is a file, and the form {form} needs a folder", nearest)
    _require_access(nearest, destination)


def write_folder(folder: str, files: Mapping[str, bytes]) -> None:
    """Write all of the files, or none."""
    with staging(folder) as staged:
        for name, data in files.items():
            with staged.writing(name) as write:
                write(data)
        staged.commit()
