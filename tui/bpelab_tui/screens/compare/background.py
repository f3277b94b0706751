"""Compare's work on threads. It gives up as soon as its result isn't wanted."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

from bpelab.errors import BpeError, Cancelled
from bpelab.support.memo import are_same
from bpelab.workbench.compared_texts import Row
from bpelab.workbench.export import NamedProgress
from bpelab_tui.screens.compare.model import Count, Counter, Table
from bpelab_tui.state.app import SessionApp
from bpelab_tui.tasks import Latest

T = TypeVar("T")

_PROGRESS_SECONDS = 0.3
_FRAME_SECONDS = 0.2  # cells that are counted within this time are shown together


def _stop_unless_in_view(app: SessionApp) -> None:
    if app.leaving.is_set() or app.session.workspace.place.screen != "compare":
        raise Cancelled


class Counting:
    """Counts a table's cells, one at a time. It calls `changed` a few times a second."""

    def __init__(self, app: SessionApp, changed: Callable[[], None]) -> None:
        self.cell: tuple[Counter, Row] | None = None  # that is being counted
        self.share: float | None = None  # of that cell, once it has taken a while
        self._app = app
        self._changed = changed
        self._table = Table()
        self._runner = Latest(app.tasks, self._count_all)

    def follow(self, table: Table) -> None:
        """Count what this table lacks."""
        self._table = table
        if next(table.uncounted(), None):
            self._runner.request()

    async def _count_all(self) -> None:
        shown_at = 0.0
        with suppress(Cancelled):
            while cell := next(self._table.uncounted(), None):
                _stop_unless_in_view(self._app)
                await self._count(*cell)
                if time.monotonic() >= shown_at + _FRAME_SECONDS:
                    shown_at = time.monotonic()
                    self._changed()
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

        self.cell = counter, row
        counting = asyncio.ensure_future(
            self._app.tasks.in_thread(partial(counter.count, row, progress))
        )
        try:
            while not (await asyncio.wait([counting], timeout=_PROGRESS_SECONDS))[0]:
                self.share = share
                self._changed()
            counting.result()
        except Cancelled:
            pass
        except BpeError as error:  # no memory, or no thread
            counter.counts[key] = Count(None, str(error))
        finally:
            counting.cancel()
            self.cell = self.share = None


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
