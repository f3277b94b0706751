"""The current workspace, and the engine that learns for it.

The workspace owns the merges, the cursor and whether learning is on. The engine only works for it:
it is loaded with the workspace's state, and `take_progress` writes its results back.
"""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import Any, Protocol

from bpelab.codes import Pair
from bpelab.engine import Engine, load_plan, plan_snapshot
from bpelab.errors import BpeError, Cancelled
from bpelab.schemes.base import Task
from bpelab.support.memo import are_same
from bpelab.tokenizer import Tokenizer
from bpelab.training.sized_run import room_for_merges
from bpelab.training.stepper import Table
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.course import Course, conditions_digest, course_inputs, prepare_course
from bpelab.workspace.history import checkpoint, with_undo_to
from bpelab.workspace.model import Workspace
from bpelab.workspace.places import Place
from bpelab_tui.tasks import Latest, Tasks
from bpelab_tui.wording.learning import course_warnings

PACES = (1, 2, 5, 10, 30, 100, 1000, None)  # merges a second; None is flat out

_FASTEST_FOLLOWED_PACE = 5  # up to here, every merge is shown
_SLOW_FRAME_SECONDS = 0.1
_FAST_FRAME_SECONDS = 0.3  # while merges come fast; it keeps the traffic low
_PATIENCE_SECONDS = 0.5  # a move that has taken longer is cut short by the next one
_PAUSING_PATIENCE_SECONDS = 5.0  # that `paused` gives the moves before it
_POLL_SECONDS = 0.002
_FEW_WORDS = 200_000  # distinct ones


class EngineState(Enum):
    """How the engine stands to the workspace."""

    STALE = auto()  # it holds something else, and is loaded when it is next needed
    LOADING = auto()
    READY = auto()  # it holds the workspace's state, and its progress is the workspace's
    FAILED = auto()  # it can't be loaded, until the workspace changes


class Listener(Protocol):
    """Whoever shows the session."""

    def session_changed(self) -> None:
        """Act on a change of the workspace or of the engine's state."""

    def tell(self, message: str, is_error: bool | None = None) -> None:
        """Show an error, a warning, or with None a confirmation."""


def learning_obstacle(workspace: Workspace) -> str | None:
    """Why nothing can be learned in this workspace, if that is so."""
    active = workspace.active
    if not workspace.training_words:
        return "Learning needs a corpus. Press o to open one, or to add one to these codes."
    tokenizer = Tokenizer.of(active.codes)
    if active.has_trainer or tokenizer.can(Task.LEARN):
        return None
    if tokenizer.refusal:
        return f"This tokeniser can't be extended, as it gives no ids here: {tokenizer.refusal}."
    format = active.codes.format
    return f"{format} tables can be inspected, but their learning can't be replayed here."


def _engine_inputs(workspace: Workspace) -> tuple[object, ...]:
    active = workspace.active
    return active.codes, active.cursor, workspace.limits, *course_inputs(workspace)


def _is_quick_to_prepare(workspace: Workspace) -> bool:
    """Whether it has one small text, whose words needn't be counted again."""
    texts = workspace.training_words
    return not workspace.active.has_trainer and len(texts) == 1 and len(texts[0]) <= _FEW_WORDS


class Session:
    """Holds the workspace, and runs the user's moves on it one at a time, in order."""

    def __init__(
        self, tasks: Tasks, listener: Listener, loader: CorpusLoader | None = None
    ) -> None:
        self.engine = Engine()
        self.state = EngineState.STALE
        self.failure = ""  # why the state is FAILED
        self.course: Course | None = None  # that the engine was last loaded with
        self.counted_share: float | None = None  # while the texts are counted for a trainer
        self._workspace = Workspace()
        self._tasks = tasks
        self._listener = listener
        self._loader = loader or CorpusLoader()
        self._moves: deque[Callable[[], Awaitable[object]]] = deque()  # the first may be running
        self._server = Latest(tasks, self._serve)
        self._call: asyncio.Future[Any] | None = None  # what the engine is doing for us
        self._call_gives_way_at = 0.0
        self._last_move_at = -_PATIENCE_SECONDS
        self._pausing = 0  # how many callers are `holding_keys`

    @property
    def workspace(self) -> Workspace:
        """The workspace as it is now."""
        return self._workspace

    @property
    def is_learning(self) -> bool:
        """Whether learning is on, and able to go on."""
        return self._workspace.is_learning and not learning_obstacle(self._workspace)

    @property
    def stopped(self) -> str | None:
        """Why no merge can follow, if that is known."""
        is_settled = self.state is EngineState.READY and not self._moves
        return self.engine.snapshot.stopped if is_settled else None

    @property
    def has_just_moved(self) -> bool:
        """Whether a move was asked for a moment ago."""
        return time.monotonic() < self._last_move_at + _PATIENCE_SECONDS

    @property
    def is_moving(self) -> bool:
        """Whether a move is still to be made."""
        return bool(self._moves)

    @property
    def _has_users_moves(self) -> bool:
        """Whether a move is still to be made, other than loading the engine in advance."""
        return any(move != self._make_ready for move in self._moves)

    @property
    def is_pausing(self) -> bool:
        """Whether someone is `holding_keys`, as while the engine comes to rest."""
        return self._pausing > 0

    # ---- Changing the workspace ----

    def _set(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._listener.session_changed()

    def begin(self, workspace: Workspace) -> None:
        """Turn to another workspace. Moves that were meant for the old one are dropped."""
        while len(self._moves) > 1:
            self._moves.pop()
        self.change(workspace)

    def change(self, workspace: Workspace) -> None:
        """Replace the workspace now. If the engine holds something else then, it is stale."""
        if not are_same(_engine_inputs(self._workspace), _engine_inputs(workspace)):
            self.state = EngineState.STALE
            if self._call:
                self._call.cancel()
        self._set(workspace)
        if self.is_learning:
            self._server.request()

    def note_place(self, place: Place) -> None:
        """Take a place that is on the screen already. Nobody is told."""
        self._workspace = self._workspace.with_place(place)

    def edit(self, change: Callable[[Workspace], Workspace]) -> None:
        """Change the workspace once the moves that were asked for earlier are made."""

        async def move() -> None:
            self.change(change(self._workspace))

        if self.state is EngineState.LOADING and not self._has_users_moves:
            self.change(change(self._workspace))  # which needn't wait for a long count
        else:
            self._queue(move)

    def take_progress(self) -> None:
        """Write the engine's newest state into the workspace."""
        self._set(self._with_progress())

    def _with_progress(self) -> Workspace:
        """Return the workspace with the engine's newest state. The user is told of what is lost."""
        before = self._workspace
        if self.state is not EngineState.READY or self.course is None:
            return before
        now = plan_snapshot(self.engine)
        active = before.active
        subject = self.course.subject_in(before)
        if now.codes is subject.codes and now.cursor == subject.cursor:
            return before
        learned = subject.with_codes(now.codes, now.cursor, now.chosen, before.trained_languages)
        if now.codes is not subject.codes:
            digest = conditions_digest(before)
            if subject.codes and subject.learned_from != digest:
                digest = ""
            learned = replace(learned, turns=now.turns, learned_from=digest)
        workspace = before.with_active(learned)
        if Tokenizer.of(active.codes).pipeline and learned.codes is not active.codes:
            workspace = with_undo_to(workspace, checkpoint(before))
            if learned.training is None:
                self._listener.tell(
                    f"These merges are no longer those of {active.name}, and have no ids. "
                    "On Learn, u undoes that.",
                    False,
                )
            elif before.is_tuned or before.pins:
                self._listener.tell(
                    f"Learning extends the whole of {active.label}, so Tune's setting and pins "
                    "are put aside. On Learn, u undoes that.",
                    False,
                )
        if len(learned.pins) < len(subject.pins):
            self._listener.tell("A pin went with the merges that were replaced; u undoes.", False)
        return workspace

    async def watch(self) -> None:
        """Follow the engine's progress, a few times a second, until it closes."""
        async for _ in self.engine.snapshots():
            self.take_progress()
            pace = self._workspace.place.learn.pace
            is_slow = pace is not None and pace <= _FASTEST_FOLLOWED_PACE
            await asyncio.sleep(_SLOW_FRAME_SECONDS if is_slow else _FAST_FRAME_SECONDS)

    # ---- The user's moves ----

    def wake_engine(self) -> None:
        """Have the engine loaded, if it is stale."""
        is_due = self.state is EngineState.STALE and not learning_obstacle(self._workspace)
        if is_due and not self._moves:
            self._queue(self._make_ready)

    def play(self) -> None:
        """Learn on, at the workspace's pace."""
        self.change(replace(self._workspace, is_learning=True))

    def pause(self) -> None:
        """Stop learning where it stands."""
        self._set(replace(self._workspace, is_learning=False))
        self._ask_call_to_give_way()

    async def paused(self) -> None:
        """Pause, and wait until the workspace has all that the engine is doing for it.

        Earlier moves get a few seconds to end, so that `g 200` and then `e` exports 200 merges.
        """
        with self.holding_keys():
            self._set(replace(self._workspace, is_learning=False))
            deadline = time.monotonic() + _PAUSING_PATIENCE_SECONDS
            while self._has_users_moves and time.monotonic() < deadline:
                await asyncio.sleep(_POLL_SECONDS)
            while self.state is EngineState.READY and (self._call or self._moves):
                self._ask_call_to_give_way()
                await asyncio.sleep(_POLL_SECONDS)

    @contextmanager
    def holding_keys(self) -> Iterator[None]:
        """Have later keys wait, since they must follow a form or a change that is coming."""
        self._pausing += 1
        try:
            yield
        finally:
            self._pausing -= 1

    def step(self, merges: int) -> None:
        """Make the next merges, or with a negative number take some back."""
        self._move_engine(lambda: self._run(self.engine.step(merges)))

    def seek(self, cursor: int) -> None:
        """Go to where this many merges are in force."""
        self._move_engine(lambda: self._run(self.engine.seek(cursor)))

    def choose(self, pair: Pair) -> None:
        """Merge a pair out of turn, as a step that can be undone."""

        async def merge() -> None:
            before = checkpoint(self._workspace)
            undo_stack = self._workspace.undo_stack
            await self._run(self.engine.merge(pair))
            old = before.tokenizer
            new = self._workspace.active
            has_replaced = old.cursor < len(old.codes) or old.cursor in new.chosen
            is_undoable = self._workspace.undo_stack is not undo_stack
            is_changed = self.state is EngineState.READY and new.codes is not old.codes
            if is_changed and has_replaced and not is_undoable:
                self._set(with_undo_to(self._workspace, before))

        self._move_engine(merge)

    def change_pace(self, steps: int) -> None:
        """Go up or down the list of paces."""
        place = self._workspace.place
        now = PACES.index(place.learn.pace) if place.learn.pace in PACES else 0
        pace = PACES[max(0, min(now + steps, len(PACES) - 1))]
        self._set(self._workspace.with_place(replace(place, learn=replace(place.learn, pace=pace))))
        if self.is_learning and not self._moves:
            self._ask_call_to_give_way()

    # ---- Making the moves, one at a time ----

    def _move_engine(self, move: Callable[[], Awaitable[object]]) -> None:
        async def when_ready() -> None:
            if await self._make_ready():
                await move()

        self.pause()
        self._queue(when_ready)

    def _queue(self, move: Callable[[], Awaitable[object]]) -> None:
        self._moves.append(move)
        self._last_move_at = time.monotonic()
        self._ask_call_to_give_way()
        self._server.request()

    def _ask_call_to_give_way(self) -> None:
        is_running = self.state is EngineState.READY
        if self._call and is_running and time.monotonic() >= self._call_gives_way_at:
            self._call.cancel()

    async def _serve(self) -> None:
        while self._moves or self.is_learning:
            if not self._moves:
                await self._play()
                continue
            try:
                await self._moves[0]()
            except BpeError as error:
                self._listener.tell(str(error), True)
            finally:
                self._moves.popleft()
        self._listener.session_changed()

    async def _play(self) -> None:
        """Learn until learning stops, or something else is wanted."""
        is_ready = await self._make_ready()
        if self._moves or not self.is_learning:
            return
        pace = self._workspace.place.learn.pace
        is_over = not is_ready or await self._run(self.engine.play(pace), patience=0)
        if is_over and not self._moves:
            self._set(replace(self._workspace, is_learning=False))

    async def _run(
        self, call: Coroutine[Any, Any, object], patience: float = _PATIENCE_SECONDS
    ) -> bool:
        """Run one call of the engine, and take its progress. Return whether it ran to its end."""
        running = self._call = asyncio.ensure_future(call)
        self._call_gives_way_at = time.monotonic() + patience
        try:
            await asyncio.wait([running])
        finally:
            self._call = None
            running.cancel()
        if running.cancelled():
            await self.engine.pause()
        elif isinstance(running.exception(), MemoryError):
            self._fail("there is not enough memory")
        else:
            running.result()
        # A frame after each move would slow a burst of keys; `watch` draws some.
        if len(self._moves) > 1:
            self._workspace = self._with_progress()
        else:
            self.take_progress()
        return not running.cancelled()

    def _fail(self, reason: str) -> None:
        self.state = EngineState.FAILED
        self.failure = f"Learning can't go on: {reason}."
        self._set(replace(self._workspace, is_learning=False))

    async def _prepare_course(self, workspace: Workspace) -> Course:
        """Count the texts and plan the learning, with progress. Cancelling this ends the count."""
        abandoned = threading.Event()
        share: float | None = None

        def progress(done: int, total: int | None) -> None:
            nonlocal share
            if abandoned.is_set():
                raise Cancelled
            share = done / total if total else 0.0

        prepare = partial(prepare_course, workspace, self._loader, progress)
        if _is_quick_to_prepare(workspace):  # so it is ready for the first frame
            return prepare()
        preparing = asyncio.ensure_future(self._tasks.in_thread(prepare))
        try:
            while not preparing.done():
                self.counted_share = share
                self._listener.session_changed()
                await asyncio.wait([preparing], timeout=_FAST_FRAME_SECONDS)
            return preparing.result()
        finally:
            abandoned.set()
            preparing.cancel()
            self.counted_share = None

    async def _load(self, workspace: Workspace) -> None:
        course = self.course
        if course is None or not course.fits(workspace):
            self.course = None
            course = self.course = await self._prepare_course(workspace)
            for warning in course_warnings(workspace, course):
                self._listener.tell(warning, False)
        subject = course.subject_in(workspace)
        if workspace.active.training and subject is not workspace.active:
            active = replace(self._workspace.active, training=subject.training)
            self._workspace = self._workspace.with_active(active)
        if subject.is_sized and course.plan.start:
            room_for_merges(workspace.limits.vocab_size, course.plan.start.tokens)
        table = Table(subject.codes, subject.cursor, subject.chosen, subject.turns)
        await load_plan(self.engine, course.plan, table, workspace.limits, subject.is_sized)

    async def _make_ready(self) -> bool:
        """Load the engine if it is stale. Return whether it is ready."""
        while self.state is EngineState.STALE and not learning_obstacle(self._workspace):
            self.state = EngineState.LOADING
            self._listener.session_changed()
            try:
                await self._run(self._load(self._workspace))
            except BpeError as error:
                if self.state is EngineState.LOADING:
                    self._fail(str(error))
            # A change of the workspace meanwhile has made it stale again.
            if self.state is EngineState.LOADING:
                self.state = EngineState.READY
                self._listener.session_changed()
        return self.state is EngineState.READY
