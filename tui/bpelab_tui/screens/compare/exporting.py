"""Exporting what Compare shows."""

import os
from collections.abc import Callable
from typing import get_args

from bpelab.analysis.queries import MeasureName
from bpelab.errors import BpeError, Cancelled
from bpelab.io.atomic import write_text
from bpelab.io.shell import short_path
from bpelab.support.display import plural
from bpelab.workbench.export import NamedProgress
from bpelab.workspace.places import ComparePlace
from bpelab_tui.dialogs.comparison_form import ComparisonForm, Content
from bpelab_tui.flows.asking import ask, confirm
from bpelab_tui.report import comparison as reports
from bpelab_tui.report.comparison import Report, WordList
from bpelab_tui.screens.compare import notes
from bpelab_tui.screens.compare.findings import Choice, Lists
from bpelab_tui.screens.compare.model import Table
from bpelab_tui.state.app import SessionApp
from bpelab_tui.wording.measures import ASSUMED_PARALLEL


def require_counted(table: Table) -> None:
    """Refuse a table that has no cells, or has some that are still to come."""
    if not (table.columns and table.rows):
        raise BpeError("The table needs a tokeniser and a corpus. Press a to add one.")
    if table.missing:
        raise BpeError(f"The table isn't whole yet: {plural(table.missing, 'cell')} to count.")


def _with_notes(report: Report, table: Table) -> Report:
    told = [*notes.settings(table), *notes.doubts(table), *report.notes, *notes.fits(table)]
    return report._replace(notes=told)


def table_report(table: Table, names: tuple[MeasureName, ...]) -> Report:
    """The report of these measures, with all the notes on the table."""
    return _with_notes(reports.measures_report(table.comparison, names), table)


def _report(
    content: Content,
    choice: Choice,
    place: ComparePlace,
    lists: Lists,
    progress: NamedProgress,
) -> Report:
    table = choice.table
    if content in ("measure", "measures"):
        require_counted(table)
        names = (place.measure,) if content == "measure" else get_args(MeasureName)
        return table_report(table, names)
    if content == "words":
        found = lists.words(choice, "", progress)
        listed = WordList(found.chosen, found.corpus, [word.cost for word in found.words])
        report = reports.words_report(found.names, [listed])
    else:
        overlap = lists.overlap(choice, False, "", progress)
        report = reports.shared_report(overlap.names, overlap.shared)
    return _with_notes(report, table)


async def ask_and_export(app: SessionApp, chosen: Callable[[], Choice], lists: Lists) -> None:
    """Ask what to write of the comparison, and write it."""

    def progress(name: str, done: int, total: int | None) -> None:
        if app.leaving.is_set():
            raise Cancelled

    if not chosen().table.columns:
        raise BpeError("There is nothing to export. Press a to add a tokeniser.")
    form = ComparisonForm(
        lambda: require_counted(chosen().table), app.session.workspace.input_paths
    )
    plan = await ask(app, form)
    if plan is None:
        return
    name = short_path(plan.path)
    if os.path.isfile(plan.path) and not await confirm(app, "Overwrite?", f"Replace {name}?"):
        return
    choice, place = chosen(), app.session.workspace.place.compare

    def write() -> Report:
        report = _report(plan.content, choice, place, lists, progress)
        write_text(plan.path, reports.written(report, plan.format))
        return report

    report = await app.tasks.in_thread(write)
    app.tell(f"Exported {name}")
    left_out = [note for note in report.notes if note != ASSUMED_PARALLEL]
    if left_out and plan.format in ("csv", "json"):
        app.tell(f"{name} has no room for the notes. {' '.join(left_out)}", False)
