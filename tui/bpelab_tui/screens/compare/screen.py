"""The Compare screen: tokenisers are columns, and corpora are rows."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget
from typing_extensions import override

from bpelab.corpus.compared_counts import EARLIER_WORD
from bpelab.errors import BpeError
from bpelab.support.display import plural
from bpelab.support.memo import are_same
from bpelab.workbench.compared_texts import shows_held_out
from bpelab.workspace.model import Workspace
from bpelab.workspace.places import ComparePlace, CompareView
from bpelab_tui.flows.opening import ask_and_open
from bpelab_tui.keys import Key, bindings
from bpelab_tui.report.comparison import written
from bpelab_tui.screens.compare import exporting, keys, lower_rows, rows
from bpelab_tui.screens.compare.background import Counting
from bpelab_tui.screens.compare.findings import Choice
from bpelab_tui.screens.compare.grid import Grid
from bpelab_tui.screens.compare.model import Table, Tables
from bpelab_tui.screens.compare.panes import LowerPanes
from bpelab_tui.screens.place_keeping import PlaceKeepingScreen
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.text_editor import LONGEST_TEXT, pasted_text
from bpelab_tui.widgets.word_box import WordBox
from bpelab_tui.wording.measures import MEASURES

_TALL = 34  # rows, from which the text has a pane beside the lists
_WIDE = 132  # cells, from which the three lists stand side by side
_VERY_TALL = 52  # rows, from which the figures stand above the shared tokens
_BORDER_ROWS = 2
_NO_TOKENIZER = "There is no tokeniser yet. Press space to learn one, or a to add one."
_NO_CORPUS = "There is no corpus to count. Press a to add one, or w to try a text."


class CompareScreen(PlaceKeepingScreen):
    """Counts every tokeniser on every corpus, and shows where they differ."""

    CSS_PATH = "screen.tcss"
    NAME = "compare"
    ABOUT = (
        "Each open tokeniser is a column, and so are the Learn or Tune setting and its pins. Each "
        "corpus is a row, whose best figure is bold. * marks a count that may flatter, as text "
        "is left out or passed through; ~ an approximate one; and ! a cell that has none. The "
        "table's last line says why. Below it, the same text is cut by each tokeniser, with "
        "boundaries at the same place in the text in one column."
    )
    KEYS = keys.KEYS
    BINDINGS = bindings(KEYS)

    def __init__(self) -> None:
        super().__init__(WordBox())
        self.table = Table()
        self._drawn: Workspace | None = None  # what the panes were last brought up to date with
        self.grid = Grid(lambda column, row: self._move(column=column, row=row))
        self._lower = LowerPanes(self.app, self.test_box, self.updater.request)
        self._tables = Tables(self.app.id_tuners)
        self._counting = Counting(self.app, self._counted)
        self._count_taker = Latest(self.app.tasks, self._take_counts)
        self._lists = Horizontal(classes="part")
        self._side = Horizontal(self._lower.figures, self._lower.shared, id="side", classes="part")
        self._views: dict[CompareView, Widget] = {
            "text": self.test_box.rows,
            "words": self._lower.words,
            "figures": self._lower.figures,
            "shared": self._lower.shared,
        }

    @override
    def body(self) -> ComposeResult:
        yield self.grid
        yield self.test_box
        with self._lists:
            yield from (self._lower.words, self._side)

    @override
    def panes(self) -> list[Widget]:
        return [self.grid, *self._views.values()]

    @property
    @override
    def all_keys(self) -> tuple[Key, ...]:
        common = super().all_keys[len(self.KEYS) :]
        return self.KEYS + tuple(key for key in common if key.action != "app.export")

    @property
    @override
    def holds_keys(self) -> bool:
        return self.updater.is_running and self._drawn is not self.workspace

    @override
    def state(self) -> str:
        table = self.table
        if self.session.is_learning:
            return f"learning: {plural(self.workspace.active.cursor, 'merge')}"
        cells = len(table.columns) * len(table.rows)
        if table.missing:
            return f"counted {cells - table.missing} of {cells}"
        hidden = f", {table.hidden} left out" if table.hidden else ""
        return plural(len(table.columns), "tokeniser") + hidden

    # ---- The user's place ----

    @property
    def place(self) -> ComparePlace:
        """The user's place on this screen."""
        return self.workspace.place.compare

    def _move(self, **changes: Any) -> None:
        self.move_to(replace(self.workspace.place, compare=replace(self.place, **changes)))

    @property
    def _column(self) -> int:
        return max(0, min(self.place.column, len(self.table.columns) - 1))

    def _choice(self) -> Choice:
        """The chosen cell. A row below the corpora goes with the last of them."""
        corpora = self.table.rows
        row = corpora[min(self.place.row, len(corpora) - 1)] if corpora else None
        return Choice(self.table, self._column, row)

    # ---- Panes ----

    @property
    def _is_tall(self) -> bool:
        return self.app.size.height >= _TALL

    @property
    def _shows_all(self) -> bool:
        return self._is_tall and self.app.size.width >= _WIDE

    def _views_in_sight(self) -> set[CompareView]:
        """The chosen view, and those beside it that have room and something to show."""
        view = self.place.view
        if not self._is_tall:
            return {view}
        filled: list[CompareView] = ["words", "figures"] if self.table.rows else []
        if len(self.table.columns) > 1:
            filled.append("shared")
        if not self._shows_all:
            filled = filled[:1] if view == "text" else []
        return {"text", view, *filled}

    @override
    def hidden_parts(self) -> set[Widget]:
        holds: dict[Widget, set[CompareView]] = {
            self.test_box: {"text"},
            self._lists: {"words", "figures", "shared"},
            self._side: {"figures", "shared"},
            self._lower.words: {"words"},
            self._lower.figures: {"figures"},
            self._lower.shared: {"shared"},
        }
        in_sight = self._views_in_sight()
        return {part for part, views in holds.items() if views.isdisjoint(in_sight)}

    @override
    def go_to(self, pane: Widget) -> None:
        super().go_to(pane)
        for view, its_pane in self._views.items():
            if self.pane is its_pane and view != self.place.view:
                self._move(view=view)
                super().go_to(its_pane)  # which is in view only now
        self.updater.request()

    def action_view(self, view: CompareView) -> None:
        """Go to one of the lower panes."""
        self.go_to(self._views[view])

    @override
    def action_leave(self) -> None:
        """Leave an input, or else clear the search, or else go back to the table and the text."""
        is_at_rest = self.focused in self.panes() and not self.place.search
        super().action_leave()
        if is_at_rest:
            self._move(view="text")
            self.go_to(self.grid)

    # ---- Updating ----

    @override
    async def update(self) -> None:
        workspace = self.workspace
        table = self._tables.of(workspace)
        if not are_same(table.outline, self.table.outline):
            await self._pool(table)
            self.table = table
        elif not (self._counting.is_running or are_same(table.parts, self.table.parts)):
            self._count_taker.request()  # which a key needn't wait for
        self._counting.follow(self.table)
        self.show_alone(None if self.table.columns else self.grid)
        self.show_fitting_panes()
        self._show_grid()
        if self.table.columns:
            self._lower.show(self._choice(), self.grid.index, self.workspace.place)
        self._fit_heights()
        self.redraw_header()
        self._drawn = workspace

    def _counted(self) -> None:
        self._count_taker.request()
        if self._counting.shares:
            self.updater.request()

    async def _pool(self, table: Table) -> None:
        """Work out a table's totals on a thread: pooling large vocabularies takes a while."""
        if any(table.comparison.documents):
            await self.app.tasks.in_thread(lambda: table.comparison.totals)

    async def _take_counts(self) -> None:
        """Show the cells that have been counted since the table was made."""
        shown, table = self.table, self._tables.of(self.workspace)
        if are_same(table.outline, shown.outline) and not are_same(table.parts, shown.parts):
            await self._pool(table)
            if self.table is shown:
                self.table = table
                self.updater.request()

    def _show_grid(self) -> None:
        table, place = self.table, self.place
        lines = rows.with_progress(
            rows.grid_rows(table, place.measure), table, self._counting.shares
        )
        names = [column.name for column in table.columns]
        empty = _NO_CORPUS if names else _NO_TOKENIZER
        self.grid.show_cells(names, lines, self._column, place.row, empty)
        heading = MEASURES[place.measure].title.capitalize()
        if table.is_held_out:
            heading += " · held-out text"
        if names and (column := table.columns[self._column]).setting:
            heading += f" · {column.name}: {column.setting}"
        grid = self.grid
        footing = rows.footing(table, self._column, grid.index, place.measure, grid.label_width)
        grid.label(heading, footing)

    def _fit_heights(self) -> None:
        """Give the table the rows that it needs, and the text too where lists stand below it."""
        box = self.test_box
        field_rows = 1 if box.field.display else 0
        text_rows = _BORDER_ROWS + field_rows + max(box.rows.count, len(self.table.columns))
        self.set_class(self._is_tall and self._lists.display, "-tall")
        self.set_class(self._shows_all, "-all")
        is_stacked = self._shows_all and self.app.size.height >= _VERY_TALL
        self.set_class(is_stacked, "-stacked")
        figures = self._lower.figures
        is_above = is_stacked and self._lower.shared.display
        figures.styles.height = _BORDER_ROWS + max(1, figures.count) if is_above else "1fr"
        self.set_class(self._shows_all and not self._lower.shared.display, "-no-shared")
        self.grid.styles.height = _BORDER_ROWS + 1 + max(1, self.grid.count)  # with its heading
        box.styles.height = text_rows if self._is_tall and self._lists.display else "1fr"

    @on(Rows.Moved, "#shared, #trace, #words, #figures")
    def _resized(self) -> None:
        self.updater.request()

    # ---- The table ----

    def action_column(self, steps: int) -> None:
        """Choose a later or an earlier tokeniser."""
        self._move(column=max(0, min(self._column + steps, len(self.table.columns) - 1)))

    def action_measure(self, steps: int) -> None:
        """Show a later or an earlier measure."""
        names = list(MEASURES)
        self._move(measure=names[(names.index(self.place.measure) + steps) % len(names)])

    def action_held_out(self) -> None:
        """Show the held-out texts, or the corpora."""
        if not any(language.held_out.texts for language in self.workspace.languages):
            self.app.tell("There is no held-out text. Press a, and read a file as that.")
            return
        self._move(shows_held_out=not shows_held_out(self.workspace))

    def action_first(self) -> None:
        """Put the chosen language first."""
        if row := self._choice().row:
            self._move(first_language=row.language, row=0)

    def action_hide(self) -> None:
        """Leave the chosen tokeniser out, unless it is the only one."""
        if len(self.table.columns) > 1:
            name = self.table.columns[self._column].name
            self._move(hidden=(*self.place.hidden, name))

    def action_show_all(self) -> None:
        """Show the tokenisers that were left out."""
        self._move(hidden=())

    def action_pin(self) -> None:
        """Pin the setting, or unpin it."""
        if self.session.is_learning or not self.workspace.languages:
            self.app.tell("A pin needs a corpus, and merges that are at rest.")
            return
        self.session.change(self.workspace.with_pin_toggled())
        is_pinned = self.workspace.setting in self.workspace.pins
        told = "Pinned. It stays as a column when you change the setting on Learn or Tune."
        if self.workspace.id_rule:
            told = "Pinned. It stays as a column when you move Tune's sliders."
        self.app.tell(told if is_pinned else "Unpinned.")

    def action_add(self) -> None:
        """Ask what to add."""
        self.app.tasks.spawn(ask_and_open(self.app, adds=True))

    def action_export_table(self) -> None:
        """Ask what to export of the comparison."""
        self.app.tasks.spawn(exporting.ask_and_export(self.app, self._choice, self._lower.lists))

    @override
    def copied(self) -> str:
        cuts = self._lower.cuts.value
        if self.pane is self.test_box.rows and cuts:
            lines = lower_rows.cut_lines(cuts, "", self.test_box.rows.row_width)
            return "\n".join("".join(text for text, _ in line).rstrip() for line in lines)
        try:
            exporting.require_counted(self.table)
        except BpeError as error:
            self.app.tell(str(error), True)
            return ""
        return written(exporting.table_report(self.table, (self.place.measure,)), "markdown")

    # ---- The text, and the lists ----

    def _cut_line(self, line: int) -> None:
        self._move(line=max(0, line), view="text")
        if self.pane is not self.grid or self.has_class("-single"):
            self.go_to(self.test_box.rows)

    def action_line(self, steps: int) -> None:
        """Cut a later or an earlier line. Before the first comes the test text."""
        cuts = self._lower.cuts
        line = cuts.value.line if cuts.value and cuts.is_current else self.place.line
        self._cut_line(line + steps)

    def action_go(self) -> None:
        """Ask for a line's number."""
        self.ask_number("go to line", None, self._cut_line)

    @override
    def action_test(self) -> None:
        self._cut_line(0)
        self.test_box.field.display = True
        self.show_fitting_panes()
        super().action_test()

    def on_paste(self, event: events.Paste) -> None:
        """Take a text that is pasted outside any input as the test text."""
        if event.text:
            self.set_test_text(pasted_text(event.text)[:LONGEST_TEXT])
            self._cut_line(0)

    @on(Rows.Chosen)
    def _follow(self, event: Rows.Chosen) -> None:
        """Go from a cell to its costly words, and from a word to every tokeniser's cut of it."""
        costly = self._lower.costly
        if event.rows is self.grid:
            self.go_to(self._lower.words)
        elif costly.value and costly.is_current and event.index < len(costly.value.words):
            self.set_test_text(f"{EARLIER_WORD} {costly.value.words[event.index].cost.word}")
            self._move(line=0)
            if not self._is_tall or self.has_class("-single"):
                self.go_to(self.test_box.rows)

    def action_other_tokens(self) -> None:
        """List the tokens that all have, or those that no other has."""
        self._move(lists_common=not self.place.lists_common)
        self.go_to(self._lower.shared)

    @override
    def search(self) -> tuple[str, str, Callable[[str], None]]:
        if self.pane is not self._lower.shared:
            self.go_to(self._lower.words)
        what = "tokens" if self.pane is self._lower.shared else "costly words"
        return what, self.place.search, lambda text: self._move(search=text)

    @override
    def clear_search(self) -> None:
        self._move(search="")
