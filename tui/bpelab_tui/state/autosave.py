"""Saving the workspace as it changes, on a thread, since the disk may be slow or full."""

import threading
from collections.abc import Callable

from bpelab.errors import BpeError
from bpelab.storage.state_folder import StateFolder
from bpelab.support.limits import start_thread
from bpelab.workspace.model import Workspace

_REST_SECONDS = 0.25  # between two saves
_CLOSING_SECONDS = 10  # that leaving waits for the last save


class Autosave:
    """Saves each run's newest workspace. A run is one workspace, from when it is opened."""

    def __init__(self, folder: StateFolder, complain: Callable[[str], None]) -> None:
        self._folder = folder
        self._complain = complain
        self._path: str | None = None  # of the current run
        self._latest: Workspace | None = None  # saved, waiting, or not worth saving
        self._waiting: dict[str, Workspace] = {}
        self._left: set[str] = set()  # the runs that the user left on purpose
        self._wake = threading.Event()
        self._closing = threading.Event()
        self._is_failing = False
        self._thread = threading.Thread(target=self._serve, name="bpelab-autosave", daemon=True)
        start_thread(self._thread)

    @property
    def own_paths(self) -> set[str]:
        """The files of this process's runs."""
        return {*self._left, *filter(None, [self._path])}

    def begin_run(self, path: str | None, unless_still: Workspace | None = None) -> None:
        """Leave the current run, and save to `path` from now on; with None, nowhere.

        Nothing is saved while the workspace equals `unless_still`.
        """
        self.leave_run()
        self._path = path
        self._latest = unless_still

    def leave_run(self) -> None:
        """Note that the current run ends on purpose, and wasn't cut off."""
        if self._path:
            self._left.add(self._path)
            self._wake.set()

    def save(self, workspace: Workspace) -> None:
        """Have the workspace saved soon, if it has changed."""
        if self._path and workspace is not self._latest and workspace != self._latest:
            self._latest = self._waiting[self._path] = workspace
            self._wake.set()

    def _serve(self) -> None:
        is_last_turn = False
        while not is_last_turn:
            self._wake.wait()
            self._wake.clear()
            is_last_turn = self._closing.is_set()
            left = set(self._left)
            for path in list(self._waiting):
                self._write(self._waiting.pop(path), path)
            for path in left:
                self._folder.close(path)
            self._closing.wait(_REST_SECONDS)

    def _write(self, workspace: Workspace, path: str) -> None:
        try:
            self._folder.save(workspace, path)
        except (BpeError, MemoryError) as error:
            if not self._is_failing and not self._closing.is_set():
                reason = str(error) or "out of memory"
                self._complain(f"The workspace isn't being saved: {reason}. S saves it elsewhere.")
            self._is_failing = True
        else:
            self._is_failing = False

    def close(self) -> None:
        """Write what is still waiting."""
        self._closing.set()
        self._wake.set()
        self._thread.join(_CLOSING_SECONDS)
