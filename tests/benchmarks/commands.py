"""The races between bpelab's commands and its peers, on one corpus."""

import itertools
import subprocess
import sys
from pathlib import Path

from tests.benchmarks import peers
from tests.benchmarks.measure import Contender, race

BPELAB = Path(sys.executable).with_name("bpelab")
MERGES = 32_000
LONGEST_WORD = 1 << 20  # bytes
GLOSSARIES = ["--glossaries", "[0-9]+", "Linux", "中国"]
DROPOUT = ["--dropout", "0.1", "--seed", "7"]


class Races:
    def __init__(self, corpus, options, installed, cores):
        self.corpus, self.options, self.installed, self.cores = corpus, options, installed, cores
        self.has_slow_peers = corpus.stem in options.slow_on
        self.folder = options.work / corpus.stem
        self.folder.mkdir(parents=True, exist_ok=True)
        self.python = options.work / "peers" / "bin" / "python"
        self.codes, self.applied, self.vocabulary, self.tenth, self.line, self.scratch = (
            self.folder / name for name in ("codes", "bpe", "vocab", "tenth", "line", "scratch")
        )

    def prepare(self):
        def make(path, *arguments):
            subprocess.run([BPELAB, *arguments, "-o", path], check=True, capture_output=True)

        make(self.codes, "learn-bpe", "-s", str(MERGES), "-i", self.corpus)
        make(self.applied, "apply-bpe", "-c", self.codes, "-i", self.corpus)
        make(self.vocabulary, "get-vocab", "-i", self.applied)
        make(self.folder / "fastBPE", "convert", self.codes, "--to", "fastbpe")
        with open(self.corpus, "rb") as lines, open(self.tenth, "wb") as tenth:
            tenth.writelines(itertools.islice(lines, 0, None, 10))
        self.line.write_text("the lowest 非洲统一组织\n", encoding="utf-8")
        ranks = ["learn-bpe", "--scheme", "byte-level", "-s", str(MERGES), "--to", "tiktoken"]
        make(self.folder / "ranks", *ranks, "-i", self.corpus)
        # The peers' sizes count the alphabet: our number of types is about 32,000 merges for them.
        self.size = self.vocabulary.read_bytes().count(b"\n")

    def ours(self, *arguments, stdin, name="bpelab", **environment):
        return Contender(name, [BPELAB, *arguments], stdin, self.scratch, environment)

    def peer(self, name, command, stdin="/dev/null", is_quick=False):
        contender = Contender(name, command, stdin, self.scratch)
        is_too_slow = name in peers.SLOW and not self.has_slow_peers and not is_quick
        if name in self.options.skip or is_too_slow:
            contender.failure = "left out"
        elif name not in self.installed:
            contender.failure = "not installed"
        return contender

    def both(self, *arguments, stdin):
        reference = [self.python.with_name(peers.REFERENCE), *arguments]
        return [self.ours(*arguments, stdin=stdin), self.peer(peers.REFERENCE, reference, stdin)]

    def job(self, task, name, model):
        arguments = [f"{task}_{name}", self.corpus, self.folder / model, self.size, self.cores]
        return self.peer(name, [self.python, peers.JOBS, *arguments])

    def learn(self):
        learn = ["learn-bpe", "-s", MERGES]
        slow = self.ours(*learn, stdin=self.corpus, name="Python kernels", BPELAB_KERNELS="python")
        return [
            *self.both(*learn, stdin=self.corpus),
            *(self.job("learn", name, name) for name in peers.LEARNERS),
            self.ours(*learn, stdin=self.tenth, name="a tenth"),
            *([slow] if self.has_slow_peers and "python-kernels" not in self.options.skip else []),
        ]

    def apply(self):
        apply = ["apply-bpe", "-c", self.codes]
        filtered = [*apply, "--vocabulary", self.vocabulary, "--vocabulary-threshold", 8]
        ours, reference = self.both(*filtered, stdin=self.corpus)
        ours.name, reference.name = "filtered", "subword-nmt filtered"
        appliers = {**peers.WRITE_IDS, **peers.WRITE_TEXT}
        return [
            *self.both(*apply, stdin=self.corpus),
            ours,
            reference,
            *(self.job("apply", name, model) for name, model in appliers.items()),
            self.ours(*apply, "--num-workers", 1, stdin=self.corpus, name="one thread"),
            self.ours(*apply, stdin=self.tenth, name="a tenth"),
            Contender("copy", ["dd", "bs=512K"], self.corpus, self.scratch),
        ]

    def count(self):
        sed = ["sed", "-r", "s/(@@ )|(@@ ?$)//g"]
        return [
            *self.both("get-vocab", stdin=self.applied),
            self.ours("get-vocab", "--num-workers", 1, stdin=self.applied, name="one thread"),
            self.ours("stats", stdin=self.applied, name="stats"),
            self.ours("restore", stdin=self.applied, name="restore"),
            Contender("sed", sed, self.applied, self.scratch),
            Contender("read", ["dd", "bs=512K"], self.applied),
        ]

    def dropout(self):
        """subword-nmt's own entry point ignores the seed; its module doesn't."""
        arguments = ["-c", self.codes, *DROPOUT, "-i", self.tenth]
        reference = [self.python, "-m", "subword_nmt.apply_bpe", *arguments]
        ours = self.ours("apply-bpe", *arguments, stdin="/dev/null")
        return [ours, self.peer(peers.REFERENCE, reference)]

    def glossaries(self):
        return self.both("apply-bpe", "-c", self.codes, *GLOSSARIES, stdin=self.tenth)

    def process_line(self):
        def command(python, package):
            return [python, peers.JOBS, "process_lines", package, self.corpus, self.codes]

        ours = Contender("bpelab", command(sys.executable, "bpelab.compat"), output=self.scratch)
        return [ours, self.peer(peers.REFERENCE, command(self.python, "subword_nmt"))]

    def one_line(self):
        return self.both("apply-bpe", "-c", self.codes, stdin=self.line)

    def long_words(self, parts_of, longest=LONGEST_WORD):
        """Files of one long word, and of a tenth of it, joined from parts of the corpus's lines."""
        letters = bytearray()  # line by line, as our peak memory counts as that of what we time
        with open(self.corpus, encoding="utf-8") as lines:
            while len(letters) < longest and (line := lines.readline()):
                letters += "".join(parts_of(line)).encode()
        files = {}
        for name, size in (("long", longest), ("a tenth", longest // 10)):
            files[name] = self.folder / f"word{size}"
            files[name].write_text(letters[:size].decode(errors="ignore"), encoding="utf-8")
        return files

    def long_word(self):
        contenders = []
        for name, word in self.long_words(str.split).items():
            contenders += [
                self.ours("learn-bpe", "-s", MERGES, stdin=word, name=f"learn {name}"),
                self.ours("apply-bpe", "-c", self.codes, stdin=word, name=f"apply {name}"),
            ]
        return contenders

    def run(self, task):
        return race(getattr(self, task)(), self.options.rounds, self.options.limit)


TASKS = [
    "learn",
    "apply",
    "count",
    "dropout",
    "glossaries",
    "process_line",
    "one_line",
    "long_word",
]
