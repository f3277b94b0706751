"""The Inspect screen: what is in a table, why a word splits so, and how two tables differ."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, get_args

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from typing_extensions import override

from bpelab.analysis.queries import Order, Query
from bpelab.errors import BpeError
from bpelab.support.display import plural
from bpelab.workspace.model import Workspace
from bpelab.workspace.places import InspectPlace, Stop
from bpelab_tui.keys import Key, bindings
from bpelab_tui.screens.inspect import keys, walking
from bpelab_tui.screens.inspect.links import Link, Links, Wanted
from bpelab_tui.screens.inspect.merge_list import MergeList
from bpelab_tui.screens.inspect.summary_pane import SummaryPane
from bpelab_tui.screens.inspect.word_tester import WordTester
from bpelab_tui.screens.place_keeping import PlaceKeepingScreen
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.inputs import one_row
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.text_editor import LONGEST_TEXT, TextEditor, pasted_text
from bpelab_tui.widgets.token_box import TokenBox
from bpelab_tui.widgets.token_flow import TokenFlow
from bpelab_tui.widgets.word_box import WordBox
from bpelab_tui.wording.tokenizers import GROUPS

if TYPE_CHECKING:
    from bpelab_tui.screens.inspect.token_panes import TokenPanes


class InspectScreen(PlaceKeepingScreen):
    """Lists, searches and checks a table's merges or tokens, and compares it with another."""

    CSS_PATH = "screen.tcss"
    NAME = "inspect"
    ABOUT = keys.ABOUT
    KEYS = keys.KEYS
    BINDINGS = bindings(KEYS)

    def __init__(self) -> None:
        super().__init__(WordBox(selects=True))
        self.table = Rows(id="table")
        self.token_table = Rows(id="tokens")
        self.token_box = TokenBox()
        self.detail = Rows(id="detail")
        self.summary = Rows(id="summary")
        self._merges = MergeList(self, self.table, self._selected, self.updater.request)
        self._tokens: TokenPanes | None = None  # if the tokeniser has ids
        self._shown_panes: list[Widget] = []
        self._shown_trail: tuple[Stop, ...] = ()
        self._links = Links()
        self._summary = SummaryPane(self.summary, self._links)
        self._word_tester = WordTester(self.test_box)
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
        usual = super().all_keys
        return keys.hinted_for_ids(usual, self._lists_tokens) if self._has_ids else usual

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
        return walking.query_of(self._place, self._lists_tokens)

    # ---- Updating ----

    @override
    async def update(self) -> None:
        if not self._merges.is_current:
            self._merges = MergeList(self, self.table, self._selected, self.updater.request)
            if self._place.trail is self._shown_trail:  # else it came with the new table
                self._move(replace(self._place, trail=()))
        self._shown_trail = self._place.trail
        self._follow_pipeline()
        self._fit_panes()
        merges, tokens = self._merges, self._tokens
        self._show_summary()
        if tokens:
            tokens.update()
        else:
            self._word_tester.update(self.workspace)
        await merges.update()
        is_drawn = tokens is None or tokens.is_drawn
        if merges.inspection is None and is_drawn and not self.session.is_learning:
            self.call_after_refresh(merges.checker.request)  # the table is painted first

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
        self._summary.show(self.workspace, self._merges, self._tokens)

    @on(Rows.Moved, "#summary, #trace")
    def _resized(self) -> None:
        self._summary.fit()
        self._word_tester.fit()

    async def _show_detail(self) -> None:
        if self._tokens and (self._lists_tokens or self._place.opens_text):
            heading, layout = await self._tokens.open(self._place.opens_text)
        else:
            heading, layout = await self._merges.open()
        is_another = heading != self.detail.heading
        self._links.show(self.detail, layout)
        self.detail.label(heading, "Enter walks · b goes back" if self._place.trail else "")
        if is_another:
            self.detail.select(0)

    @on(Rows.Moved, "#table, #tokens")
    def _selected(self) -> None:
        self._detailer.request()

    # ---- The test text of a tokeniser with ids ----

    def _open_text(self, opens_text: bool) -> None:
        if opens_text != self._place.opens_text:
            self._move(replace(self._place, opens_text=opens_text))
            self._detailer.request()

    @on(events.DescendantFocus)
    def _focused(self, event: events.DescendantFocus) -> None:
        """Have the details follow the list or the test text, whichever was in use last."""
        if event.widget is not self.focused:  # it has moved on since
            return
        self._word_tester.fit()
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
        self._move(walking.with_query(self._place, self._lists_tokens, query or self._query))

    def _show_list(self, place: InspectPlace, of_tokens: bool, query: Query) -> None:
        self._move(walking.with_list(place, of_tokens, query))
        self._fit_panes()
        self._detailer.request()

    @property
    def _here(self) -> Stop | None:
        """The merge or the token that is selected in the list, as a stop to come back to."""
        listing = self._tokens.listing if self._tokens and self._lists_tokens else self._merges
        if listing.selected is None:
            return None
        return Stop(self._lists_tokens, listing.selected, self._query, self._list.top)

    def _want(self, is_token: bool, wanted: Wanted) -> bool:
        """Have a merge or a token selected once it is listed. Return whether it is listed now."""
        if is_token and self._tokens:
            self._tokens.listing.wanted = wanted
            return wanted.number in self._tokens.listing.ids
        rank = max(0, min(wanted.number, len(self._merges.index.codes) - 1))
        self._merges.wanted = wanted._replace(number=rank)
        return rank in self._merges.ranks

    def _walk_to(self, is_token: bool, number: int) -> None:
        """Select a merge or a token. If the search hides it, the search is cleared."""
        here, query = self._here, walking.query_of(self._place, is_token)
        if here and (here.lists_tokens, here.number) == (is_token, number):
            here = None
        if not self._want(is_token, Wanted(number)):
            query = Query(order=query.order)
        self._show_list(walking.with_stop(self._place, here), is_token, query)

    @on(Rows.Chosen)
    def _follow(self, event: Rows.Chosen) -> None:
        link = self._links.at(event.rows, event.index)
        if event.rows is self.test_box.rows:
            link = Link(self.test_box.selected_rank)
        if event.rows is self._list:
            self.go_to(self.detail)
        elif link is None:
            return
        elif link.token is not None:
            self._walk_to(True, link.token)
        elif link.rank is not None:
            self._walk_to(False, link.rank)
        elif link.word:
            self.set_test_text(link.word)
        elif finding := link.group or link.token_group:
            if link.swaps:
                self.action_swap()
            place = self._place if link.swaps else walking.with_stop(self._place, self._here)
            self._show_list(place, bool(link.token_group), Query(finding=finding))
            self.go_to(self._list)

    def action_back(self) -> None:
        """Walk back to the previous merge or token, and to the search that listed it."""
        if trail := self._place.trail:
            stop = trail[-1]
            self._want(stop.lists_tokens, Wanted(stop.number, stop.top))
            self._show_list(replace(self._place, trail=trail[:-1]), stop.lists_tokens, stop.query)

    def action_go(self) -> None:
        """Ask for a rank or an id, and go to that merge or token."""
        if self._lists_tokens:
            self.ask_number("go to id", None, self._go_to_id)
        else:
            self.ask_number("go to rank", None, lambda number: self._walk_to(False, number - 1))

    def _go_to_id(self, number: int) -> None:
        if self._tokens is None or number not in self._tokens.pipeline.spellings:
            raise BpeError(f"No token has the id {number}.")
        self._walk_to(True, number)

    # ---- Other actions ----

    def action_toggle_list(self) -> None:
        """List the tokens, or the merges."""
        from bpelab.workbench.patterns import lacks_pattern
        from bpelab_tui.flows.tokenizers import ask_for_pattern

        if self._has_ids:
            of_tokens = not self._lists_tokens
            self._show_list(self._place, of_tokens, walking.query_of(self._place, of_tokens))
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
        if here := self._here:
            self._want(here.lists_tokens, Wanted(here.number))
        self._set_query(Query(order=self._query.order))

    @override
    def copied(self) -> str:
        if self._tokens and (self._lists_tokens or self._place.opens_text):
            return self._tokens.copied(self._place.opens_text)
        rank = self._merges.selected
        return "" if rank is None else " ".join(self._merges.index.codes.merges[rank])

    def action_sort(self) -> None:
        """Sort by the next order that this list has the numbers for."""
        has_use = bool(self._merges.inspection and self._merges.inspection.usage)
        if self._tokens and self._lists_tokens:
            has_use = self._tokens.listing.facts.use is not None
        orders = list(get_args(Order))
        if self._lists_tokens or not self._merges.index.codes.frequencies:
            orders.remove("frequency")
        if not has_use:
            orders.remove("use")
        place = orders.index(self._query.order) if self._query.order in orders else 0
        self._set_query(replace(self._query, order=orders[(place + 1) % len(orders)]))

    def action_filter(self) -> None:
        """Ask which merges or tokens to list."""
        from bpelab_tui.dialogs.filter_form import FilterForm

        inspection = self._merges.inspection
        scripts = [name for name, _ in inspection.summary.scripts] if inspection else []
        groups = {GROUPS[kind]: kind for kind in inspection.groups} if inspection else {}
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
