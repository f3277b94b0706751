"""Timing whole processes."""

import hashlib
import os
import signal
import statistics
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

REPEAT_UNDER_SECONDS = 6


def digest_of(path):
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@dataclass
class Contender:
    name: str
    command: list
    stdin: object = os.devnull
    output: object = None  # where standard output goes; it is hashed
    environment: dict = field(default_factory=dict)
    result_file: object = None  # the file to hash instead, if the command writes one itself
    digest_of: Callable = digest_of
    seconds_in: Callable | None = None  # reads the time from the output, if the job times itself
    times: list = field(default_factory=list)
    peak_mb: float = 0
    digest: str | None = None
    failure: str | None = None

    def result(self):
        if self.failure:
            return {"failure": self.failure}
        seconds = statistics.median(self.times)
        return {"seconds": seconds, "runs": len(self.times), "mb": self.peak_mb, "sha": self.digest}


def run_once(contender, limit):
    result_file = contender.result_file or contender.output
    if result_file and os.path.exists(result_file):
        os.unlink(result_file)
    with open(contender.stdin, "rb") as stdin, open(contender.output or os.devnull, "wb") as stdout:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, contender.command)),
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **contender.environment},
            start_new_session=True,
        )
        timer = threading.Timer(limit, os.killpg, [process.pid, signal.SIGKILL])
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    if seconds >= limit:
        contender.failure = f"over {limit:g} s"
    elif process.returncode:
        contender.failure = f"failed ({process.returncode})"
    elif contender.seconds_in:
        seconds = contender.seconds_in(result_file)
    contender.times.append(seconds)
    contender.peak_mb = max(contender.peak_mb, round(usage.ru_maxrss * 1024 / 1e6))
    if result_file and len(contender.times) == 1 and not contender.failure:
        contender.digest = contender.digest_of(result_file)


def race(contenders, rounds, limit):
    """Interleaved, so that a change in the machine's speed meets all alike. Slow ones run once."""
    for _ in range(rounds):
        for contender in contenders:
            if not contender.failure and max(contender.times, default=0) < REPEAT_UNDER_SECONDS:
                run_once(contender, limit)
    return {contender.name: contender.result() for contender in contenders}
