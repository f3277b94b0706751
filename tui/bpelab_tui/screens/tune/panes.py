"""The Tune screen's panes: where they stand, which of them show, and what goes into each."""

from bisect import bisect_right
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.geometry import Size
from textual.widget import Widget

from bpelab.support.display import visible_symbol
from bpelab.workbench.shell_command import NoCommand, ShellCommand
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import Pin
from bpelab.workspace.places import TuneView
from bpelab_tui.screens.tune import rows as tune_rows
from bpelab_tui.screens.tune import sliders
from bpelab_tui.screens.tune.command_rows import fitted_command
from bpelab_tui.screens.tune.state import WIDTH_HINT, Charts, Lengths, TuneState
from bpelab_tui.widgets.plot import Plot
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.sizes import set_height
from bpelab_tui.widgets.spans import LinesForWidth
from bpelab_tui.widgets.text_block import TextBlock
from bpelab_tui.widgets.word_box import WordBox
from bpelab_tui.wording.charts import Chart
from bpelab_tui.wording.learning import short_names

_BACK_HINT = "b or Enter goes back"
_NEXT_LIST_HINT = "u: next list"
_ROOM_FOR_ALL = Size(132, 36)  # from here on, every pane shows at once
_ROOM_FOR_FOUR_PLOTS = 30  # rows, on the overview
_TABLE_FRAME = 3  # rows: the borders and the headings
_BORDERS = 2
_ROW_FRAME = 4  # cells: the borders, the marker and the scroll bar
_FOOTING_MARGINS = 4  # cells of a pane's bottom border that its text can't use
_ROWS_PER_LANGUAGE = 4  # of the screen's height, for each row that the table of languages shows


def shows_all(size: Size) -> bool:
    """Whether a terminal of this size has room for every pane."""
    return size.width >= _ROOM_FOR_ALL.width and size.height >= _ROOM_FOR_ALL.height


def view_of(workspace: Workspace) -> TuneView:
    """The view on a small terminal. One language needs no table, so it starts on its details."""
    default: TuneView = "overview" if len(workspace.languages) > 1 else "details"
    return workspace.place.tune.view or default


class Panes:
    """The widgets between the sliders and the hints."""

    def __init__(self, test_box: WordBox) -> None:
        self.test_box = test_box
        self.in_use: set[Widget] = set()  # the others are filled when they come into view
        self.languages = Rows(id="languages")
        self.advice = Rows(id="advice", selects=False)
        self.effect = Rows(id="effect", selects=False)
        self.units = Rows(id="units")
        self.pins = Rows(id="pins")
        self.effect.footing_actions = {WIDTH_HINT: "type_width"}
        self.units.footing_actions = {_NEXT_LIST_HINT: "next_list"}
        self.pins.footing_actions = {_BACK_HINT: "back_to_pin"}
        self._pins_shown: tuple[list[Pin], Pin] | None = None
        self.plots = [Plot(f"plot-{number}") for number in range(1, 5)]
        self.notice = TextBlock(grows=True)
        self.command = TextBlock(grows=True)
        self._top = Horizontal(self.languages, self.advice, id="top", classes="part")
        self._left = Vertical(self.effect, self.units, id="left", classes="part")
        self._upper_plots = Horizontal(*self.plots[:2], classes="part plots")
        self._lower_plots = Horizontal(*self.plots[2:], classes="part plots")
        self._bottom = Horizontal(self.pins, test_box, id="bottom", classes="part")

    def compose(self) -> ComposeResult:
        """The widgets in their containers."""
        yield self._top
        with Horizontal(classes="part"):
            yield self._left
            yield Vertical(self._upper_plots, self._lower_plots, self._bottom, classes="part")
        yield self.notice
        yield self.command

    def hidden(self, workspace: Workspace, size: Size) -> set[Widget]:
        """The panes and containers that don't show at this size."""
        has_held_out = any(language.held_out.texts for language in workspace.languages)
        spare: set[Widget] = set() if has_held_out else {self.plots[3]}
        if shows_all(size):
            return spare if workspace.pins else spare | {self.pins}
        view = view_of(workspace)
        if view == "details":
            return {self._top, self.plots[1], self._lower_plots, self.pins}
        if view == "pins":
            plots = {self._upper_plots, self._lower_plots}
            return {self.languages, self._left, *plots, self.test_box}
        if size.height < _ROOM_FOR_FOUR_PLOTS and len(workspace.languages) > 1:
            spare.add(self._lower_plots)
        return spare | {self.advice, self._left, self._bottom}

    def in_tab_order(self) -> list[Widget]:
        """All that can have the focus."""
        first = [self.units, self.test_box.rows, self.effect]
        return [self.languages, *first, self.pins, *self.plots, self.advice]

    # ---- Filling them ----

    def show_nothing(self, reason: str) -> None:
        """Put a message in the place of the figures."""
        self.effect.label("Tune")
        self.effect.show_lines(lambda width: [], reason)
        self.notice.show(lambda width: [])
        self.command.show(lambda width: [])

    def show_languages(self, state: TuneState, size: Size) -> None:
        """The table of languages. The top row is as high as that, or as the advice."""
        table, marks, summary = state.language_table()
        lines = tune_rows.TableLines(table, marks, short_names(state.names))
        self.languages.label("Languages", summary)
        self.languages.show(len(table.rows), lines.row, lines.header)
        height = min(len(table.rows), size.height // _ROWS_PER_LANGUAGE + 1) + _TABLE_FRAME
        if shows_all(size) or view_of(state.workspace) == "pins":
            height = max(height, state.advice_rows + _BORDERS)
        set_height(self._top, height)

    def show_pins(self, state: TuneState) -> None:
        """The table of pins, with the setting in force under them."""
        lines = tune_rows.TableLines(state.pins)
        least_width = lines.least_width + _ROW_FRAME if shows_all(self.pins.app.size) else 0
        if self.pins.styles.min_width is None or self.pins.styles.min_width.value != least_width:
            self.pins.styles.min_width = least_width
        count = len(state.pins.rows) if state.workspace.pins else 0
        self.pins.label("Pins", _BACK_HINT if count else "")
        self.pins.show(count, lines.row, lines.header, "No pins yet. Press p to pin this setting.")
        pins, setting = state.workspace.pins, state.workspace.setting
        if (pins, setting) != self._pins_shown:  # otherwise the selection is the user's
            self._pins_shown = pins, setting
            self.pins.select(len(pins))  # the setting in force, which comes into view if it can
            if setting in pins:
                self.pins.select(pins.index(setting))

    def show_advice(self, state: TuneState, advice: LinesForWidth | None) -> None:
        """The plain reading and the rules, or with None that they are on their way."""
        if self.advice not in self.in_use:
            return
        self.advice.label(state.advice_heading)
        self.advice.show_lines(advice or (lambda width: []), "…")

    def label_effect(self, state: TuneState) -> None:
        """The texts above and below the chosen language's counts."""
        workspace = state.workspace
        name = workspace.language_names[workspace.place.language]
        heading = f"Effect on {name}" if len(workspace.languages) > 1 else "Effect"
        self.effect.label(heading, state.effect_footing())

    def show_effect(self, state: TuneState) -> None:
        """The chosen language's counts."""
        self.label_effect(state)
        self.effect.show_lines(partial(tune_rows.effect_lines, state.effects()))
        set_height(self.effect, self.effect.count + _BORDERS)

    def show_units(self, state: TuneState, examples: list[str]) -> None:
        """The chosen language's units, with example words for the selected one."""
        table, search = state.unit_table(), state.workspace.place.tune.search
        footing = (
            tune_rows.examples_text(examples, self.units.size.width - _FOOTING_MARGINS)
            if examples
            else _NEXT_LIST_HINT
        )
        self.units.label(
            f"{table.heading} · /{visible_symbol(search)}" if search else table.heading, footing
        )
        self.units.show(table.length, table.row, table.header, table.empty)

    def show_plots(self, state: TuneState, charts: Charts | None) -> None:
        """The charts from the user's first one on, or with None that they are on their way."""
        if charts is None:
            for plot in self.plots:
                plot.show(None, "", None)
            return
        workspace, shown_sliders = state.workspace, state.sliders()
        threshold = shown_sliders["threshold"].value
        setting = shown_sliders[sliders.chosen(workspace)].value
        shown: list[tuple[Chart | None, str, int]] = [
            (chart, charts.subject, setting) for chart in charts.charts
        ]
        passing = bisect_right(charts.counts, -threshold, key=lambda count: -count)
        is_current = charts.frequencies_at == shown_sliders["merges"].value
        frequencies = charts.frequencies if is_current else None
        shown.append((frequencies, charts.frequencies_subject, passing))
        for number, plot in enumerate(self.plots, workspace.place.tune.first_plot):
            if plot in self.in_use:
                plot.show(*shown[number % len(shown)])
            else:
                plot.show(None, "", None)

    def show_notice(self, state: TuneState, lengths: Lengths | None, most_lines: int) -> None:
        """The lengths of lines, if they were measured at this setting, and the warnings."""
        if lengths and lengths.key != state.lengths_key:
            lengths = None
        self.notice.show(partial(tune_rows.notice_lines, state, lengths, most_lines))

    def show_command(self, command: ShellCommand | NoCommand, most_lines: int) -> None:
        """The command under the warnings."""
        self.command.show(partial(fitted_command, command, most_lines))
