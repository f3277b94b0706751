"""The workbench: four screens over one workspace."""

import asyncio
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module

from textual import events
from textual.app import App
from textual.screen import Screen
from textual.timer import Timer
from typing_extensions import override

from bpelab.errors import BpeError
from bpelab.workspace.places import ScreenName
from bpelab_tui.flows import opening
from bpelab_tui.screens import SCREENS
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.state.app import Launch, SessionApp
from bpelab_tui.terminal.textual_private import ScreenBase
from bpelab_tui.themes import THEMES, css_variables
from bpelab_tui.widgets.notices import Notices

_GIL_SECONDS = 0.001  # a busy thread hands the GIL to the screen this soon
_SOONEST_SECONDS = 0.01  # Textual's timers need a delay above 0
_FIRST_FRAME_SECONDS = 1  # modules that the first frame doesn't need are loaded after this long


def _screen(name: ScreenName) -> Screen[None]:
    """Make a screen. Its module loads only now: Tune brings numpy and the plots."""
    module = import_module(f"bpelab_tui.screens.{name}.screen")
    screen: Screen[None] = getattr(module, f"{name.title()}Screen")()
    return screen


class Workbench(SessionApp):
    """The whole app: the screens, and the actions that they share."""

    TITLE = "bpelab"
    CSS_PATH = ["workbench.tcss", "screens/learn/screen.tcss"]  # one parse before the first frame
    MODES = {entry.name: partial(_screen, entry.name) for entry in SCREENS}

    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._watchers: list[asyncio.Task[None]] = []
        self._notice_timer: Timer | None = None  # for the next message to expire
        for theme in THEMES.values():
            self.register_theme(theme)
        preferred = self.state_folder.preferences().get("theme", "")
        # Assigning the theme would style everything a second time, before the first frame.
        self.set_reactive(App.theme, preferred if preferred in THEMES else "dark")
        self.stylesheet.set_variables(self.get_css_variables())

    @override
    def get_css_variables(self) -> dict[str, str]:
        """Give the styles the theme's own colours, and not the 170 that Textual would derive."""
        return css_variables(self.theme)

    def run_in_terminal(self) -> int:
        """Run until the user leaves; return the exit status. An exit message becomes an error."""
        sys.setswitchinterval(_GIL_SECONDS)
        try:
            message = self.run(mouse=self.launch.mouse)
        finally:
            self.autosave.close()
        if message:
            raise BpeError(message)
        return self.return_code or 0

    async def on_mount(self) -> None:
        """Start the engine, open what was asked for, and watch both for changes."""
        self.leave_on_signals()
        await self.session.engine.__aenter__()
        self._watchers.append(asyncio.create_task(self.session.watch()))
        await opening.start(self)
        self._watchers.append(asyncio.create_task(self._watch_files()))

    async def _watch_files(self) -> None:
        await asyncio.sleep(_FIRST_FRAME_SECONDS)
        from bpelab_tui.flows.rereading import watch_files

        await watch_files(self)

    async def on_unmount(self) -> None:
        """Save the workspace, and end all work."""
        self.session.take_progress()
        if not self.return_code:  # neither a signal nor a crash
            self.autosave.leave_run()
        self.autosave.close()
        self.leaving.set()
        for watcher in self._watchers:
            watcher.cancel()
        await self.tasks.close()
        await self.session.engine.__aexit__()

    def _workbench_screens(self) -> list[WorkbenchScreen]:
        mounted = (screen for screen in self.screen_stack if screen.is_mounted)
        return [screen for screen in mounted if isinstance(screen, WorkbenchScreen)]

    @property
    def is_acting(self) -> bool:
        """Whether a move or a form's answer of a moment ago is still being carried out."""
        if any(isinstance(top, ScreenBase) and top.is_acting for top in self.screen_stack[-1:]):
            return True
        return self.session.has_just_moved and self.session.is_moving

    @override
    def is_move_key(self, event: events.Event) -> bool:
        if isinstance(event, events.Key) and isinstance(self.screen, WorkbenchScreen):
            return event.key in self.screen.MOVE_KEYS
        return False

    @override
    def must_wait(self, event: events.Event) -> bool:
        # A flow pauses the session just before it opens its form, which the next keys are for.
        if self.session.is_pausing:
            return True
        if any(screen.holds_keys for screen in self._workbench_screens()):
            return True
        screen = self.screen
        key = event.key if isinstance(event, events.Key) else ""
        if isinstance(screen, ScreenBase) and screen.holds_back(key):
            return True
        if self.is_acting:
            return not self.is_move_key(event)
        # Enter and clicks act on a row, so they also wait for the rows to show a quick move.
        acts_on_a_row = key == "enter" or isinstance(event, events.MouseDown)
        if not acts_on_a_row or self.session.is_learning or not self.session.has_just_moved:
            return False
        return any(screen.updater.is_running for screen in self._workbench_screens())

    @override
    def redraw(self) -> None:
        for screen in self._workbench_screens():
            screen.redraw()

    @override
    def redraw_header(self) -> None:
        for screen in self._workbench_screens():
            screen.redraw_header()

    @override
    def show_notices(self) -> None:
        notices = self.notices
        for screen in self.screen_stack:
            for widget in screen.query_children(Notices):
                widget.show_notices(notices)
        if self._notice_timer:
            self._notice_timer.stop()
        if notices:
            seconds = max(_SOONEST_SECONDS, min(notice.time_left for notice in notices))
            self._notice_timer = self.set_timer(seconds, self.show_notices)

    # ---- Actions ----

    def action_show(self, name: ScreenName) -> None:
        """Go to a screen. Learning that is paced for watching stops when Learn is left."""
        session = self.session
        is_watched = session.workspace.place.learn.pace is not None
        if session.is_learning and is_watched and name != "learn":
            session.pause()
        session.change(session.workspace.with_place(replace(session.workspace.place, screen=name)))
        self.switch_mode(name)

    def action_open(self) -> None:
        """Ask what to open."""
        self.tasks.spawn(opening.ask_and_open(self))

    def action_resume(self) -> None:
        """Go back to the work that was open before."""
        self.tasks.spawn(opening.resume_latest(self))

    def action_export(self) -> None:
        """Ask what to export."""
        from bpelab_tui.flows.exporting import ask_and_export

        self.tasks.spawn(ask_and_export(self))

    def action_export_folder(self) -> None:
        """Ask about the folder for a training run."""
        from bpelab_tui.flows.exporting import ask_and_export_folder

        self.tasks.spawn(ask_and_export_folder(self))

    @override
    def action_command_palette(self) -> None:
        if isinstance(self.screen, WorkbenchScreen):
            self.screen.open_palette()

    def action_lesson(self) -> None:
        """Open the string-compression lesson."""
        from bpelab_tui.dialogs.lesson import Lesson

        self.push_screen(Lesson())

    def action_switch_theme(self) -> None:
        """Switch between dark and light, and remember the choice."""
        theme = self.theme = "light" if self.theme == "dark" else "dark"

        def remember() -> None:
            with suppress(BpeError):  # autosave says so when the folder can't be written
                self.state_folder.prefer("theme", theme)

        self.tasks.spawn(self.tasks.in_thread(remember))

    @override
    async def action_quit(self) -> None:
        from bpelab_tui.flows.asking import confirm

        async def quit_if_agreed() -> None:
            question = "An export is running. Quit, and leave the old files as they are?"
            if await confirm(self, "Quit?", question):
                self.exit()

        is_asking = len(self.screen_stack) > 1
        if self.export_status and not is_asking:
            self.tasks.spawn(quit_if_agreed())
        else:
            self.exit()
