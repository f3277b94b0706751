"""The state folder: the workspaces of recent runs, and the user's preferences.

Each run saves to a file of its own, so two running copies never overwrite each other. The file is
named `KEY-RANDOM.workspace`, where the key stands for the files that were opened. While the run
lasts, an empty `KEY-RANDOM.open` lies beside it; a run that was cut off leaves that behind.
"""

import json
import os
import time
import zlib
from collections.abc import Container, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from bpelab.errors import BpeError
from bpelab.io.atomic import write_text
from bpelab.storage.user_folders import make_private, newest_first, remove, set_aside, xdg_folder
from bpelab.workspace.model import Workspace

if TYPE_CHECKING:
    from bpelab.storage.workspace_file import WorkspaceWriter

_KEPT_RUNS = 30
_KEPT_EXAMPLES = 3  # counted apart, so that playing with the example pushes no real work out
_SUFFIX = ".workspace"
_OPEN_SUFFIX = ".open"
_EXAMPLE_KEY = "example"


class SavedRun(NamedTuple):
    """The workspace of an earlier run, and a new file in which to carry it on."""

    workspace: Workspace
    new_path: str


def _key_for(input_paths: tuple[str, ...]) -> str:
    return f"{zlib.crc32(ascii(input_paths).encode()):08x}"


def _key_in(path: str) -> str:
    return os.path.basename(path).partition("-")[0]


def _is_example(path: str) -> bool:
    return _key_in(path) == _EXAMPLE_KEY


def _open_mark(path: str) -> str:
    return path.removesuffix(_SUFFIX) + _OPEN_SUFFIX


def _was_cut_off(path: str) -> bool:
    return os.path.exists(_open_mark(path))


class StateFolder:
    """The user's folder of saved runs and preferences."""

    def __init__(self) -> None:
        self.folder = xdg_folder("XDG_STATE_HOME", "~/.local/state")
        self._writer: WorkspaceWriter | None = None

    def _new_path(self, key: str) -> str:
        return os.path.join(self.folder, f"{key}-{os.urandom(4).hex()}{_SUFFIX}")

    def new_path(self, input_paths: tuple[str, ...]) -> str:
        """A file for a workspace that was opened from these files."""
        return self._new_path(_key_for(input_paths))

    def new_example_path(self) -> str:
        """A file for the textbook example."""
        return self._new_path(_EXAMPLE_KEY)

    def _runs(self) -> list[str]:
        """The saved files, newest first."""
        return [path for path, _ in newest_first(self.folder, _SUFFIX)]

    def _real_runs(self) -> list[str]:
        return [path for path in self._runs() if not _is_example(path)]

    def _example_runs(self) -> list[str]:
        return [path for path in self._runs() if _is_example(path)]

    def save(self, workspace: Workspace, path: str) -> None:
        """Save a run's workspace. The run counts as cut off until it is closed."""
        from bpelab.storage.workspace_file import WorkspaceWriter  # not needed for the first frame

        self._writer = self._writer or WorkspaceWriter()
        make_private(self.folder)
        is_new = not os.path.exists(path)
        if not os.path.exists(_open_mark(path)):
            write_text(_open_mark(path), "", private=True)
        self._writer.save(workspace, path, private=True)
        # The file system's own clock is coarse, and two saves within one tick would tie for newest.
        with suppress(OSError):
            os.utime(path, ns=(time.time_ns(),) * 2)
        if is_new:
            for old in self._real_runs()[_KEPT_RUNS:] + self._example_runs()[_KEPT_EXAMPLES:]:
                remove(old)
                remove(_open_mark(old))

    def close(self, path: str) -> None:
        """Note that the user left this run on purpose."""
        remove(_open_mark(path))

    def _first_sound(self, paths: Iterable[str]) -> SavedRun | None:
        """The first of these that can be read. Damaged ones are set aside."""
        for path in paths:
            from bpelab.storage.workspace_file import NewerFormat, parse_workspace

            try:
                with open(path, "rb") as file:
                    workspace = parse_workspace(file.read(), path)
            except (OSError, NewerFormat):
                continue
            except BpeError as error:
                set_aside(path, error.reason)
                continue
            return SavedRun(workspace, self._new_path(_key_in(path)))
        return None

    def latest(self, passing_over: Container[str] = ()) -> SavedRun | None:
        """The run that `--resume` opens: the newest real work.

        The example comes first only if it is the newest run, and it alone was cut off.
        """
        runs = [path for path in self._runs() if path not in passing_over]
        real_first = sorted(runs, key=_is_example)
        if runs and _was_cut_off(runs[0]) and not _was_cut_off(real_first[0]):
            return self._first_sound(runs)
        return self._first_sound(real_first)

    def latest_of(self, input_paths: tuple[str, ...]) -> SavedRun | None:
        """The newest run that was opened from these files."""
        key = _key_for(input_paths)
        return self._first_sound(path for path in self._runs() if _key_in(path) == key)

    def cut_off(self) -> SavedRun | None:
        """The newest real work, if it was cut off."""
        return self._first_sound(filter(_was_cut_off, self._real_runs()[:1]))

    def preferences(self) -> dict[str, str]:
        """The user's preferences; none if they can't be read."""
        path = os.path.join(self.folder, "preferences.json")
        with suppress(OSError, ValueError, RecursionError), open(path, "rb") as file:
            if isinstance(saved := json.load(file), dict):
                return {name: value for name, value in saved.items() if isinstance(value, str)}
        return {}

    def prefer(self, name: str, value: str) -> None:
        """Remember a preference."""
        make_private(self.folder)
        text = json.dumps({**self.preferences(), name: value})
        write_text(os.path.join(self.folder, "preferences.json"), text, private=True)
