"""Work off the event loop, and work that must not queue up."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

from bpelab.errors import BpeError, Cancelled, warnings_to
from bpelab.support.limits import explain_shortage, memory_limit_note, start_thread

T = TypeVar("T")


class ReadingProgress(NamedTuple):
    """How far a thread has read a file, in bytes."""

    name: str = ""
    done: int = 0
    total: int | None = None


class Tasks:
    """Runs the app's background work, and turns its errors and warnings into messages."""

    def __init__(
        self, tell: Callable[[str, bool], None], crash: Callable[[Exception], None]
    ) -> None:
        self._tell = tell
        self._crash = crash
        self._running: set[asyncio.Task[None]] = set()

    @property
    def is_idle(self) -> bool:
        """Whether no work is running."""
        return not self._running

    def spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """Run `work` on the event loop. Its errors become messages."""

        async def guarded() -> None:
            try:
                await work
            except Cancelled:
                pass
            except (BpeError, OSError) as error:
                self._tell(str(error), True)
            except Exception as error:
                if shortage := explain_shortage(error):
                    self._tell(shortage, True)
                else:
                    self._crash(error)

        task = asyncio.create_task(guarded())
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        task.add_done_callback(lambda _: work.close())  # in case it was cancelled before its start

    async def in_thread(self, work: Callable[[], T]) -> T:
        """Run `work` on a thread, and show its warnings.

        Textual's workers won't do: one that waits on a pipe would keep the process from leaving.
        """
        result: Future[T] = Future()
        result.set_running_or_notify_cancel()
        warnings: list[str] = []

        def run() -> None:
            try:
                with warnings_to(warnings.append):
                    result.set_result(work())
            except Exception as error:
                result.set_exception(error)

        start_thread(threading.Thread(target=run, name="bpelab-task", daemon=True))
        try:
            value = await asyncio.wrap_future(result)
        except MemoryError as error:
            raise BpeError(f"out of memory{memory_limit_note()}") from error
        for warning in dict.fromkeys(warnings):
            self._tell(warning, False)
        return value

    async def close(self) -> None:
        """Cancel all work, and wait for it to end."""
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)


class Latest:
    """Runs `work` when asked, one run at a time. Any number of requests meanwhile make one more."""

    def __init__(self, tasks: Tasks, work: Callable[[], Awaitable[None]]) -> None:
        self._tasks = tasks
        self._work = work
        self.is_running = False
        self.is_outdated = False  # a run that sees this may as well stop

    def request(self) -> None:
        """Have the work run, now or after the run that is under way."""
        self.is_outdated = True
        if not self.is_running:
            self.is_running = True
            self._tasks.spawn(self._run())

    async def _run(self) -> None:
        try:
            while self.is_outdated:
                self.is_outdated = False
                await self._work()
        finally:
            self.is_running = False
