"""The races with byte-level and SentencePiece tokenisers, on one corpus.

Here the peers do exactly bpelab's job, so their results are compared too.
"""

import hashlib
import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.benchmarks.commands import BPELAB, LONGEST_WORD, MERGES, Races
from tests.benchmarks.measure import Contender
from tests.benchmarks.tokenizer_files import tokenizer_file

JOBS = Path(__file__).with_name("id_jobs.py")
# Each tokeniser's file, and the library that defines its ids.
TOKENIZERS = {
    "GPT-2": ("gpt2.json", "tiktoken"),
    "o200k": ("o200k.tiktoken", "tiktoken"),
    "Mistral": ("mistral-v1.model", "sentencepiece"),
}
BYTES = 256
PIECES = 32_000
ID_TASKS = ["gpt2", "o200k", "mistral", "bytes", "pieces", "records", "call", "load", "long_ids"]


def digest_as(kind, path):
    command = [sys.executable, JOBS, "print_digest", kind, path]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def first_line_digest(path):
    with open(path, "rb") as file:
        return hashlib.sha256(file.readline()).hexdigest()[:16]


def last_line_seconds(path):
    return float(path.read_bytes().splitlines()[-1])


class IdRaces(Races):
    def file_of(self, tokenizer):
        return tokenizer_file(self.options.work, TOKENIZERS[tokenizer][0])

    def id_job(self, name, *arguments):
        return self.peer(name, [self.python, JOBS, *arguments])

    def making(self, contender, file, kind):
        """The contender, judged by what it writes to `file`."""
        contender.output = None
        contender.result_file = file
        contender.digest_of = partial(digest_as, kind)
        return contender

    def encoding(self, tokenizer, text, *flags, name="bpelab"):
        array = self.folder / "ids.npy"
        command = [BPELAB, "encode", "-c", self.file_of(tokenizer), "-i", text, *flags]
        return self.making(Contender(name, [*command, "--to", "npy", "-o", array]), array, "array")

    def encode_race(self, tokenizer):
        """The whole file is one document."""
        arguments = self.corpus, self.file_of(tokenizer), self.cores
        library = TOKENIZERS[tokenizer][1]
        return [
            self.encoding(tokenizer, self.corpus, "--whole"),
            self.id_job("gigatoken", "encode_gigatoken", *arguments),
            self.id_job(library, f"encode_{library}", *arguments),
            self.encoding(tokenizer, self.corpus, "--whole", "--num-workers", 1, name="one thread"),
            self.encoding(tokenizer, self.tenth, "--whole", name="a tenth"),
        ]

    def gpt2(self):
        return self.encode_race("GPT-2")

    def o200k(self):
        return self.encode_race("o200k")

    def mistral(self):
        return self.encode_race("Mistral")

    def learning(self, scheme, text, name="bpelab"):
        if scheme == "byte-level":
            file, kind, size = self.folder / "learned.json", "merges", ["-s", MERGES]
        else:
            file, kind, size = self.folder / "learned.model", "pieces", ["--vocab-size", PIECES]
        command = [BPELAB, "learn-bpe", "--scheme", scheme, *size, "-i", text, "-o", file]
        return self.making(Contender(name, command), file, kind)

    def peer_learning(self, name, size, kind):
        file = self.folder / "theirs"
        contender = self.id_job(name, f"learn_{name}", self.corpus, file, size, self.cores)
        return self.making(contender, file, kind)

    def bytes(self):
        """gigabpe's size counts only the bytes that the text has."""
        seen = set()
        with open(self.corpus, "rb") as file:
            while chunk := file.read(1 << 20):
                seen.update(chunk.translate(None, bytes(seen)))
        return [
            self.learning("byte-level", self.corpus),
            self.peer_learning("gigabpe", MERGES + len(seen), "merges"),
            self.peer_learning("tokenizers", MERGES + BYTES, "merges"),
            self.learning("byte-level", self.tenth, "a tenth"),
        ]

    def pieces(self):
        return [
            self.learning("sentencepiece", self.corpus),
            self.peer_learning("sentencepiece", PIECES, "pieces"),
            self.learning("sentencepiece", self.tenth, "a tenth"),
        ]

    def records(self):
        jsonl, parquet = self.folder / "records.jsonl.gz", self.folder / "records.parquet"
        job = [sys.executable, JOBS]
        if not parquet.exists():
            subprocess.run([*job, "write_records", self.corpus, jsonl, parquet], check=True)
        return [
            self.encoding("GPT-2", self.corpus, "--whole", name="plain"),
            self.encoding("GPT-2", jsonl, "--field", "text", name="JSONL"),
            self.encoding("GPT-2", parquet, "--field", "text", name="Parquet"),
            Contender("decode JSONL", [*job, "decode_jsonl", jsonl]),
            Contender("decode Parquet", [*job, "decode_parquet", parquet]),
        ]

    def from_python(self, function, *arguments):
        arguments = self.file_of("o200k"), *arguments
        ours = [sys.executable, JOBS, function, "bpelab", *arguments]
        theirs = [self.python, JOBS, function, "tiktoken", *arguments]
        return [
            Contender("bpelab", ours, output=self.scratch),
            self.peer("tiktoken", theirs, is_quick=True),
        ]

    def call(self):
        contenders = self.from_python("time_a_call", self.corpus)
        for contender in contenders:
            contender.digest_of = first_line_digest
            contender.seconds_in = last_line_seconds
        return contenders

    def load(self):
        return self.from_python("encode_one_line")

    def long_ids(self):
        """The corpus's letters with nothing between them, which no pattern divides."""

        def letters(line):
            return filter(str.isalpha, line.lower())

        contenders = []
        for size, word in self.long_words(letters).items():
            for tokenizer in TOKENIZERS:
                contenders.append(self.encoding(tokenizer, word, name=f"{tokenizer} {size}"))
        # Learning takes a word of up to 1 MiB as it is spelled, which can be two bytes for each.
        for size, word in self.long_words(letters, LONGEST_WORD // 2).items():
            contenders.append(self.learning("byte-level", word, f"byte-level {size}"))
        return contenders
