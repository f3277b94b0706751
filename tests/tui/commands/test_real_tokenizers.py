"""The commands give the ids and the text that the real tokenisers' own libraries give."""

import base64
import json
import random

import pytest

from bpelab.corpus import line_blocks
from bpelab.io import stream
from bpelab.schemes.patterns import NAMED_PATTERNS
from tests.conftest import ROOT, put

pytestmark = pytest.mark.oracle

_LETTERS = "ab Z09\t'é中ж😀\u0301\u2028.,  "
LINES = [
    *(ROOT / "sample_data/chinese.tok").read_text().splitlines()[:10],
    *(ROOT / "engine/bpelab/errors.py").read_text().splitlines(),
    (ROOT / "sample_data/english.tok").read_text().replace("\n", " "),
    *("".join(random.Random(seed).choices(_LETTERS, k=30)) for seed in range(50)),
]
TEXT = "".join(f"{line}\n" for line in LINES)


def library_for(path):
    """The `encode` and `decode` of the file's own library."""
    if path.suffix == ".json":
        library = pytest.importorskip("tokenizers").Tokenizer.from_file(str(path))
        return (
            lambda text: library.encode(text, add_special_tokens=False).ids,
            lambda ids: library.decode(ids, skip_special_tokens=False),
        )
    if path.suffix == ".model":
        library = pytest.importorskip("sentencepiece").SentencePieceProcessor(str(path))
        return library.encode, library.decode
    rows = map(bytes.split, path.read_bytes().splitlines())
    ranks = {base64.b64decode(token): int(rank) for token, rank in rows}
    library = pytest.importorskip("tiktoken").Encoding(
        "test", pat_str=NAMED_PATTERNS[path.stem], mergeable_ranks=ranks, special_tokens={}
    )
    return library.encode, library.decode


@pytest.mark.parametrize("name", ["pythia.json", "llama3.tiktoken", "mistral-v1.model"])
def test_encode_decode_and_explain(cli, real_tokenizers, monkeypatch, name):
    path = real_tokenizers / name
    encode, decode = library_for(path)
    put("text", TEXT)
    rows = list(map(encode, LINES))
    words = json.loads(cli("explain", "-c", path, "--json", stdin=TEXT).out)
    assert [number for word in words for number in word["ids"]] == [n for row in rows for n in row]
    assert all(step["rank"] for word in words for step in word["steps"])

    monkeypatch.setattr(line_blocks, "LONG_LINE_BYTES", 1500)
    monkeypatch.setattr(stream, "CHUNK", 1 << 14)
    ids = cli("encode", "-c", path, "-i", "text", "--num-workers", 3).out
    assert ids == "".join(" ".join(map(str, row)) + "\n" for row in rows)
    whole = cli("encode", "-c", path, "-i", "text", "--whole").out
    assert list(map(int, whole.split())) == encode(TEXT)
    texts = [decode(row) + "\n" for row in [*rows, encode(TEXT)]]
    assert cli("decode", "-c", path, stdin=ids + whole).out == "".join(texts)


def test_llama_3_cuts_a_year_after_three_digits(cli, real_tokenizers):
    shown = cli("explain", "-c", real_tokenizers / "llama3.tiktoken", "2024").out
    assert shown.endswith("  = 202 4\n  ids: 2366 19\n")


@pytest.mark.parametrize(
    ("name", "text", "merges"),
    [("llama3.tiktoken", " lowest", 300), ("mistral-v1.model", "lowest", 99)],
)
def test_fewer_recovered_merges_end_the_trace_early(cli, real_tokenizers, name, text, merges):
    def steps(*flags):
        (word,) = json.loads(
            cli("explain", "-c", real_tokenizers / name, text, "--json", *flags).out
        )
        return word["steps"]

    every = steps()
    assert every != steps("-m", merges) == [step for step in every if step["rank"] <= merges] != []
