"""Learning that can be watched: one worker thread behind an async face."""

import asyncio
import math
import queue
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self, TypeVar

from bpelab.codes import Codes, Convention, Pair
from bpelab.corpus.counting import ReadOptions, count_corpus
from bpelab.errors import BpeError, Cancelled
from bpelab.io.inputs import Inputs, listed
from bpelab.support.arguments import check_text, quantity, real_number, whole_number
from bpelab.support.limits import start_thread
from bpelab.training.learner import LearningLimits, learning_alphabet, starting_table
from bpelab.training.stepper import Stepper, WordsPage
from bpelab.words import WordCounts

T = TypeVar("T")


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


def _checked_pair(pair: Pair) -> Pair:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise TypeError("a pair must be two strings, such as ('l', 'o')")
    left, right = pair
    check_text(left, "a symbol")
    check_text(right, "a symbol")
    return left, right


class Engine:
    """Use as `async with Engine() as engine`.

    One of load, step, seek and play runs at a time, and a later one ends the earlier where it
    stands. Work is done in slices of milliseconds, between which every call is answered.
    """

    def __init__(self) -> None:
        self._snapshot = Snapshot()
        self._commands: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="bpelab-engine", daemon=True)
        self._watchers: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}
        self._closed = False
        # Only the worker touches these. A job yields the seconds to wait before its next slice.
        self._stepper: Stepper | None = None
        self._job: tuple[Iterator[float | None], Future[Snapshot]] | None = None
        self._due = 0.0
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
            await asyncio.sleep(0.001)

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
        return await self._run(lambda: self._load(source, limits, table, cursor, ranks))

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
        done: Future[Snapshot] = Future()
        done.set_running_or_notify_cancel()

        def slices() -> Iterator[float | None]:
            yield from job()

        self._send(partial(self._begin, slices(), done))
        try:
            return await asyncio.wrap_future(done)
        except asyncio.CancelledError:
            self._commands.put(lambda: self._end() if self._job and self._job[1] is done else None)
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
            # A stream of queries must not starve the job.
            if self._job and self._due + 0.02 < time.monotonic():
                self._advance()
        self._end()

    def _begin(self, slices: Iterator[float | None], done: "Future[Snapshot]") -> None:
        self._end()
        self._job = slices, done
        self._advance()

    def _advance(self) -> None:
        if self._job is None:
            return
        try:
            wait = min(next(self._job[0]) or 0, threading.TIMEOUT_MAX / 2)
            self._due = time.monotonic() + wait
        except StopIteration:
            self._end()
        except Exception as error:
            self._end(error)
        else:
            self._publish()

    def _end(self, error: Exception | None = None) -> None:
        job, self._job = self._job, None
        self._playing, self._loading = False, None
        self._publish()
        if job and error:
            job[1].set_exception(error)
        elif job:
            job[1].set_result(self._snapshot)

    def _publish(self) -> None:
        if stepper := self._stepper:
            self._snapshot = Snapshot(
                stepper.codes,
                stepper.cursor,
                tuple(stepper.frequencies),
                stepper.chosen,
                stepper.alphabet,
                stepper.learner.tokens,
                self._playing,
                self._loading,
                stepper.stopped,
            )
        else:
            self._snapshot = Snapshot(loading=self._loading)
        for changed, loop in list(self._watchers.items()):
            if not changed.is_set():
                with suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(changed.set)

    def _play(self, pace: float | None) -> Iterator[float | None]:
        stepper, self._playing = self._loaded, True
        if pace is None:
            yield from stepper.seek(sys.maxsize)
        while pace and not stepper.stopped:
            batch = max(1, round(pace / 20))
            yield from stepper.seek(stepper.cursor + batch)
            yield 0 if stepper.stopped else batch / pace

    def _count(self, inputs: Inputs, result: list[WordCounts]) -> Iterator[float]:
        """Counting may wait on a pipe, so it has a thread of its own."""
        abandoned = threading.Event()
        counted: Future[WordCounts] = Future()
        share = [0.0]

        def progress(done: int, total: int | None) -> None:
            if abandoned.is_set():
                raise Cancelled
            share[0] = done / total if total else 0.0

        def count() -> None:
            try:
                counted.set_result(count_corpus(inputs, ReadOptions(), progress=progress).words)
            except Exception as error:
                counted.set_exception(error)

        start_thread(threading.Thread(target=count, name="bpelab-count", daemon=True))
        try:
            while not counted.done():
                self._loading = share[0] / 2
                yield 0.005
            result.append(counted.result())
        finally:
            abandoned.set()

    def _load(
        self,
        corpus: WordCounts | Inputs,
        limits: LearningLimits,
        codes: Codes,
        cursor: int,
        chosen: Iterable[int],
    ) -> Iterator[float | None]:
        spelling = learning_alphabet(codes)
        counted = [corpus] if isinstance(corpus, WordCounts) else []
        if not isinstance(corpus, WordCounts):
            yield from self._count(corpus, counted)
        stepper = self._stepper
        start = self._loading or 0.0
        self._loading = start
        if stepper is None or stepper.words is not counted[0] or stepper.spelling != spelling:
            stepper = Stepper(counted[0], spelling)
            for share in stepper.prepare():
                self._loading = start + (1 - start) * share
                yield None
        yield from stepper.adopt(codes, chosen, limits)
        self._stepper = stepper
        yield from stepper.seek(cursor)


async def look(engine: Engine, at: Callable[[Stepper], T]) -> tuple[Snapshot, T]:
    """A snapshot and an answer of the same moment, which two calls during play wouldn't give."""
    return await engine._ask(lambda: (engine.snapshot, at(engine._loaded)))
