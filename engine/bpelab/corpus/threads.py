"""Running a kernel over the blocks of a file on several threads, with results in order."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from bpelab import kernels
from bpelab.corpus.blocks import Block
from bpelab.support.limits import memory_limit

if TYPE_CHECKING:
    from concurrent.futures import Future

State = TypeVar("State")
Result = TypeVar("Result")

MAX_THREADS = 8  # one thread reads and writes for all of them, and can't feed more
_BYTES_PER_THREAD = 160 << 20  # of address space: a stack, the C library's heap and a kernel


def _read(path: str) -> str:
    try:
        with open(path, encoding="ascii", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _cgroup_quotas(root: str, membership: str) -> Iterator[float]:
    """The CPU limits, in cores, of this process's control groups and their ancestors."""
    for line in _read(membership).splitlines():
        controllers, _, path = line.partition(":")[2].partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        parts = path.split("/")
        for depth in range(1, len(parts) + 1):
            folder = f"{root}/{controllers}{'/'.join(parts[:depth])}"
            names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            numbers = " ".join(_read(f"{folder}/{name}") for name in names).split()
            if len(numbers) == 2 and all(number.isdigit() for number in numbers):
                yield int(numbers[0]) / int(numbers[1])


def allowed_cores(root: str = "/sys/fs/cgroup", membership: str = "/proc/self/cgroup") -> int:
    """The cores that this process may use, which on a shared server isn't the machine's count."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *map(math.ceil, _cgroup_quotas(root, membership))])


def thread_count(workers: int | None) -> int:
    """None, 0 or less means all allowed cores. The Python kernels hold the GIL, so they get one."""
    if kernels.active_name() == "python":
        return 1
    wanted = workers if workers and workers > 0 else allowed_cores()
    limit = memory_limit()
    affordable = MAX_THREADS if limit is None else max(1, limit // _BYTES_PER_THREAD)
    return int(min(MAX_THREADS, wanted, affordable))


class ThreadPool(Generic[State]):
    """Threads that each borrow a kernel object for a block at a time. `states` has them all.

    If the system refuses a thread, the work is shared among those it gave, or done by the caller.
    ThreadPoolExecutor can't do that: it queues a task and then raises, and the result is lost.
    """

    def __init__(self, threads: int, new_state: Callable[[], State]) -> None:
        self.states: list[State] = []
        self._wanted = threads if threads > 1 else 0
        self._new_state = new_state
        self._threads: list[threading.Thread] = []
        self._tasks: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._is_closing = False

    def __enter__(self) -> "ThreadPool[State]":
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closing = True
        for _thread in self._threads:
            self._tasks.put(None)
        for thread in self._threads:
            thread.join()

    def _run(self, work: Callable[[State, Block], Result], block: Block) -> Result:
        try:
            state = self.states.pop()
        except IndexError:
            state = self._new_state()
        try:
            return work(state, block)
        finally:
            self.states.append(state)

    def _serve(self) -> None:
        while (queued := self._tasks.get()) and not self._is_closing:
            task, future = queued
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)

    def _has_threads(self) -> bool:
        """Start the threads that are wanted, as far as the system allows; say if there are any."""
        while len(self._threads) < self._wanted:
            thread = threading.Thread(target=self._serve, name="bpelab-kernel", daemon=True)
            try:
                thread.start()
            except RuntimeError:
                self._wanted = len(self._threads)
            else:
                self._threads.append(thread)
        return bool(self._threads)

    def _submit(self, task: Callable[[], Result]) -> "Future[Result]":
        from concurrent.futures import Future

        future: Future[Result] = Future()
        self._tasks.put((task, future))
        return future

    def map(
        self, work: Callable[[State, Block], Result], blocks: Iterable[Block]
    ) -> Iterator[Result]:
        """Before any read that could wait, every result is out: a pipe is answered line by line."""
        pending: deque[Future[Result]] = deque()
        for block in blocks:
            if not ((block.more_ready or pending) and self._has_threads()):
                yield self._run(work, block)
                continue
            pending.append(self._submit(partial(self._run, work, block)))
            while len(pending) > (len(self._threads) + 2 if block.more_ready else 0):
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
