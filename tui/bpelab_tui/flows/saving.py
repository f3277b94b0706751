"""Saving the workspace under a name."""

import os

from bpelab.errors import Cancelled
from bpelab.io.overwrite import refuse_overwriting
from bpelab.io.shell import quote, short_path
from bpelab.storage.recent_files import RecentFiles
from bpelab.storage.workspace_file import WorkspaceWriter
from bpelab_tui.dialogs.save_form import SaveForm
from bpelab_tui.flows.asking import ask_until_done, confirm
from bpelab_tui.state.app import SessionApp


def _as_argument(path: str) -> str:
    """Write a path as an argument of `bpelab`, where a bare `check` would be a command."""
    short = short_path(path)
    return quote(short if "." in short or "/" in short else f"./{short}")


async def ask_and_save(app: SessionApp) -> None:
    """Ask for a file, and save the workspace there."""

    async def save(path: str) -> None:
        refuse_overwriting([path], app.session.workspace.input_paths)
        question = f"Replace {short_path(path)}?"
        if os.path.isfile(path) and not await confirm(app, "Overwrite?", question):
            raise Cancelled
        workspace = app.session.workspace
        await app.tasks.in_thread(lambda: WorkspaceWriter().save(workspace, path))
        await app.tasks.in_thread(lambda: RecentFiles(app.state_folder.folder).add([path]))
        app.tell(f"Saved. Open it with: bpelab {_as_argument(path)}")

    await ask_until_done(app, SaveForm(), save)
