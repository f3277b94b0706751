"""Running a kernel over the blocks of a file on several threads, with results in order."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, Protocol, TypeVar

from bpelab import kernels
from bpelab.support.limits import memory_limit


class _Block(Protocol):
    """A part of a corpus that a thread can take."""

    @property
    def more_ready(self) -> bool:
        """Whether there is a next block, and reading it won't wait."""


Block = TypeVar("Block", bound=_Block)
Kernel = TypeVar("Kernel")
Result = TypeVar("Result")

_BYTES_PER_THREAD = 160 << 20  # of address space: a stack, the C library's heap and a kernel
_SPARE_BLOCKS = 2  # queued beyond one for each thread, so that none runs out of work


def _read_or_empty(path: str) -> str:
    try:
        with open(path, encoding="ascii", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _cgroup_quotas(root: str, membership: str) -> Iterator[float]:
    """Yield the CPU limits, in cores, of this process's control groups and their ancestors."""
    for line in _read_or_empty(membership).splitlines():
        # A line is "number:controllers:path". In version 2 of cgroups it names no controllers.
        _, _, group = line.partition(":")
        controllers, _, path = group.partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
        steps = path.split("/")
        for depth in range(1, len(steps) + 1):
            folder = f"{root}/{controllers}{'/'.join(steps[:depth])}"
            numbers = " ".join(_read_or_empty(f"{folder}/{name}") for name in names).split()
            if len(numbers) == 2 and all(number.isdigit() for number in numbers):
                quota, period = map(int, numbers)
                yield quota / period


def allowed_cores(root: str = "/sys/fs/cgroup", membership: str = "/proc/self/cgroup") -> int:
    """Count the cores that this process may use, which on a shared server are not all of them."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [math.ceil(quota) for quota in _cgroup_quotas(root, membership)]
    return min([cores or 1, *quotas])


def wanted_workers(workers: int | None) -> int:
    """Return the number of workers that the user means: None, 0 or less is all allowed cores."""
    return workers if workers and workers > 0 else allowed_cores()


def thread_count(workers: int | None) -> int:
    """Return the most threads to use for `workers`, within what helps and what memory allows."""
    if kernels.active_name() == "python":  # they hold the GIL
        return 1
    limit = memory_limit()
    wanted = wanted_workers(workers)
    return wanted if limit is None else max(1, min(wanted, limit // _BYTES_PER_THREAD))


class _Task(Generic[Result]):
    """Work for another thread. A `Future` would do, but importing it takes 10 ms of every run."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self.is_done = False
        self._work = work
        self._outcome: SimpleQueue[Result | BaseException] = SimpleQueue()

    def run(self) -> None:
        """Do the work, and keep its result or its error."""
        outcome: Result | BaseException
        try:
            outcome = self._work()
        except BaseException as error:
            outcome = error
        self.is_done = True
        self._outcome.put(outcome)

    def result(self) -> Result:
        """Wait for the work, and return its result or raise its error."""
        outcome = self._outcome.get()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome


class ThreadPool(Generic[Kernel]):
    """Threads that each borrow a kernel object from `idle_kernels`, for a block at a time.

    A thread starts only when a block finds all the others busy. So a large machine gets no more
    of them, and no more kernels, than the one thread that reads and writes can keep at work.

    If the system refuses a thread, the work is shared among those it gave, or done by the caller.
    ThreadPoolExecutor can't do that: it queues a task and then raises, and the result is lost.
    """

    def __init__(self, threads: int, new_kernel: Callable[[], Kernel]) -> None:
        self.idle_kernels: list[Kernel] = []
        self._wanted = threads if threads > 1 else 0  # the caller is as good as one thread
        self._new_kernel = new_kernel
        self._threads: list[threading.Thread] = []
        self._tasks: SimpleQueue[_Task[Any] | None] = SimpleQueue()
        self._is_closing = False

    def __enter__(self) -> "ThreadPool[Kernel]":
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closing = True
        for _thread in self._threads:
            self._tasks.put(None)
        for thread in self._threads:
            thread.join()

    def _run(self, work: Callable[[Kernel, Block], Result], block: Block) -> Result:
        """Do the work with an idle kernel, or with a new one if all are in use."""
        try:
            kernel = self.idle_kernels.pop()
        except IndexError:
            kernel = self._new_kernel()
        try:
            return work(kernel, block)
        finally:
            self.idle_kernels.append(kernel)

    def _serve(self) -> None:
        """Run tasks until the pool closes. Each thread does only this."""
        while (task := self._tasks.get()) and not self._is_closing:
            task.run()

    def _has_threads(self, pending: Iterable[_Task[Any]]) -> bool:
        """Start a thread if all are busy and one more is allowed, and say if there are any."""
        busy = sum(not task.is_done for task in pending)
        if busy >= len(self._threads) and len(self._threads) < self._wanted:
            thread = threading.Thread(target=self._serve, name="bpelab-kernel", daemon=True)
            try:
                thread.start()
            except RuntimeError:
                self._wanted = len(self._threads)
            else:
                self._threads.append(thread)
        return bool(self._threads)

    def map(
        self, work: Callable[[Kernel, Block], Result], blocks: Iterable[Block]
    ) -> Iterator[Result]:
        """Yield `work(kernel, block)` for each block, in order.

        Every result is out before any read that could wait, so a pipe is answered line by line.
        """
        pending: deque[_Task[Result]] = deque()
        for block in blocks:
            is_alone = not block.more_ready and not pending
            if is_alone or not self._has_threads(pending):
                yield self._run(work, block)
                continue
            task = _Task(partial(self._run, work, block))
            self._tasks.put(task)
            pending.append(task)
            most_pending = len(self._threads) + _SPARE_BLOCKS if block.more_ready else 0
            while len(pending) > most_pending:
                yield pending.popleft().result()
        for task in pending:
            yield task.result()
