"""The list of a table's merges. It is drawn at once, and again when the table has been checked."""

from collections.abc import Callable, Sequence
from functools import partial

from bpelab.analysis.inspection import Inspection
from bpelab.analysis.merge_search import MergeIndex
from bpelab.analysis.queries import Query
from bpelab.errors import BpeError
from bpelab.support.memo import are_same
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.inspect import rows as inspect_rows
from bpelab_tui.screens.inspect.links import Details, Wanted
from bpelab_tui.screens.inspect.model import MergeSearch, detail_of, inputs_of, inspect_workspace
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.rows import Rows


class MergeList:
    """Fills `rows` with the merges of the workspace as it was when this was made.

    It calls `changed` when another merge is selected, and `checked` when the check has ended.
    """

    def __init__(
        self,
        screen: WorkbenchScreen,
        rows: Rows,
        changed: Callable[[], None],
        checked: Callable[[], None],
    ) -> None:
        self.index = MergeIndex(screen.workspace.tokenizer)
        self.inspection: Inspection | None = None
        self.failure = ""  # why the table can't be checked
        self.ranks: Sequence[int] = ()  # of the rows
        self.wanted: Wanted | None = None  # to select, once it is listed
        self._screen = screen
        self._rows = rows
        self._changed = changed
        self._checked = checked
        self._inputs = inputs_of(screen.workspace)
        self._listed: MergeSearch | None = None
        self.checker = Latest(screen.app.tasks, self._check)

    @property
    def is_current(self) -> bool:
        """Whether it is of the workspace as it is now."""
        return are_same(self._inputs, inputs_of(self._screen.workspace))

    @property
    def selected(self) -> int | None:
        """The rank of the selected merge, if any is listed."""
        return self.ranks[self._rows.index] if self._rows.index < len(self.ranks) else None

    @property
    def _query(self) -> Query:
        return self._screen.workspace.place.inspect.query

    async def update(self) -> None:
        """Bring the list up to date."""
        search = MergeSearch(self.index, self._query, self.inspection)
        if not search.is_same(self._listed):
            await self._fill(search)
        is_listed = search.query == self._query
        if self.wanted and is_listed and self.wanted.select(self._rows, self.ranks):
            self.wanted = None
            self._changed()

    async def _fill(self, search: MergeSearch) -> None:
        """Fill the rows. The selection stays if only the findings are new."""
        total = len(self.index.codes)
        empty = "No merge matches. Esc shows all." if total else "This table has no merges."
        try:
            if search.query == Query():  # all of them, which takes no time
                ranks = search.ranks()
            else:
                ranks = await self._screen.app.tasks.in_thread(search.ranks)
        except BpeError as error:
            ranks = ()
            empty = inspect_rows.sentence(error.reason)
        keeps_selection = search.asks_the_same(self._listed)
        self.ranks = ranks
        self._listed = search
        size = f"{len(ranks):,} of {total:,}" if len(ranks) < total else f"{total:,}"
        rows = self._rows
        rows.label(f"Merges · {size}", inspect_rows.describe_query(search.query))
        columns = inspect_rows.TableColumns(self.index.tokenizer, search.inspection)
        rows.show(
            len(ranks), lambda at, width: columns.row(ranks[at], width), columns.header, empty
        )
        if not keeps_selection:
            rows.select(0)
        self._screen.call_after_refresh(self._changed)  # the list is painted first

    async def _check(self) -> None:
        """Check the table on a thread, unless that is done or the table has changed."""
        if self.inspection is not None or self.failure or not self.is_current:
            return
        work = partial(inspect_workspace, self._screen.workspace)
        try:
            if self._screen.workspace.tokenizer.pipeline is None:  # else its tokens are searched
                await self._screen.app.tasks.in_thread(self.index.prepare)
            self.inspection = await self._screen.app.tasks.in_thread(work)
        except BpeError as error:
            self.failure = f"It can't be checked: {error}."
        if self.is_current:
            self._checked()

    async def open(self) -> Details:
        """Look the selected merge up."""
        rank, index, inspection = self.selected, self.index, self.inspection
        if rank is None:
            return Details("Merge")
        detail = await self._screen.app.tasks.in_thread(partial(detail_of, index, rank, inspection))
        layout = partial(inspect_rows.detail_rows, detail, index.tokenizer, inspection)
        return Details(f"Merge {rank + 1:,}", layout)
