"""Saving the workspace under a name."""

import os

from bpelab.io.overwrite import refuse_overwriting
from bpelab.io.shell import quote, short_path
from bpelab.storage.workspace_file import WorkspaceWriter
from bpelab_tui.flows.asking import confirm
from bpelab_tui.state.app import SessionApp


def _as_argument(path: str) -> str:
    """Write a path as an argument of `bpelab`, where a bare `check` would be a command."""
    short = short_path(path)
    return quote(short if "." in short or "/" in short else f"./{short}")


async def save_as(app: SessionApp, name: str) -> None:
    """Save the workspace in a file of this name."""
    path = os.path.abspath(os.path.expanduser(name.replace("\0", "")))
    refuse_overwriting([path], app.session.workspace.input_paths)
    if os.path.isfile(path) and not await confirm(app, "Overwrite?", f"Replace {name}?"):
        return
    workspace = app.session.workspace
    await app.tasks.in_thread(lambda: WorkspaceWriter().save(workspace, path))
    app.tell(f"Saved. Open it with: bpelab {_as_argument(path)}")
