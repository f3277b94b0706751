"""The tokens that a setting loses, and what each becomes."""

from collections.abc import Sequence
from typing import NamedTuple, overload

from bpelab.analysis.pruning.table import Flags, TokenTable
from bpelab.analysis.unit_graph import Ints
from bpelab.kernels.schedule import Schedule

_PAGE = 256  # tokens whose parts are worked out together


class Loss(NamedTuple):
    """A token that is removed or split, with the count that the threshold is held against."""

    id: int
    token: str
    count: int  # type: ignore[assignment]
    becomes: tuple[str, ...]


class Losses(Sequence[Loss]):
    """The lost tokens. What one becomes is worked out when it is first asked for."""

    def __init__(self, table: TokenTable, rows: Ints, counts: Ints, schedule: Schedule) -> None:
        """`counts` is by row, and `schedule` starts with the setting."""
        self._table = table
        self._rows = rows
        self._counts = counts
        self._schedule = schedule
        self._pages: dict[int, list[list[int]]] = {}

    def only(self, is_wanted: Flags) -> "Losses":
        """Those of them that are in the wanted rows."""
        rows = self._rows[is_wanted[self._rows]]
        return Losses(self._table, rows, self._counts, self._schedule)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Loss: ...
    @overload
    def __getitem__(self, index: slice) -> list[Loss]: ...
    def __getitem__(self, index: int | slice) -> Loss | list[Loss]:
        places = range(len(self))
        if isinstance(index, slice):
            return list(map(self._loss, places[index]))
        return self._loss(places[index])

    def _loss(self, place: int) -> Loss:
        table, row = self._table, int(self._rows[place])
        page, offset = divmod(place, _PAGE)
        if page not in self._pages:
            rows = self._rows[page * _PAGE : (page + 1) * _PAGE].tolist()
            self._pages[page] = table.parts_under(rows, self._schedule)
        becomes = tuple(map(table.token, self._pages[page][offset]))
        return Loss(table.ids[row], table.token(row), int(self._counts[row]), becomes)
