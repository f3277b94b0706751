"""The app's longer errands, each a dialog and work on a thread: open, resume, export, quit."""

import asyncio
import os
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from textual.screen import Screen

from bpelab.display import plural
from bpelab.errors import BpeError, Cancelled
from bpelab.formats.atomic import write_text
from bpelab.formats.workspace import WorkspaceWriter
from bpelab.materials import Loader
from bpelab.opening import open_workspace
from bpelab.resuming import reopen
from bpelab.roles import TEXTBOOK, Request
from bpelab.workspace import ExportPlan, Workspace
from bpelab_tui import phrases

if TYPE_CHECKING:
    from bpelab_tui.app import Launch, Workbench

T = TypeVar("T")
Opening = Callable[[Loader], Workspace]

_PATIENCE_SECONDS = 0.25  # an opening that takes longer shows its progress


def _progress_of(workspace: Workspace) -> tuple[object, ...]:
    """What someone would be sorry to lose."""
    thresholds = [corpus.threshold for corpus in workspace.corpora]
    table = workspace.table
    return table.codes, table.cursor, thresholds, workspace.pins, workspace.unfinished_export


class Errands:
    def __init__(self, app: "Workbench") -> None:
        self._app = app
        self._stopped = threading.Event()
        self.exporting: str | None = None  # how far an export is

    def stop(self) -> None:
        self._stopped.set()

    async def _ask(self, dialog: Screen[T]) -> T | None:
        answers: asyncio.Queue[T | None] = asyncio.Queue()
        self._app.push_screen(dialog, answers.put_nowait)
        return await answers.get()

    async def _confirm(self, title: str, question: str) -> bool:
        from bpelab_tui.dialogs.messages import Confirm

        return bool(await self._ask(Confirm(title, question)))

    # ---- Opening ----

    async def _read(self, opening: Opening, slow: Callable[[], None]) -> Workspace:
        """Raises Cancelled if the user gives up."""
        cancelled = threading.Event()
        latest: tuple[str, int, int | None] = "", 0, None

        def progress(name: str, done: int, total: int | None) -> None:
            nonlocal latest
            if cancelled.is_set() or self._stopped.is_set():
                raise Cancelled
            latest = name, done, total

        loader = replace(self._app.launch.loader, progress=progress)
        reading = asyncio.ensure_future(self._app.tasks.in_thread(partial(opening, loader)))
        try:
            await asyncio.wait([reading], timeout=_PATIENCE_SECONDS)
            if not reading.done():
                from bpelab_tui.dialogs.messages import Loading

                slow()
                if not await self._ask(Loading(lambda: latest, reading)):
                    raise Cancelled
            return reading.result()
        finally:
            cancelled.set()
            reading.cancel()

    async def start(self, launch: "Launch") -> None:
        """Returns once there is something to show, so that a quick opening is the first frame."""
        showing = asyncio.Event()

        def show_empty() -> None:
            self._app.switch_mode("learn")
            showing.set()

        async def begin() -> None:
            try:
                if launch.saved:
                    await self._resume(*launch.saved, show_empty)
                else:
                    await self._open(launch.request, None, show_empty)
            except Cancelled:
                await self._open(replace(launch.request, items=TEXTBOOK), None, show_empty)
            except BpeError as error:
                self._app.exit(str(error))
            finally:
                showing.set()

        self._app.tasks.spawn(begin())
        await showing.wait()

    async def _resume(self, saved: Workspace, path: str, slow: Callable[[], None]) -> None:
        self._adopt(await self._read(partial(reopen, saved), slow), path)

    def _adopt(self, workspace: Workspace, path: str, is_example: bool = False) -> None:
        self._app.adopt(workspace, path, is_example)
        if plan := workspace.unfinished_export:
            self._app.tasks.spawn(self._offer_export(plan))

    async def _open(
        self, request: Request, base: Workspace | None, slow: Callable[[], None]
    ) -> None:
        app = self._app
        workspace = await self._read(lambda loader: open_workspace(request, loader, base), slow)
        sources, saved = workspace.sources, None
        if sources and base is None and request.items != TEXTBOOK:
            saved = await app.tasks.in_thread(partial(app.state.latest, sources))
        if saved and _progress_of(saved[0]) != _progress_of(workspace):
            app.adopt(replace(workspace, learning=False), None)
            slow()
            if await self._confirm("Resume?", phrases.offer(saved[0])):
                await self._resume(_with_texts_of(workspace, saved[0]), saved[1], slow)
                return
        self._adopt(workspace, app.state.new_path(sources), request.items == TEXTBOOK)
        found = [line for corpus in workspace.corpora for line in phrases.corpus(corpus)]
        if found and any(role == "auto" for role, _ in request.items):  # say what was sniffed
            app.tell("; ".join(found))

    async def ask_and_open(self) -> None:
        from bpelab_tui.dialogs.forms import OpenForm

        launch, current = self._app.launch, self._app.session.workspace
        if answer := await self._ask(OpenForm()):
            # The textbook example's convention is its own, not a choice to carry over.
            settings = current.settings if answer.adds else launch.request.settings
            request = Request((answer.item,), settings, answer.encoding)
            base = self._app.session.workspace if answer.adds else None
            await self._open(request, base, lambda: None)

    # ---- Exporting ----

    async def ask_and_export(self) -> None:
        from bpelab.exporting import targets
        from bpelab.reproducing import short_path
        from bpelab_tui.dialogs.forms import ExportForm

        session = self._app.session
        if self.exporting:
            raise BpeError("An export is still running.")
        if session.is_learning:
            session.pause()
            await session.engine.pause()
            session.catch_up()
        if not (plan := await self._ask(ExportForm(session.workspace))):
            return
        existing = [
            short_path(p) for p in targets(session.workspace, plan).paths if os.path.isfile(p)
        ]
        if not existing or await self._confirm("Overwrite?", f"Replace {', '.join(existing)}?"):
            await self._export(plan)

    async def _offer_export(self, plan: ExportPlan) -> None:
        question = f"The export to {plan.path} was cut off, and replaced nothing. Run it again?"
        if await self._confirm("Export again?", question):
            await self._export(plan)
        else:
            self._app.session.change(replace(self._app.session.workspace, unfinished_export=None))

    async def _export(self, plan: ExportPlan) -> None:
        from bpelab.exporting import export, targets
        from bpelab.reproducing import short_path

        app, session = self._app, self._app.session
        workspace = session.workspace

        def progress(name: str, done: int, total: int | None) -> None:
            if self._stopped.is_set():
                raise Cancelled
            self.exporting = f"exporting {name} {done / total:.0%}" if total else "exporting"

        self.exporting = "exporting"
        session.change(replace(workspace, unfinished_export=plan))
        ticker = app.set_interval(0.3, app.redraw_header)
        try:
            work = partial(export, workspace, plan, progress, app.launch.loader.client)
            files = await app.tasks.in_thread(work)
        finally:
            ticker.stop()
            self.exporting = None
            if not self._stopped.is_set():
                session.change(replace(session.workspace, unfinished_export=None))
        if files and session.workspace.table.codes is workspace.table.codes:
            session.change(session.workspace.with_export(files))
        paths = ", ".join(map(short_path, targets(workspace, plan).paths))
        app.tell(f"Exported {plural(workspace.table.cursor, 'merge')}: {paths}")

    async def save_as(self, path: str) -> None:
        if os.path.isfile(path) and not await self._confirm("Overwrite?", f"Replace {path}?"):
            return
        workspace = self._app.session.workspace
        await self._app.tasks.in_thread(
            lambda: write_text(path, WorkspaceWriter().render(workspace))
        )
        self._app.tell(f"Saved. Open it with: bpelab {path}")

    async def quit(self) -> None:
        question = "An export is running. Quit, and leave the old files as they are?"
        is_asking = len(self._app.screen_stack) > 1
        if not self.exporting or is_asking or await self._confirm("Quit?", question):
            self._app.exit()


def _with_texts_of(fresh: Workspace, saved: Workspace) -> Workspace:
    """The saved workspace, with the counts that were just made instead of another count."""
    texts = {t.paths: t for c in fresh.corpora for t in (c.text, c.held_out) if t and t.paths}
    corpora = (
        replace(
            corpus,
            text=corpus.text and texts.get(corpus.text.paths, corpus.text),
            held_out=corpus.held_out and texts.get(corpus.held_out.paths, corpus.held_out),
        )
        for corpus in saved.corpora
    )
    return replace(saved, corpora=tuple(corpora))
