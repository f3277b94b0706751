"""Time `bpelab compare` and the Compare screen, and check every count against the real library.

The job is four tokenisers on the twelve languages of ntrex. It needs the `oracles` extra.
"""

import argparse
import itertools
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.commands import BPELAB
from tests.benchmarks.workbench import p95, report, timed
from tests.conftest import SHARED
from tests.engine.real_tokenizers import real_tokenizer
from tests.tui.terminal.emulator import Terminal

NAMES = ("gpt2.json", "llama3.tiktoken", "mistral-v1.model", "o200k.tiktoken")
MEASURE_KEYS = (("m", "─ Characters"), ("n", "─ Bytes"))


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_command(tokenizers, corpora):
    """The seconds on the clock and of CPU, and each cell's tokens."""
    command = [BPELAB, "compare", "-c", *tokenizers, "-i", *corpora, "--json"]
    began, cpu = time.perf_counter(), children_cpu()
    output = subprocess.run(command, check=True, capture_output=True).stdout
    counts = {(cell["tokenizer"], cell["corpus"]): cell["tokens"] for cell in json.loads(output)}
    return time.perf_counter() - began, children_cpu() - cpu, counts


def library_counts(tokenizers, corpora):
    counts = {}
    for path in tokenizers:
        library = real_tokenizer(path)
        for corpus in corpora:
            lines = corpus.read_text(encoding="utf-8").removesuffix("\n").split("\n")
            counts[path.name, corpus.name] = sum(len(library.encode(line)) for line in lines)
    return counts


def run_screen(tokenizers, corpora):
    """The seconds until the table shows and until it is whole, and the keys' delays meanwhile."""
    with (
        tempfile.TemporaryDirectory() as state,
        Terminal([BPELAB, "--no-cache", *tokenizers, *corpora], XDG_STATE_HOME=state) as terminal,
    ):
        shown = terminal.until("counted") - terminal.started_at
        delays = []
        for key, text in itertools.cycle(MEASURE_KEYS):
            if "counted" not in terminal.text:
                break
            delays.append(timed(terminal, key, text))
            terminal.idle(0.1)
        whole = terminal.until("4 tokenisers") - terminal.started_at
        terminal.send("q")
        terminal.exit_status()
    return shown, whole, delays


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.comparing", description=__doc__)
    parser.add_argument("tokenizers", type=Path, help=f"a folder with {', '.join(NAMES)}")
    parser.add_argument("--ntrex", type=Path, default=SHARED / "ntrex")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    job = [options.tokenizers / name for name in NAMES], sorted(options.ntrex.glob("*.txt"))
    clock, cpu, counts = zip(*(run_command(*job) for _ in range(options.rounds)), strict=True)
    report("`compare`", f"{statistics.median(clock):.2f} s ({statistics.median(cpu):.2f} s of CPU)")
    shown, whole, delays = zip(*(run_screen(*job) for _ in range(options.rounds)), strict=True)
    report("launch to the Compare screen", f"{statistics.median(shown):.2f} s")
    report("launch to its whole table", f"{statistics.median(whole):.2f} s")
    report("a key while it counts, 95th percentile", p95(list(itertools.chain(*delays))))
    expected = library_counts(*job)
    wrong = [cell for cell in expected if any(run[cell] != expected[cell] for run in counts)]
    report("counts that equal the libraries'", f"{len(expected) - len(wrong)} of {len(expected)}")
    sys.exit(f"these differ: {wrong}" if wrong else 0)


if __name__ == "__main__":
    main()
