"""The Inspect screen: what is in a table, why a word splits so, and how two tables differ."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, get_args

from textual import events, on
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
from bpelab.workspace.places import InspectPlace
from bpelab_tui.keys import Key, bindings
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.inspect import rows as inspect_rows
from bpelab_tui.screens.inspect.model import MergeList, detail_of, inputs_of, inspect_workspace
from bpelab_tui.screens.inspect.rows import Link, LinkedLine
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.inputs import one_row
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line
from bpelab_tui.widgets.text_editor import LONGEST_TEXT, TextEditor, pasted_text
from bpelab_tui.widgets.token_box import TokenBox
from bpelab_tui.widgets.token_flow import TokenFlow
from bpelab_tui.widgets.word_box import WordBox
from bpelab_tui.wording.tokenizers import GROUPS

if TYPE_CHECKING:
    from bpelab_tui.screens.inspect.token_panes import TokenPanes


class InspectScreen(WorkbenchScreen):
    """Lists, searches and checks a table's merges or tokens, and compares it with another."""

    CSS_PATH = "screen.tcss"
    NAME = "inspect"
    ABOUT = (
        "Each merge joins a left and a right symbol; lower ranks apply first. ! marks a merge "
        "with a finding, and use is how often its result stays in the output. A search that starts "
        "with / is a regular expression. Enter follows a row: to a part or a user of the merge, a "
        "step of the test word, or the merges with a finding. A tokeniser with ids also lists its "
        "tokens, and its test box takes a pasted text: there Ctrl+J types a line end and Ctrl+T a "
        "tab, and after Enter the arrows choose a token."
    )
    KEYS = (
        Key("f", "f", "filter", "Filter by word end, script, digits, length or finding", "filter"),
        Key("s", "s", "sort", "Sort by rank, result, length, frequency or use", "sort"),
        Key("g", "g", "go", "Go to a merge by its rank, or a token by its id", "rank"),
        Key("v", "v", "toggle_list", "List the tokens or the merges, if there are ids"),
        Key("backspace,b", "b", "back", "Walk back to the previous merge or token", "back"),
        Key("x", "x", "swap", "Swap the two tables"),
        Key("X", "X", "next_compared", "Compare with the next table, if more than two are open"),
        Key(
            "space", "space", "pause", "Stop learning here; stop or begin counting the tokens' use"
        ),
    )
    BINDINGS = bindings(KEYS)

    def __init__(self) -> None:
        super().__init__(WordBox(selects=True))
        self.table = Rows(id="table")
        self.token_table = Rows(id="tokens")
        self.token_box = TokenBox()
        self._tokens: TokenPanes | None = None  # if the tokeniser has ids
        self._opens_text = False  # whether the details are of the test text's chosen token
        self._shown_panes: list[Widget] = []
        self.detail = Rows(id="detail")
        self.summary = Rows(id="summary")
        self._index = MergeIndex(Tokenizer.of(Codes()))
        self._inputs: tuple[object, ...] = ()  # what the index and the inspection are of
        self.inspection: Inspection | None = None
        self.ranks: Sequence[int] = ()  # of the table's rows
        self._listed: MergeList | None = None
        self._wanted_rank: int | None = None  # to select, once it is listed
        self._trail: list[Link] = []  # the merges and tokens to walk back to
        self._summary_note = ""  # in the place of a summary
        self._links: dict[Rows, list[Link | None]] = {}
        self._inspector = Latest(self.app.tasks, self._inspect)
        self._detailer = Latest(self.app.tasks, self._show_detail)

    @override
    def body(self) -> ComposeResult:
        with Horizontal(classes="part"):
            left = self.table, self.token_table, self.test_box, self.token_box
            yield Vertical(*left, id="left", classes="part")
            yield Vertical(self.summary, self.detail, id="right", classes="part")

    @override
    def panes(self) -> list[Widget]:
        test = self.token_box.flow if self._has_ids else self.test_box.rows
        return [self._list, self.detail, test, self.summary]

    @override
    def hidden_parts(self) -> set[Widget]:
        other_list = self.table if self._lists_tokens else self.token_table
        return {other_list, self.test_box if self._has_ids else self.token_box}

    @property
    @override
    def all_keys(self) -> tuple[Key, ...]:
        if not self._has_ids:
            return super().all_keys
        hints = {"toggle_list": "merges" if self._lists_tokens else "tokens", "test": "text"}
        hints["go"] = "id" if self._lists_tokens else "rank"
        hints["back"] = hints["app.export"] = ""  # to make room
        return tuple(key._replace(hint=hints.get(key.action, key.hint)) for key in super().all_keys)

    @property
    @override
    def holds_keys(self) -> bool:
        is_choosing = self.focused is self.token_box.flow
        return is_choosing and self._tokens is not None and self._tokens.tester.is_about_to_show

    @override
    def state(self) -> str:
        if self._tokens and self._lists_tokens and not self.session.is_learning:
            return self._tokens.state()
        merges = plural(len(self.workspace.tokenizer.codes), "merge")
        return f"learning: {merges}" if self.session.is_learning else merges

    @property
    def _place(self) -> InspectPlace:
        return self.workspace.place.inspect

    def _move(self, place: InspectPlace) -> None:
        self.move_to(replace(self.workspace.place, inspect=place))
        self.updater.request()

    @property
    def _has_ids(self) -> bool:
        return self.workspace.tokenizer.pipeline is not None

    @property
    def _lists_tokens(self) -> bool:
        return self._place.lists_tokens and self._has_ids

    @property
    def _list(self) -> Rows:
        """The list that is in view."""
        return self.token_table if self._lists_tokens else self.table

    @property
    def _query(self) -> Query:
        """The query of the list that is in view."""
        return self._place.token_query if self._lists_tokens else self._place.query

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
            is_learning = self.session.is_learning
            self._summary_note = "Learning… Space stops it here." if is_learning else "Checking…"
            self._follow_pipeline()
            self._show_summary()
        self._fit_panes()
        if self._tokens:
            self._tokens.update()
        else:
            self._show_linked(self.test_box.rows, partial(inspect_rows.word_rows, workspace))
        await self._show_table()
        is_drawn = self._tokens is None or self._tokens.is_drawn
        if self.inspection is None and is_drawn and not self.session.is_learning:
            self.call_after_refresh(self._inspector.request)  # the table is painted first

    def _follow_pipeline(self) -> None:
        """Have the panes for tokens, if the tokeniser has ids."""
        pipeline = self.workspace.tokenizer.pipeline
        if pipeline is None:
            self._tokens = None
        elif self._tokens is None or self._tokens.pipeline is not pipeline:
            from bpelab_tui.screens.inspect.token_panes import TokenPanes

            rows, box = self.token_table, self.token_box
            self._tokens = TokenPanes(self, rows, box, pipeline, self._tokens_changed)

    def _tokens_changed(self) -> None:
        self.redraw_header()
        self._show_summary()
        self._detailer.request()

    def _fit_panes(self) -> None:
        """Show the list and the test box that suit the workspace, each in the other's place."""
        panes = self.panes()
        if panes == self._shown_panes:
            return
        if self.pane not in panes:
            self.go_to(self._list)
        self._shown_panes = panes
        self.set_class(self._has_ids, "-ids")
        self.show_fitting_panes()
        self.show_hints()
        self._detailer.request()

    def _show_summary(self) -> None:
        workspace = self.workspace
        inspection = self.inspection
        tokens = self._tokens

        def layout(width: int) -> list[LinkedLine]:
            on_tokens = tokens.summary_rows(width) if tokens else []
            if inspection is None:
                return on_tokens
            return inspect_rows.overview_rows(workspace, inspection, on_tokens, width)

        is_comparison = inspection is not None and workspace.compared is not None
        self.summary.label("Comparison and summary" if is_comparison else "Summary")
        self._show_linked(self.summary, layout, self._summary_note)

    async def _show_table(self) -> None:
        wanted = MergeList(self._index, self._place.query, self.inspection)
        if not wanted.is_same(self._listed):
            await self._list_merges(wanted)
        if self._wanted_rank is not None and self._wanted_rank in self.ranks:
            self.table.centre_on(self.ranks.index(self._wanted_rank))
            self._wanted_rank = None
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
            empty = inspect_rows.sentence(error.reason)
        keeps_selection = wanted.asks_the_same(self._listed)
        self.ranks = ranks
        self._listed = wanted
        size = f"{len(ranks):,} of {total:,}" if len(ranks) < total else f"{total:,}"
        self.table.label(f"Merges · {size}", inspect_rows.describe_query(wanted.query))
        columns = inspect_rows.TableColumns(tokenizer, wanted.inspection)

        def row(index: int, width: int) -> Line:
            return columns.row(ranks[index], width)

        self.table.show(len(ranks), row, columns.header, empty)
        if not keeps_selection:
            self.table.select(0)
        self.call_after_refresh(self._detailer.request)  # the table is painted first

    async def _inspect(self) -> None:
        """Check the table on a thread, and show the summary unless the table has changed since."""
        workspace = self.workspace
        inputs = self._inputs
        if self.inspection is not None:
            return
        try:
            inspection = await self.app.tasks.in_thread(partial(inspect_workspace, workspace))
        except BpeError as error:
            self._summary_note = f"It can't be checked: {error}."
            self._show_summary()
            return
        if self._inputs is inputs and are_same(inputs, inputs_of(workspace)):
            self.inspection = inspection
            self._show_summary()
            self.updater.request()

    @property
    def _trail_hint(self) -> str:
        return "Enter walks · b goes back" if self._trail else ""

    async def _show_detail(self) -> None:
        if self._tokens and (self._lists_tokens or self._opens_text):
            heading, layout = await self._tokens.open(self._opens_text)
            is_other_token = heading != self.detail.heading
            self._show_linked(self.detail, layout)
            self.detail.label(heading, self._trail_hint)
            if is_other_token:
                self.detail.select(0)
        else:
            await self._show_merge()

    async def _show_merge(self) -> None:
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
        rows.label(f"Merge {rank + 1:,}", self._trail_hint)
        rows.select(0)

    @on(Rows.Moved, "#table, #tokens")
    def _moved(self) -> None:
        self._detailer.request()

    # ---- The test text of a tokeniser with ids ----

    def _open_text(self, opens_text: bool) -> None:
        if opens_text != self._opens_text:
            self._opens_text = opens_text
            self._detailer.request()

    @on(events.DescendantFocus)
    def _focused(self, event: events.DescendantFocus) -> None:
        """Have the details follow the list or the test text, whichever was in use last."""
        if event.widget is self._list:
            self._open_text(False)
        elif event.widget in (self.token_box.editor, self.token_box.flow):
            self.pane = self.token_box.flow
            self._open_text(True)

    @on(TextEditor.Changed)
    def _edited(self, event: TextEditor.Changed) -> None:
        self.set_test_text(event.value)
        if event.is_cut:
            self.app.tell(f"The test text is cut at {LONGEST_TEXT:,} characters.", False)

    @on(TokenFlow.Moved)
    def _chose_token(self) -> None:
        if self._tokens:
            self._tokens.tester.keep_choice()
            self._open_text(True)
            self._detailer.request()

    @on(TokenFlow.Opened)
    def _opened_token(self) -> None:
        self.go_to(self.detail)

    def on_paste(self, event: events.Paste) -> None:
        """Take a text that is pasted outside any input as the test text."""
        if not event.text:
            return
        if self._has_ids:
            self.go_to(self.token_box.flow)
            self.token_box.editor.replace_all(pasted_text(event.text))
        else:
            self.set_test_text(one_row(event.text))

    @override
    def action_test(self) -> None:
        if self._has_ids:
            self.go_to(self.token_box.flow)
            self.token_box.editor.select_all()
            self.set_focus(self.token_box.editor)
        else:
            super().action_test()

    @override
    def action_leave(self) -> None:
        if self.focused is self.token_box.editor:
            self.go_to(self.token_box.flow)
        else:
            super().action_leave()

    # ---- Walking ----

    def _set_query(self, query: Query | None) -> None:
        """Put a query to the list that is in view."""
        if self._lists_tokens:
            self._move(replace(self._place, token_query=query or self._query))
        else:
            self._move(replace(self._place, query=query or self._query))

    def _show_list(self, lists_tokens: bool) -> None:
        if self._has_ids:
            self._move(replace(self._place, lists_tokens=lists_tokens))
            self._open_text(False)
            self._fit_panes()

    @property
    def _selection(self) -> Link:
        """The merge or the token that is selected in the list."""
        if self._tokens and self._lists_tokens:
            return Link(token=self._tokens.listing.selected)
        return Link(self.rank)

    def _want(self, target: Link) -> bool:
        """Have a merge or a token selected once it is listed. Return whether it is listed now."""
        if self._tokens and target.token is not None:
            self._tokens.listing.wanted_id = target.token
            return target.token in self._tokens.listing.ids
        if target.rank is not None:
            self._wanted_rank = max(0, min(target.rank, len(self._index.codes) - 1))
        return self._wanted_rank in self.ranks

    def _walk_to(self, target: Link, remember: bool = True) -> None:
        """Select a merge or a token. If the search hides it, the search is cleared."""
        if remember and self._selection not in (Link(), target):
            self._trail.append(self._selection)
        self._show_list(target.token is not None)
        is_listed = self._want(target)
        self._set_query(self._query if is_listed else Query(order=self._query.order))

    @on(Rows.Chosen)
    def _follow(self, event: Rows.Chosen) -> None:
        links = self._links.get(event.rows, [])
        link = links[event.index] if event.index < len(links) else None
        if event.rows is self._list:
            self.go_to(self.detail)
        elif link is None:
            return
        elif link.rank is not None or link.token is not None:
            self._walk_to(link)
        elif link.word:
            self.set_test_text(link.word)
        elif link.group or link.token_group:
            if link.swaps:
                self.action_swap()
            self._show_list(bool(link.token_group))
            self._set_query(Query(finding=link.group or link.token_group))
            self.go_to(self._list)

    def action_back(self) -> None:
        """Walk back to the previous merge or token."""
        if self._trail:
            self._walk_to(self._trail.pop(), remember=False)

    def action_go(self) -> None:
        """Ask for a rank or an id, and go to that merge or token."""
        if self._lists_tokens:
            self.ask_number("go to id", None, self._go_to_id)
        else:
            self.ask_number("go to rank", None, lambda number: self._walk_to(Link(number - 1)))

    def _go_to_id(self, number: int) -> None:
        if self._tokens is None or number not in self._tokens.pipeline.spellings:
            raise BpeError(f"No token has the id {number}.")
        self._walk_to(Link(token=number))

    # ---- Other actions ----

    def action_toggle_list(self) -> None:
        """List the tokens, or the merges."""
        from bpelab.workbench.patterns import lacks_pattern
        from bpelab_tui.flows.tokenizers import ask_for_pattern

        if self._has_ids:
            self._show_list(not self._lists_tokens)
        elif lacks_pattern(self.workspace.active):
            self.app.tasks.spawn(ask_for_pattern(self.app, self.workspace.active))
        else:
            reason = self.workspace.tokenizer.refusal or "these merges come without ids"
            self.app.tell(f"There is no list of tokens: {reason}.")

    @override
    def action_pause(self) -> None:
        if self._tokens and not self.session.is_learning:
            self._tokens.listing.counter.toggle()
        else:
            super().action_pause()

    @override
    def search(self) -> tuple[str, str, Callable[[str], None]]:
        def set_text(text: str) -> None:
            self._set_query(replace(self._query, text=text))

        if self.pane is self.token_box.flow:
            self.go_to(self._list)
        what = "text, id or /regex" if self._lists_tokens else "text or /regex"
        return what, self._query.text, set_text

    @override
    def clear_search(self) -> None:
        self._want(self._selection)
        self._set_query(Query(order=self._query.order))

    @override
    def copied(self) -> str:
        if self._tokens and (self._lists_tokens or self._opens_text):
            return self._tokens.copied(self._opens_text)
        return "" if self.rank is None else " ".join(self._index.codes.merges[self.rank])

    def action_sort(self) -> None:
        """Sort by the next order that this list has the numbers for."""
        has_use = bool(self.inspection and self.inspection.usage)
        if self._tokens and self._lists_tokens:
            has_use = self._tokens.listing.facts.use is not None
        orders = list(get_args(Order))
        if self._lists_tokens or not self._index.codes.frequencies:
            orders.remove("frequency")
        if not has_use:
            orders.remove("use")
        place = orders.index(self._query.order) if self._query.order in orders else 0
        self._set_query(replace(self._query, order=orders[(place + 1) % len(orders)]))

    def action_filter(self) -> None:
        """Ask which merges or tokens to list."""
        from bpelab_tui.dialogs.filter_form import FilterForm

        scripts = [name for name, _ in self.inspection.summary.scripts] if self.inspection else []
        groups = {GROUPS[kind]: kind for kind in self.inspection.groups} if self.inspection else {}
        if self._tokens and self._lists_tokens:
            groups = self._tokens.group_names()
        form = FilterForm(self._query, scripts, groups, self._lists_tokens)
        self.app.push_screen(form, self._set_query)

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
