"""Works out what the Tune screen shows, by the kind of tuning that suits the tokeniser."""

from bpelab.errors import BpeError
from bpelab.schemes.base import Task
from bpelab.workbench.shell_command import NoCommand, ShellCommand
from bpelab.workspace.model import Workspace
from bpelab_tui.screens.tune.codes_state import CodesModel
from bpelab_tui.screens.tune.state import TuneState


class TuneModel:
    """Gives a workspace's `TuneState` and its command. It runs on threads."""

    def __init__(self) -> None:
        self._codes = CodesModel()

    def _model_for(self, workspace: Workspace) -> CodesModel:
        workspace.tokenizer.require(Task.TUNE)
        if not workspace.languages:
            raise BpeError("Tuning needs a corpus or a vocabulary. Press o to add one.")
        return self._codes

    def state(self, workspace: Workspace) -> TuneState:
        """The figures of the workspace's setting."""
        return self._model_for(workspace).state(workspace)

    def command(self, workspace: Workspace) -> ShellCommand | NoCommand:
        """The command that gives those figures, with the files as they are now."""
        return self._model_for(workspace).command(workspace)
