"""What more cores would give: `python -m tests.benchmarks.scaling WORK`.

Run `python -m tests.benchmarks WORK` first: this uses its corpora and codes.

The model is Amdahl's. All the processor time of the main thread is taken as serial: starting,
reading, writing, and learning the merges. That of the other threads is divided among the cores.
It leaves out that the two overlap, and that cores compete for memory and for Python's lock.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.report import table
from tests.benchmarks.tokenizer_files import tokenizer_file

CORPORA = ("en", "zh.raw", "multi")
CORES = (16, 64)
ROUNDS = 3
# Runs a command as `bpelab` does, and prints the processor time of the main thread and of all.
TIMED = """
import os, time
from bpelab_tui.cli import run
leave = os._exit
def report(status):
    print(time.thread_time(), time.process_time(), flush=True)
    leave(status)
os._exit = report
run()
"""


def seconds_of(arguments, suffix):
    """The medians of the serial seconds and of the shared ones."""
    rounds = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            flags = ["--num-workers", "2", "-o", f"{scratch}/output{suffix}"]
            command = [sys.executable, "-c", TIMED, *arguments, *flags]
            printed = subprocess.run(command, check=True, capture_output=True).stdout
        serial, whole = map(float, printed.split())
        rounds.append((serial, whole - serial))
    return map(statistics.median, zip(*rounds, strict=True))


def cell(arguments, suffix):
    serial, shared = seconds_of(arguments, suffix)
    speed_ups = [f"{(serial + shared) / (serial + shared / cores):.1f}" for cores in CORES]
    return f"{serial / (serial + shared):.0%}: {', '.join(speed_ups)}"


def main(work):
    work = Path(work).resolve()
    encode = ["encode", "-c", tokenizer_file(work, "o200k.tiktoken"), "--whole", "--to", "npy"]
    rows = {}
    for name in CORPORA:
        jobs = {
            "`apply-bpe`": (["apply-bpe", "-c", work / name / "codes"], ""),
            "`encode` with o200k": (encode, ".npy"),
            "`get-vocab`": (["get-vocab"], ""),
            "`learn-bpe`, byte-level": (
                ["learn-bpe", "--scheme", "byte-level", "-s", "32000"],
                ".json",
            ),
        }
        for label, (arguments, suffix) in jobs.items():
            text = work / "corpora" / f"{name}.txt"
            rows.setdefault(label, [label]).append(cell([*arguments, "-i", text], suffix))
    head = f"serial share: times one core's speed on {CORES[0]}, on {CORES[1]}"
    print(table([head, *CORPORA], rows.values()))


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
