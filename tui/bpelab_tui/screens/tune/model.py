"""Works out what the Tune screen shows, by the kind of tuning that suits the tokeniser."""

from functools import cached_property
from typing import TYPE_CHECKING

from bpelab.errors import BpeError
from bpelab.schemes.base import Task
from bpelab.workbench.export import NamedProgress
from bpelab.workbench.shell_command import NoCommand, ShellCommand
from bpelab.workspace.model import Workspace
from bpelab_tui.screens.tune.codes_state import CodesModel
from bpelab_tui.screens.tune.state import TuneState
from bpelab_tui.state.app import SessionApp

if TYPE_CHECKING:
    from bpelab_tui.screens.tune.id_state import IdModel


def _no_progress(doing: str, done: int, total: int | None) -> None:
    """Do nothing."""


def _require_codes(workspace: Workspace) -> None:
    workspace.tokenizer.require(Task.TUNE)
    if not workspace.languages:
        raise BpeError("Tuning needs a corpus or a vocabulary. Press o to add one.")


class TuneModel:
    """Gives a workspace's `TuneState` and its command. It runs on threads."""

    def __init__(self, app: SessionApp) -> None:
        self._app = app
        self._codes = CodesModel()

    @cached_property
    def _ids(self) -> "IdModel":
        from bpelab_tui.screens.tune.id_state import IdModel  # codes never need it

        return IdModel(self._app.id_tuners)

    def state(self, workspace: Workspace, progress: NamedProgress = _no_progress) -> TuneState:
        """The figures of the workspace's setting. `progress` may raise Cancelled."""
        if workspace.id_rule:
            return self._ids.state(workspace, progress)
        _require_codes(workspace)
        return self._codes.state(workspace)

    def command(self, workspace: Workspace) -> ShellCommand | NoCommand:
        """The command that gives those figures, with the files as they are now."""
        if workspace.id_rule:
            return self._ids.command(workspace, _no_progress)
        _require_codes(workspace)
        return self._codes.command(workspace)
