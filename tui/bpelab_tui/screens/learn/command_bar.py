"""The `learn-bpe` command at the bottom of the Learn screen."""

from dataclasses import replace
from functools import partial

from bpelab.support.memo import are_same
from bpelab.workbench.export_paths import default_codes_path
from bpelab.workbench.learn_command import Unreproducible, learning_command, with_output
from bpelab.workbench.shell_command import ShellCommand
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import Pin
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.tune.command_rows import fitted_command
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.spans import Line
from bpelab_tui.widgets.text_block import TextBlock
from bpelab_tui.wording.learning import no_command

_LINES = 2


def command_for(workspace: Workspace) -> ShellCommand | Unreproducible:
    """Return the command that writes what has been learned, under an export's name for it."""
    command = learning_command(workspace)
    if isinstance(command, Unreproducible):
        return command
    if workspace.active.training is None:
        return with_output(command, default_codes_path(workspace))
    from bpelab.workbench.id_export import default_plan

    untuned = Pin(workspace.active.cursor, (None,) * len(workspace.languages))
    plan = default_plan(replace(workspace.with_setting(untuned), is_learning=False))
    return with_output(command, plan.path, plan.codes_format)


def _inputs(workspace: Workspace) -> tuple[object, ...]:
    return workspace.active, workspace.languages, workspace.limits, workspace.balance


def _lines(command: ShellCommand | Unreproducible, width: int) -> list[Line]:
    if isinstance(command, Unreproducible):
        return [[(f" {no_command(command)}", "dim")]]
    return fitted_command(command, _LINES, width, copy_key="c")


class CommandBar:
    """Keeps a block showing the command for the merges in force, while learning rests."""

    def __init__(self, screen: WorkbenchScreen, block: TextBlock) -> None:
        self._screen = screen
        self._block = block
        self._shown: tuple[object, ...] = ()
        self._finder = Latest(screen.app.tasks, self._find)

    def update(self) -> None:
        """Take away a command that no longer holds, and look for the new one."""
        session = self._screen.session
        if session.is_learning or not are_same(_inputs(session.workspace), self._shown):
            self._shown = ()
            self._block.show_line([])
            if not session.is_learning:
                self._finder.request()

    async def _find(self) -> None:
        workspace = self._screen.workspace
        command = await self._screen.app.tasks.in_thread(partial(command_for, workspace))
        if are_same(_inputs(workspace), _inputs(self._screen.workspace)):
            self._shown = _inputs(workspace)
            self._block.show(partial(_lines, command))
