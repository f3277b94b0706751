"""With --field, a command does to records what it does to their text in a plain file."""

import json
import os
import subprocess

import pytest

import bpelab
from bpelab.corpus import dask_runner
from tests.conftest import BPELAB, C, put
from tests.engine.formats.records.files import MAKERS, TEXTS, jsonl, made, tarred, zipped

PLAIN_TEXT = "".join(f"{text}\n" for text in TEXTS)
COMMANDS = [
    "learn-bpe -s 9 -i {}",
    "learn-joint-bpe-and-vocab -s 9 -i {} -o /dev/stdout --write-vocabulary /dev/null",
    "apply-bpe -c codes -i {}",
    "get-vocab -i {}",
    "get-vocab --to marian -i {}",
    "restore -i {}",
    "stats --json {}",
    "thresholds -c codes {} --at 1 2 --json",
    "sizes -c codes {} --at 1 2 --json",
    "check codes {} --json",
    "diff codes codes {} --json",
    "convert codes --to subword-nmt --prune {}",
]


def assert_same(cli, command, name):
    put("codes", C)
    expected = cli(*command.format(put("in", PLAIN_TEXT)).split())
    found = cli(*command.format(put("in", made(name))).split(), "--field", MAKERS[name][1])
    assert expected.out and (found.status, found.out) == (expected.status, expected.out)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["a.jsonl", "a.zip"])
def test_every_command(cli, command, name):
    assert_same(cli, command, name)


@pytest.mark.parametrize("name", MAKERS)
def test_every_format_from_a_file_and_from_a_pipe(cli, name):
    assert_same(cli, "apply-bpe -c codes -i {}", name)
    read_end, write_end = os.pipe()
    os.write(write_end, made(name))
    os.close(write_end)
    result = cli("restore", "-i", f"/dev/fd/{read_end}", "--field", MAKERS[name][1])
    os.close(read_end)
    assert result.out == PLAIN_TEXT


@pytest.mark.parametrize("command", ["apply-bpe -c codes", "get-vocab", "stats", "learn-bpe -s 1"])
def test_without_a_field_records_are_plain_text_and_get_one_warning(cli, command):
    put("codes", C)
    text = '{"text": "cat"}\n' * 3
    result = cli(*command.split(), stdin=text)
    (warning,) = result.err.splitlines()
    assert "JSON Lines" in warning and "--field" in warning
    plain = cli(*command.split(), "--field", ":lines", stdin=text)
    assert (plain.out, plain.err) == (result.out, "")


def test_what_was_refused_needs_no_field(cli):
    result = cli("restore", "-i", put("a", made("a.parquet")))
    assert result.out == PLAIN_TEXT and "reading its field 'text'" in result.err
    archive = put("b", tarred({"1": b"a@@ b", "2": b"c\n"}, "gz"))
    assert cli("restore", "-i", archive).out == "ab\nc\n"
    assert json.loads(cli("stats", archive, "--json").out)["lines"] == 2


def test_an_obvious_field_is_announced_once_for_a_folder(cli):
    tokenizer = put("t.json", cli("convert", put("codes", C), "--to", "huggingface").out)
    put("in/1.jsonl", jsonl(["cat"]))
    put("in/2.csv", made("a.csv", ["dog"]))
    result = cli("encode", "-c", tokenizer, "-i", "in", "--to", "tokens")
    assert list(map(json.loads, result.out.splitlines())) == [["cat</w>"], ["dog</w>"]]
    assert result.err.count("reading its field 'text'") == 1


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.zip"])
@pytest.mark.parametrize("plain", ["README.md", "notes.txt"])
def test_plain_text_among_records_is_reported(cli, name, plain):
    tokenizer = put("t.json", cli("convert", put("codes", C), "--to", "huggingface").out)
    put(f"in/{name}", made(name))
    put(f"in/{plain}", "About this corpus")
    result = cli("stats", "-c", tokenizer, "in")
    assert result.err.count(f"{plain} as plain text, among records") == 1


def test_a_readme_that_is_counted_with_parquet_is_reported(cli):
    put("in/data/a.parquet", made("a.parquet", ["cat"]))
    put("in/README.md", "About")
    result = cli("get-vocab", "-i", "in")
    assert result.out == "About 1\ncat 1\n"
    assert result.err.count("README.md as plain text, among records") == 1


def test_json_that_is_encoded_as_text_is_reported(cli):
    tokenizer = put("t.json", cli("convert", put("codes", C), "--to", "huggingface").out)
    command = ["encode", "-c", tokenizer, "-i", put("a.json", '[{"text": "cat"}]')]
    assert "a.json is not JSON Lines" in cli(*command).err
    assert cli(*command, "--field", ":lines").err == ""


def test_a_fault_is_placed_in_its_own_file(cli):
    archive = put("a.zip", zipped({"1": b"a\nb\n", "2": b"c\ncaf\xe9 x\n"}))
    assert cli("get-vocab", "-i", archive).refused("a.zip/2, line 2", "--encoding")
    path = put("a.jsonl", jsonl(["a\nb\nc", "x" * (2**20 + 1)]))
    assert cli("get-vocab", "-i", path, "--field", "text").refused("a.jsonl, line 2", "1 MiB")


def test_text_that_starts_like_a_file_is_still_text(cli):
    for text in ("\ufeffcat", "PK\x03\x04\0\0\0"):
        assert cli("restore", "--field", "text", stdin=jsonl([text])).out == f"{text}\n"


@pytest.mark.parametrize("arguments", [["a.jsonl", "--field", "text"], ["a.zip"]])
def test_text_never_replaces_the_records_that_it_came_from(cli, arguments):
    name, *flags = arguments
    put(name, made(name))
    assert cli("apply-bpe", "-c", put("codes", C), "-i", name, "-o", name, *flags).refused(name)
    with pytest.raises(bpelab.BpeError, match=name):
        bpelab.segment_files(bpelab.Segmenter(bpelab.Codes([])), name, name, field="text")


def test_a_shard_is_made_again_for_another_field(cli):
    put("in/a.jsonl", '{"q": "cat", "a": "dog"}\n')
    put("in/README.md", "About this corpus")
    command = ["apply-bpe", "-c", put("codes", C), "-i", "in", "--output-dir", "out", "--field"]
    for field, text, written in (("q", "cat\n", 2), ("q", "cat\n", 0), ("a", "dog\n", 2)):
        assert f"{written} written" in cli(*command, field).err
        with open("out/a.jsonl") as file:
            assert file.read() == text


def test_a_plain_dev_set_goes_with_records(cli):
    flags = ["-c", put("codes", C), "--held-out", put("dev", "a cat\n"), "--at", 1, "--json"]
    result = cli("thresholds", put("a.jsonl", made("a.jsonl")), *flags, "--field", "text")
    assert result.out == cli("thresholds", put("plain", PLAIN_TEXT), *flags).out
    assert "dev is read as plain text" in result.err


def test_many_blocks_on_threads_and_on_a_cluster(monkeypatch):
    from distributed import Client

    texts = [f"cat {number} dog\n{'low ' * 20}" for number in range(8000)]
    plain = put("plain", "".join(f"{text}\n" for text in texts))
    segmenter = bpelab.Segmenter(bpelab.read_codes(put("codes", C)))
    bpelab.segment_files(segmenter, plain, "expected")
    monkeypatch.setattr(dask_runner, "SPAN_BYTES", 200_000)
    with Client(processes=False, n_workers=1, dashboard_address=None) as cluster:
        for name in ("a.jsonl", "a.csv", "a.zip"):
            for options in ({"workers": 3}, {"client": cluster}):
                path = put(name, made(name, texts))
                words = bpelab.count_words(path, field="text", **options)
                assert list(words) == list(bpelab.count_words(plain))
                with bpelab.errors.warnings_to(lambda message: None):
                    bpelab.segment_files(segmenter, path, "found", field="text", **options)
                assert subprocess.run(["cmp", "expected", "found"]).returncode == 0


def test_a_pipe_is_answered_record_by_record():
    command = [BPELAB, "apply-bpe", "-c", put("codes", C), "--field", "text"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for word, units in (("cat", b"cat\n"), ("dot", b"do@@ t\n")):
            process.stdin.write(jsonl([word]))
            process.stdin.flush()
            assert process.stdout.readline() == units
