"""Exporting the setting in force."""

import os
from dataclasses import replace
from functools import partial

from bpelab.errors import BpeError, Cancelled
from bpelab.io.shell import short_path
from bpelab.support.display import plural
from bpelab.workbench.export import export
from bpelab.workbench.export_paths import export_paths
from bpelab.workspace.model import ExportPlan, FolderPlan, Workspace
from bpelab.workspace.open_tokenizer import Exported
from bpelab_tui.dialogs.export_form import ExportForm
from bpelab_tui.flows.asking import ask, confirm
from bpelab_tui.flows.rereading import reread_changed
from bpelab_tui.state.app import SessionApp

_PROGRESS_SECONDS = 0.3


async def _may_overwrite(app: SessionApp, workspace: Workspace, plan: ExportPlan) -> bool:
    existing = [path for path in export_paths(workspace, plan).all if os.path.isfile(path)]
    if not existing:
        return True
    question = f"Replace {', '.join(map(short_path, existing))}?"
    if workspace.active.path and os.path.realpath(workspace.active.path) == os.path.realpath(
        plan.path
    ):
        question += f" {short_path(plan.path)} is the file that these merges were opened from."
    return await confirm(app, "Overwrite?", question)


async def ask_and_export(app: SessionApp) -> None:
    """Ask what to export, and export it."""
    if app.export_status:
        raise BpeError("An export is still running.")
    await app.session.paused()
    plan = await ask(app, ExportForm(app.session.workspace))
    if plan and await _may_overwrite(app, app.session.workspace, plan):
        await _export(app, plan)


async def offer_again(app: SessionApp, plan: ExportPlan | FolderPlan) -> None:
    """Offer to run an export that was cut off."""
    if isinstance(plan, FolderPlan):
        return
    question = f"The export to {plan.path} was cut off, and replaced nothing. Run it again?"
    if await confirm(app, "Export again?", question):
        await _export(app, plan)
    else:
        app.session.change(replace(app.session.workspace, unfinished_export=None))


def _with_export_noted(workspace: Workspace, files: Exported) -> Workspace:
    """If the export took the place of the tokeniser's own file, that is no longer an input."""
    active = workspace.active
    path = None if active.path == files.codes_path else active.path
    return workspace.with_active(replace(active, path=path, exported=files))


async def _export(app: SessionApp, plan: ExportPlan) -> None:
    session = app.session
    asked_of = session.workspace  # keys go on working meanwhile, and must not change the export

    def progress(name: str, done: int, total: int | None) -> None:
        if app.leaving.is_set():
            raise Cancelled
        app.export_status = f"exporting {name} {done / total:.0%}" if total else "exporting"

    app.export_status = "exporting"
    session.change(replace(asked_of, unfinished_export=plan))
    ticker = app.set_interval(_PROGRESS_SECONDS, app.redraw_header)
    try:
        workspace = await reread_changed(app, asked_of)
        work = partial(export, workspace, plan, progress, app.launch.loader.client)
        files = await app.tasks.in_thread(work)
    finally:
        ticker.stop()
        app.export_status = None
        if not app.leaving.is_set():
            session.change(replace(session.workspace, unfinished_export=None))
    if session.workspace.active.codes is workspace.active.codes:
        session.change(_with_export_noted(session.workspace, files))
    paths = ", ".join(map(short_path, export_paths(workspace, plan).all))
    app.tell(f"Exported {plural(workspace.active.cursor, 'merge')}: {paths}")
