"""The Tune screen: hold an arrow key, and watch the exact result."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.widget import Widget
from textual.widgets import Input
from typing_extensions import override

from bpelab.errors import BpeError, Cancelled
from bpelab.support.display import plural
from bpelab.workbench.shell_command import NoCommand
from bpelab.workspace.open_tokenizer import Pin
from bpelab.workspace.places import SliderName, TunePlace, TuneView
from bpelab_tui.flows.rereading import POLL_SECONDS, reread_changed
from bpelab_tui.keys import Key, bindings
from bpelab_tui.screens.place_keeping import PlaceKeepingScreen
from bpelab_tui.screens.tune import id_actions, keeping, keys, size_search, sliders
from bpelab_tui.screens.tune.command_rows import no_command_text
from bpelab_tui.screens.tune.extras import Extras
from bpelab_tui.screens.tune.line_measure import LineMeasure
from bpelab_tui.screens.tune.model import TuneModel
from bpelab_tui.screens.tune.moving import SliderMover
from bpelab_tui.screens.tune.panes import Panes, shows_all, view_of
from bpelab_tui.screens.tune.preparation import Preparation
from bpelab_tui.screens.tune.state import TuneState, listing_of, listings
from bpelab_tui.state.session import EngineState, learning_obstacle
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.inputs import whole_number
from bpelab_tui.widgets.plot import Plot
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.sliders import Sliders
from bpelab_tui.widgets.word_box import WordBox
from bpelab_tui.wording import workspaces as wording
from bpelab_tui.wording.charts import FREQUENCIES

_VIEWS: tuple[TuneView, ...] = ("overview", "details", "pins")
_ROWS_PER_NOTICE_LINE = 8  # of the screen's height
_ROWS_PER_COMMAND_LINE = 6


class TuneScreen(PlaceKeepingScreen):
    """Where the merge count and the thresholds are chosen."""

    CSS_PATH = "screen.tcss"
    NAME = "tune"
    ABOUT = keys.ABOUT
    KEYS = keys.KEYS
    BINDINGS = bindings(KEYS)

    def __init__(self) -> None:
        super().__init__(WordBox())
        self.sliders = Sliders()
        self.parts = Panes(self.test_box)
        self.model = TuneModel(self.app)
        self.now: TuneState | None = None
        self._extras = Extras(self.app, self.parts)
        self._command_checker = Latest(self.app.tasks, self._check_command)
        self._hidden: set[Widget] = set()
        self._line_measure = LineMeasure(self)
        self._preparation = Preparation(self)
        self._mover = SliderMover(self, lambda: self.now)
        self._size_search = size_search.SizeSearch(self, self.model, self._mover.set)

    @property
    def place(self) -> TunePlace:
        """This screen's part of the user's place."""
        return self.workspace.place.tune

    def _move(self, place: TunePlace) -> None:
        self.move_to(replace(self.workspace.place, tune=place))

    def on_mount(self) -> None:
        """Start to watch the files that the command names."""
        self.set_interval(POLL_SECONDS, self._command_checker.request)

    @override
    def body(self) -> ComposeResult:
        yield self.sliders
        yield from self.parts.compose()

    @override
    def hidden_parts(self) -> set[Widget]:
        return self._hidden

    @override
    def kept_lists(self) -> list[Rows]:
        parts = self.parts  # the table of languages follows the setting instead
        return [parts.units, parts.pins, parts.effect, parts.advice, self.test_box.rows]

    @override
    def panes(self) -> list[Widget]:
        panes = self.parts.in_tab_order()
        if self.is_small:
            first = self.parts.languages if len(self.workspace.languages) > 1 else self.parts.effect
            return [first, *(pane for pane in panes if pane is not first)]
        return [pane for pane in panes if self._hidden.isdisjoint(pane.ancestors_with_self)]

    @override
    def state(self) -> str:
        merges, rule = plural(self.workspace.active.cursor, "merge"), self.workspace.id_rule
        activities = self._preparation, self._size_search, self._line_measure
        if activity := next(filter(None, (each.activity for each in activities)), ""):
            return activity
        if self.session.is_learning:
            return f"learning: {merges}"
        return f"{rule} rule" if rule else merges

    @property
    @override
    def all_keys(self) -> tuple[Key, ...]:
        usual = super().all_keys
        if not self.workspace.id_rule:
            return usual
        return keys.hinted_for_ids(usual, len(id_actions.rules_for(self.workspace)) > 1)

    @override
    def about(self) -> str:
        return keys.ABOUT_IDS if self.workspace.id_rule else keys.ABOUT

    # ---- Updating ----

    def _lay_out(self) -> None:
        """Show the panes that the terminal and the view have room for."""
        hidden = self.parts.hidden(self.workspace, self.size)
        if hidden == self._hidden:
            return
        self._hidden = hidden
        self.set_class(shows_all(self.size), "-all")
        if self.pane not in self.panes():
            self.pane = self.panes()[0]
        if isinstance(self.focused, Input):
            self.show_fitting_panes()
        else:
            self.go_to(self.pane)

    def _reason_to_wait(self) -> str | None:
        workspace, session = self.workspace, self.session
        if session.is_learning:
            return "Learning… Tuning starts when it ends. Space stops it here."
        has_table = workspace.active.codes or workspace.active.base
        if has_table or learning_obstacle(workspace) or session.stopped:
            return None
        if session.state is EngineState.FAILED:
            return session.failure
        limit = plural(workspace.limits.merge_limit, "merge")
        return f"Nothing is learned yet. Press space to learn up to {limit}, or 1 to watch that."

    @override
    async def update(self) -> None:
        workspace = self.workspace
        self._lay_out()
        if reason := self._reason_to_wait():
            self._mover.expect_no_figures()
            self._show_nothing(reason)
            return
        self._mover.expect_figures()
        if self.now is None or not sliders.has_same_table(self.now.workspace, workspace):
            self._show_nothing(f"Working out the {'tokens' if workspace.id_rule else 'units'}…")
        try:
            now = await self._preparation.run(self.model.state, workspace)
        except Cancelled:  # for a newer workspace, whose turn it is now
            return
        except BpeError as error:
            self._mover.expect_no_figures()
            hint = " (] goes to the next language.)" if len(workspace.languages) > 1 else ""
            self._show_nothing(f"{error.reason[:1].upper()}{error.reason[1:]}{hint}")
            return
        if self.now is None or self.now.figures_key != now.figures_key:
            self.parts.units.select(0)
        self.now = now
        self.show_alone(None)
        self._show(now)
        self._mover.catch_up()

    def _show_nothing(self, reason: str) -> None:
        self.now = None
        self._extras.show(None)
        self.show_alone(self.parts.effect)
        self.parts.show_nothing(reason)
        self.show_hints()
        self.sliders.show([], 0)

    def _lines_for(self, rows_per_line: int) -> int:
        return 1 if self.is_small else self.app.size.height // rows_per_line

    def _show(self, now: TuneState) -> None:
        parts = self.parts
        shown = now.sliders()
        self.set_class("size" in shown, "-three-sliders")
        self.sliders.show(list(shown.values()), list(shown).index(sliders.chosen(now.workspace)))
        parts.show_languages(now, self.size)
        parts.languages.select(self._language_row(now))
        parts.in_use = set(self.panes())
        parts.show_pins(now)
        parts.show_effect(now)
        if self.test_box.rows in parts.in_use:
            self.test_box.show_steps(now.test_steps())
        self._extras.show(now)
        parts.show_notice(now, self._line_measure.result, self._lines_for(_ROWS_PER_NOTICE_LINE))
        parts.show_command(now.command, self._lines_for(_ROWS_PER_COMMAND_LINE))

    async def _check_command(self) -> None:
        """The files that the command names can change on disk while the setting stays."""
        now = self.now
        if now and self.workspace.place.screen == self.NAME:
            command = await self.app.tasks.in_thread(partial(self.model.command, now.workspace))
            if self.now is now:
                self.parts.show_command(command, self._lines_for(_ROWS_PER_COMMAND_LINE))

    @on(Rows.Moved, "#units")
    def _unit_selected(self) -> None:
        self._extras.request()

    # ---- Moving the sliders ----

    def action_move(self, steps: int) -> None:
        """Move the chosen slider by so many steps."""
        self._mover.step(steps)

    def action_leap(self, direction: int) -> None:
        """Move the chosen slider by a large step."""
        self._mover.leap(direction)

    def on_sliders_set(self, event: Sliders.Set) -> None:
        """Follow the mouse on a slider."""
        names = sliders.names(self.workspace)
        slider = names[min(event.row, len(names) - 1)]
        if event.value is None:
            self._move(replace(self.place, slider=slider))
        else:
            self._mover.set(slider, event.value)

    def on_plot_pointed(self, event: Plot.Pointed) -> None:
        """Follow the mouse on a plot. Among the units, it picks the rarest that stays whole."""
        names = sliders.names(self.workspace)
        if slider := next((name for name in names if name == event.chart.x.label), None):
            self._mover.set(slider, event.value)
        elif event.chart.name == FREQUENCIES:
            _, count = min(event.chart.points, key=lambda point: abs(point[0] - event.value))
            self._mover.set("threshold", int(count))

    def action_swap(self) -> None:
        """Choose the slider above, or from the top the lowest."""
        names = sliders.names(self.workspace)
        other = names[names.index(sliders.chosen(self.workspace)) - 1]
        self._move(replace(self.place, slider=other))

    def action_type_threshold(self) -> None:
        """Ask for a threshold."""

        def submitted(text: str) -> None:
            self._mover.set(
                "threshold", None if text.strip().lower() == "off" else whole_number(text)
            )

        language = self.workspace.language
        self.ask("threshold", wording.threshold(language.threshold) if language else "", submitted)

    def action_type_merges(self) -> None:
        """Ask for a merge count."""
        workspace = self.workspace
        merges = workspace.active.pruning.merges if workspace.id_rule else workspace.active.cursor
        self.ask_number("merges", merges, partial(self._mover.set, "merges"))

    # ---- A size to meet ----

    def action_type_budget(self) -> None:
        """Several languages meet a shared size by their merges, and one by the chosen slider."""
        workspace = self.workspace
        if workspace.id_rule:
            self._ask_size("size" if workspace.id_rule == "prune" else "threshold")
        else:
            self._ask_size("merges" if len(workspace.languages) > 1 else sliders.chosen(workspace))

    def action_type_threshold_budget(self) -> None:
        """Meet a size by the threshold, of one language or of all."""
        self._ask_size("threshold")

    def _ask_size(self, slider: SliderName) -> None:
        def submitted(size: int) -> None:
            if reason := self._reason_to_wait():
                raise BpeError(reason)
            self._size_search.start(size, slider)

        self.ask_number(size_search.question(self.workspace, slider), None, submitted)

    @property
    @override
    def holds_keys(self) -> bool:
        return self._size_search.holds_keys or self._mover.holds_keys

    # ---- Languages and pins ----

    def _language_row(self, now: TuneState) -> int:
        """The row that the threshold slider moves: the chosen language's, or the shared one."""
        language = self.workspace.place.language
        if self.place.moves_all or language not in now.members:
            return len(now.members)
        return now.members.index(language)

    @on(Rows.Moved, "#languages")
    def _language_selected(self) -> None:
        now, row = self.now, self.parts.languages.index
        if now is None or len(now.members) < 2 or row == self._language_row(now):
            return
        place = self.workspace.place
        moves_all = row == len(now.members)
        language = place.language if moves_all else now.members[row]
        if language < len(self.workspace.languages):
            self._choose_language(language, moves_all)

    def _choose_language(self, language: int, moves_all: bool) -> None:
        workspace = self.workspace.with_language(language)
        tune = replace(workspace.place.tune, moves_all=moves_all)
        self.session.change(workspace.with_place(replace(workspace.place, tune=tune)))

    def action_language(self, steps: int) -> None:
        """Choose the next or the previous language, and move its threshold alone."""
        if count := len(self.workspace.languages):
            self._choose_language((self.workspace.place.language + steps) % count, False)

    def action_toggle_all(self) -> None:
        """Have the threshold slider move every language, or the chosen one."""
        self._move(replace(self.place, slider="threshold", moves_all=not self.place.moves_all))

    def action_pin(self) -> None:
        """Pin or unpin the setting. On a small terminal, the pins take the overview's place."""
        if self.workspace.languages and not self._reason_to_wait():
            self.session.change(self.workspace.with_pin_toggled())
            is_out_of_view = view_of(self.workspace) == "overview" and not shows_all(self.size)
            if self.workspace.pins and is_out_of_view:
                self._move(replace(self.place, view="pins"))

    def _go_to_pin(self, pin: Pin) -> None:
        if not self.session.is_learning:
            self.session.change(self.workspace.with_setting(pin))

    def action_back_to_pin(self) -> None:
        """Go to the newest pin, or from a pin to the one before it."""
        pins, setting = self.workspace.pins, self.workspace.setting
        if not pins:
            self.app.tell("There are no pins. Press p to pin a setting.")
            return
        self._go_to_pin(pins[pins.index(setting) - 1] if setting in pins else pins[-1])

    @on(Rows.Chosen, "#pins")
    def _pin_chosen(self, event: Rows.Chosen) -> None:
        if event.index < len(self.workspace.pins):
            self._go_to_pin(self.workspace.pins[event.index])

    # ---- Views ----

    def action_next_view(self) -> None:
        """Show the next view, on a terminal that has no room for them all."""
        if shows_all(self.size):
            self.app.tell("Everything is in view. z zooms a pane.")
            return
        following = _VIEWS[(_VIEWS.index(view_of(self.workspace)) + 1) % len(_VIEWS)]
        self._move(replace(self.place, view=following))

    def _bring_details_into_view(self) -> None:
        if not shows_all(self.size) and view_of(self.workspace) != "details":
            self._move(replace(self.place, view="details"))
            self._lay_out()

    def action_next_plot(self) -> None:
        """Move the plots on by one."""
        self._move(replace(self.place, first_plot=self.place.first_plot + 1))

    def action_next_list(self) -> None:
        """List the next kind of units."""
        self._bring_details_into_view()
        lists = listings(self.workspace)
        following = lists[(lists.index(listing_of(self.workspace)) + 1) % len(lists)]
        self.parts.units.select(0)
        self._move(replace(self.place, listing=following))

    @override
    def action_test(self) -> None:
        self._bring_details_into_view()
        super().action_test()

    @override
    def action_find(self) -> None:
        self._bring_details_into_view()
        super().action_find()

    @override
    def search(self) -> tuple[str, str, Callable[[str], None]]:
        def set_text(text: str) -> None:
            self.parts.units.select(0)
            self._move(replace(self.place, search=text))

        return "a token" if self.workspace.id_rule else "a unit", self.place.search, set_text

    # ---- Tokenisers with ids ----

    def action_next_rule(self) -> None:
        """Turn to the next rule that suits the tokeniser."""
        try:
            self.session.change(id_actions.with_next_rule(self.workspace))
        except BpeError as error:
            self.app.tell(str(error), True)
        else:
            self.app.tell(id_actions.RULE_NOTES[self.workspace.id_rule])

    def action_keep_selected(self) -> None:
        """Keep the token that is selected in the list, or let it go again."""
        now, units = self._mover.state_in_view(), self.parts.units
        if not keeping.requires_ids(self) or now is None:
            return
        if units not in self.panes():
            self._bring_details_into_view()
        elif units.index < units.count:
            keeping.toggle(self, [now.token_at(units.index)])

    def action_keep_typed(self) -> None:
        """Ask for a token, and keep it or let it go again."""
        if keeping.requires_ids(self):
            keeping.ask_for_token(self)

    def action_type_width(self) -> None:
        """Ask for the width of the model's embedding."""

        def submitted(width: int) -> None:
            self.session.change(replace(self.workspace, embedding_width=width or None))

        if keeping.requires_ids(self):
            self.ask_number("embedding width", self.workspace.embedding_width, submitted)

    # ---- Other actions ----

    @override
    def action_copy(self) -> None:
        async def copy_command() -> None:
            workspace = await reread_changed(self.app, self.workspace)
            command = await self.app.tasks.in_thread(partial(self.model.command, workspace))
            self.parts.show_command(command, self._lines_for(_ROWS_PER_COMMAND_LINE))
            if isinstance(command, NoCommand):
                raise BpeError(no_command_text(command))
            self.copy(str(command))
            if command.needs_export:
                self.app.tell("The command needs an export first: press e.", False)

        if self.now:
            self.app.tasks.spawn(copy_command())

    @on(Rows.Chosen, "#units")
    def action_try_examples(self) -> None:
        """Put the selected unit's example words in the test box."""
        row = self.parts.units.index
        if self.now and row < self.parts.units.count:
            self.set_test_text(" ".join(self._extras.examples) or self.now.unit_text(row))

    def action_line_lengths(self) -> None:
        """Ask for a limit, and measure the lines against it."""
        measure = self._line_measure
        self._bring_details_into_view()
        label = "count lines longer than"
        self.ask_number(label, measure.limit, lambda limit: measure.start(self.now, limit))
