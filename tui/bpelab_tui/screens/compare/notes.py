"""What a reader must be told about a table's cells."""

from collections.abc import Iterator

from bpelab_tui.screens.compare.model import Table
from bpelab_tui.wording.approximation import approximation_note


def is_approximate(table: Table, column: int, row: int) -> bool:
    """Whether a count may differ from that of the tokeniser's own tool on the running text."""
    codes, count = table.columns[column].codes, table.counts[column][row]
    if table.columns[column].is_outdated:
        return True
    return bool(codes and approximation_note(codes)) or bool(count and count.is_from_list)


def doubts(table: Table) -> list[str]:
    """Say which cells have no count, and which have an approximate one."""

    def of_column(place: int) -> Iterator[str]:
        column = table.columns[place]
        for row, count in zip(table.rows, table.counts[place], strict=True):
            if count and count.problem:
                yield f"{column.name}: {count.problem}."
            elif count and count.is_from_list:
                yield f"{row.name} {row.why_listed}, so each word is read as in mid-sentence."
        if column.is_outdated:
            yield f"{column.name} has changed on disk, and is shown as it was opened."
        if column.codes and (note := approximation_note(column.codes)):
            yield f"{column.name}: {note}"

    notes = (note for place in range(len(table.columns)) for note in of_column(place))
    return list(dict.fromkeys(notes))


def settings(table: Table) -> list[str]:
    """Say what the columns are that aren't files."""
    return [f"{column.name}: {column.setting}." for column in table.columns if column.setting]


def fits(table: Table) -> Iterator[str]:
    """Say which columns are measured on the text that they were made for."""
    for column in table.columns:
        if column.is_fitted and table.rows and not table.is_held_out:
            yield f"{column.name} was fitted to the open corpora, which flatters it."
