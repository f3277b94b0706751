"""`prune`, and the tuning commands on tokenisers with ids. The toys' figures are worked by hand."""

import json
import os
from pathlib import Path

import pytest

from tests.conftest import C, put
from tests.engine.formats.piece_models import (
    CONTROL,
    NORMAL,
    UNKNOWN,
    normalizer_spec,
    piece_model,
)
from tests.engine.real_tokenizers import real_tokenizer
from tests.toy_tokenizers import BYTES
from tests.tui.screens.small_tokenizers import ranks

# Pruning takes 24, dog, 202, 20, Ġcat, Ġc and at, which are made 0, 1, 1, 1, 3, 3 and 5 times.
TOY = ("-c", "toy.json")
MODEL = ("-c", "toy.model")
PIECES = ["▁c", "at", "▁cat", "ca", "t\r", "▁", "a", "c", "t", "\r"]  # ids 2 to 11


@pytest.fixture(autouse=True)
def files(private_home):
    put("toy.json", BYTES)
    put("train", " cat cat cat\nat\nat\ndog\n2024<s>\n")
    put("dev", "24 cat\n")
    pieces = [(text, -rank, NORMAL) for rank, text in enumerate(PIECES)]
    reserved = [("<unk>", 0, UNKNOWN), ("<s>", 0, CONTROL)]
    put("toy.model", piece_model([*reserved, *pieces], normalizer_spec()))
    put("cats", "cat cat at at at ?\nct\rc\n")


def reported(cli, *arguments):
    result = cli(*arguments, "--json")
    assert result.status == 0, result
    return json.loads(result.out)


def tokens(cli, tokenizer, text):
    return json.loads(cli("encode", "-c", tokenizer, "--to", "tokens", stdin=text).out)


def test_the_report_and_the_files(cli):
    flags = "--vocabulary-threshold", 2, "--width", 10, "--limit", 2, "--id-map", "map"
    result = cli("prune", *TOY, "train", "--held-out", "dev", *flags, "-o", "new.json")
    assert result.out == (
        "                          before  after   change\n"
        "vocabulary                   265    261   -1.51%\n"
        "embedding parameters       2,650  2,610   -1.51%\n"
        "types in use                   6      9  +50.00%\n"
        "tokens                         9     13  +44.44%\n"
        "held-out tokens                2      3  +50.00%\n"
        "bytes per token            2.889  2.000  -30.77%\n"
        "held-out bytes per token   3.000  2.000  -33.33%\n"
        "\n"
        "4 tokens removed, commonest first:\n"
        "   id  count  token  becomes\n"
        "  259      1  20     2 0\n"
        "  261      1  202    2 0 2\n"
    )
    assert "held-out text 50% longer" in result.err
    assert cli("encode", "-c", "new.json", "--template", stdin="20 cat").out == "259 50 48 258\n"
    kept = {str(number): number for number in range(259)} | {"263": 259, "264": 260}
    assert json.loads(Path("map").read_text()) == kept


@pytest.mark.parametrize(
    ("arguments", "warns"),
    [
        ("prune lines --vocabulary-threshold 1", True),
        ("prune lines --merges 1", True),
        ("prune lines --held-out records.jsonl --vocabulary-threshold 1", True),
        ("thresholds lines --at off 1", True),
        ("thresholds lines --at off", False),
        ("prune lines --vocabulary-threshold 9 --whole", False),
        ("prune records.jsonl --vocabulary-threshold 9", False),
        ("prune lines --vocabulary-threshold 1 --keep ĊĊ", False),
        ("prune --merges 1", False),  # no length is shown
    ],
)
def test_a_token_with_a_line_feed_does_not_go_uncounted_in_silence(cli, arguments, warns):
    put("lines", "2024 the\n\nthe end\n")
    put("records.jsonl", '{"text": "2024 the\\n\\nthe end"}\n')
    result = cli(*arguments.split(), "-c", ranks(), "--pattern", "llama3")
    assert result.status == 0, result
    assert ("line feed" in result.err) == warns
    assert ("loses 1 token with a line feed" in result.err and "--whole" in result.err) == warns


def test_without_an_output_nothing_is_written(cli):
    before = os.listdir()
    row = reported(cli, "prune", *TOY, "train", "--vocab-size", 259, "--width", 10)
    assert (row["tokens_before"], row["tokens"], row["parameters_saved"]) == (9, 19, 60)
    assert (row["files"], os.listdir()) == ([], before)
    assert row["removed_tokens"][0] == {"id": 256, "token": "Ġc", "count": 3, "becomes": ["Ġ", "c"]}


@pytest.mark.parametrize("flags", [("records.jsonl", "--field", "text"), ("train", "--whole")])
def test_documents_are_read_as_encode_reads_them(cli, flags):
    put("records.jsonl", '{"text": "a cat\\n2024", "dog": "dog"}\n')
    row = reported(cli, "prune", *TOY, *flags, "--vocab-size", 260, "-o", "new.json")
    assert row["tokens"] == len(cli("encode", "-c", "new.json", "-i", *flags).out.split())


def test_the_tokenizer_can_go_to_standard_output(cli):
    result = cli("prune", *TOY, "-", "--vocab-size", 260, "-o", "-", stdin=" cat\n")
    assert tokens(cli, put("new.json", result.data), " cat") == ["Ġc", "at"]
    assert "5 tokens removed" in result.err


@pytest.mark.parametrize(
    "flags", [("--keep", " cat"), ("--keep-file", "listed"), ("--keep-text", "text")]
)
def test_named_tokens_stay(cli, flags):
    put("listed", " cat\r\n")
    put("text", "a cat\n")
    cli("prune", *TOY, "train", "--vocabulary-threshold", 99, *flags, "-o", "new.json")
    assert tokens(cli, "new.json", "20 cat") == ["2", "0", "Ġcat"]


def test_each_row_of_thresholds_is_what_prune_gives(cli):
    texts = "train", "dev", "--held-out", "dev"
    rows = reported(cli, "thresholds", *TOY, *texts, "--at", "off", 2, 5)
    assert [(row["vocab_size"], row["tokens"], row["filter_off"]) for row in rows] == [
        (265, 11, True),
        (261, 16, False),
        (259, 24, False),
    ]
    assert [each["held_out_tokens"] for each in rows[1]["languages"]] == [3, None]
    pruned = reported(cli, "prune", *TOY, *texts, "--vocabulary-threshold", 5)
    assert [each["tokens"] for each in pruned["languages"]] == [19, 5]
    (row,) = reported(cli, "thresholds", *TOY, "train", "--target-size", 262)
    assert (row["threshold"], row["vocab_size"]) == (2, 261)


def test_sizes_keeps_the_merges_that_the_text_needs_or_else_the_first(cli):
    def figures(*flags):
        rows = reported(cli, "sizes", *TOY, "train", *flags)
        return [(row["merges"], row["vocab_size"], row["tokens"]) for row in rows]

    assert figures("--at", 0, 1, 6) == [(0, 258, 24), (1, 259, 19), (6, 265, 9)]
    assert figures("--target-size", 262) == [(4, 262, 12)]
    assert figures("--at", 1, "--cut") == figures("--target-size", 259, "--cut") == [(1, 259, 21)]
    assert reported(cli, "prune", *TOY, "train", "-m", 1)["tokens"] == 21


def test_the_table_lists_held_out_tokens_that_training_lacks(cli):
    result = cli("thresholds", *TOY, "train", "--held-out", "dev", "--at", "off", "--unknown")
    assert result.out.splitlines()[1].split() == [
        *("off", "265", "6", "9", "0%", "2.889", "2", "0%")
    ]
    assert result.out.split()[-2:] == ["24", "1"]


def test_a_piece_vocabulary_is_written_and_read(cli):
    cli("get-vocab", *MODEL, "-i", "cats", "-o", "vocab")
    assert Path("vocab").read_bytes().decode() == "▁\t4\nat\t3\n▁cat\t2\nc\t1\nt\r\t1\n▁c\t1\n"
    cli("prune", *MODEL, "--vocabulary", "vocab", "-o", "listed.model")
    assert tokens(cli, "listed.model", "cat aca t\rc") == [
        *("▁cat", "▁", "a", "c", "a", "▁", "t\r", "c")
    ]
    limit = "--vocabulary-threshold", 3
    cli("prune", *MODEL, "--vocabulary", "vocab", *limit, "-o", "given.model")
    cli("prune", *MODEL, "cats", "--rule", "split", *limit, "-o", "counted.model")
    assert Path("given.model").read_bytes() == Path("counted.model").read_bytes()
    assert cli("encode", "-c", "given.model", stdin="cat").out == "7 9 3\n"
    (row,) = reported(cli, "thresholds", *MODEL, "cats", "--vocabulary", "vocab", "--at", 3)
    assert (row["rule"], row["vocab_size"], row["tokens"]) == ("split", 12, 19)


@pytest.mark.parametrize("text", ["at\t2\r\n▁cat\r\n", "at 2\n▁cat 1\nat 1\n"])
def test_a_count_may_be_missing_or_follow_a_space(cli, text):
    flags = "--vocabulary", put("vocab", text), "-o", "new.model", "--vocabulary-threshold"
    for threshold, expected in [(1, ["▁cat"]), (2, ["▁", "c", "at"])]:
        cli("prune", *MODEL, *flags, threshold)
        assert tokens(cli, "new.model", "cat") == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("at\t2\nca\tmany\n", "line 2"),
        ("dog\t2\n", "none of the model's pieces"),
        ("<unk>\t0\n<s>\t0\n▁c\t-0\nat\t-1\n▁cat\t-2\n", "pieces with scores"),
    ],
)
def test_a_bad_vocabulary_is_refused(cli, text, reason):
    assert cli("prune", *MODEL, "--vocabulary", put("vocab", text)).refused("vocab", reason)


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        ("prune -c toy.json train", 2, "say how far"),
        ("prune -c toy.json --held-out dev train --vocab-size 260", 2, "before --held-out"),
        ("prune -c toy.json train --vocab-size 100 -o new.json", 1, "smaller than 258"),
        ("prune -c toy.json train --vocab-size 260 -o toy.json", 1, "is an input"),
        ("prune -c toy.json train --vocab-size 260 -o new.json --id-map train", 1, "is an input"),
        ("prune -c toy.json train --vocab-size 260 -o new.json --id-map no/map", 1, "no/map"),
        ("prune -c toy.json train -m 2 -o new/ --id-map new/tokenizer.json", 1, "two outputs"),
        ("prune -c toy.json train --vocab-size 260 --keep cow", 1, "'cow' can't be kept"),
        ("prune -c toy.json empty --vocab-size 260 -o new.json", 1, "empty: there is no text"),
        ("prune -c toy.json - --held-out - --vocab-size 260", 2, "standard input"),
        ("prune -c toy.json train --rule split --vocabulary-threshold 2", 1, "only a SentenceP"),
        ("prune -c toy.model cats --rule split --vocab-size 9", 2, "keeps every id"),
        ("prune -c toy.model --vocabulary dev -o new.json", 1, "only a SentencePiece .model"),
        ("prune -c codes train --vocab-size 260", 1, "no token ids"),
        ("thresholds -c codes train --rule prune", 2, "not for codes"),
        ("thresholds -c toy.json train --target-size 9", 1, "258 always stay"),
        ("sizes -c toy.json train dev --vocabulary-threshold 1/2", 1, "one threshold"),
    ],
)
def test_what_cant_be_done_is_refused_in_a_line(cli, arguments, status, reason):
    put("codes", C)
    put("empty", "")
    before = os.listdir()
    result = cli(*arguments.split())
    assert (result.status, result.out, os.listdir()) == (status, "", before)
    assert reason in result.err.splitlines()[-1]


def test_a_form_that_reads_text_in_another_way_says_so(cli):
    arguments = "prune", *MODEL, "cats", "--vocab-size", 10, "-o"
    assert "other steps" in cli(*arguments, "new.json").err
    assert "note" not in cli(*arguments, "new.model").err


def test_a_list_of_counts_is_not_taken_for_text_in_silence(cli):
    result = cli("thresholds", *TOY, put("counts", "cat 12\ndog 3\nat 2\n"))
    assert "looks like a vocabulary or word-count list" in result.err


def test_a_character_level_file_is_codes_unless_a_rule_is_named(cli):
    cli("convert", put("codes", C), "--to", "huggingface", "-o", "chars.json")
    arguments = "thresholds", "-c", "chars.json", put("pets", "cat cat dog\n"), "--at", 2
    assert "vocab_size" not in reported(cli, *arguments)[0]
    (row,) = reported(cli, *arguments, "--rule", "prune")
    assert (row["removed"], row["tokens"]) == (2, 5)


@pytest.mark.oracle
def test_the_real_library_gives_the_length_that_sizes_promised(cli, real_tokenizers, shared):
    source = "-c", real_tokenizers / "mistral-v1.model"
    train, dev = shared / "ntrex/deu.txt", shared / "ntrex/hin.txt"
    (row,) = reported(cli, "sizes", *source, train, "--held-out", dev, "--at", 2000)
    cli("prune", *source, train, "--vocab-size", row["vocab_size"], "-o", "new.model")
    encode = real_tokenizer(Path("new.model")).encode
    lines = (path.read_text().split("\n")[:-1] for path in (train, dev))
    lengths = [sum(map(len, encode(each))) for each in lines]
    assert lengths == [row["tokens"], row["held_out_tokens"]]
