"""The Inspect screen: what is in a table, why a word splits so, and how two tables differ."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import get_args

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from bpelab.analysis.inspection import Inspection
from bpelab.analysis.merge_search import MergeIndex
from bpelab.analysis.queries import Order, Query
from bpelab.codes import Codes
from bpelab.errors import BpeError
from bpelab.support.display import plural
from bpelab.support.memo import are_same
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.model import Workspace
from bpelab.workspace.places import InspectPlace
from bpelab_tui.keys import Key, bindings
from bpelab_tui.screens import trace_rows
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.inspect import rows as inspect_rows
from bpelab_tui.screens.inspect.model import detail_of, inputs_of, inspect_workspace
from bpelab_tui.screens.inspect.rows import Link, Linked
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line, wrap
from bpelab_tui.widgets.word_box import WordBox
from bpelab_tui.wording.tokenizers import GROUPS


class InspectScreen(WorkbenchScreen):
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
        self.table, self.detail, self.summary = (
            Rows(id="table"),
            Rows(id="detail"),
            Rows(id="summary"),
        )
        self._index = MergeIndex(Tokenizer.of(Codes()))
        self._inputs: tuple[object, ...] = ()
        self.inspection: Inspection | None = None
        self.ranks: Sequence[int] = ()
        self._listed_for: object = None
        self._wanted: int | None = None  # a rank to select, once it is listed
        self._trail: list[int] = []
        self._links: dict[Rows, list[Link | None]] = {}
        self._gatherer = Latest(self.app.tasks, self._gather)
        self._detailer = Latest(self.app.tasks, self._show_detail)

    def body(self) -> ComposeResult:
        with Horizontal(classes="part"):
            yield Vertical(self.table, self.test_box, id="left", classes="part")
            yield Vertical(self.summary, self.detail, id="right", classes="part")

    def panes(self) -> list[Widget]:
        return [self.table, self.detail, self.test_box.rows, self.summary]

    def state(self) -> str:
        merges = plural(len(self.workspace.active.codes), "merge")
        return f"learning: {merges}" if self.session.is_learning else merges

    @property
    def _query(self) -> Query:
        return self.workspace.place.inspect.query

    @property
    def rank(self) -> int | None:
        return self.ranks[self.table.index] if self.table.index < len(self.ranks) else None

    # ---- Updating ----

    def _show_linked(
        self, rows: Rows, layout: Callable[[int], list[Linked]], empty: str = ""
    ) -> None:
        def lines(width: int) -> list[Line]:
            linked = layout(width)
            self._links[rows] = [link for _, link in linked]
            return [line for line, _ in linked]

        rows.show_lines(lines, empty)

    async def update(self) -> None:
        workspace = self.workspace
        inputs = inputs_of(workspace)
        if not are_same(inputs, self._inputs):
            self._inputs, self.inspection, self._trail = inputs, None, []
            self._index, self.ranks = MergeIndex(workspace.tokenizer), ()
            self.summary.label("Summary")
            waiting = "Learning… Space stops it here." if self.session.is_learning else "Checking…"
            self._show_linked(self.summary, lambda width: [], waiting)
        self._show_linked(self.test_box.rows, self._trace_rows)
        await self._show_table()
        if self.inspection is None and not self.session.is_learning:
            self.call_after_refresh(self._gatherer.request)  # the table is painted first

    async def _show_table(self) -> None:
        index, query, inspection, rows = self._index, self._query, self.inspection, self.table
        if self._listed_for != (index, query, id(inspection)):
            flagged = (
                inspection.groups.get(query.finding, frozenset()) if inspection else frozenset()
            )
            find = partial(
                index.find,
                query,
                flagged,
                inspection.usage.kept if inspection and inspection.usage else (),
            )
            is_same_list = isinstance(self._listed_for, tuple) and self._listed_for[:2] == (
                index,
                query,
            )
            problem = (
                "No merge matches. Esc shows all." if index.codes else "This table has no merges."
            )
            try:
                ranks = find() if query == Query() else await self.app.tasks.in_thread(find)
            except BpeError as error:
                ranks, problem = (), f"{error.reason[:1].upper()}{error.reason[1:]}."
            self.ranks, self._listed_for = ranks, (index, query, id(inspection))
            columns = inspect_rows.TableColumns(
                index.tokenizer, inspection, self.workspace.compared
            )
            size = f"{len(ranks):,} of " * (len(ranks) < len(index.codes)) + f"{len(index.codes):,}"
            rows.label(f"Merges · {size}", inspect_rows.describe_query(query))
            rows.show(
                len(ranks), lambda at, width: columns.row(ranks[at], width), columns.header, problem
            )
            rows.select(rows.index if is_same_list else 0)
            self._detailer.request()
        if self._wanted is not None and self._wanted in self.ranks:
            rows.top = max(0, self.ranks.index(self._wanted) - rows.page // 2)
            rows.select(self.ranks.index(self._wanted))
            self._wanted = None
            self._detailer.request()

    async def _gather(self) -> None:
        workspace, inputs = self.workspace, self._inputs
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
            layout = partial(inspect_rows.summary_lines, workspace, inspection)
            self._show_linked(self.summary, layout)
            self.updater.request()

    async def _show_detail(self) -> None:
        index, rank, inspection, rows = self._index, self.rank, self.inspection, self.detail
        if rank is None:
            rows.label("Merge")
            self._show_linked(rows, lambda width: [])
            return

        detail = await self.app.tasks.in_thread(partial(detail_of, index, rank, inspection))
        self._show_linked(
            rows, partial(inspect_rows.merge_rows, detail, index.tokenizer, inspection)
        )
        rows.label(f"Merge {rank + 1:,}", "Enter walks · b goes back" if self._trail else "")
        rows.select(0)

    def _trace_rows(self, width: int) -> list[Linked]:
        text = self.workspace.place.test_text
        tokenizer, other = self.workspace.tokenizer, self.workspace.compared_tokenizer
        traces = trace_rows.traces_of(text, tokenizer, len(tokenizer.codes))
        results: list[Line] = []
        if traces and other:
            for name, side in (("A", tokenizer), ("B", other)):
                found = trace_rows.traces_of(text, side, len(side.codes))
                segmented = trace_rows.segmented_text(found, side)
                results += wrap([[(name, "dim")], [(segmented, "accent bold")]], width)
                results += trace_rows.approximation_lines(side, width)
        elif traces:
            results = trace_rows.result_lines(traces, tokenizer, width)
        steps = trace_rows.step_rows(traces, tokenizer, width)
        return [*((line, None) for line in results), *((line, Link(rank)) for line, rank in steps)]

    @on(Rows.Moved, "#table")
    def _moved(self) -> None:
        self._detailer.request()

    # ---- Walking ----

    def _set_query(self, query: Query | None) -> None:
        self.move_to(replace(self.workspace.place, inspect=InspectPlace(query or self._query)))
        self.updater.request()

    def _walk_to(self, rank: int, remember: bool = True) -> None:
        if remember and self.rank is not None and self.rank != rank:
            self._trail.append(self.rank)
        self._wanted = max(0, min(rank, len(self._index.codes) - 1))
        self._set_query(
            self._query if self._wanted in self.ranks else Query(order=self._query.order)
        )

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
            if link.group == "only-b":
                self.action_swap()
            self._set_query(Query(finding=link.group.replace("only-b", "only-a")))
            self.go_to(self.table)

    def action_back(self) -> None:
        if self._trail:
            self._walk_to(self._trail.pop(), remember=False)

    def action_go(self) -> None:
        self.ask_number("go to rank", None, lambda number: self._walk_to(number - 1))

    # ---- Other actions ----

    def search(self) -> tuple[str, str, Callable[[str], None]]:
        return (
            "text or /regex",
            self._query.text,
            lambda text: self._set_query(replace(self._query, text=text)),
        )

    def clear_search(self) -> None:
        self._wanted = self.rank
        self._set_query(Query(order=self._query.order))

    def copied(self) -> str:
        return "" if self.rank is None else " ".join(self._index.codes.merges[self.rank])

    def action_sort(self) -> None:
        missing = {
            "frequency": not self._index.codes.frequencies,
            "use": not (self.inspection and self.inspection.usage),
        }
        orders = [order for order in get_args(Order) if not missing.get(order)]
        place = orders.index(self._query.order) if self._query.order in orders else 0
        self._set_query(replace(self._query, order=orders[(place + 1) % len(orders)]))

    def action_filter(self) -> None:
        from bpelab_tui.dialogs.filter_form import FilterForm

        scripts = [name for name, _ in self.inspection.summary.scripts] if self.inspection else []
        groups = {GROUPS[kind]: kind for kind in self.inspection.groups} if self.inspection else {}
        self.app.push_screen(FilterForm(self._query, scripts, groups), self._set_query)

    def action_swap(self) -> None:
        self._change_tables(self.workspace.with_tokenizers_swapped())

    def action_next_compared(self) -> None:
        self._change_tables(self.workspace.with_next_compared())

    def _change_tables(self, changed: Workspace) -> None:
        if changed.compared is None:
            self.app.tell("Only one table is open. Press o, and add another to compare.")
        else:
            self.session.change(replace(changed, is_learning=False))
