"""Time the workbench on a pseudo-terminal, from a key's byte to the bytes that answer it.

Run `python -m tests.benchmarks WORK` first: this uses its corpora, codes and results.
"""

import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.benchmarks.commands import BPELAB
from tests.benchmarks.measure import digest_of
from tests.benchmarks.tokenizer_files import tokenizer_file
from tests.tui.terminal.emulator import ENTER, LEFT, RIGHT, Terminal, paste

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("ready")
Empty().run()
"""
BACKSPACE = "\x7f"
LANGUAGE_BYTES = 100_000_000
HELD_OUT_LINES = 3000
SETTLING_SECONDS = 2  # a person reads the screen before the first key


def report(label, value):
    print(f"| {label} | {value} |", flush=True)


def p95(seconds):
    return f"{1000 * statistics.quantiles(seconds, n=20)[-1]:.0f} ms ({len(seconds)} keys)"


def start(*arguments, **settings):
    home = tempfile.mkdtemp(dir=".")
    settings["XDG_STATE_HOME"] = os.path.abspath(home)
    return Terminal([BPELAB, "--no-cache", *arguments], **settings)


def timed(terminal, keys, then):
    sent = time.perf_counter()
    return terminal.type(keys, then) - sent


def launch(opening, text):
    with opening() as terminal:
        return terminal.until(text) - terminal.started_at


def median_launch(opening, text, runs=5):
    return statistics.median(launch(opening, text) for _ in range(runs))


def first_frame():
    openings = [(lambda: Terminal([sys.executable, "-c", EMPTY_APP]), "ready"), (start, "Pairs")]
    rounds = [[launch(*opening) for opening in openings] for _ in range(9)]
    empty, ours = map(statistics.median, zip(*rounds, strict=True))
    report("first frame, to an empty Textual app's", f"{ours / empty:.2f} ({ours:.2f} s)")


def learning(work, name):
    corpus, ratios = work / "corpora" / f"{name}.txt", []
    for _ in range(5):
        began = time.perf_counter()
        subprocess.run(
            [BPELAB, "learn-bpe", "-s", "32000", "-i", corpus], stdout=subprocess.DEVNULL
        )
        alone = time.perf_counter() - began
        whole = launch(lambda: start(corpus), "merge 32,000 · done")
        ratios.append((whole / alone, (whole - launch(start, "Pairs")) / alone, whole))
    whole, net, seconds = map(statistics.median, zip(*ratios, strict=True))
    report(f"{name}: launch to 32,000 merges, to `learn-bpe`", f"{whole:.2f} ({seconds:.2f} s)")
    report(f"{name}: the same, less the time to a first frame", f"{net:.2f}")
    with start(corpus) as terminal:
        terminal.until("merge 32,000 · done")
        terminal.type("e", "Export 32,000")
        terminal.type(ENTER, "Exported")
        assert digest_of(f"{name}.32000.codes") == digest_of(work / name / "codes")
        jumps = [timed(terminal, f"g{k}\r", f"merge {k:,} ·") for k in (0, 32_000, 1, 16_000, 0)]
        report(f"{name}: slowest jump between merges", f"{max(jumps):.2f} s")


def lacks(terminal, text):
    return text not in terminal.text


def playing(work):
    """On the largest word table, many times over, since learning is over in a second or two."""
    corpus, latencies, sent, seconds = work / "corpora" / "multi.txt", [], 0, 0
    while len(latencies) < 150:
        with start(corpus) as terminal:
            terminal.until("subwords")
            began, before = time.perf_counter(), len(terminal.received)
            terminal.type("wq", "│ q ")
            # "│ q " would be no sign that the x is gone: a row of the corpus can look the same.
            typing = [("x", "│ qx "), (BACKSPACE, partial(lacks, terminal, "│ qx "))]
            for keys, text in itertools.cycle(typing):
                if "playing" not in terminal.text:
                    break
                latencies.append(timed(terminal, keys, text))
                terminal.idle(0.03)
            sent, seconds = (
                sent + len(terminal.received) - before,
                seconds + time.perf_counter() - began,
            )
    report("key to paint while learning flat out, 95th percentile", p95(latencies))
    report("traffic while learning flat out and typing", f"{sent / seconds / 1000:.1f} kB/s")
    with start(corpus, "-s", "500000", rate=32_000, delay=0.2) as terminal:
        terminal.until("subwords")
        terminal.idle(1)
        assert "playing" in terminal.text
        report(
            "pause, at 256 kbit/s with 200 ms of delay", f"{timed(terminal, ' ', 'paused'):.2f} s"
        )


def steps(terminal, key, texts):
    """Each step's time, and the most bytes that one took, with all that follows it."""
    seconds, sizes = [], []
    for text in texts:
        before = len(terminal.received)
        seconds.append(timed(terminal, key, text))
        terminal.idle(0.15)
        sizes.append(len(terminal.received) - before)
    return seconds, f"{max(sizes) / 1000:.1f} kB"


def tuning(work):
    codes, vocabulary, corpus = work / "en/codes", work / "en/vocab", work / "corpora/en.txt"
    ready = median_launch(lambda: start(codes, vocabulary), "Split, filter off")
    report("codes and vocabulary ready to tune", f"{ready:.2f} s")
    with start(codes, corpus) as terminal:
        terminal.until("by threshold")
        seconds, size = steps(terminal, RIGHT, [f"Split at {t} " for t in range(1, 101)])
        report("threshold step, 95th percentile", p95(seconds))
        report("threshold step, most traffic", size)
        results = json.loads((work / "results.json").read_text())["en"]
        trial = (
            results["apply"]["subword-nmt filtered"]["seconds"]
            + results["count"]["subword-nmt"]["seconds"]
        )
        report(
            "subword-nmt's `apply-bpe` and `get-vocab`, to one step",
            f"{trial / statistics.median(seconds):,.0f}",
        )
        terminal.type("s", "by merges")
        seconds, _ = steps(terminal, LEFT, [f"-m {k} " for k in range(31_999, 31_939, -1)])
        report("merge-count step, 95th percentile", p95(seconds))
    with start(codes, vocabulary, rate=32_000, delay=0.2) as terminal:
        terminal.until("by threshold")
        for _ in range(150):
            terminal.send(RIGHT)
            terminal.idle(1 / 30)
        lag = timed(terminal, RIGHT, "Split at 151 ")
        report("last frame after a key held for 5 s on that link", f"{lag:.2f} s")


def write_language(corpus, name):
    """Hold a corpus's last lines out, and cut or repeat the others to the size of a language."""
    lines = corpus.read_bytes().splitlines(keepends=True)
    Path(f"dev.{name}").write_bytes(b"".join(lines[-HELD_OUT_LINES:]))
    with open(f"train.{name}", "wb") as training:
        for line in itertools.cycle(lines[:-HELD_OUT_LINES]):
            if training.tell() >= LANGUAGE_BYTES:
                break
            training.write(line)


def tuning_three_languages(work):
    names = ("en", "multi", "zh")
    for name in names:
        write_language(work / "corpora" / f"{name}.txt", name)
    corpora, held_out = ([f"{kind}.{name}" for name in names] for kind in ("train", "dev"))
    subprocess.run([BPELAB, "learn-bpe", "-s", "32000", "-i", *corpora, "-o", "joint"], check=True)
    with start("joint", *corpora, "--held-out", *held_out) as terminal:
        ready = terminal.until("shared types") - terminal.started_at
        report("three languages: ready to tune", f"{ready:.1f} s")
        terminal.type("a", "shared by threshold")
        terminal.idle(SETTLING_SECONDS)
        texts = [f"--vocabulary-threshold {t}" for t in range(1, 101)]
        seconds, _ = steps(terminal, RIGHT, texts)
        report("three languages: threshold step of all, 95th percentile", p95(seconds))
        terminal.type("s", "by merges")
        seconds, _ = steps(terminal, LEFT, [f"-m {k} " for k in range(31_999, 31_939, -1)])
        report("three languages: merge-count step, 95th percentile", p95(seconds))
        search = timed(terminal, "n32000\r", "32,000 shared types")
        report("three languages: `n 32000`", f"{search:.1f} s")


def searching(terminal, heading):
    """The time that each key of some searches takes to change the list with this heading."""
    terminal.type("/", "find text")
    seconds = []
    for key in "".join(
        word + BACKSPACE * len(word) for word in ("ation", "ing", "ость", "ent") * 3
    ):
        title = re.search(f"{heading} · [^─]*", terminal.text)[0]
        seconds.append(timed(terminal, key, lambda title=title: title not in terminal.text))
        terminal.idle(0.1)
    return seconds


def inspecting(work):
    command = [BPELAB, "learn-bpe", "-s", "100000", "-i", work / "corpora/multi.txt", "-o", "large"]
    subprocess.run(command, check=True)
    ready = median_launch(lambda: start("large"), "Merges · 100,000")
    report("100,000 merges on screen", f"{ready:.2f} s")
    with start("large") as terminal:
        terminal.until("alphabet")
        report("search keystroke there, 95th percentile", p95(searching(terminal, "Merges")))


def tokenizer_with_ids(work):
    """On the 200,000 tokens of o200k."""
    ranks = tokenizer_file(work, "o200k.tiktoken")
    for label, text in (("on screen", "Tokens · 200,0"), ("with kinds and findings", "hold part")):
        ready = median_launch(lambda: start(ranks, size=(140, 40)), text)
        report(f"200,000 tokens {label}", f"{ready:.2f} s")
    with start(ranks, size=(140, 40)) as terminal:
        terminal.until("hold part")
        terminal.idle(SETTLING_SECONDS)
        report("search keystroke there, 95th percentile", p95(searching(terminal, "Tokens")))
        prompt = (work / "corpora/en.txt").open(encoding="utf-8").read(50_000)
        size = len(prompt.encode())
        pasted = timed(terminal, ENTER + paste(prompt), f"{size:,} bytes")
        report("a pasted prompt of 50,000 characters, to its tokens", f"{pasted:.2f} s")
        terminal.send(f"w{RIGHT}\n")
        seconds, _ = steps(terminal, "~", ["~" * count for count in range(1, 41)])
        report("key to paint while typing in it, 95th percentile", p95(seconds))
        terminal.until(f"{size + 41:,} bytes")
        terminal.idle(SETTLING_SECONDS)
        before = len(terminal.received)
        terminal.idle(5)
        report("traffic in 5 idle seconds there", f"{len(terminal.received) - before} bytes")


def traffic(work):
    """The most bytes for one step on each screen, with all that follows it, and those when idle."""
    down = "\x1b[B"
    screens = {
        "Learn": ("1g500\r", [RIGHT] * 20),
        "Tune": ("2", [RIGHT] * 20),
        "Inspect": ("3", [down] * 30),
        "Compare": ("4", ["]", "m"] * 5),
    }
    with start(work / "en/codes", work / "corpora/en.txt") as terminal:
        terminal.until("by threshold")
        for name, (arriving, keys) in screens.items():
            terminal.send(arriving)
            terminal.idle(4 * SETTLING_SECONDS)
            received = [len(terminal.received)]
            for key in keys:
                terminal.send(key)
                terminal.idle(0.4)
                received.append(len(terminal.received))
            terminal.idle(3)
            most = max(after - before for before, after in itertools.pairwise(received))
            idle = len(terminal.received) - received[-1]
            report(f"{name}: most traffic for a step; when idle", f"{most / 1000:.1f} kB; {idle}")


def leave(terminal):
    """Quit, and wait: a large process takes longer to end than closing the terminal allows."""
    terminal.send("\x03")
    terminal.exit_status()


def pruning(work):
    """Llama 3 on the English corpus."""
    files = tokenizer_file(work, "llama3.tiktoken"), work / "corpora/en.txt"
    launches = []
    for _ in range(3):
        with start(*files) as terminal:
            signs = (
                "Removed ·",
                "by threshold",
            )  # the figures; the plot, after which steps are quick
            launches.append([terminal.until(text) - terminal.started_at for text in signs])
            leave(terminal)
    first, ready = map(statistics.median, zip(*launches, strict=True))
    report("Llama 3 and en.txt: first figures", f"{first:.1f} s")
    report("Llama 3 and en.txt: ready to step", f"{ready:.1f} s")
    with start(*files) as terminal:
        terminal.until("by threshold")
        terminal.idle(SETTLING_SECONDS)
        texts = [f"--vocabulary-threshold {t} " for t in range(1, 101)]
        seconds, size = steps(terminal, RIGHT, texts)
        report("threshold step there, 95th percentile", p95(seconds))
        report("threshold step there, most traffic", size)
        terminal.type("n32000\r", "--vocab-size 32000 ")
        terminal.idle(SETTLING_SECONDS)
        seconds, _ = steps(
            terminal, LEFT, [f"--vocab-size {n} " for n in range(31_999, 31_939, -1)]
        )
        report("size step there, 95th percentile", p95(seconds))
        terminal.type("e", "Export the tokeniser")
        report("its export, with the check", f"{timed(terminal, ENTER, 'Exported'):.1f} s")
        leave(terminal)


def main(work, *parts):
    work = Path(work).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        every = {
            "start": first_frame,
            "learn": lambda: [learning(work, name) for name in ("en", "zh")],
            "play": lambda: playing(work),
            "tune": lambda: tuning(work),
            "joint": lambda: tuning_three_languages(work),
            "prune": lambda: pruning(work),
            "inspect": lambda: inspecting(work),
            "traffic": lambda: traffic(work),
            "tokens": lambda: tokenizer_with_ids(work),
        }
        for part in parts or every:
            every[part]()


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 1 else sys.exit(__doc__)
