"""What the screens share: the header, the hints, the prompt, panes and the test box."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Input
from typing_extensions import override

from bpelab import kernels
from bpelab.errors import BpeError
from bpelab.workspace.model import Workspace
from bpelab.workspace.places import Place, ScreenName
from bpelab_tui.keys import Key, bindings
from bpelab_tui.screens import header
from bpelab_tui.screens.common_keys import EVERYWHERE, PALETTE
from bpelab_tui.state.app import SessionApp
from bpelab_tui.state.session import Session, learning_obstacle
from bpelab_tui.tasks import Latest
from bpelab_tui.terminal.textual_private import ScreenBase
from bpelab_tui.widgets.hints import Hints
from bpelab_tui.widgets.inputs import Prompt, one_row, whole_number
from bpelab_tui.widgets.notices import Notices
from bpelab_tui.widgets.spans import Line
from bpelab_tui.widgets.text_block import TextBlock
from bpelab_tui.widgets.word_box import WordBox

_SMALL_WIDTH = 60  # below either of these, one pane shows at a time
_SMALL_HEIGHT = 16


class WorkbenchScreen(ScreenBase[None]):
    """A screen of the workbench. It draws the session's workspace, and changes that on a key."""

    BINDINGS = bindings(EVERYWHERE)
    KEYS: tuple[Key, ...] = ()
    MOVE_KEYS: tuple[str, ...] = ()  # those that do nothing but queue a move in the session
    NAME: ScreenName
    ABOUT: str

    if TYPE_CHECKING:

        @property
        def app(self) -> SessionApp:  # type: ignore[override]
            """The app, with its own type."""

    def __init__(self, test_box: WordBox) -> None:
        super().__init__()
        self.app.load_styles_of(self)
        self.test_box = test_box
        self.prompt = Prompt()
        self._header = TextBlock(id="header")
        self._hints = Hints(id="hints")
        self.updater = Latest(self.app.tasks, self.update)
        self.pane: Widget = test_box.rows  # the one in use
        self._has_hints = False
        self._was_covered = False
        self._is_zoomed = False
        self._alone: Widget | None = None  # the pane that `show_alone` was given

    @property
    def session(self) -> Session:
        """The app's session."""
        return self.app.session

    @property
    def workspace(self) -> Workspace:
        """The workspace as it is now."""
        return self.app.session.workspace

    @property
    def all_keys(self) -> tuple[Key, ...]:
        """This screen's keys, and then the common ones that it doesn't redefine."""
        own = {key.action for key in self.KEYS}
        return self.KEYS + tuple(key for key in EVERYWHERE if key.action not in own)

    @property
    def is_small(self) -> bool:
        """Whether there is room for only one pane at a time."""
        width, height = self.app.size  # the screen's own is 0 until it is laid out
        return width < _SMALL_WIDTH or height < _SMALL_HEIGHT

    @property
    @override
    def is_filling(self) -> bool:
        return self.updater.is_running

    @property
    def holds_keys(self) -> bool:
        """Whether later keys must wait, because an earlier one is about to change the setting."""
        return False

    def move_to(self, place: Place) -> None:
        """Change the user's place, which the workspace keeps."""
        if place != self.workspace.place:
            self.session.change(self.workspace.with_place(place))

    # ---- What each screen supplies ----

    def body(self) -> ComposeResult:
        """Yield the widgets between the header and the hints."""
        raise NotImplementedError

    def panes(self) -> list[Widget]:
        """List the panes in the order that Tab takes. The first has the focus at the start."""
        raise NotImplementedError

    def state(self) -> str:
        """Say in a few words, for the header, how things stand."""
        raise NotImplementedError

    def about(self) -> str:
        """Return what the help says before the keys."""
        return self.ABOUT

    async def update(self) -> None:
        """Bring the panes up to date with the workspace."""
        raise NotImplementedError

    def search(self) -> tuple[str, str, Callable[[str], None]]:
        """Return what a search looks through now, its current text, and how to set that."""
        raise NotImplementedError

    def clear_search(self) -> None:
        """Show everything again."""
        _, _, set_text = self.search()
        set_text("")

    def copied(self) -> str:
        """Return the text that `y` copies."""
        raise NotImplementedError

    # ---- Drawing ----

    @override
    def compose(self) -> ComposeResult:
        yield self._header
        with Vertical(id="body"):
            yield from self.body()
        yield Notices()
        yield self.prompt
        yield self._hints

    def on_mount(self) -> None:
        """Focus the first pane, and draw everything."""
        self.go_to(self.panes()[0])
        self.show_hints()
        self.redraw()

    def show_hints(self) -> None:
        """Bring the hints on the last line up to date."""
        self._has_hints = bool(self.workspace.title)  # no key means anything until then
        keys = self.all_keys if self._has_hints else ()
        self._hints.show_keys(keys, f"{kernels.active_name()} kernels")

    def on_screen_suspend(self) -> None:
        """Note that styles may now change unseen."""
        self._was_covered = True

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        """Catch up with what changed while another screen was on top."""
        if not self._was_covered:  # Textual resumes a new screen twice, and would restyle it
            event.refresh_styles = False
        self.redraw()

    def on_resize(self) -> None:
        """Fit the panes to the new size."""
        self.show_fitting_panes()
        self.redraw()

    def redraw_header(self) -> None:
        """Bring the header up to date."""
        self._header.show(self._header_line, header.ACTIONS)

    def redraw(self) -> None:
        """Bring the header up to date now, and the panes soon."""
        self.redraw_header()
        if not self._has_hints:
            self.show_hints()
        self.test_box.show_text(self.workspace.place.test_text)
        if self.workspace.place.screen == self.NAME:
            self.updater.request()

    def _header_line(self, width: int) -> list[Line]:
        state = self.app.export_status or self.app.reread_status or self.state()
        return [header.header_line(self.NAME, self.workspace, state, width)]

    # ---- Panes ----

    def hidden_parts(self) -> set[Widget]:
        """Return the panes and containers that have no room beside the others just now."""
        return set()

    def show_fitting_panes(self) -> None:
        """Show the panes that there is room for: all that aren't hidden, or the one in use."""
        is_single = self._is_zoomed or self.is_small or self._alone is not None
        self.set_class(is_single, "-single")
        holders = (self._alone or self.pane).ancestors_with_self
        for widget in self.query(".part, .pane"):  # the panes, and the containers that hold them
            widget.display = widget in holders if is_single else widget not in self.hidden_parts()

    def show_alone(self, pane: Widget | None) -> None:
        """Show one pane with a message, instead of several empty ones; None shows all again."""
        if pane is not self._alone:
            self._alone = pane
            self.pane = self.panes()[0]
            self.show_fitting_panes()
            if self.focused is not self.prompt.field:
                self.go_to(self.pane)

    def go_to(self, pane: Widget) -> None:
        """Make a pane the one in use."""
        self.pane = pane
        self.show_fitting_panes()
        self.set_focus(self._alone or pane)

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        """Follow a click into another pane."""
        if event.widget is self.focused and event.widget in self.panes():
            self.pane = event.widget

    def action_pane(self, steps: int) -> None:
        """Go to a later or an earlier pane."""
        panes = self.panes()
        self.go_to(panes[(panes.index(self.pane) + steps) % len(panes)])

    def action_zoom(self) -> None:
        """Show only the pane in use, or all again."""
        self._is_zoomed = not self._is_zoomed
        self.show_fitting_panes()

    # ---- Typing ----

    def ask(self, label: str, value: str, submitted: Callable[[str], None]) -> None:
        """Ask on the last line. `submitted` gets any answer but a blank, and may refuse it."""

        def guarded(text: str) -> None:
            try:
                if text.strip():
                    submitted(text)
            except BpeError as error:
                self.app.tell(str(error), True)

        self._hints.display = False
        self.prompt.ask(label, value, guarded)

    def ask_number(self, label: str, value: int | None, submitted: Callable[[int], None]) -> None:
        """Ask for a whole number on the last line."""
        shown = "" if value is None else str(value)
        self.ask(label, shown, lambda text: submitted(whole_number(text)))

    def action_find(self) -> None:
        """Ask for a text, and search as it is typed."""
        what, text, set_text = self.search()
        self._hints.display = False
        self.prompt.ask(f"find {what}", text, None, set_text)

    async def action_submit_prompt(self) -> None:
        """Take the prompt's text as its answer."""
        await self.prompt.field.action_submit()

    def on_prompt_closed(self) -> None:
        """Put the hints back in the prompt's place."""
        if self.focused is self.prompt.field:
            self.go_to(self.pane)
        self.prompt.display = False
        self._hints.display = True

    def action_test(self) -> None:
        """Let the user type a test word."""
        if self._alone:  # the box isn't showing, but what is typed must not act as keys
            self.ask("test word", one_row(self.workspace.place.test_text), self._take_row)
            return
        if self.has_class("-single"):
            self.go_to(self.test_box.rows)
        self.test_box.field.select_all()
        self.set_focus(self.test_box.field)

    def set_test_text(self, text: str) -> None:
        """Put a text in the test box, and show its trace from the top."""
        self.test_box.rows.select(0)
        self.move_to(replace(self.workspace.place, test_text=text))

    def _take_row(self, text: str) -> None:
        """Take a one-row field's text. Until that is edited, a longer test text stays whole."""
        if text != one_row(self.workspace.place.test_text):
            self.set_test_text(text)

    @on(Input.Changed, "#test-text")
    def _typed(self, event: Input.Changed) -> None:
        if self.focused is event.input:
            self._take_row(event.value)

    @on(Input.Submitted, "#test-text")
    def action_leave(self) -> None:
        """Leave the input that has the focus, or else clear the search and the messages."""
        if self.focused is self.test_box.field:
            self._take_row(self.test_box.field.value)
        if isinstance(self.focused, Input):
            self.go_to(self.pane)
        else:
            self.clear_search()
            self.app.clear_notifications()

    # ---- Other actions ----

    def action_pause(self) -> None:
        """Stop learning, if it is running."""
        if self.session.is_learning:
            self.session.pause()

    def action_learn(self) -> None:
        """Stop learning, or learn flat out unless the merges came from a file."""
        session, active = self.session, self.workspace.active
        if session.is_learning:
            session.pause()
        elif not (active.name and active.codes) and active.cursor == len(active.codes):
            place = self.workspace.place
            self.move_to(replace(place, learn=replace(place.learn, pace=None)))
            if not learning_obstacle(self.workspace):
                session.play()

    def action_copy(self) -> None:
        """Copy what the screen offers."""
        self.copy(self.copied())

    def copy(self, text: str) -> None:
        """Put the text on the user's clipboard, and say so."""
        if text:
            self.app.copy_to_clipboard(text)
            self.app.tell("Copied. (If that is blocked, M lets you select text.)")

    def action_save_as(self) -> None:
        """Ask for a file name, and save the workspace there."""
        from bpelab_tui.flows.saving import ask_and_save

        self.app.tasks.spawn(ask_and_save(self.app))

    def action_help(self) -> None:
        """Open the help."""
        from bpelab_tui.dialogs.messages import Help

        own = {key.action for key in self.KEYS}
        common = [key for key in self.all_keys if key.action not in own]
        sections = {self.NAME.title(): self.KEYS, "Everywhere": common}
        self.app.push_screen(Help(self.about(), sections), self._run_chosen)

    def open_palette(self) -> None:
        """Open the palette of this screen's actions."""
        from bpelab_tui.dialogs.palette import Palette

        keys = [key for key in self.all_keys if key.action != PALETTE]
        self.app.push_screen(Palette(keys), self._run_chosen)

    def _run_chosen(self, action: str | None) -> None:
        """Run the action that was chosen in a dialog, once that has closed."""
        if action:
            self.call_later(self.app.run_action, action, self)
