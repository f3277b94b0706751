"""Parquet, which pyarrow reads."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any

from bpelab.errors import BpeError
from bpelab.formats.records.fields import Field, Records, field_needed
from bpelab.formats.records.jsonl import MISSING, fault_of, fields_of, values_at
from bpelab.io.stream import CHUNK

_SAMPLE_ROWS = 20
_BATCH_BYTES = 4 << 20
_MOST_BATCH_ROWS = 1024


def _with_maps_as_dicts(value: Any) -> Any:
    """Return a value in which each map, which pyarrow gives as a list of pairs, is a dict."""
    if isinstance(value, list) and value and isinstance(value[0], tuple):
        value = {str(key): inner for key, inner in value}
    if isinstance(value, dict):
        return {key: _with_maps_as_dicts(inner) for key, inner in value.items()}
    return list(map(_with_maps_as_dicts, value)) if isinstance(value, list) else value


class ParquetReader:
    """Reads Parquet. A field is a column, or a path into one with dots."""

    format = "Parquet"

    def __init__(self, file: IO[bytes], name: str) -> None:
        try:
            from pyarrow import parquet
        except ModuleNotFoundError as error:
            reason = "reading Parquet needs pyarrow: pip install 'bpelab[parquet]'"
            raise BpeError(reason, name) from error
        self._name = name
        with self._library_errors():
            # Without a buffer of its own size, a column of a row group is read all at once.
            self._file = parquet.ParquetFile(file, buffer_size=CHUNK, pre_buffer=False)

    @contextmanager
    def _library_errors(self) -> Iterator[None]:
        from pyarrow import ArrowException

        try:
            yield
        except MemoryError:
            raise
        except (ArrowException, OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            reason = f"the Parquet data is cut off or damaged ({cause})"
            raise BpeError(reason, self._name) from error

    def _columns_with_text(self) -> list[str]:
        """Return the columns that are strings, or may have strings inside."""
        schema = self._file.schema_arrow
        return [column.name for column in schema if "string" in str(column.type)]

    def _batches(self, column: str, batch_rows: int) -> Iterator[list[Any]]:
        """Yield the column's value in each row, some rows at a time."""
        with self._library_errors():
            # A reader of all the groups holds on to memory for those that it has passed.
            for group in range(self._file.num_row_groups):
                for batch in self._file.iter_batches(
                    batch_rows, [group], [column], use_threads=False
                ):
                    array = batch.column(column)
                    values = array.to_pylist()
                    has_maps = "map<" in str(array.type)
                    yield list(map(_with_maps_as_dicts, values)) if has_maps else values

    def fields(self) -> list[Field]:
        """Return the fields that hold text in the first rows."""
        rows = []
        for column in self._columns_with_text():
            values = islice(chain.from_iterable(self._batches(column, _SAMPLE_ROWS)), _SAMPLE_ROWS)
            rows += [{column: value} for value in values if value is not None] or [{column: ""}]
        return fields_of(rows)

    def _batch_rows(self) -> int:
        """Return how many rows make a batch of moderate size."""
        metadata = self._file.metadata
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        row_bytes = max((g.total_byte_size // max(g.num_rows, 1) for g in groups), default=0)
        return max(1, min(_MOST_BATCH_ROWS, _BATCH_BYTES // max(row_bytes, 1)))

    def records(self, field: str) -> Iterator[Records]:
        """Yield the rows' text."""
        names = self._file.schema_arrow.names
        columns = [name for name in names if f"{field}.".startswith(f"{name}.")]
        if not columns:
            raise field_needed(f"there is no column '{field}'", self.fields(), self._name)
        column = max(columns, key=len)
        if names.count(column) > 1:
            raise BpeError(f"several columns are named '{column}'", self._name)
        first = 1
        for values in self._batches(column, self._batch_rows()):
            if column == field and set(map(type, values)) == {str}:
                yield Records(values, self._name, [None] * len(values))
            else:
                yield from self._checked_records(enumerate(values, first), column, field)
            first += len(values)

    def _checked_records(
        self, rows: Iterable[tuple[int, Any]], column: str, field: str
    ) -> Iterator[Records]:
        """Read numbered rows one by one, and refuse the first that has no text."""
        for row, value in rows:
            for found in [value] if column == field else values_at({column: value}, field):
                # Older writers don't mark their strings as such.
                text = self._decoded(found, field, row) if isinstance(found, bytes) else found
                if not isinstance(text, str):
                    raise self._not_text(text, field, row)
                yield Records.one(text, self._name, None)

    def _decoded(self, data: bytes, field: str, row: int) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError as error:
            raise BpeError(f"row {row}: '{field}' is not UTF-8 text", self._name) from error

    def _not_text(self, value: Any, field: str, row: int) -> BpeError:
        is_json = value is MISSING or isinstance(value, dict | list | int | float | None)
        fault = fault_of(value, field) if is_json else f"'{field}' is not text"
        if row == 1 and value is not None:
            return field_needed(f"row {row}: {fault}", self.fields(), self._name)
        return BpeError(f"row {row}: {fault}", self._name)
