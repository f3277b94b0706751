"""`encode`, `decode` and `stats -c`, on tokenisers whose ids are worked out by hand."""

import gzip
import io
import json
import os
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest

import bpelab
from bpelab.corpus import documents, line_blocks
from bpelab.io import stream
from tests.conftest import BPELAB, C, put
from tests.toy_tokenizers import BYTES, PIECES

TEXT = "a cat\n\n2024</s>é\n"
IDS = "97 258\n\n261 52 264 195 169\n"
FLAT = [97, 258, 261, 52, 264, 195, 169]
WORDS = ["cat", "a", "2024", "dog", "é中", "</s>", "at,", "\tcat", "c\r"]
LONG = " ".join(random.Random(0).choices(WORDS, k=900)) + "."


@pytest.fixture(autouse=True)
def files():
    put("bytes.json", BYTES)
    put("pieces.json", PIECES)
    put("text", TEXT)


@pytest.fixture
def encode(cli):
    return lambda *flags, stdin="": cli("encode", "-c", "bytes.json", *flags, stdin=stdin)


@pytest.fixture
def decode(cli):
    return lambda *flags, stdin="": cli("decode", "-c", "bytes.json", *flags, stdin=stdin)


def shrink(monkeypatch, chunk, long_line=1500):
    monkeypatch.setattr(stream, "CHUNK", chunk)
    monkeypatch.setattr(documents, "BATCH_CHARACTERS", chunk)
    monkeypatch.setattr(line_blocks, "LONG_LINE_BYTES", long_line)


def array_file(values, kind):
    file = io.BytesIO()
    np.save(file, np.array(values, kind))
    return file.getvalue()


def test_each_line_gives_a_line_of_ids_and_back(encode, decode, each_kernel):
    assert (encode(stdin=TEXT).out, decode(stdin=IDS).out) == (IDS, TEXT)
    assert (encode(stdin="").out, decode(stdin="").out) == ("", "")


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.removesuffix("\n").encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode(), mtime=0),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_ids(encode, saved):
    assert encode(stdin=saved).out == IDS


def test_only_lf_and_crlf_end_a_line_and_controls_are_text(encode):
    assert encode(stdin="a\rb\x85\r\r\n\x01\x02\x03\x04").out == "97 13 98 194 133 13\n1 2 3 4\n"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--whole", "97 258 10 10 261 52 264 195 169 10\n"),
        ("--template --eos </s>", "263 97 258 264\n263 264\n263 261 52 264 195 169 264\n"),
        ("--no-special", "97 258\n\n261 52 60 47 115 62 195 169\n"),
        ("--to tokens", '["a", "Ġcat"]\n[]\n["202", "4", "</s>", "Ã", "©"]\n'),
        ("--dropout 1", "97 32 99 97 116\n\n50 48 50 52 264 195 169\n"),
        ("--encoding latin-1", "97 258\n\n261 52 264 195 131 194 169\n"),
    ],
)
def test_the_flags(encode, flags, expected):
    assert encode("-i", "text", *flags.split()).out == expected


def test_with_whole_each_file_is_a_document_even_an_empty_one(encode):
    put("in/1", "a\r\n")
    put("in/2", "")
    put("in/3", "b")
    assert encode("-i", "in", "--whole").out == "97 13 10\n\n98\n"
    assert encode("-i", "in/*").out == "97\n98\n"


def test_each_record_is_a_document(encode):
    put("a.jsonl", '{"text": "a\\nb", "title": "dog"}\n{"text": "", "title": "at"}\n')
    guessed = encode("-i", "a.jsonl")
    assert guessed.out == "97 10 98\n\n" and "'text'" in guessed.err
    assert encode("-i", "a.jsonl", "--field", "title").out == "262\n257\n"


def test_an_array_is_flat_and_of_the_smallest_type_in_a_file_or_a_pipe(cli, encode, decode):
    assert encode("-i", "text", "--to", "npy", "-o", "a.npy").status == 0
    expected = array_file(FLAT, "<u2")
    assert Path("a.npy").read_bytes() == encode("--to", "npy", stdin=TEXT).data == expected
    assert encode("--to", "npy").data == array_file([], "<u2")
    small = cli("encode", "-c", "pieces.json", "--to", "npy", stdin="cat")
    assert small.data == array_file([10], "u1")
    assert decode("-i", "a.npy").out == "a cat2024</s>é\n"


def test_a_table_of_ids_is_decoded_row_by_row(decode, monkeypatch):
    shrink(monkeypatch, chunk=7)
    assert decode(stdin=array_file([[97, 258], [195, 169]], ">i8")).out == "a cat\né\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("97\n98 265\n", "line 2: the tokenizer has no token with the id 265"),
        ("97\n\n-1\n", "line 3: '-1' is not a token id"),
        ("[97, 98]\n", "line 1: '[97,' is not a token id"),
        ("97\r\n98\r99\r", "line 2: a line of ids must end in LF or CRLF"),
        ("9" * 5000, "line 1: '99999999999999999999' is not a token id"),
        ("97\n" + "97 " * 2000 + "x", "line 2: 'x' is not a token id"),
        (b"97 \xff\n", "line 1: '\\xff' is not a token id"),
        (array_file([97, -1], "i4"), "no token with the id -1"),
        (array_file([97.0], "f4"), "holds float32, not token ids"),
        (array_file(97, "u1"), "must be flat"),
        (array_file([97, 98], "u2")[:-1], "cut off"),
        (array_file([97, 98], "u2")[:20], "cut off"),
        (array_file([97], "u2") * 2, "more in this file than its array"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_ids_are_placed_and_leave_the_old_output(decode, monkeypatch, data, message):
    shrink(monkeypatch, chunk=64)
    put("ids", data)
    assert decode("-i", "ids", "-o", "text").refused("ids", message)
    assert Path("text").read_text() == TEXT


@pytest.mark.parametrize("flags", [[], ["--whole"]])
@pytest.mark.parametrize("length", [3, 4000])
def test_a_bad_byte_is_placed(encode, monkeypatch, flags, length):
    shrink(monkeypatch, chunk=64)
    put("bad", b"a cat\n" * 50 + b"a" * length + b"\xe9 b\n")
    refusal = encode("-i", "bad", "-o", "out", *flags)
    assert refusal.refused(f"bad, line 51: byte {length + 1} (0xE9)") and not os.path.exists("out")


def test_refusals(cli, encode):
    assert encode("--eos", "<eos>").refused("no token '<eos>'", "<s> </s>")
    assert encode(stdin=b"\0\1\xff" * 99).refused("binary")
    put("codes", C)
    assert cli("encode", "-c", "codes").refused("no token ids")
    assert cli("encode", "-c", "-", stdin=BYTES).status == 2
    assert cli("stats", "text", "--whole").status == 2


@pytest.mark.parametrize("command", ["encode", "decode"])
@pytest.mark.parametrize("output", ["-o text", "-o bytes.json", "--output-dir ."])
def test_no_output_replaces_an_input(cli, command, output):
    assert cli(command, "-c", "bytes.json", "-i", "text", *output.split()).refused("input")
    assert (Path("text").read_text(), Path("bytes.json").read_text()) == (TEXT, BYTES)


@pytest.mark.parametrize("source", ["model", "model/merges.txt"])
def test_no_output_replaces_a_file_that_the_tokenizer_is_read_from(cli, source):
    model = json.loads(BYTES)["model"]
    put("model/merges.txt", "#version: 0.2\n" + "\n".join(model["merges"]))
    put("model/vocab.json", json.dumps(model["vocab"]))
    result = cli("encode", "-c", source, "-i", "text", "-o", "model/vocab.json")
    assert result.status == 1 and "this file is an input" in result.err
    assert cli("encode", "-c", source, stdin="a cat").out == "97 258\n"


@pytest.mark.parametrize("name", ["bytes.json", "pieces.json"])
@pytest.mark.parametrize(("chunk", "threads"), [(5, 1), (333, 2), (1501, 3), (9000, 4)])
def test_long_lines_in_any_blocks_equal_those_held_whole(
    cli, monkeypatch, each_kernel, name, chunk, threads
):
    lines = ["a", LONG, "", "é" * 1600, LONG[:1499], "cat"]
    put("long", "\r\n".join(lines))
    tokenizer = bpelab.read_tokenizer(name)
    ids = tokenizer.encode_batch(lines, template=True)
    shrink(monkeypatch, chunk)

    def run(command, *flags):
        return cli(command, "-c", name, "--num-workers", threads, *flags).out

    run("encode", "-i", "long", "--template", "-o", "ids")
    assert Path("ids").read_text() == "".join(" ".join(map(str, row)) + "\n" for row in ids)
    assert run("decode", "-i", "ids") == "".join(tokenizer.decode(row) + "\n" for row in ids)
    tokens = json.loads(run("encode", "-i", "long", "--whole", "--to", "tokens"))
    assert tokens == list(map(tokenizer.id_to_token, tokenizer.encode("\r\n".join(lines))))
    figures = json.loads(run("stats", "long", "--template", "--json"))
    assert (figures["documents"], figures["tokens"]) == (6, sum(map(len, ids)))
    assert figures["bytes"] == len("".join(lines).encode())


def test_seeded_dropout_depends_on_the_seed_alone(encode, decode, monkeypatch, each_kernel):
    lines = ["a cat at 2024 cat"] * 100 + [LONG]
    put("many", "\n".join(lines) + "\n")
    outputs = set()
    for chunk, threads in [(7, 1), (500, 2), (1 << 19, 4)]:
        shrink(monkeypatch, chunk)
        outputs.add(encode("-i", "many", "--dropout", 0.3, "--seed", 1, "--num-w", threads).out)
    (output,) = outputs
    assert decode(stdin=output).data == Path("many").read_bytes()
    rows = [list(map(int, line.split())) for line in output.splitlines()[:100]]
    assert len(set(map(tuple, rows))) > 10
    tokenizer = bpelab.read_tokenizer("bytes.json")
    assert rows == tokenizer.encode_batch(lines[:100], dropout=0.3, seed=1)
    assert encode("-i", "many", "--dropout", 0.3, "--seed", 2).out != output


def test_shards_are_redone_only_for_other_settings(encode, decode):
    put("in/a.gz", gzip.compress(TEXT.encode()))
    put("in/sub/b", "dog")
    flags = ("-i", "in", "--output-dir", "out")
    assert encode(*flags).err == "shards: 2 written, 0 already finished\n"
    assert encode(*flags).err == "shards: 0 written, 2 already finished\n"
    assert (Path("out/a").read_text(), Path("out/sub/b").read_text()) == (IDS, "262\n")
    decode("-i", "out", "--output-dir", "back")
    assert Path("back/a").read_text() == TEXT
    assert "2 written" in encode(*flags, "--template").err
    put("bytes.json", PIECES)
    assert "2 written" in encode(*flags, "--template").err
    put("bytes.json", BYTES)
    encode(*flags, "--to", "npy")
    assert np.load("out/a.npy").tolist() == FLAT


def test_the_figures(cli):
    put("text", "cat é\r\n\nxy cat")  # ▁cat ▁ <0xC3> <0xA9>, nothing, ▁ <unk> ▁cat
    assert json.loads(cli("stats", "-c", "pieces.json", "text", "--json").out) == {
        "documents": 3,
        "bytes": 12,
        "characters": 11,
        "tokens": 7,
        "bytes_per_token": 1.7143,
        "types": 5,
        "vocab_size": 12,
        "share_used": 0.4167,
        "unknown": 1,
        "byte_fallback": 2,
    }
    ended = json.loads(cli("stats", "-c", "pieces.json", "text", "--json", "--eos", "<unk>").out)
    assert (ended["tokens"], ended["unknown"]) == (10, 1)
    assert cli("stats", "-c", "pieces.json").out.split()[:2] == ["documents", "0"]


@pytest.mark.parametrize(
    ("command", "exchanges"),
    [
        ("encode", [("a", "97"), ("", ""), ("a cat", "97 258")]),
        ("encode --field text", [('{"text": "a"}', "97"), ('{"text": "dog"}', "262")]),
        ("decode", [("97", "a"), ("", ""), ("97 258", "a cat")]),
    ],
)
def test_a_pipe_is_answered_line_by_line(command, exchanges):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([BPELAB, *command.split(), "-c", "bytes.json"], **pipes) as process:
        for question, answer in exchanges:
            process.stdin.write(f"{question}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode() == f"{answer}\n"
    assert process.returncode == 0


def test_an_id_given_as_the_eos_token_is_warned_of(encode):
    done = encode("--eos", "2", stdin="a\n")
    assert done.out == "97 50\n" and "the text '2' has the id 50" in done.err
    assert not encode("--eos", "</s>", stdin="a\n").err


def test_text_written_under_an_arrays_name_is_warned_of(encode):
    assert "add --to npy" in encode("-i", "text", "-o", "ids.npy").err
    assert not encode("-i", "text", "-o", "ids.npy", "--to", "npy").err
