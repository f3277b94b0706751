"""The workbench: three screens over one workspace."""

import asyncio
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

from textual.app import App, SystemCommand
from textual.screen import Screen

from bpelab.errors import BpeError
from bpelab.formats.state import StateFolder
from bpelab.materials import Loader
from bpelab.roles import Request
from bpelab.workspace import View, Workspace
from bpelab_tui.autosave import Autosave
from bpelab_tui.errands import Errands
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.session import Session
from bpelab_tui.terminal.app import TerminalApp
from bpelab_tui.themes import THEMES


@dataclass(frozen=True)
class Launch:
    """`saved` is a workspace to resume and its file; it takes the place of the request."""

    request: Request
    loader: Loader
    saved: tuple[Workspace, str] | None = None
    is_ascii: bool = False
    mouse: bool = True


def _screen(view: View) -> Screen[None]:
    """A screen's module loads when it is first shown: Tune brings numpy and the plots."""
    module = import_module(f"bpelab_tui.screens.{view}")
    screen: Screen[None] = getattr(module, f"{view.title()}Screen")()
    return screen


class Workbench(TerminalApp):
    """It exits with a message for the shell, or with None."""

    TITLE = "bpelab"
    CSS_PATH = ["workbench.tcss", "screens/learn.tcss"]  # one parse before the first frame
    MODES = {view: partial(_screen, view) for view in ("learn", "tune", "inspect")}

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch.is_ascii)
        self.launch = launch
        self.state = StateFolder()
        self.session = Session(self.tasks, self._workspace_changed)
        self.errands = Errands(self)
        self._autosave = Autosave(self.state, lambda text: self.tell(text, False))
        self._save_path: str | None = None
        self._saved: Workspace | None = None
        self._untouched: Workspace | None = None
        for theme in THEMES.values():
            self.register_theme(theme)
        preferred = self.state.preferences().get("theme", "")
        # Assigning the theme would style everything a second time, before the first frame.
        self.set_reactive(App.theme, preferred if preferred in THEMES else "dark")
        self.stylesheet.set_variables(self.get_css_variables())

    def run_in_terminal(self) -> int:
        sys.setswitchinterval(0.001)  # a busy thread hands the GIL to the screen this soon
        try:
            message = self.run(mouse=self.launch.mouse)
        finally:
            self._autosave.close()
        if message:
            raise BpeError(message)
        return self.return_code or 0

    async def on_mount(self) -> None:
        self.leave_on_signals()
        await self.session.engine.__aenter__()
        self._watcher = asyncio.create_task(self.session.watch())
        await self.errands.start(self.launch)

    async def on_unmount(self) -> None:
        self.session.catch_up()
        self._autosave.close()
        self.errands.stop()
        self._watcher.cancel()
        await self.tasks.close()
        await self.session.engine.__aexit__()

    # ---- The workspace ----

    def adopt(self, workspace: Workspace, save_path: str | None, is_example: bool = False) -> None:
        """Show a workspace that was just opened. It is saved to `save_path` from now on.

        The example isn't saved until it changes: a glance at it must not become the last work.
        """
        self._save_path, self._untouched = save_path, workspace if is_example else None
        self.session.begin(workspace)
        if workspace.view == "learn":
            self.session.wake_engine()
        self.switch_mode(workspace.view)

    def _workspace_changed(self) -> None:
        workspace = self.session.workspace
        if self._save_path and workspace is not self._saved and workspace != self._untouched:
            self._saved, self._untouched = workspace, None
            self._autosave.save(workspace, self._save_path)
        for screen in self._workbench_screens():
            screen.redraw()

    def _workbench_screens(self) -> list[WorkbenchScreen]:
        return [s for s in self.screen_stack if isinstance(s, WorkbenchScreen) and s.is_mounted]

    def redraw_header(self) -> None:
        for screen in self._workbench_screens():
            screen.redraw_header()

    # ---- Actions ----

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for key in screen.all_keys if isinstance(screen, WorkbenchScreen) else ():
            if key.action != "app.command_palette":
                title = f"{key.title}  ({key.shown})" if key.shown else key.title
                yield SystemCommand(title, "", partial(self.run_action, key.action, screen))

    def action_show(self, view: View) -> None:
        if self.session.is_learning and self.session.pace and view != "learn":
            self.session.pause()
        self.session.change(replace(self.session.workspace, view=view))
        self.switch_mode(view)

    def action_open(self) -> None:
        self.tasks.spawn(self.errands.ask_and_open())

    def action_export(self) -> None:
        self.tasks.spawn(self.errands.ask_and_export())

    def action_command_palette(self) -> None:
        from bpelab_tui.dialogs.palette import Palette

        if isinstance(self.screen, WorkbenchScreen):
            self.push_screen(Palette(placeholder="Search for an action"))

    def action_lesson(self) -> None:
        from bpelab_tui.dialogs.lesson import Lesson

        self.push_screen(Lesson())

    def action_switch_theme(self) -> None:
        theme = self.theme = "light" if self.theme == "dark" else "dark"

        def remember() -> None:
            with suppress(BpeError):  # autosave says so when the folder can't be written
                self.state.prefer("theme", theme)

        self.tasks.spawn(self.tasks.in_thread(remember))

    async def action_quit(self) -> None:
        self.tasks.spawn(self.errands.quit())
