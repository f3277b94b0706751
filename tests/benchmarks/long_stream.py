"""The memory of learning from a 10 GB pipe: `python -m tests.benchmarks.long_stream WORK`.

Run `python -m tests.benchmarks WORK` first: the stream is its corpora, again and again.
"""

import math
import os
import shutil
import sys
import tempfile
import threading
from pathlib import Path

from tests.benchmarks.commands import BPELAB
from tests.benchmarks.measure import Contender, run_once

STREAM_BYTES = 10e9
SCHEMES = ("byte-level", "sentencepiece")
LIMIT_SECONDS = 3600


def feed(pipe, corpora, rounds):
    with open(pipe, "wb") as output:
        for corpus in corpora * rounds:
            with open(corpus, "rb") as text:
                shutil.copyfileobj(text, output, 1 << 20)


def learn_from_pipe(scheme, corpora, rounds):
    with tempfile.TemporaryDirectory() as scratch:
        pipe = Path(scratch) / "pipe"
        os.mkfifo(pipe)
        threading.Thread(target=feed, args=(pipe, corpora, rounds), daemon=True).start()
        command = [BPELAB, "learn-bpe", "--scheme", scheme, "--vocab-size", 32_000]
        contender = Contender(scheme, command, stdin=pipe)
        run_once(contender, LIMIT_SECONDS)
        return contender.result()


def main(work, *schemes):
    corpora = sorted((Path(work) / "corpora").glob("*.txt"))
    size = sum(corpus.stat().st_size for corpus in corpora)
    for scheme in schemes or SCHEMES:
        for rounds in (1, math.ceil(STREAM_BYTES / size)):
            result = learn_from_pipe(scheme, corpora, rounds)
            figures = result.get("failure") or f"{result['seconds']:.0f} s, peak {result['mb']} MB"
            print(f"{scheme}, {rounds * size / 1e9:.1f} GB: {figures}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
