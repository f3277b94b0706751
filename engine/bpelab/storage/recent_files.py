"""The files that were opened lately, for the open form to offer."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress

from bpelab.errors import BpeError
from bpelab.io.atomic import write_text
from bpelab.storage.user_folders import make_private

_KEPT_PATHS = 30
_MOST_BYTES = 1 << 20  # of a list that is read; ours are far shorter


class RecentFiles:
    """A list of paths in the state folder. If it can't be read or written, nothing is said."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._path = os.path.join(folder, "recent.json")

    def _saved(self) -> list[str]:
        with suppress(OSError, ValueError, RecursionError), open(self._path, "rb") as file:
            if isinstance(saved := json.loads(file.read(_MOST_BYTES)), list):
                return [path for path in saved[:_KEPT_PATHS] if isinstance(path, str)]
        return []

    def paths(self) -> list[str]:
        """The absolute paths of those that are still there, newest first."""
        return [path for path in self._saved() if os.path.isabs(path) and os.path.exists(path)]

    def add(self, paths: Iterable[str]) -> None:
        """Put these first, in their order. Only files and folders count, so no pipe or glob."""
        added = [
            os.path.abspath(path)
            for path in paths
            if path != "-" and (os.path.isfile(path) or os.path.isdir(path))
        ]
        if not added:
            return
        kept = list(dict.fromkeys([*added, *self._saved()]))[:_KEPT_PATHS]
        with suppress(BpeError):
            make_private(self._folder)
            write_text(self._path, json.dumps(kept), private=True)
