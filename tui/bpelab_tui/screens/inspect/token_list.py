"""The list of a tokeniser's tokens. It is drawn at once, and filled in as more is found out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from bpelab.analysis.queries import Query
from bpelab.analysis.token_groups import token_groups
from bpelab.analysis.token_kinds import token_kinds
from bpelab.errors import BpeError
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.support.memo import Memo, are_same
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.inspect.links import Wanted
from bpelab_tui.screens.inspect.rows import describe_query, sentence
from bpelab_tui.screens.inspect.token_model import TokenTable
from bpelab_tui.screens.inspect.token_rows import TokenColumns, TokenFacts
from bpelab_tui.screens.inspect.use_counter import UseCounter
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.rows import Rows


class TokenList:
    """Fills `rows` with one pipeline's tokens. It calls `changed` after each change to them."""

    def __init__(
        self, screen: WorkbenchScreen, rows: Rows, pipeline: Pipeline, changed: Callable[[], None]
    ) -> None:
        self.pipeline = pipeline
        self.table: TokenTable | None = None
        self.facts = TokenFacts()
        self.failure = ""  # why the tokens can't be checked
        self.ids: Sequence[int] = ()  # of the rows
        self.wanted: Wanted | None = None  # to select, once it is listed
        self.counter = UseCounter(screen.app, pipeline, (), self._counted)
        self._screen = screen
        self._rows = rows
        self._changed = changed
        self._table = Memo(partial(TokenTable, pipeline, screen.workspace.tokenizer.codes))
        self._corpora: list[object] = []  # that the counter is for
        self._listed: tuple[Query, TokenFacts] | None = None
        self._may_work = False  # on what takes long
        self._lister = Latest(screen.app.tasks, self._list)
        self._checker = Latest(screen.app.tasks, self._check)
        rows.label("Tokens")
        rows.show_lines(lambda width: [], "Listing…")

    @property
    def _is_open(self) -> bool:
        """Whether the pipeline is still the active tokeniser's."""
        return self._screen.workspace.tokenizer.pipeline is self.pipeline

    @property
    def selected(self) -> int | None:
        """The id of the selected token, if any is listed."""
        return self.ids[self._rows.index] if self._rows.index < len(self.ids) else None

    def update(self) -> None:
        """Bring the list up to date soon."""
        corpora = [each.training for each in self._screen.workspace.languages if each.training]
        if self._may_work and not are_same(corpora, self._corpora):
            self._corpora = list(corpora)
            self.counter.stop()
            self.counter = UseCounter(self._screen.app, self.pipeline, corpora, self._counted)
            self.counter.start()
            self._counted()
        self._lister.request()

    def begin_work(self) -> None:
        """Begin to check the tokens and to count their use, which slows other threads down."""
        if not self._may_work:
            self._may_work = True
            self._checker.request()
            self.update()

    def _learn(self, facts: TokenFacts) -> None:
        self.facts = facts
        self._lister.request()

    def _counted(self) -> None:
        self._label()
        if self.counter.use is not self.facts.use:
            self._learn(replace(self.facts, use=self.counter.use))
            self._checker.request()

    async def _check(self) -> None:
        """Find the tokens' merges, kinds and findings. Each is shown as soon as it is known."""
        in_thread = self._screen.app.tasks.in_thread
        try:
            if self.facts.kinds is None:
                table = await in_thread(self._table)
                await in_thread(table.prepare)
                self._learn(replace(self.facts))
                await in_thread(table.index.prepare)
            kinds = self.facts.kinds or await in_thread(partial(token_kinds, self.pipeline))
            self._learn(replace(self.facts, kinds=kinds))
            use = self.facts.use
            groups = await in_thread(partial(token_groups, self.pipeline, kinds, use))
        except BpeError as error:
            self.failure = f"The tokens can't be checked: {error}."
            self._learn(replace(self.facts))
        else:
            if use is self.facts.use:
                self._learn(replace(self.facts, groups=groups))

    def _label(self) -> None:
        if self.table and self._listed and self._is_open:
            total = len(self.table.index.ids)
            size = f"{len(self.ids):,} of {total:,}" if len(self.ids) < total else f"{total:,}"
            footing = [describe_query(self._listed[0]), self.counter.status]
            self._rows.label(f"Tokens · {size}", " · ".join(filter(None, footing)))

    async def _list(self) -> None:
        if self.table is None:
            self.table = await self._screen.app.tasks.in_thread(self._table)
        query = self._screen.workspace.place.inspect.token_query
        listed = self._listed
        if listed is None or listed[0] != query or listed[1] is not self.facts:
            await self._fill(self.table, query, self.facts)
        is_listed = self._is_open and query == self._screen.workspace.place.inspect.token_query
        if self.wanted and is_listed and self.wanted.select(self._rows, self.ids):
            self.wanted = None
            self._changed()

    async def _fill(self, table: TokenTable, query: Query, facts: TokenFacts) -> None:
        """Fill the rows. The selection stays if only the facts are new."""
        empty = "No token matches. Esc shows all."
        if query.finding and facts.groups is None:
            empty = "Checking the tokens…"
        flagged = facts.groups.ids.get(query.finding, ()) if facts.groups else ()
        ids: Sequence[int] = table.index.ids
        try:
            if query != Query():
                find = partial(table.index.find, query, flagged, facts.use)
                ids = await self._screen.app.tasks.in_thread(find)
        except BpeError as error:
            ids = ()
            empty = sentence(error.reason)
        if not self._is_open:
            return
        keeps_selection = self._listed is not None and self._listed[0] == query
        self.ids = ids
        self._listed = query, facts
        columns = TokenColumns(table, facts)
        self._rows.show(
            len(ids), lambda at, width: columns.row(ids[at], width), columns.header, empty
        )
        if not keeps_selection:
            self._rows.select(0)
        self._label()
        self._screen.call_after_refresh(self._changed)  # the list is painted first
