"""Compare's work on threads. It gives up as soon as its result isn't wanted."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

from bpelab.analysis.compare.tallying import SMALL_BYTES
from bpelab.corpus.threads import thread_count
from bpelab.errors import BpeError, Cancelled
from bpelab.support.memo import are_same
from bpelab.workbench.compared_texts import Row
from bpelab.workbench.export import NamedProgress
from bpelab_tui.screens.compare.model import CellKey, Count, Counter, Table
from bpelab_tui.state.app import SessionApp
from bpelab_tui.tasks import Latest

T = TypeVar("T")

_MOST_LANES = 3  # more would only take the GIL from the screen
_PROGRESS_SECONDS = 0.3
_FRAME_SECONDS = 0.2  # cells that are counted within this time are shown together


def _stop_unless_in_view(app: SessionApp) -> None:
    if app.leaving.is_set() or app.session.workspace.place.screen != "compare":
        raise Cancelled


def _is_small(row: Row) -> bool:
    return row.stored_size <= SMALL_BYTES


class Counting:
    """Counts a table's cells. It calls `changed` a few times a second.

    Those of small corpora are counted side by side. A large one keeps the threads busy by itself.
    """

    def __init__(self, app: SessionApp, changed: Callable[[], None]) -> None:
        # How far each cell is that has taken a while, by its counter and its row's key.
        self.shares: dict[CellKey, float] = {}
        self._app = app
        self._changed = changed
        self._table = Table()
        self._running: dict[CellKey, Row] = {}
        self._shown_at = 0.0
        self._lanes = [
            Latest(app.tasks, self._count_all) for _ in range(min(thread_count(None), _MOST_LANES))
        ]

    @property
    def is_running(self) -> bool:
        """Whether a cell is being counted."""
        return bool(self._running)

    def follow(self, table: Table) -> None:
        """Count what this table lacks."""
        self._table = table
        if self._next_cell():
            for lane in self._lanes:
                lane.request()

    def _next_cell(self) -> tuple[Counter, Row] | None:
        """A cell to begin now: if it can be, of a tokeniser that no other thread has."""
        running = self._running
        cells = [cell for cell in self._table.uncounted() if (cell[0], cell[1].key) not in running]
        if running:
            are_small = all(map(_is_small, running.values()))
            cells = [cell for cell in cells if are_small and _is_small(cell[1])]
        busy = {counter for counter, _ in running}
        return min(cells, key=lambda cell: cell[0] in busy, default=None)

    def _show(self) -> None:
        if time.monotonic() >= self._shown_at + _FRAME_SECONDS:
            self._shown_at = time.monotonic()
            self._changed()

    async def _count_all(self) -> None:
        has_counted = False
        with suppress(Cancelled):
            while cell := self._next_cell():
                _stop_unless_in_view(self._app)
                await self._count(*cell)
                has_counted = True
                self._show()
            if has_counted:
                self._changed()

    async def _count(self, counter: Counter, row: Row) -> None:
        key = row.key
        share = 0.0

        def progress(name: str, done: int, total: int | None) -> None:
            nonlocal share
            _stop_unless_in_view(self._app)
            table = self._table
            if counter not in table.counters or all(each.key != key for each in table.rows):
                raise Cancelled
            share = min(1, done / total) if total and name == row.name else 0

        self._running[counter, key] = row
        counting = asyncio.ensure_future(
            self._app.tasks.in_thread(partial(counter.count, row, progress))
        )
        try:
            while not (await asyncio.wait([counting], timeout=_PROGRESS_SECONDS))[0]:
                self.shares[counter, key] = share
                self._show()
            counting.result()
        except Cancelled:
            pass
        except BpeError as error:  # no memory, or no thread
            counter.counts[key] = Count(None, str(error))
        finally:
            counting.cancel()
            del self._running[counter, key]
            self.shares.pop((counter, key), None)


class Finding(Generic[T]):
    """The latest result of some work that is asked for again and again, or why it has none."""

    def __init__(self, app: SessionApp, changed: Callable[[], None]) -> None:
        self.value: T | None = None
        self.problem = ""
        self._app = app
        self._changed = changed
        self._key: tuple[object, ...] = ()  # of the value
        self._wanted: tuple[object, ...] = ()
        self._work: Callable[[NamedProgress], T] | None = None
        self._runner = Latest(app.tasks, self._find)

    @property
    def is_current(self) -> bool:
        """Whether the result is the one that is wanted."""
        return are_same(self._key, self._wanted)

    def want(self, key: tuple[object, ...], work: Callable[[NamedProgress], T] | None) -> None:
        """Ask for the result that `key` stands for. With no `work`, it can wait."""
        self._wanted = key
        self._work = work
        if work and not self.is_current:
            self._runner.request()

    async def _find(self) -> None:
        key, work = self._wanted, self._work
        if work is None or self.is_current:
            return

        def progress(name: str, done: int, total: int | None) -> None:
            _stop_unless_in_view(self._app)
            if self._work is None or not are_same(key, self._wanted):
                raise Cancelled

        try:
            self.value = await self._app.tasks.in_thread(partial(work, progress))
            self.problem = ""
        except Cancelled:
            return
        except BpeError as error:
            self.value = None
            self.problem = str(error)
        self._key = key
        self._changed()
