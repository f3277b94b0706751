"""Working a setting's figures out on a thread, with progress in the header if that is slow."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from bpelab.errors import Cancelled
from bpelab.support.memo import are_same
from bpelab.workbench.export import NamedProgress
from bpelab.workspace.model import Workspace
from bpelab_tui.screens.base import WorkbenchScreen

T = TypeVar("T")

_PROGRESS_SECONDS = 0.3


def _counted(workspace: Workspace) -> tuple[object, ...]:
    """What is counted for a workspace, whatever its setting."""
    active = workspace.active
    return active.codes, active.cursor, active.pruning.rule, active.kept_tokens, *workspace.sources


class Preparation:
    """Runs one piece of work at a time. It is given up when what it counts is no longer open."""

    def __init__(self, screen: WorkbenchScreen) -> None:
        self._screen = screen
        self._latest = ""  # what the thread last reported
        self.activity = ""  # for the header

    def _report(self, workspace: Workspace, doing: str, done: int, total: int | None) -> None:
        screen = self._screen
        is_open = are_same(_counted(workspace), _counted(screen.workspace))
        if screen.app.leaving.is_set() or not is_open:
            raise Cancelled
        self._latest = f"{doing} {done / total:.0%}" if total else doing

    def _show(self, activity: str) -> None:
        if activity != self.activity:
            self.activity = activity
            self._screen.redraw_header()

    async def run(self, work: Callable[[Workspace, NamedProgress], T], workspace: Workspace) -> T:
        """Return the work's result. Raises Cancelled if it was given up."""
        self._latest = ""
        call = partial(work, workspace, partial(self._report, workspace))
        running = asyncio.ensure_future(self._screen.app.tasks.in_thread(call))
        try:
            while not running.done():
                self._show(self._latest)
                await asyncio.wait([running], timeout=_PROGRESS_SECONDS)
            return running.result()
        finally:
            running.cancel()
            self._show("")
