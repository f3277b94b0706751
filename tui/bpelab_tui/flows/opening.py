"""Opening files, adding them to what is open, and resuming earlier work."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from bpelab.errors import BpeError, Cancelled
from bpelab.io.shell import short_path
from bpelab.schemes.base import Task
from bpelab.storage.state_folder import SavedRun
from bpelab.support.display import enumerated
from bpelab.tokenizer import Tokenizer
from bpelab.training.balance import NO_BALANCE
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.course import require_dev_texts
from bpelab.workbench.opening import FieldQuestion, open_workspace
from bpelab.workbench.roles import TEXTBOOK, Request
from bpelab.workspace.languages import Source, field_of
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer
from bpelab.workspace.settings import with_learning_restarted
from bpelab_tui.flows.asking import ask, ask_until_done, confirm
from bpelab_tui.state.app import Run, SessionApp
from bpelab_tui.tasks import ReadingProgress
from bpelab_tui.wording import workspaces as wording

if TYPE_CHECKING:
    from bpelab_tui.dialogs.open_form import Opened

_PATIENCE_SECONDS = 0.25  # an opening that takes longer shows its progress
_MOST_DESCRIBED = 2  # files; of more, the message gives only the kinds
_MOST_NAMED = 4  # files of one kind; more are only counted


def _work_in(workspace: Workspace) -> tuple[object, ...]:
    """The fields that decide whether to offer a resume."""
    active = workspace.active
    return (
        active.codes,
        workspace.setting,
        active.pins,
        active.kept_tokens,
        workspace.unfinished_export,
    )


def _fields_in(workspace: Workspace) -> set[tuple[tuple[str, ...], str | None]]:
    """The field that was read of each file. Work on another field is work on another text."""
    return {(source.paths, field_of(source)) for source in workspace.sources if field_of(source)}


def _is_only_inspected(workspace: Workspace) -> bool:
    """Whether all its tokenisers have ids and there is no text, so that no run changes them."""
    if workspace.languages:
        return False
    tokenizers = (Tokenizer.of(opened.codes) for opened in workspace.tokenizers)
    return all(each.pipeline and not each.can(Task.TUNE) for each in tokenizers)


def _kinds_found(workspace: Workspace) -> str:
    """Say briefly what each of the languages' files was taken for."""
    kinds: dict[str, list[str]] = defaultdict(list)
    for name, language in zip(workspace.language_names, workspace.languages, strict=True):
        if language.training:
            kinds["Word counts" if language.training.is_word_list else "Text"].append(name)
        if language.vocabulary:
            kinds["Vocabulary"].append(language.vocabulary.name)
        for text in language.held_out.texts:
            kinds["Held out"].append(text.name)
    return " ".join(
        f"{kind}: {enumerated(names) if len(names) <= _MOST_NAMED else f'{len(names)} files'}."
        for kind, names in kinds.items()
    )


class Opener:
    """Opens, adds or resumes one workspace.

    `make_room` is called before a dialog is shown, so that it has a screen to lie on.
    """

    def __init__(self, app: SessionApp, make_room: Callable[[], None] = lambda: None) -> None:
        self._app = app
        self._make_room = make_room
        self._replaced_work: Run | None = None

    async def _read(self, read: Callable[[CorpusLoader], Workspace]) -> Workspace:
        """Read on a thread, with progress if it is slow. Raises Cancelled if the user gives up."""
        app = self._app
        cancelled = threading.Event()
        latest = ReadingProgress()

        def progress(name: str, done: int, total: int | None) -> None:
            nonlocal latest
            if cancelled.is_set() or app.leaving.is_set():
                raise Cancelled
            latest = ReadingProgress(name, done, total)

        loader = replace(app.launch.loader, progress=progress)
        reading = asyncio.ensure_future(app.tasks.in_thread(partial(read, loader)))
        try:
            await asyncio.wait([reading], timeout=_PATIENCE_SECONDS)
            if not reading.done():
                from bpelab_tui.dialogs.messages import Loading

                self._make_room()
                if not await ask(app, Loading(lambda: latest, reading)):
                    raise Cancelled
            return reading.result()
        finally:
            cancelled.set()
            reading.cancel()

    async def read(self, request: Request, base: Workspace | None = None) -> Workspace:
        """Read a request, and ask for each field that it lacks."""
        while True:
            try:
                return await self._read(partial(open_workspace, request, base=base))
            except FieldQuestion as question:
                choice = (question.place, await self._ask_for_field(question))
                request = replace(request, chosen_fields=(*request.chosen_fields, choice))

    async def _ask_for_field(self, question: FieldQuestion) -> str:
        """Return the field that the user picks. Raises Cancelled if there is none."""
        from bpelab_tui.dialogs.field_chooser import FieldChooser

        need = question.need
        problem = f"{short_path(need.file or '')}: {need.problem}."
        self._make_room()
        field = await ask(self._app, FieldChooser(problem, need.fields, need.may_be_plain))
        if field is None:
            raise Cancelled
        return field

    def _keep_current_work(self) -> None:
        """Keep what is open for R to go back to, unless it is the untouched example."""
        current = self._app.current_run()
        if current and current.is_work:
            self._replaced_work = self._app.replaced = current

    def _adopt(self, workspace: Workspace, save_path: str, is_example: bool = False) -> None:
        """Show a workspace in the place of what is open, and say how to get that back."""
        self._keep_current_work()
        self._app.adopt(workspace, save_path, is_example)
        if self._replaced_work:
            title = self._replaced_work.workspace.title
            message = f"Your work on {title} is kept. Press R to go back to it."
            self._app.tell(message, False, topic="what R brings back")
        if workspace.unfinished_export:
            from bpelab_tui.flows.exporting import offer_again

            self._app.tasks.spawn(offer_again(self._app, workspace.unfinished_export))

    def _say_what_was_found(self, request: Request, sources: Sequence[str]) -> None:
        workspace = self._app.session.workspace
        if workspace.place.screen == "compare" and not _fields_in(workspace):
            return  # its table names them all
        if sources and any(role == "auto" for role, _ in request.items):
            is_long = len(sources) > _MOST_DESCRIBED and not _fields_in(workspace)
            self._app.tell(_kinds_found(workspace) if is_long else "; ".join(sources))

    def _say_who_holds_out(self, base: Workspace, workspace: Workspace) -> None:
        """Of several languages, name the one that a new held-out text has gone to."""
        if len(workspace.languages) < 2:
            return
        pairs = zip(base.languages, workspace.languages, workspace.language_names, strict=False)
        for old, new, name in pairs:
            if len(new.held_out.texts) > len(old.held_out.texts):
                texts = enumerated([text.name for text in new.held_out.texts])
                self._app.tell(f"Held out for {name}: {texts}.", False)

    async def _greet(self, tokenizers: Sequence[OpenTokenizer]) -> None:
        """Tell or ask about those of the new tokenisers whose own tools give ids."""
        for opened in tokenizers:
            tokenizer = Tokenizer.of(opened.codes)
            if tokenizer.pipeline or tokenizer.refusal:
                from bpelab_tui.flows.tokenizers import greet

                self._make_room()
                await greet(self._app, opened)

    async def resume(self, saved: SavedRun, at_hand: Sequence[Source] = ()) -> None:
        """Carry on an earlier run."""
        from bpelab.workbench.refresh import resume

        workspace = await self._read(lambda loader: resume(saved.workspace, loader, at_hand))
        self._adopt(workspace, saved.new_path)

    def go_back(self, run: Run) -> None:
        """Return to a workspace of this process."""
        self._adopt(run.workspace, run.path, is_example=not run.is_work)

    async def open(self, request: Request) -> None:
        """Read the request, and show it."""
        await self.show(request, await self.read(request))

    def _remember(self, request: Request) -> None:
        """Put the request's files first among the recent ones."""
        if paths := [value for role, value in request.items if role not in ("sample", "typed")]:
            from bpelab.storage.recent_files import RecentFiles

            recent = RecentFiles(self._app.state_folder.folder)
            self._app.tasks.spawn(self._app.tasks.in_thread(partial(recent.add, paths)))

    async def show(self, request: Request, workspace: Workspace) -> None:
        """Show what was read in the place of what is open, or offer earlier work on its files."""
        app = self._app
        folder = app.state_folder
        self._remember(request)
        if request.items == TEXTBOOK:
            self._adopt(workspace, folder.new_example_path(), is_example=True)
            return
        paths = workspace.input_paths
        saved = None
        if paths and not _is_only_inspected(workspace):  # a large one is slow to read back
            saved = await app.tasks.in_thread(partial(folder.latest_of, paths))
        is_same_text = saved and _fields_in(saved.workspace) == _fields_in(workspace)
        if saved and is_same_text and _work_in(saved.workspace) != _work_in(workspace):
            self._keep_current_work()
            app.adopt(replace(workspace, is_learning=False), None)
            self._make_room()
            if await confirm(app, "Resume?", wording.resume_question(saved.workspace)):
                await self.resume(saved, workspace.sources)
                return
        self._adopt(workspace, folder.new_path(paths))
        self._say_what_was_found(request, wording.sources(workspace))
        await self._greet(workspace.tokenizers)

    async def show_added(self, request: Request, base: Workspace, workspace: Workspace) -> None:
        """Show `workspace`, which is `base` with the request added."""
        app = self._app
        self._remember(request)
        app.adopt(workspace, app.state_folder.new_path(workspace.input_paths))
        known = wording.sources(base)
        added = [source for source in wording.sources(workspace) if source not in known]
        self._say_what_was_found(request, added)
        self._say_who_holds_out(base, workspace)
        is_on_inspect = workspace.place.screen == "inspect"
        if is_on_inspect and len(workspace.tokenizers) > max(2, len(base.tokenizers)):
            app.tell(wording.several_tables(workspace))
        old = {id(tokenizer) for tokenizer in base.tokenizers}
        await self._greet([each for each in workspace.tokenizers if id(each) not in old])
        is_learned_here = bool(base.active.codes) and not base.active.name
        if is_learned_here and workspace.trained_languages != base.trained_languages:
            await self._offer_joint_learning(workspace)

    async def _offer_joint_learning(self, workspace: Workspace) -> None:
        if workspace.balance_of_trained.parity:
            require_dev_texts(workspace)  # or the merges would be dropped for nothing
        if await confirm(self._app, "Learn jointly?", wording.joint_question(workspace)):
            restarted = with_learning_restarted(self._app.session.workspace)
            self._app.session.change(restarted.with_place(replace(restarted.place, screen="learn")))
            self._app.switch_mode("learn")


async def start(app: SessionApp) -> None:
    """Open what the app was launched with.

    It returns once there is something to show, so that a quick opening is the first frame.
    """
    launch = app.launch
    showing = asyncio.Event()

    def show_empty() -> None:
        if not showing.is_set() and not app.session.workspace.title:
            app.switch_mode("learn")
        showing.set()

    async def begin() -> None:
        opener = Opener(app, show_empty)
        try:
            if launch.saved:
                await opener.resume(launch.saved)
            else:
                await opener.open(launch.request)
        except Cancelled:
            await opener.open(
                replace(launch.request, items=TEXTBOOK, extends=False, balance=NO_BALANCE)
            )
        except BpeError as error:
            app.exit(str(error))
        finally:
            showing.set()
        if not launch.saved and launch.request.items == TEXTBOOK:
            await _mention_cut_off_work(app)

    app.tasks.spawn(begin())
    await showing.wait()


async def _mention_cut_off_work(app: SessionApp) -> None:
    if saved := await app.tasks.in_thread(app.state_folder.cut_off):
        app.tell(wording.cut_off_notice(saved.workspace), False)


async def resume_latest(app: SessionApp) -> None:
    """Turn to the workspace that was last replaced, or else to the newest work of another run."""
    current = app.current_run()
    if app.replaced:
        Opener(app).go_back(app.replaced)
    else:
        latest = partial(app.state_folder.latest, app.autosave.own_paths)
        saved = await app.tasks.in_thread(latest)
        if saved is None:
            raise BpeError("There is no earlier work to resume.")
        await Opener(app).resume(saved)
    if current and not current.is_work:  # a second R undoes the first, even for the example
        app.replaced = current


def _request_for(app: SessionApp, answer: "Opened") -> Request:
    """Make a request of the form's answer, with the settings that the app was launched with."""
    launched = app.launch.request
    return Request(
        (answer.item,),
        launched.limits,
        launched.convention,
        launched.separator,
        answer.encoding,
        field=answer.field,
        trainer=launched.trainer,
        min_frequency_with_ids=launched.min_frequency_with_ids,
    )


async def ask_and_open(app: SessionApp, adds: bool = False) -> None:
    """Ask what to open, and open it or add it."""
    from bpelab.storage.recent_files import RecentFiles
    from bpelab_tui.dialogs.open_form import OpenForm

    opener = Opener(app)

    async def read(answer: "Opened") -> Callable[[], Awaitable[None]]:
        """Read what was asked for, and return what shows it once the form has closed."""
        request = _request_for(app, answer)
        if not answer.adds:
            return partial(opener.show, request, await opener.read(request))
        await app.session.paused()
        base = app.session.workspace
        request = replace(request, separator=base.separator)
        return partial(opener.show_added, request, base, await opener.read(request, base))

    form = OpenForm(adds, RecentFiles(app.state_folder.folder).paths)
    if show := await ask_until_done(app, form, read):
        await show()
