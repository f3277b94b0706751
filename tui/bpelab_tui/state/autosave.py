"""Saving the workspace as it changes, on a thread, since the disk may be slow or full."""

import threading
from collections.abc import Callable

from bpelab.errors import BpeError
from bpelab.storage.state_folder import StateFolder
from bpelab.support.limits import start_thread
from bpelab.workspace.model import Workspace

_DRAWING_SECONDS = 0.1  # between a change and its save, which would slow the frame that shows it
_FIRST_DRAWING_SECONDS = 1.0  # the same for a large table that was just opened
_LARGE_TABLE = 100_000  # merges
_REST_SECONDS = 0.15  # after a save
_CLOSING_SECONDS = 10  # that leaving waits for the last save


class Autosave:
    """Saves each run's newest workspace. A run is one workspace, from when it is opened."""

    def __init__(self, folder: StateFolder, complain: Callable[[str], None]) -> None:
        self._folder = folder
        self._complain = complain
        self._path: str | None = None  # of the current run
        self._latest: Workspace | None = None  # saved, waiting, or not worth saving
        self._untouched: Workspace | None = None  # the state in which the run isn't work yet
        self._waiting: dict[str, Workspace] = {}  # by path; the last one changed last
        self._waiting_lock = threading.Lock()
        self._left: set[str] = set()  # the runs that the user left on purpose
        self._wake = threading.Event()
        self._closing = threading.Event()
        self._is_failing = False
        self._drawing_seconds = _DRAWING_SECONDS  # before the next save
        self._thread = threading.Thread(target=self._serve, name="bpelab-autosave", daemon=True)
        start_thread(self._thread)

    @property
    def path(self) -> str | None:
        """The file of the current run, if it has one."""
        return self._path

    @property
    def is_untouched(self) -> bool:
        """Whether the current run has had nothing worth saving."""
        return self._latest is self._untouched

    @property
    def own_paths(self) -> set[str]:
        """The files of this process's runs."""
        return {*self._left, *filter(None, [self._path])}

    def begin_run(self, path: str | None, untouched: Workspace | None = None) -> None:
        """Leave the current run, and save to `path` from now on; with None, nowhere.

        Nothing is saved until the workspace differs from `untouched`.
        """
        self.leave_run()
        self._path = path
        self._latest = self._untouched = untouched
        if path:
            self._left.discard(path)  # the user may be coming back to it

    def leave_run(self) -> None:
        """Note that the current run ends on purpose, and wasn't cut off."""
        if self._path:
            self._left.add(self._path)
            self._wake.set()

    def save(self, workspace: Workspace) -> None:
        """Have the workspace saved soon, if it has changed."""
        if self._path and workspace is not self._latest and workspace != self._latest:
            if self._latest is None and len(workspace.active.codes) >= _LARGE_TABLE:
                self._drawing_seconds = _FIRST_DRAWING_SECONDS
            self._latest = workspace
            with self._waiting_lock:
                self._waiting.pop(self._path, None)
                self._waiting[self._path] = workspace
            self._wake.set()

    def _serve(self) -> None:
        is_last_turn = False
        while not is_last_turn:
            self._wake.wait()
            self._closing.wait(self._drawing_seconds)
            self._drawing_seconds = _DRAWING_SECONDS
            self._wake.clear()
            is_last_turn = self._closing.is_set()
            left = set(self._left)
            with self._waiting_lock:
                waiting = self._waiting
                self._waiting = {}
            for path, workspace in waiting.items():
                self._write(workspace, path)
            for path in left & self._left:  # left before that save, and not come back to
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
