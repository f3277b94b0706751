"""What Compare has counted. A count is kept for as long as its tokeniser and its corpus stay."""

import threading
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from bpelab.analysis.compare.cutters import Cutter
from bpelab.analysis.compare.figures import Comparison, Tally
from bpelab.errors import BpeError
from bpelab.support.memo import are_same
from bpelab.workbench.compared_texts import Row, rows_of, shows_held_out
from bpelab.workbench.compared_tokenizers import Column, columns_of
from bpelab.workbench.export import NamedProgress
from bpelab.workspace.model import Workspace

if TYPE_CHECKING:
    from bpelab.workbench.id_tuners import IdTuners


class Count(NamedTuple):
    """What became of a cell: a tally, or the reason why there is none."""

    tally: Tally | None
    problem: str = ""
    is_from_list: bool = False  # of words, as the corpus has no running text


class Counter:
    """One tokeniser's cutters, and its counts so far. Threads can share it."""

    def __init__(self, column: Column) -> None:
        self.counts: dict[Hashable, Count] = {}  # by the row's key
        self.key = column.key
        self._column = column
        self._cutters: dict[int, Cutter] = {}
        self._lock = threading.Lock()

    def cutter(self, language: int, progress: NamedProgress) -> Cutter:
        """Return the cutter for a language, which is made once."""
        place = language if self._column.has_own_filters else 0
        with self._lock:
            if place not in self._cutters:
                self._cutters[place] = self._column.make_cutter(language, progress)
            return self._cutters[place]

    def count(self, row: Row, progress: NamedProgress) -> None:
        """Count a corpus. `progress` may raise Cancelled."""
        total = row.stored_size or None
        try:
            text = row.text().watched_by(lambda done: progress(row.name, done, total))
            tally = self.cutter(row.language, progress).tally(text)
        except BpeError as error:
            self.counts[row.key] = Count(None, str(error))
        else:
            self.counts[row.key] = Count(tally, is_from_list=text.listed is not None)


CellKey = tuple[Counter, Hashable]  # the second is the key of a row


@dataclass(frozen=True)
class Table:
    """The columns and the rows in view, and their counts at one moment."""

    columns: Sequence[Column] = ()
    counters: Sequence[Counter] = ()  # one for each column
    rows: Sequence[Row] = ()
    counts: Sequence[Sequence[Count | None]] = ()  # by column, and then by row
    is_held_out: bool = False
    hidden: int = 0  # columns

    @cached_property
    def comparison(self) -> Comparison:
        """The tallies alone."""
        return Comparison(
            tuple(column.name for column in self.columns),
            tuple(row.name for row in self.rows),
            tuple(tuple(count.tally if count else None for count in each) for each in self.counts),
        )

    def uncounted(self) -> Iterator[tuple[Counter, Row]]:
        """Yield the cells that are still to be counted, column by column."""
        for counter in self.counters:
            yield from ((counter, row) for row in self.rows if row.key not in counter.counts)

    @property
    def missing(self) -> int:
        """The number of cells that had not been counted at that moment."""
        return sum(count is None for counts in self.counts for count in counts)

    @property
    def outline(self) -> tuple[object, ...]:
        """All that it shows but the counts, for `are_same`."""
        names = [*self.comparison.tokenizers, *self.comparison.corpora]
        corpora = [row.corpus for row in self.rows]
        outdated = [column.is_outdated for column in self.columns]
        return self.is_held_out, self.hidden, *outdated, *names, *self.counters, *corpora

    @property
    def parts(self) -> tuple[object, ...]:
        """All that it shows, for `are_same`."""
        return *self.outline, *(count for counts in self.counts for count in counts)


class Tables:
    """Makes the table of a workspace, with the counts that are at hand."""

    def __init__(self, tuners: "IdTuners") -> None:
        self._tuners = tuners
        self._counters: list[Counter] = []

    def _counter(self, column: Column) -> Counter:
        known = (each for each in self._counters if are_same(each.key, column.key))
        return next(known, None) or Counter(column)

    def of(self, workspace: Workspace) -> Table:
        """Return the workspace's table. The counts of tokenisers that it lacks are dropped."""
        columns = columns_of(workspace, self._tuners)
        self._counters = list(map(self._counter, columns))
        places = range(len(columns))
        hidden = workspace.place.compare.hidden
        shown = [place for place in places if columns[place].name not in hidden] or places
        counters = [self._counters[place] for place in shown]
        rows = rows_of(workspace)
        keys = [row.key for row in rows]
        return Table(
            [columns[place] for place in shown],
            counters,
            rows,
            [list(map(counter.counts.get, keys)) for counter in counters],
            shows_held_out(workspace),
            len(columns) - len(shown),
        )
