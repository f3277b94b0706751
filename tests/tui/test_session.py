"""The session by itself: its states, and the order of its moves."""

import asyncio
import random
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from bpelab import Codes, Convention, WordCounts
from bpelab.storage.state_folder import StateFolder
from bpelab.support.memo import Memo
from bpelab.workspace import history
from bpelab.workspace.languages import Corpus, Language
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer
from bpelab.workspace.places import LearnPlace, Place
from bpelab_tui.state.autosave import Autosave
from bpelab_tui.state.session import EngineState, Session
from bpelab_tui.tasks import Latest, Tasks
from tests.engine.test_textbook import MERGES

WORDS = {"highest": 3, "lowest": 4, "star": 1, "low": 2, "bed": 1, "bell": 1}
PAIRS = tuple(tuple(merge.split()) for merge in MERGES)


def workspace_of(*texts, pace=None):
    return Workspace(
        tokenizers=(OpenTokenizer(Codes((), Convention.TEXTBOOK)),),
        languages=tuple(Language(Corpus("text", WordCounts.of(text))) for text in texts),
        place=Place(learn=LearnPlace(pace)),
    )


class Observer:
    def __init__(self):
        self.states, self.messages, self.crashes = [], [], []
        self.cursors = set()
        self.tasks = Tasks(self.tell, self.crashes.append)
        self.session = Session(self.tasks, self)

    def session_changed(self):
        self.cursors.add(self.session.workspace.active.cursor)
        if self.states[-1:] != [self.session.state]:
            self.states.append(self.session.state)

    def tell(self, message, is_error=None):
        self.messages.append(message)

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.001)

    async def settled(self):
        await self.until(lambda: self.tasks.is_idle)
        return self.session.workspace.active


@asynccontextmanager
async def observing(workspace):
    observer = Observer()
    async with observer.session.engine:
        observer.session.begin(workspace)
        yield observer, observer.session
        await observer.tasks.close()
    assert observer.crashes == []


async def test_the_engine_is_loaded_when_it_is_needed_and_again_after_a_change():
    async with observing(workspace_of(WORDS)) as (observer, session):
        assert (await observer.settled(), session.state)[1] is EngineState.STALE
        session.step(3)
        assert (await observer.settled()).codes.merges == PAIRS[:3]
        assert observer.states == [EngineState.STALE, EngineState.LOADING, EngineState.READY]
        session.change(replace(session.workspace, place=Place(test_text="best")))
        assert session.state is EngineState.READY
        session.change(session.workspace.with_cursor(1))
        assert session.state is EngineState.STALE
        session.step(1)
        assert (await observer.settled()).cursor == 2


async def test_a_load_that_fails_stays_failed_until_the_workspace_changes():
    large = {"a": 2**62 + 1}
    async with observing(workspace_of(large, large)) as (observer, session):
        for move in (session.play, lambda: session.step(1), session.wake_engine):
            move()
            await observer.settled()
            assert (session.state, session.is_learning) == (EngineState.FAILED, False)
        assert "too large" in session.failure and observer.states.count(EngineState.FAILED) == 1
        session.begin(workspace_of(WORDS))
        session.play()
        assert (await observer.settled()).codes.merges == PAIRS
        assert (session.is_learning, session.stopped) == (False, "no pair has frequency >= 2")


async def test_moves_that_come_together_are_made_in_order():
    async with observing(workspace_of(WORDS)) as (observer, session):
        session.seek(6)
        session.step(-4)
        session.choose(("b", "e"))
        session.choose(("no", "such"))
        session.edit(history.undo)
        session.step(1)
        active = await observer.settled()
        assert (active.codes.merges, active.cursor) == (PAIRS[:6], 3)
        assert len(observer.messages) == 1 and "stands nowhere" in observer.messages[0]


async def test_a_burst_of_steps_is_shown_only_where_it_ends():
    async with observing(workspace_of(WORDS)) as (observer, session):
        for merges in (1, 1, 1, 1, 1, -1):
            session.step(merges)
        assert (await observer.settled()).codes.merges == PAIRS[:5]
        assert observer.cursors == {0, 4}


async def test_a_pause_ends_paced_play_where_it_stands():
    async with observing(workspace_of(WORDS, pace=1)) as (observer, session):
        session.play()
        await observer.until(lambda: session.engine.snapshot.cursor)
        await session.paused()
        assert 0 < session.workspace.active.cursor == session.engine.snapshot.cursor < len(PAIRS)
        assert not (session.is_learning or session.engine.snapshot.playing)


@pytest.mark.parametrize("seed", range(20))
async def test_after_any_moves_the_engine_and_the_workspace_agree(seed):
    rng = random.Random(seed)
    async with observing(workspace_of(WORDS, pace=1000)) as (observer, session):
        moves = [
            session.play,
            session.pause,
            lambda: session.step(rng.choice([-2, 1])),
            lambda: session.seek(rng.randrange(12)),
            lambda: session.change_pace(1),
            lambda: session.change(session.workspace.with_cursor(rng.randrange(5))),
            lambda: session.begin(workspace_of(WORDS, pace=1000)),
        ]
        for move in rng.choices(moves, k=25):
            move()
            await asyncio.sleep(rng.choice([0, 0, 0.001]))
        session.step(0)
        active = await observer.settled()
        assert session.state is EngineState.READY
        assert active.cursor == session.engine.snapshot.cursor
        assert active.codes.merges == session.engine.snapshot.codes.merges
        assert active.codes.merges == PAIRS[: len(active.codes)]


async def test_requests_during_a_run_make_one_more_run():
    runs, release = [], asyncio.Event()

    async def work():
        runs.append(1)
        await release.wait()

    observer = Observer()
    latest = Latest(observer.tasks, work)
    latest.request()
    await observer.until(lambda: runs)
    for _ in range(5):
        latest.request()
    release.set()
    await observer.settled()
    assert len(runs) == 2


def test_a_memo_runs_again_only_for_other_objects():
    calls, words = [], ["large"]
    memo = Memo(lambda *arguments: calls.append(arguments) or len(calls))
    assert [memo(words, 1000), memo(words, 10**3), memo(["large"], 1000)] == [1, 1, 2]
    assert memo.known(words, 1000) is None


@pytest.mark.parametrize("is_left", [True, False])
def test_autosave_writes_the_newest_workspace_and_notes_how_the_run_ended(is_left):
    folder = StateFolder()
    autosave = Autosave(folder, pytest.fail)
    autosave.begin_run(folder.new_path(("/a",)))
    for number in range(50):
        autosave.save(Workspace(separator=str(number)))
    if is_left:
        autosave.leave_run()
    autosave.close()
    assert folder.latest().workspace.separator == "49"
    assert (folder.cut_off() is None) == is_left
