"""A pool starts as many threads as it can keep busy, and has no limit of its own."""

import threading
from typing import NamedTuple

from bpelab.corpus.threads import ThreadPool, thread_count


class Block(NamedTuple):
    number: int
    more_ready: bool = True


def kernel_threads():
    return sum(thread.name == "bpelab-kernel" for thread in threading.enumerate())


def test_as_many_threads_work_at_once_as_are_asked_for(native):
    all_at_work = threading.Barrier(40, timeout=60)

    def work(_, block):
        all_at_work.wait()
        return block.number

    with ThreadPool(thread_count(40), object) as pool:
        assert list(pool.map(work, map(Block, range(80)))) == list(range(80))
    assert len(pool.idle_kernels) == 40


def test_no_thread_starts_while_another_is_idle():
    before = kernel_threads()
    with ThreadPool(64, object) as pool:
        for number in range(10):
            assert list(pool.map(lambda _, block: block.number, [Block(number)])) == [number]
        assert kernel_threads() - before == 1
