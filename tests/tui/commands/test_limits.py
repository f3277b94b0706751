"""Under a shared server's limits a command uses fewer threads, or says in one line why it can't."""

import os
import resource
import subprocess
import sys
import threading

import pytest

from bpelab import BpeError, Engine, count_words
from bpelab.corpus import blocks as corpus
from bpelab.io import stream
from tests.conftest import BPELAB, C, put

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces `ulimit -v`")


def limited(megabytes, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

    return subprocess.run([BPELAB, *arguments], capture_output=True, text=True, preexec_fn=limit)


def allow_threads(monkeypatch, allowed):
    """Let this many threads start. Returns the list of those that tried."""
    tried, start = [], threading.Thread.start

    def start_or_fail(thread):
        tried.append(thread)
        if len(tried) > allowed:
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_or_fail)
    return tried


@pytest.mark.parametrize("allowed", [0, 1, 3])
def test_the_work_is_done_once_by_the_threads_that_start(native, monkeypatch, allowed):
    for module in (corpus, stream):
        monkeypatch.setattr(module, "CHUNK", 64)
    tried = allow_threads(monkeypatch, allowed)
    words = count_words(put("in", "cat dog cat\n" * 500), workers=8)
    assert list(words) == [("cat", 1000), ("dog", 500)]
    assert len(tried) == allowed + 1


async def test_an_engine_says_when_it_cannot_have_a_thread(monkeypatch):
    allow_threads(monkeypatch, 1)
    async with Engine() as engine:
        with pytest.raises(BpeError, match="cannot start a thread"):
            await engine.load(put("in", "cat"))
    with pytest.raises(BpeError, match="cannot start a thread"):
        await Engine().__aenter__()


@on_linux
@pytest.mark.parametrize("megabytes", [100, 400])
def test_eight_workers_fit_a_memory_limit(native, megabytes):
    put("in", "cat dog cat\n" * 1_000_000)
    done = limited(megabytes, "get-vocab", "-i", "in", "--num-workers", "8")
    assert (done.returncode, done.stdout, done.stderr) == (0, "cat 2000000\ndog 1000000\n", "")


@on_linux
def test_running_out_of_memory_in_a_kernel_is_one_line(native):
    put("in", " ".join(f"{number:040}" for number in range(200_000)))
    done = limited(100, "learn-bpe", "-i", "in")
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("bpelab: out of memory (ulimit allows")
    assert "Traceback" not in done.stderr


def test_the_workbench_says_what_it_needs_before_it_takes_the_terminal(cli, monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda _: True)
    monkeypatch.setattr(resource, "getrlimit", lambda _: (100 << 20, 100 << 20))
    assert cli().refused("the workbench needs 160 MiB", "100 MiB")


@on_linux
def test_too_little_memory_for_numpy_is_one_line():
    done = limited(50, "thresholds", "-c", put("codes", C), put("in", "cat dog\n"))
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert "ulimit allows this process 50 MiB" in line
