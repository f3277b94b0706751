"""Learning that can be watched: one worker thread behind an async face."""

import asyncio
import math
import queue
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar, cast

from bpelab.codes import Codes, Convention, Pair
from bpelab.corpus.counting import ReadOptions, count_corpus
from bpelab.errors import BpeError, Cancelled
from bpelab.io.inputs import Inputs, listed
from bpelab.kernels import CountedPair
from bpelab.support.arguments import check_text, quantity, real_number, whole_number
from bpelab.support.limits import start_thread
from bpelab.tokenizer import Tokenizer
from bpelab.training.learner import LearningLimits, learning_alphabet, starting_table
from bpelab.training.plan import LearningPlan
from bpelab.training.stepper import NO_TURN, Stepper, Table, WordsPage
from bpelab.words import WordCounts

T = TypeVar("T")

_POLL_SECONDS = 0.001  # between looks at a worker that is ending
_COUNTING_POLL_SECONDS = 0.005
_COUNTING_SHARE = 0.5  # of a load's progress, when files have to be counted first
_MOST_DELAY_SECONDS = 0.02  # by which a stream of queries may hold a job up
_BATCHES_PER_SECOND = 20  # at a fast pace, merges are made several at a time
_PAIRS_AHEAD = 200  # at least this many pairs are listed beyond the selected one


@dataclass(frozen=True)
class Snapshot:
    """The engine at one moment. The first `cursor` merges of `codes` are in force."""

    codes: Codes = field(default_factory=Codes)
    cursor: int = 0
    frequencies: tuple[int, ...] = field(default=(), repr=False)  # as far as merges were made
    chosen: frozenset[int] = frozenset()  # the ranks, from 0, of merges made out of turn
    alphabet: tuple[str, ...] = field(default=(), repr=False)
    tokens: int = 0
    playing: bool = False
    loading: float | None = None  # the share that is done, while a corpus loads
    stopped: str | None = None  # why no merge can follow


@dataclass(frozen=True)
class PlanSnapshot(Snapshot):
    """The snapshot of an engine that was given a plan, with how the languages stand."""

    lengths: tuple[int, ...] = ()  # of the plan's measured texts
    floors: tuple[int, ...] = ()  # their running words
    turn: int = NO_TURN  # the language that chooses the next merge
    turns: tuple[int, ...] = field(default=(), repr=False)  # the one that chose each merge


class _Job(NamedTuple):
    """Long work. `slices` yields the seconds to wait before its next slice."""

    slices: Iterator[float | None]
    done: "Future[Snapshot]"


def _checked_pair(pair: Pair) -> Pair:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError("a pair must be two strings, such as ('l', 'o')")
    left, right = pair
    check_text(left, "a symbol")
    check_text(right, "a symbol")
    return left, right


class Engine:
    """A learner that can be stepped, played and questioned: `async with Engine() as engine`.

    One of load, step, seek and play runs at a time, and a later one ends the earlier where it
    stands. Work is done in slices of milliseconds, between which every call is answered.
    """

    def __init__(self) -> None:
        self._snapshot = Snapshot()
        self._commands: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="bpelab-engine", daemon=True)
        self._watchers: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        self._closed = False
        # Only the worker touches these.
        self._stepper: Stepper | None = None
        self._has_plan = False
        self._job: _Job | None = None
        self._due = 0.0  # when the job's next slice is to run
        self._playing = False
        self._loading: float | None = None

    async def __aenter__(self) -> Self:
        if self._closed or self._thread.is_alive():
            raise RuntimeError("an engine can be entered only once")
        start_thread(self._thread)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closed = True
        self._commands.put(None)
        while self._thread.is_alive():  # waiting in another thread would fail where none can start
            await asyncio.sleep(_POLL_SECONDS)

    @property
    def snapshot(self) -> Snapshot:
        """The newest snapshot. Any thread may read it."""
        return self._snapshot

    async def snapshots(self) -> AsyncIterator[Snapshot]:
        """Each new state, until the engine closes. A slow reader skips to the newest."""
        changed = asyncio.Event()
        self._watchers[changed] = asyncio.get_running_loop()
        try:
            while not self._closed:
                changed.clear()
                yield self._snapshot
                await changed.wait()
        finally:
            del self._watchers[changed]

    async def load(
        self,
        corpus: WordCounts | Mapping[str, int] | Inputs,
        *,
        symbols: int = 10_000,
        min_frequency: int = 2,
        convention: Convention | str = Convention.ATTACHED,
        codes: Codes | None = None,
        cursor: int = 0,
        chosen: Iterable[int] = (),
    ) -> Snapshot:
        """Load word counts or files. With `codes`, those merges, and their convention, lie ahead.

        Until a load finishes, and if it fails or is cancelled, the earlier corpus stays.
        """
        source: WordCounts | list[str]
        if isinstance(corpus, WordCounts):
            source = corpus
        elif isinstance(corpus, Mapping):
            source = WordCounts.of(corpus)
        else:
            source = listed(corpus)
        table = starting_table(codes, convention, "codes")
        symbols = whole_number(symbols, "symbols")
        min_frequency = whole_number(min_frequency, "min_frequency")
        limits = LearningLimits(symbols, min_frequency)
        cursor = max(0, whole_number(cursor, "cursor"))
        ranks = [quantity(rank, "a chosen rank") for rank in chosen]
        return await self._run(lambda: self._load(source, limits, Table(table, cursor, ranks)))

    async def step(self, merges: int = 1) -> Snapshot:
        """Make the next merges, or with a negative number take some back."""
        merges = whole_number(merges, "merges")
        return await self._run(lambda: self._loaded.seek(max(0, self._loaded.cursor + merges)))

    async def seek(self, cursor: int) -> Snapshot:
        """Go to where this many merges are in force, or as near as learning gets."""
        cursor = whole_number(cursor, "cursor")
        return await self._run(lambda: self._loaded.seek(max(0, cursor)))

    async def play(self, pace: float | None = None) -> Snapshot:
        """Learn at `pace` merges a second, or flat out. Returns once it stops or is paused."""
        if pace is not None:
            pace = real_number(pace, "pace")
            if pace < 0 or math.isnan(pace):
                raise BpeError(f"the pace is a number of merges a second, not {pace:g}")
            if pace == math.inf:
                pace = None
        return await self._run(lambda: self._play(pace))

    async def pause(self) -> Snapshot:
        """End whatever is running, a load or a seek included, where it stands."""
        return await self._run(lambda: iter(()))

    cancel = pause

    async def merge(self, pair: Pair) -> Snapshot:
        """Merge a pair now, out of turn. It replaces the merges that lay ahead."""
        pair = _checked_pair(pair)
        return await self._run(lambda: self._loaded.choose(pair))

    async def pairs(self, limit: int = 20, containing: str = "") -> list[tuple[str, str, int]]:
        """The commonest pairs now, as (left, right, count)."""
        limit = quantity(limit, "limit")
        check_text(containing, "containing")
        return await self._ask(lambda: list(self._loaded.top(limit, containing)))

    async def words(
        self, start: int = 0, count: int = 20, pair: Pair | None = None, containing: str = ""
    ) -> WordsPage:
        """Words as they are segmented now: those that hold `pair` first, then the commonest."""
        start = quantity(start, "start")
        count = quantity(count, "count")
        pair = None if pair is None else _checked_pair(pair)
        check_text(containing, "containing")
        return await self._ask(lambda: self._loaded.page(start, count, pair, containing))

    def _send(self, command: Callable[[], None]) -> None:
        if self._closed or not self._thread.is_alive():
            raise RuntimeError("use the engine inside `async with`")
        self._commands.put(command)

    async def _ask(self, question: Callable[[], T]) -> T:
        """Have the worker answer a question, between two slices of its job."""
        answer: Future[T] = Future()

        def ask() -> None:
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(question())
                except Exception as error:
                    answer.set_exception(error)

        self._send(ask)
        return await asyncio.wrap_future(answer)

    async def _run(self, job: Callable[[], Iterator[Any]]) -> Snapshot:
        """Have the worker run a job in the place of its present one, and wait for its end."""
        done: Future[Snapshot] = Future()
        done.set_running_or_notify_cancel()

        def slices() -> Iterator[float | None]:
            yield from job()

        def end_if_running() -> None:
            if self._job and self._job.done is done:
                self._end()

        self._send(partial(self._begin, _Job(slices(), done)))
        try:
            return await asyncio.wrap_future(done)
        except asyncio.CancelledError:
            self._commands.put(end_if_running)
            raise

    # ---- The worker's side ----

    @property
    def _loaded(self) -> Stepper:
        if self._stepper is None:
            raise BpeError("no corpus is loaded")
        return self._stepper

    def _serve(self) -> None:
        while True:
            try:
                wait = max(0, self._due - time.monotonic()) if self._job else None
                command = self._commands.get(timeout=wait)
            except queue.Empty:
                command = self._advance
            if command is None:
                break
            command()
            if self._job and self._due + _MOST_DELAY_SECONDS < time.monotonic():
                self._advance()
        self._end()

    def _begin(self, job: _Job) -> None:
        self._end()
        self._job = job
        self._advance()

    def _advance(self) -> None:
        """Run the job's next slice."""
        if self._job is None:
            return
        try:
            wait = min(next(self._job.slices) or 0, threading.TIMEOUT_MAX / 2)
            self._due = time.monotonic() + wait
        except StopIteration:
            self._end()
        except Exception as error:
            self._end(error)
        else:
            self._publish()

    def _end(self, error: Exception | None = None) -> None:
        """End the job where it stands, and answer whoever waits for it."""
        job = self._job
        self._job = None
        self._playing = False
        self._loading = None
        self._publish()
        if job and error:
            job.done.set_exception(error)
        elif job:
            job.done.set_result(self._snapshot)

    def _snapshot_of(self, stepper: Stepper) -> Snapshot:
        now = Snapshot(
            stepper.codes,
            stepper.cursor,
            tuple(stepper.frequencies),
            stepper.chosen,
            stepper.alphabet,
            stepper.tokens,
            self._playing,
            self._loading,
            stepper.stopped,
        )
        if not self._has_plan:
            return now
        return PlanSnapshot(
            **vars(now),
            lengths=stepper.lengths,
            floors=stepper.floors,
            turn=stepper.turn,
            turns=tuple(stepper.turns),
        )

    def _publish(self) -> None:
        """Take a new snapshot, and wake the watchers."""
        if stepper := self._stepper:
            self._snapshot = self._snapshot_of(stepper)
        else:
            self._snapshot = Snapshot(loading=self._loading)
        for changed, loop in list(self._watchers.items()):
            if not changed.is_set():
                with suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(changed.set)

    def _play(self, pace: float | None) -> Iterator[float | None]:
        stepper = self._loaded
        self._playing = True
        if pace is None:
            yield from stepper.seek(sys.maxsize)
        while pace and not stepper.stopped:
            batch = max(1, round(pace / _BATCHES_PER_SECOND))
            yield from stepper.seek(stepper.cursor + batch)
            yield 0 if stepper.stopped else batch / pace

    def _count(self, inputs: Inputs) -> Generator[float, None, WordCounts]:
        """Count the words of files, on a thread of its own since it may wait on a pipe."""
        abandoned = threading.Event()
        counted: Future[WordCounts] = Future()
        share = 0.0

        def progress(done: int, total: int | None) -> None:
            nonlocal share
            if abandoned.is_set():
                raise Cancelled
            share = done / total if total else 0.0

        def count() -> None:
            try:
                counted.set_result(count_corpus(inputs, ReadOptions(), progress=progress).words)
            except Exception as error:
                counted.set_exception(error)

        start_thread(threading.Thread(target=count, name="bpelab-count", daemon=True))
        try:
            while not counted.done():
                self._loading = share * _COUNTING_SHARE
                yield _COUNTING_POLL_SECONDS
            return counted.result()
        finally:
            abandoned.set()

    def _load(
        self, corpus: WordCounts | Inputs, limits: LearningLimits, table: Table
    ) -> Iterator[float | None]:
        spelling = learning_alphabet(table.codes)
        if isinstance(corpus, WordCounts):
            words = corpus
        else:
            words = yield from self._count(corpus)
        stepper = self._stepper
        if stepper is None or stepper.plan.words is not words or stepper.spelling != spelling:
            stepper = Stepper(LearningPlan([words], spelling.end), spelling)
        yield from self._turn_to(stepper, table, limits)

    def _turn_to(self, stepper: Stepper, table: Table, limits: LearningLimits) -> Iterator[None]:
        """Prepare a stepper unless it is the present one, and bring it to the table's cursor."""
        start = self._loading or 0.0
        self._loading = start
        if stepper is not self._stepper:
            for share in stepper.prepare():
                self._loading = start + (1 - start) * share
                yield
        yield from stepper.adopt(table, limits)
        self._stepper = stepper
        yield from stepper.seek(table.cursor)


async def load_plan(
    engine: Engine, plan: LearningPlan, table: Table, limits: LearningLimits, is_sized: bool
) -> None:
    """Load any trainer's words, with any balance. Each later snapshot is a `PlanSnapshot`.

    With `is_sized`, learning stops at the vocabulary size, and not at the merge limit.
    """

    def load() -> Iterator[None]:
        engine._has_plan = True
        stepper = engine._stepper
        if stepper is None or stepper.plan is not plan:
            stepper = Stepper(plan, Tokenizer.of(table.codes).alphabet, is_sized)
        return engine._turn_to(stepper, table, limits)

    await engine._run(load)


def plan_snapshot(engine: Engine) -> PlanSnapshot:
    """Return the newest snapshot of an engine that has loaded a plan."""
    return cast("PlanSnapshot", engine.snapshot)


class MomentQuery(NamedTuple):
    """Which pairs and words to list, and which pair is selected."""

    selected_row: int
    selected_at: int | None  # the cursor at which it was selected; at any other, the first pair is
    first_word: int
    word_count: int
    pairs_containing: str = ""
    words_containing: str = ""


class Moment(NamedTuple):
    """A snapshot, with the pairs and the words of that same moment."""

    now: PlanSnapshot
    pairs: list[CountedPair]
    selected: CountedPair | None
    words: WordsPage  # those that hold the selected pair come first
    first_word: int  # the row at which `words` begins

    @property
    def selected_pair(self) -> Pair | None:
        """The selected pair, without its count."""
        return self.selected[:2] if self.selected else None


async def pairs_and_words(engine: Engine, query: MomentQuery) -> Moment:
    """List the pairs and the words at one moment, which two calls during play wouldn't do."""

    def answer() -> Moment:
        stepper = engine._loaded
        row = query.selected_row if stepper.cursor == query.selected_at else 0
        # The limit grows in steps, so that the stepper's last list serves most moves of the row.
        limit = (row // _PAIRS_AHEAD + 2) * _PAIRS_AHEAD
        pairs = stepper.top(limit, query.pairs_containing)
        selected = pairs[min(row, len(pairs) - 1)] if pairs else None
        pair = selected[:2] if selected else None
        words = stepper.page(query.first_word, query.word_count, pair, query.words_containing)
        return Moment(plan_snapshot(engine), pairs, selected, words, query.first_word)

    return await engine._ask(answer)
