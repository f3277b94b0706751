"""Exporting the setting in force."""

import asyncio
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from bpelab.errors import BpeError, Cancelled
from bpelab.io.shell import short_path
from bpelab.schemes.base import Task
from bpelab.support.display import enumerated, plural
from bpelab.workbench.export import NamedProgress, export
from bpelab.workbench.export_paths import export_paths
from bpelab.workbench.folder.destination import Destination, examine
from bpelab.workbench.folder.layout import CODES, Layout, layout_of, require_exportable
from bpelab.workspace.model import ExportPlan, FolderPlan, Workspace
from bpelab.workspace.open_tokenizer import Exported
from bpelab_tui.dialogs.export_form import ExportForm
from bpelab_tui.dialogs.folder_form import FolderForm
from bpelab_tui.dialogs.messages import ExportNotes
from bpelab_tui.flows.asking import ask, ask_until_allowed, confirm
from bpelab_tui.flows.rereading import reread_changed
from bpelab_tui.state.app import SessionApp

T = TypeVar("T")

_PROGRESS_SECONDS = 0.3
_CLEAN_UP_SECONDS = 30  # some steps on a large corpus can't be cut short
_MOST_NAMES = 8  # in a question


async def _may_overwrite(app: SessionApp, plan: ExportPlan) -> bool:
    workspace = app.session.workspace
    existing = [path for path in export_paths(workspace, plan).all if os.path.isfile(path)]
    if not existing:
        return True
    question = f"Replace {', '.join(map(short_path, existing))}?"
    if workspace.active.path and os.path.realpath(workspace.active.path) == os.path.realpath(
        plan.path
    ):
        question += f" {short_path(plan.path)} is the file that these merges were opened from."
    return await confirm(app, "Overwrite?", question)


async def _settled_workspace(app: SessionApp) -> Workspace:
    """Return the workspace once learning has paused. Only one export runs at a time."""
    if app.export_status:
        raise BpeError("An export is still running.")
    await app.session.paused()
    return app.session.workspace


async def ask_and_export(app: SessionApp) -> None:
    """Ask what to export, and export it."""
    workspace = await _settled_workspace(app)
    if workspace.id_rule:
        await _ask_and_export_with_ids(app, as_folder=False)
        return
    workspace.tokenizer.require(Task.WRITE)
    if plan := await ask_until_allowed(app, ExportForm(workspace), partial(_may_overwrite, app)):
        await _export(app, plan)


def _some_of(names: Sequence[str]) -> str:
    if len(names) <= _MOST_NAMES:
        return enumerated(names)
    return enumerated([*names[:_MOST_NAMES], f"{len(names) - _MOST_NAMES:,} more"])


def _changes_to(destination: Destination) -> list[str]:
    """Say in sentences what an export does to the files that are in its folder."""
    sentences = []
    if destination.foreign:
        sentences.append(f"It replaces {_some_of(destination.foreign)}, which no export wrote.")
    if earlier := len(destination.replaced) - len(destination.foreign):
        sentences.append(f"It replaces {plural(earlier, 'file')} of an earlier export.")
    if destination.edited:
        sentences.append(f"You lose the changes made since to {_some_of(destination.edited)}.")
    if destination.stale:
        sentences.append(f"It removes that export's other files: {_some_of([*destination.stale])}.")
    return sentences


async def _may_change_folder(app: SessionApp, plan: FolderPlan) -> bool:
    workspace = app.session.workspace
    changes = _changes_to(examine(workspace, layout_of(workspace, plan), plan.folder))
    if not changes:
        return True
    question = " ".join([f"Export to {short_path(plan.folder)}?", *changes])
    return await confirm(app, "Overwrite?", question)


async def ask_and_export_folder(app: SessionApp) -> None:
    """Ask about the folder for a training run, and export it."""
    workspace = await _settled_workspace(app)
    if workspace.id_rule:
        await _ask_and_export_with_ids(app, as_folder=True)
        return
    require_exportable(workspace)
    form = FolderForm(workspace)
    if plan := await ask_until_allowed(app, form, partial(_may_change_folder, app)):
        await _export_folder(app, plan)


async def offer_again(app: SessionApp, plan: ExportPlan | FolderPlan) -> None:
    """Offer to run an export that was cut off."""
    place = plan.folder if isinstance(plan, FolderPlan) else plan.path
    question = f"The export to {place} was cut off, and replaced nothing. Run it again?"
    is_wanted = await confirm(app, "Export again?", question)
    app.session.change(replace(app.session.workspace, unfinished_export=None))
    if not is_wanted:
        return
    if isinstance(plan, ExportPlan) and app.session.workspace.id_rule:
        await _export_with_ids(app, plan)
    elif isinstance(plan, ExportPlan):
        await _export(app, plan)
    elif await _may_change_folder(app, plan):
        await _export_folder(app, plan)


def _with_export_noted(workspace: Workspace, files: Exported) -> Workspace:
    """If the export took the place of the tokeniser's own file, that is no longer an input."""
    active = workspace.active
    path = None if active.path == files.codes_path else active.path
    return workspace.with_active(replace(active, path=path, exported=files))


async def _run(
    app: SessionApp, plan: ExportPlan | FolderPlan, work: Callable[[Workspace, NamedProgress], T]
) -> tuple[Workspace, T]:
    """Do an export's work on a thread, with progress. Return what it exported, and its result."""
    session = app.session
    asked_of = session.workspace  # keys go on working meanwhile, and must not change the export

    def progress(name: str, done: int, total: int | None) -> None:
        if app.leaving.is_set():
            raise Cancelled
        share = f" {done / total:.0%}" if total else ""
        app.export_status = f"exporting {name}{share}"

    app.export_status = "exporting"
    session.change(replace(asked_of, unfinished_export=plan))
    ticker = app.set_interval(_PROGRESS_SECONDS, app.redraw_header)
    try:
        workspace = await reread_changed(app, asked_of)
        return workspace, await app.tasks.in_thread(partial(work, workspace, progress))
    finally:
        ticker.stop()
        app.export_status = None
        if not app.leaving.is_set():
            session.change(replace(session.workspace, unfinished_export=None))


def _note_export(app: SessionApp, exported: Workspace, files: Exported) -> None:
    session = app.session
    if session.workspace.active.codes is exported.active.codes:
        session.change(_with_export_noted(session.workspace, files))


async def _export(app: SessionApp, plan: ExportPlan) -> None:
    def work(workspace: Workspace, progress: NamedProgress) -> Exported:
        return export(workspace, plan, progress, app.launch.loader.client)

    workspace, files = await _run(app, plan, work)
    _note_export(app, workspace, files)
    paths = ", ".join(map(short_path, export_paths(workspace, plan).all))
    app.tell(f"Exported {plural(workspace.active.cursor, 'merge')}: {paths}")


async def _export_folder(app: SessionApp, plan: FolderPlan) -> None:
    writing = threading.Lock()  # held for as long as there is a draft in the folder

    def work(workspace: Workspace, progress: NamedProgress) -> Layout:
        # These bring numpy, which `e` may not need.
        from bpelab.workbench.folder.model_files import Running
        from bpelab.workbench.folder.writer import export_folder
        from bpelab_tui.report.files import report_files

        running = Running(progress, app.launch.loader.client)
        with writing:
            progress("", 0, None)  # the app may have begun to leave meanwhile
            return export_folder(workspace, plan, report_files, running).contents.layout

    app.session.change(replace(app.session.workspace, folder_plan=plan))
    try:
        workspace, layout = await _run(app, plan, work)
    except asyncio.CancelledError:
        # The process is about to end, and wouldn't wait for the thread to remove its draft.
        if writing.acquire(timeout=_CLEAN_UP_SECONDS):
            writing.release()
        raise
    vocabularies = (os.path.join(plan.folder, files.vocabulary) for files in layout.languages)
    files = Exported(workspace.active.cursor, os.path.join(plan.folder, CODES), (*vocabularies,))
    _note_export(app, workspace, files)
    written = plural(len(layout.names), "file")
    app.tell(f"Exported {written} to {short_path(plan.folder)}. Its report.md lists them.")


async def _ask_and_export_with_ids(app: SessionApp, as_folder: bool) -> None:
    from bpelab.workbench.learn_command import learning_command
    from bpelab_tui.dialogs.id_export_form import IdExportForm

    workspace = app.session.workspace
    command = None
    if workspace.active.training and not workspace.is_tuned:
        with app.session.holding_keys():
            command = await app.tasks.in_thread(partial(learning_command, workspace))
    form = IdExportForm(workspace, as_folder, command)
    if plan := await ask_until_allowed(app, form, partial(_may_overwrite_with_ids, app)):
        await _export_with_ids(app, plan)


async def _may_overwrite_with_ids(app: SessionApp, plan: ExportPlan) -> bool:
    from bpelab.workbench.id_export import paths_beside

    paths = [plan.path, *paths_beside(app.session.workspace, plan)]
    question = None
    if existing := [short_path(path) for path in paths if os.path.isfile(path)]:
        question = f"Replace {', '.join(existing)}?"
    elif os.path.isdir(plan.path) and os.listdir(plan.path):
        question = f"{short_path(plan.path)} isn't empty. Replace any tokeniser's files in it?"
    return question is None or await confirm(app, "Overwrite?", question)


async def _export_with_ids(app: SessionApp, plan: ExportPlan) -> None:
    from bpelab.workbench.id_export import export_with_ids

    tuners = app.id_tuners
    _, written = await _run(
        app, plan, lambda workspace, progress: export_with_ids(workspace, plan, tuners, progress)
    )
    message = f"Exported {', '.join(map(short_path, written.paths))}"
    if written.notes or written.usage:
        await ask(app, ExportNotes(message, written.notes, written.usage))
    else:
        app.tell(message)
