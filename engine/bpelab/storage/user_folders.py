"""The user's own folders for state and cache."""

import os
from contextlib import suppress

from bpelab.errors import os_errors, warn

_OWNER_ONLY = 0o700
_GROUP_AND_OTHERS = 0o077


def xdg_folder(variable: str, fallback: str) -> str:
    """Return bpelab's folder under the one that an XDG variable names, or under `fallback`.

    A relative path in the variable is ignored, as the XDG specification says.
    """
    base = os.environ.get(variable, "")
    if not os.path.isabs(base):
        base = os.path.expanduser(fallback)
    return os.path.join(base, "bpelab")


def _make_with_parents(folder: str) -> None:
    """Make a folder and its missing parents, all private; `os.makedirs` leaves the parents open."""
    parent = os.path.dirname(folder)
    if parent and not os.path.exists(parent):
        _make_with_parents(parent)
    os.makedirs(folder, _OWNER_ONLY, exist_ok=True)


def make_private(folder: str) -> None:
    """Make a folder that only its owner can enter. Parents that exist keep their modes."""
    with os_errors("write", folder):
        _make_with_parents(folder)
        if os.stat(folder).st_mode & _GROUP_AND_OTHERS:
            os.chmod(folder, _OWNER_ONLY)


def newest_first(folder: str, suffix: str) -> list[tuple[str, os.stat_result]]:
    """List the files with this suffix, newest first.

    Files that another running copy removes meanwhile are left out.
    """
    found = []
    with suppress(OSError):
        for entry in list(os.scandir(folder)):
            with suppress(OSError):
                if entry.name.endswith(suffix):
                    found.append((entry.path, entry.stat()))
    return sorted(found, key=lambda file: -file[1].st_mtime_ns)


def remove(path: str) -> None:
    """Remove a file if that can be done."""
    with suppress(OSError):
        os.unlink(path)


def set_aside(path: str, reason: str) -> None:
    """Rename a damaged file so that it is not read again, and warn of it."""
    try:
        os.replace(path, f"{path}.damaged")
    except OSError:
        warn(f"{path} is passed over: {reason}")
    else:
        warn(f"{path} was set aside as .damaged: {reason}")
