"""The Inspect screen: what is in a table, why a word splits so, and how two tables differ."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from typing_extensions import override

from bpelab.analysis.inspection import Inspection
from bpelab.analysis.merge_search import MergeIndex
from bpelab.analysis.queries import Order, Query
from bpelab.codes import Codes
from bpelab.errors import BpeError
from bpelab.support.display import plural
from bpelab.support.memo import are_same
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.model import Workspace
from bpelab_tui.keys import Key, bindings
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.inspect import rows as inspect_rows
from bpelab_tui.screens.inspect.model import MergeList, detail_of, inputs_of, inspect_workspace
from bpelab_tui.screens.inspect.rows import Link, LinkedLine
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line
from bpelab_tui.widgets.word_box import WordBox
from bpelab_tui.wording.tokenizers import GROUPS


class InspectScreen(WorkbenchScreen):
    """Lists, searches and checks a table's merges, and compares it with another."""

    CSS_PATH = "screen.tcss"
    NAME = "inspect"
    ABOUT = (
        "Each merge joins a left and a right symbol; lower ranks apply first. ! marks a merge "
        "with a finding, and use is how often its result stays in the output. A search that starts "
        "with / is a regular expression. Enter follows a row: to a part or a user of the merge, a "
        "step of the test word, or the merges with a finding."
    )
    KEYS = (
        Key("f", "f", "filter", "Filter by word end, script, digits, length or finding", "filter"),
        Key("s", "s", "sort", "Sort by rank, result, length, frequency or use", "sort"),
        Key("g", "g", "go", "Go to a merge by its rank", "rank"),
        Key("backspace,b", "b", "back", "Walk back to the previous merge", "back"),
        Key("x", "x", "swap", "Swap the two tables"),
        Key("X", "X", "next_compared", "Compare with the next table, if more than two are open"),
        Key("space", "space", "pause", "Stop learning here, if it is still running"),
    )
    BINDINGS = bindings(KEYS)

    def __init__(self) -> None:
        super().__init__(WordBox(selects=True))
        self.table = Rows(id="table")
        self.detail = Rows(id="detail")
        self.summary = Rows(id="summary")
        self._index = MergeIndex(Tokenizer.of(Codes()))
        self._inputs: tuple[object, ...] = ()  # what the index and the inspection are of
        self.inspection: Inspection | None = None
        self.ranks: Sequence[int] = ()  # of the table's rows
        self._listed: MergeList | None = None
        self._wanted_rank: int | None = None  # to select, once it is listed
        self._trail: list[int] = []  # the ranks to walk back to
        self._links: dict[Rows, list[Link | None]] = {}
        self._inspector = Latest(self.app.tasks, self._inspect)
        self._detailer = Latest(self.app.tasks, self._show_detail)

    @override
    def body(self) -> ComposeResult:
        with Horizontal(classes="part"):
            yield Vertical(self.table, self.test_box, id="left", classes="part")
            yield Vertical(self.summary, self.detail, id="right", classes="part")

    @override
    def panes(self) -> list[Widget]:
        return [self.table, self.detail, self.test_box.rows, self.summary]

    @override
    def state(self) -> str:
        merges = plural(len(self.workspace.active.codes), "merge")
        return f"learning: {merges}" if self.session.is_learning else merges

    @property
    def _query(self) -> Query:
        return self.workspace.place.inspect.query

    @property
    def rank(self) -> int | None:
        """The rank of the selected merge, if any is listed."""
        return self.ranks[self.table.index] if self.table.index < len(self.ranks) else None

    # ---- Updating ----

    def _show_linked(
        self, rows: Rows, layout: Callable[[int], list[LinkedLine]], empty: str = ""
    ) -> None:
        """Show rows in a pane, and note where each of them leads."""

        def lines(width: int) -> list[Line]:
            linked = layout(width)
            self._links[rows] = [link for _, link in linked]
            return [line for line, _ in linked]

        rows.show_lines(lines, empty)

    @override
    async def update(self) -> None:
        workspace = self.workspace
        inputs = inputs_of(workspace)
        if not are_same(inputs, self._inputs):
            self._inputs = inputs
            self._index = MergeIndex(workspace.tokenizer)
            self.inspection = None
            self.ranks = ()
            self._trail = []
            self.summary.label("Summary")
            waiting = "Learning… Space stops it here." if self.session.is_learning else "Checking…"
            self._show_linked(self.summary, lambda width: [], waiting)
        self._show_linked(self.test_box.rows, partial(inspect_rows.word_rows, workspace))
        await self._show_table()
        if self.inspection is None and not self.session.is_learning:
            self.call_after_refresh(self._inspector.request)  # the table is painted first

    async def _show_table(self) -> None:
        wanted = MergeList(self._index, self._query, self.inspection)
        if not wanted.is_same(self._listed):
            await self._list_merges(wanted)
        if self._wanted_rank is not None and self._wanted_rank in self.ranks:
            row = self.ranks.index(self._wanted_rank)
            self._wanted_rank = None
            self.table.top = max(0, row - self.table.page // 2)
            self.table.select(row)
            self._detailer.request()

    async def _list_merges(self, wanted: MergeList) -> None:
        """Fill the table. The selection stays if only the findings are new."""
        tokenizer = wanted.index.tokenizer
        total = len(tokenizer.codes)
        empty = "No merge matches. Esc shows all." if total else "This table has no merges."
        try:
            if wanted.query == Query():  # all of them, which takes no time
                ranks = wanted.ranks()
            else:
                ranks = await self.app.tasks.in_thread(wanted.ranks)
        except BpeError as error:
            ranks = ()
            empty = f"{error.reason[:1].upper()}{error.reason[1:]}."
        keeps_selection = wanted.asks_the_same(self._listed)
        self.ranks = ranks
        self._listed = wanted
        size = f"{len(ranks):,} of {total:,}" if len(ranks) < total else f"{total:,}"
        self.table.label(f"Merges · {size}", inspect_rows.describe_query(wanted.query))
        columns = inspect_rows.TableColumns(tokenizer, wanted.inspection, self.workspace.compared)

        def row(index: int, width: int) -> Line:
            return columns.row(ranks[index], width)

        self.table.show(len(ranks), row, columns.header, empty)
        if not keeps_selection:
            self.table.select(0)
        self._detailer.request()

    async def _inspect(self) -> None:
        """Check the table on a thread, and show the summary unless the table has changed since."""
        workspace = self.workspace
        inputs = self._inputs
        if self.inspection is not None:
            return
        try:
            inspection = await self.app.tasks.in_thread(partial(inspect_workspace, workspace))
        except BpeError as error:
            self._show_linked(self.summary, lambda width: [], f"It can't be checked: {error}.")
            return
        if self._inputs is inputs and are_same(inputs, inputs_of(workspace)):
            self.inspection = inspection
            self.summary.label("Comparison and summary" if workspace.compared else "Summary")
            layout = partial(inspect_rows.overview_rows, workspace, inspection)
            self._show_linked(self.summary, layout)
            self.updater.request()

    async def _show_detail(self) -> None:
        index = self._index
        rank = self.rank
        inspection = self.inspection
        rows = self.detail
        if rank is None:
            rows.label("Merge")
            self._show_linked(rows, lambda width: [])
            return

        detail = await self.app.tasks.in_thread(partial(detail_of, index, rank, inspection))
        self._show_linked(
            rows, partial(inspect_rows.detail_rows, detail, index.tokenizer, inspection)
        )
        rows.label(f"Merge {rank + 1:,}", "Enter walks · b goes back" if self._trail else "")
        rows.select(0)

    @on(Rows.Moved, "#table")
    def _moved(self) -> None:
        self._detailer.request()

    # ---- Walking ----

    def _set_query(self, query: Query | None) -> None:
        place = self.workspace.place
        self.move_to(replace(place, inspect=replace(place.inspect, query=query or self._query)))
        self.updater.request()

    def _walk_to(self, rank: int, remember: bool = True) -> None:
        """Select a merge. If the search hides it, the search is cleared."""
        if remember and self.rank is not None and self.rank != rank:
            self._trail.append(self.rank)
        self._wanted_rank = max(0, min(rank, len(self._index.codes) - 1))
        is_listed = self._wanted_rank in self.ranks
        self._set_query(self._query if is_listed else Query(order=self._query.order))

    @on(Rows.Chosen)
    def _follow(self, event: Rows.Chosen) -> None:
        links = self._links.get(event.rows, [])
        link = links[event.index] if event.index < len(links) else None
        if event.rows is self.table:
            self.go_to(self.detail)
        elif link is None:
            return
        elif link.rank is not None:
            self._walk_to(link.rank)
        elif link.word:
            self.set_test_text(link.word)
        elif link.group:
            if link.swaps:
                self.action_swap()
            self._set_query(Query(finding=link.group))
            self.go_to(self.table)

    def action_back(self) -> None:
        """Walk back to the previous merge."""
        if self._trail:
            self._walk_to(self._trail.pop(), remember=False)

    def action_go(self) -> None:
        """Ask for a rank, and go to that merge."""
        self.ask_number("go to rank", None, lambda number: self._walk_to(number - 1))

    # ---- Other actions ----

    @override
    def search(self) -> tuple[str, str, Callable[[str], None]]:
        def set_text(text: str) -> None:
            self._set_query(replace(self._query, text=text))

        return "text or /regex", self._query.text, set_text

    @override
    def clear_search(self) -> None:
        self._wanted_rank = self.rank
        self._set_query(Query(order=self._query.order))

    @override
    def copied(self) -> str:
        return "" if self.rank is None else " ".join(self._index.codes.merges[self.rank])

    def action_sort(self) -> None:
        """Sort by the next order that this table has the numbers for."""
        orders = list(get_args(Order))
        if not self._index.codes.frequencies:
            orders.remove("frequency")
        if not (self.inspection and self.inspection.usage):
            orders.remove("use")
        place = orders.index(self._query.order) if self._query.order in orders else 0
        self._set_query(replace(self._query, order=orders[(place + 1) % len(orders)]))

    def action_filter(self) -> None:
        """Ask which merges to list."""
        from bpelab_tui.dialogs.filter_form import FilterForm

        scripts = [name for name, _ in self.inspection.summary.scripts] if self.inspection else []
        groups = {GROUPS[kind]: kind for kind in self.inspection.groups} if self.inspection else {}
        self.app.push_screen(FilterForm(self._query, scripts, groups), self._set_query)

    def action_swap(self) -> None:
        """Swap the two tables."""
        self._change_tables(self.workspace.with_tokenizers_swapped())

    def action_next_compared(self) -> None:
        """Compare with the next of the open tables."""
        self._change_tables(self.workspace.with_next_compared())

    def _change_tables(self, changed: Workspace) -> None:
        if changed.compared is None:
            self.app.tell("Only one table is open. Press o, and add another to compare.")
        else:
            self.session.change(replace(changed, is_learning=False))
