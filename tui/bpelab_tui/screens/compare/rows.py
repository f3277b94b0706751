"""Compare's table, and the figures of its chosen cell, as lines."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from bpelab.analysis.queries import MeasureName
from bpelab_tui.screens.compare import notes
from bpelab_tui.screens.compare.grid import Cell, GridRow
from bpelab_tui.screens.compare.model import CellKey, Table
from bpelab_tui.screens.compare.names import widest
from bpelab_tui.widgets.spans import Line, apart, paragraph, wrap
from bpelab_tui.wording import measures
from bpelab_tui.wording.measures import MEASURES, MeasureRow

_APPROXIMATE = "~"
_MOST_LOST_SHARE = 0.01
_FLATTERED = "*"
_FIGURE_WIDTH = 34  # cells, of a figure with its name
_FIGURE_GAP = 3
_MORE = " … d says more"
_UNSAID = "d shows a note on this figure"
_CLAUSE_END = re.compile(r"[,;:.] ")


def _mark(table: Table, column: int, rows: range) -> str:
    """The sign after a figure that is made of these rows."""
    if any(notes.is_approximate(table, column, row) for row in rows):
        return _APPROXIMATE
    tallies = (table.comparison.tallies[column][row] for row in rows)
    return _FLATTERED if any(tally and measures.is_flattered(tally) for tally in tallies) else " "


def _loses_text(table: Table, column: int, rows: range) -> bool:
    """Whether a tokeniser leaves out so much of these corpora that it can't be the best."""
    tallies = filter(None, (table.comparison.tallies[column][row] for row in rows))
    return any(tally.lost_bytes > _MOST_LOST_SHARE * tally.size.bytes for tally in tallies)


def _cells(
    table: Table, figures: MeasureRow, rows: range, name: MeasureName, longest: float
) -> Iterator[Cell]:
    """Yield a row's cells. The best is told once all are counted, and only if any is worse."""
    known = [
        value
        for column, value in enumerate(figures.values)
        if value is not None and not _loses_text(table, column, rows)
    ]
    choose = MEASURES[name].best
    do_differ = len({*figures.values} - {None}) > 1
    best = choose(known) if choose and known and do_differ and not table.missing else None
    for column, (value, text) in enumerate(zip(figures.values, figures.texts, strict=True)):
        counts = [table.counts[column][row] for row in rows]
        if value is not None:
            role = "good bold" if value == best else ""
            share = value / longest if longest else None
            yield Cell(text, role, _mark(table, column, rows), share)
        elif any(count and count.problem for count in counts):
            yield Cell("!", "bad")
        else:
            yield Cell("…" if None in counts else text, "dim")


def grid_rows(table: Table, name: MeasureName) -> list[GridRow]:
    """A row for each corpus, with bars on one scale, and then the summaries."""
    if not table.columns:
        return []
    of_corpora = measures.corpus_rows(table.comparison, MEASURES[name])
    longest = max((value or 0 for figures in of_corpora for value in figures.values), default=0)
    rows = [
        GridRow(figures.label, [*_cells(table, figures, range(row, row + 1), name, longest)])
        for row, figures in enumerate(of_corpora)
    ]
    for figures in measures.summary_rows(table.comparison, MEASURES[name]):
        cells = _cells(table, figures, range(len(table.rows)), name, longest=0)
        rows.append(GridRow(figures.label, list(cells), is_summary=True))
    return rows


def with_progress(
    rows: list[GridRow], table: Table, shares: Mapping[CellKey, float]
) -> list[GridRow]:
    """Show how far the counts are that are under way."""
    shown = list(rows)
    for place, row in enumerate(table.rows if shares and rows else ()):
        cells = list(rows[place].cells)
        for column, counter in enumerate(table.counters):
            if (share := shares.get((counter, row.key))) is not None:
                cells[column] = Cell(f"…{share:.0%}", "dim")
        shown[place] = rows[place]._replace(cells=cells)
    return shown


def cell_notes(table: Table, column: int, row: int, is_brief: bool = False) -> list[str]:
    """The notes on a cell, the gravest first. A row below the corpora stands for them all."""
    rows = slice(row, row + 1) if row < len(table.rows) else slice(None)
    cell = replace(
        table,
        columns=[table.columns[column]],
        rows=table.rows[rows],
        counts=[table.counts[column][rows]],
    )
    flatteries = measures.flattery_notes(cell.comparison, is_brief)
    return [*notes.doubts(cell), *flatteries, *notes.fits(cell)]


def footing(table: Table, column: int, row: int, name: MeasureName, width: int) -> str:
    """The one note that matters most for the chosen cell; a long one in brief, or its start."""
    if not table.columns:
        return ""
    comparison = table.comparison
    of_measure = [measures.parallel_note(comparison)] if name == "relative-cost" else []
    for is_brief in (False, True):
        of_cell = cell_notes(table, column, row, is_brief)
        found = of_cell + of_measure if comparison.may_be_parallel else of_measure + of_cell
        if widest(found[:1]) <= width:
            return found[0] if found else ""
    return first_clauses(found[0], width)


def first_clauses(note: str, width: int) -> str:
    """As many whole clauses of a note as fit, and the key that shows the rest."""
    starts = (note[: end.start()] for end in _CLAUSE_END.finditer(note))
    fitting = [start for start in starts if " " in start and widest([start + _MORE]) <= width]
    return fitting[-1] + _MORE if fitting else _UNSAID


def figure_lines(table: Table, column: int, row: int, name: MeasureName, width: int) -> list[Line]:
    """The notes on a cell, and every measure of it."""
    comparison = table.comparison
    is_summary = row >= len(table.rows)
    said = cell_notes(table, column, row)
    if name == "relative-cost":
        said.append(measures.parallel_note(comparison))
    lines = [line for note in said if note for line in paragraph(note, width, "warn")]
    tally = comparison.totals[column] if is_summary else comparison.tallies[column][row]
    if tally is None:
        return lines
    figures = []
    for measure in MEASURES.values():
        if not is_summary:
            figures.append(
                (measure.label, measures.corpus_rows(comparison, measure)[row].texts[column])
            )
            continue
        for summary in measures.summary_rows(comparison, measure):
            label = measure.label if measure.of_tally else f"{measure.label}, {summary.label}"
            figures.append((label, summary.texts[column]))
    figures += [
        ("types", f"{len(tally.types):,} of {tally.vocab_size:,}"),
        ("documents", f"{tally.size.documents:,}"),
        ("bytes", f"{tally.size.bytes:,}"),
    ]
    room = min(width, _FIGURE_WIDTH)
    named = (apart([(label, "dim")], [(text, "")], room) for label, text in figures)
    return lines + wrap(named, width, " " * _FIGURE_GAP)
