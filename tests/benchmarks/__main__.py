"""Race bpelab's commands against its peers, check its output, and print the ratios."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from tests.benchmarks import chart, corpora, peers, report
from tests.benchmarks.commands import TASKS
from tests.benchmarks.id_races import ID_TASKS, IdRaces


def parse():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    add = parser.add_argument
    add("work", type=Path, help="a folder for the corpora, the peers and the results")
    add("--corpora", nargs="*", default=corpora.NAMES, help="names of WORK/corpora/NAME.txt")
    add("--tasks", nargs="+", default=TASKS + ID_TASKS, choices=TASKS + ID_TASKS)
    add("--slow-on", nargs="*", default=["en"], help="the corpora for the slow peers too")
    add("--skip", nargs="+", default=[], choices=[*peers.ALL, "python-kernels"], metavar="PEER")
    add("--rounds", type=int, default=5)
    add("--limit", type=float, default=300, help="seconds that one run may take")
    add("--chart", type=Path, help="draw the English results here")
    options = parser.parse_args()
    options.work = options.work.resolve()
    return options


def corpus_file(work, name):
    path = work / "corpora" / f"{name}.txt"
    if not path.exists() and name in corpora.NAMES:
        # In another process: this one's peak memory would count as that of each one it times.
        subprocess.run([sys.executable, corpora.__file__, name, path], check=True)
    if not path.exists():
        sys.exit(f"{path} is missing: put a tokenised text there")
    return path


def main():
    options = parse()
    options.work.mkdir(parents=True, exist_ok=True)
    wanted = [name for name in peers.ALL if name not in options.skip]
    installed = peers.install(options.work / "peers", wanted)
    print(", ".join(f"{name} {installed.get(name, 'not installed')}" for name in wanted))
    store = options.work / "results.json"  # each race replaces its own earlier result
    results = json.loads(store.read_text()) if store.exists() else {}
    for name in options.corpora:
        races = IdRaces(
            corpus_file(options.work, name), options, installed, len(os.sched_getaffinity(0))
        )
        races.prepare()
        for task in options.tasks:
            print(f"{name}: {task}", file=sys.stderr, flush=True)
            results.setdefault(name, {})[task] = races.run(task)
            store.write_text(json.dumps(results, indent=1))
    print(report.markdown(results))
    if options.chart:
        chart.draw(results["en"], options.chart)
    sys.exit("\n".join(report.faults(results)) or 0)


main()
