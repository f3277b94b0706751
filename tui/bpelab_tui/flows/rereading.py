"""Keeping the workspace true to its files: one that changes on disk is read again."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace

from bpelab.errors import BpeError, Cancelled
from bpelab.io.stamps import Stamps, stamps_of
from bpelab.workbench.refresh import changed_sources, reread, with_sources_replaced
from bpelab.workspace.model import Workspace
from bpelab_tui.state.app import SessionApp

POLL_SECONDS = 1.0
_REST_PER_POLL = 20  # times as long as looking took, for a corpus of very many files
_LONGEST_REST_SECONDS = 10.0


async def reread_changed(app: SessionApp, workspace: Workspace) -> Workspace:
    """Read the workspace's changed texts and vocabularies again, and say so.

    The session gets them too, whatever else has changed in it meanwhile.
    """

    def progress(name: str, done: int, total: int | None) -> None:
        if app.leaving.is_set():
            raise Cancelled

    async with app.rereading:
        changed = await app.tasks.in_thread(lambda: changed_sources(workspace))
        if not changed:
            return workspace
        loader = replace(app.launch.loader, separator=workspace.separator, progress=progress)
        app.reread_status = f"reading {changed[0].name} again"
        app.redraw_header()
        try:
            fresh = await app.tasks.in_thread(lambda: [reread(old, loader) for old in changed])
        finally:
            app.reread_status = None
        replacements = list(zip(changed, fresh, strict=True))
        app.session.change(with_sources_replaced(app.session.workspace, replacements))
        return with_sources_replaced(workspace, replacements)


async def watch_files(app: SessionApp) -> None:
    """Look at the files every second. One that is still being written is left until it rests."""

    def stamps_of_changed() -> list[Stamps]:
        return [stamps_of(source.paths) for source in changed_sources(app.session.workspace)]

    before: list[Stamps] = []
    while True:
        began = time.monotonic()
        now = []
        with suppress(BpeError):  # no thread or memory to spare: the next look may have more
            now = await app.tasks.in_thread(stamps_of_changed)
        took = time.monotonic() - began
        if now and now == before and not app.rereading.locked():
            app.tasks.spawn(reread_changed(app, app.session.workspace))
        before = now
        await asyncio.sleep(max(POLL_SECONDS, min(_REST_PER_POLL * took, _LONGEST_REST_SECONDS)))
