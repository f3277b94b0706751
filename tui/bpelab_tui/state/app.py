"""The part of the app that screens and flows work with. It knows neither of them."""

import asyncio
import threading
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from bpelab.storage.state_folder import SavedRun, StateFolder
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.roles import Request
from bpelab.workspace.model import Workspace
from bpelab.workspace.places import Place
from bpelab_tui.state.autosave import Autosave
from bpelab_tui.state.session import Session
from bpelab_tui.terminal.app import TerminalApp

if TYPE_CHECKING:
    from bpelab.workbench.id_tuners import IdTuners


class Launch(NamedTuple):
    """How the app was started. A `saved` run to resume takes the place of the request."""

    request: Request
    loader: CorpusLoader
    saved: SavedRun | None = None
    is_ascii: bool = False
    mouse: bool = True


class Run(NamedTuple):
    """A workspace of this process, and the file that it is saved to."""

    workspace: Workspace
    path: str
    is_work: bool = True  # False for the example, until it changes


class SessionApp(TerminalApp):
    """An app with a session, which is saved as it changes."""

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch.is_ascii)
        self.launch = launch
        self.state_folder = StateFolder()
        self.session = Session(self.tasks, self, launch.loader)
        self.autosave = Autosave(self.state_folder, lambda message: self.tell(message, False))
        self.replaced: Run | None = None  # what R goes back to; its file may lag behind
        self.leaving = threading.Event()  # work on threads gives up when this is set
        self.rereading = asyncio.Lock()  # held while changed files are read again
        self.export_status: str | None = None  # how far a running export is, for the header
        self.reread_status: str | None = None  # the same for files that are read again

    @cached_property
    def id_tuners(self) -> "IdTuners":
        """What tuning a tokeniser with ids has worked out, for all screens and for the export."""
        from bpelab.workbench.id_tuners import IdTuners  # it brings numpy

        return IdTuners(self.launch.loader)

    def current_run(self) -> Run | None:
        """The open workspace as it is this instant; None if it is only being previewed."""
        if self.autosave.path is None:
            return None
        self.session.take_progress()
        workspace = self.session.workspace
        if self.export_status:  # that export goes on, so it is not to be offered again
            workspace = replace(workspace, unfinished_export=None)
        return Run(workspace, self.autosave.path, is_work=not self.autosave.is_untouched)

    def adopt(self, workspace: Workspace, save_path: str | None, is_example: bool = False) -> None:
        """Show a workspace that was just opened. It is saved to `save_path` from now on.

        The example isn't saved until it changes: a glance at it is not work.
        """
        self.autosave.begin_run(save_path, workspace if is_example else None)
        self.session.begin(workspace)
        if workspace.place.screen == "learn":
            self.session.wake_engine()
        self.switch_mode(workspace.place.screen)

    def keep_place(self, place: Place) -> None:
        """Save a place that is on the screen already, and so needs no drawing."""
        self.session.note_place(place)
        self.autosave.save(self.session.workspace)

    def session_changed(self) -> None:
        """Save and show the session's new state."""
        self.autosave.save(self.session.workspace)
        self.redraw()

    def redraw(self) -> None:
        """Bring the screen up to date with the session."""
        raise NotImplementedError

    def redraw_header(self) -> None:
        """Bring the header alone up to date, as progress needs."""
        raise NotImplementedError
