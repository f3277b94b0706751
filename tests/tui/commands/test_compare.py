"""`compare`, on tokenisers that are small enough to be run by hand."""

import csv
import gzip
import io
import json
import os
import random
import re
from pathlib import Path

import pytest

from bpelab.analysis.compare import tallying
from bpelab.support.display import text_width
from tests import generators
from tests.conftest import C, put
from tests.oracles import reference_apply, tokens_of
from tests.toy_tokenizers import BYTES, PIECES
from tests.tui.screens.small_tokenizers import lowercasing

ALL = ("-c", "bytes.json", "pieces.json", "codes")


@pytest.fixture(autouse=True)
def files():
    put("bytes.json", BYTES)
    put("pieces.json", PIECES)
    put("codes", C)
    put("one", "cat cat\nat\n")  # c|at|␣cat at     ▁cat|▁cat ▁|at     cat|cat a|t
    put("two", "é ca\r\ndog")  # c3|a9|␣c|a dog     ▁|c3|a9|▁c|a ▁|<unk>     é|c|a dog


def records(cli, *arguments, **settings):
    result = cli("compare", *arguments, "--json", **settings)
    assert result.status == 0, result.err
    return json.loads(result.out)


def column(found, key):
    return [record[key] for record in found]


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_every_figure_is_the_one_worked_out_by_hand(cli, each_kernel):
    found = records(cli, *ALL, "-i", "one", "two")
    assert column(found, "tokenizer")[::2] == ["bytes.json", "pieces.json", "codes"]
    expected = {
        "corpus": ["one", "two"] * 3,
        "bytes": [9, 8] * 3,
        "characters": [9, 7] * 3,
        "documents": [2, 2] * 3,
        "tokens": [4, 5, 4, 7, 4, 4],
        "bytes_per_token": [2.25, 1.6, 2.25, 1.142857, 2.25, 2],
        "characters_per_token": [2.25, 1.4, 2.25, 1, 2.25, 1.75],
        "relative_cost": [1, 1.25, 1, 1.75, 1, 1],
        "worst_relative_cost": [1.25, 1.25, 1.75, 1.75, 1, 1],
        "gini": [0.055556, 0.055556, 0.136364, 0.136364, 0, 0],  # 1/18 and 3/22
        "types": [3, 5, 3, 6, 3, 3],
        "vocab_size": [265, 265, 12, 12, 16, 16],  # the codes have 6 letters twice, and 4 merges
        "unknown": [0, 0, 0, 1, None, None],
        "byte_fallback": [0, 0, 0, 2, 0, 0],
        "partial": [0, 2, 0, 2, 0, 0],
        "lost_bytes": [0, 0, 0, 3, 0, 0],
        "unlisted": [0, 0, 0, 0, 0, 1],
    }
    assert {key: column(found, key) for key in expected} == expected


def test_the_tables_sum_up_the_corpora_and_say_what_flatters(cli):
    shown = rows(cli("compare", *ALL, "-i", "one", "two").out)
    heading = "corpus bytes.json pieces.json codes"
    assert shown[:5] == ["tokens", heading, "one 4 4 4", "two 5 7 4", "all 9 11 8"]
    assert "all 1.89 1.55 2.12" in shown  # 17 bytes
    assert shown[-6:] == [
        "worst 1.25 1.75 1.00",
        "Gini 0.056 0.136 0.000",
        "",
        "Relative costs assume parallel text: the corpora have equally many documents.",
        "pieces.json drops or doesn't know 3 bytes of two, which flatters it.",
        "codes passes through 1 character of two that no merge holds, which may flatter it.",
    ]


def test_a_token_that_two_corpora_use_is_one_type_in_all(cli):
    shown = cli("compare", "-c", "pieces.json", "-i", "one", "two", "--measure", "vocabulary-used")
    assert rows(shown.out)[2:5] == ["one 25.00%", "two 50.00%", "all 66.67%"]


def test_text_that_is_not_parallel_has_no_relative_costs(cli):
    arguments = ("-c", "bytes.json", "-i", "one", put("short", "cat\n"))
    shown = cli("compare", *arguments).out
    assert "no relative costs: one has 2 documents, and short has 1 document" in shown
    assert "Gini" not in shown
    assert {(r["relative_cost"], r["gini"]) for r in records(cli, *arguments)} == {(None, None)}


def test_an_empty_corpus_has_no_ratios(cli):
    found = records(cli, *ALL, "-i", put("empty", ""))
    assert {(r["tokens"], r["bytes_per_token"]) for r in found} == {(0, None)}


def test_what_a_normalizer_removes_is_told(cli):
    put("capital", "CAT ẞ\n")  # the three bytes of ẞ become the two of ß, which is unknown
    [found] = records(cli, "-c", lowercasing(), "-i", "capital")
    assert [found[key] for key in ("tokens", "normalized_away", "lost_bytes")] == [2, 1, 2]


@pytest.mark.parametrize("seed", range(12))
def test_codes_give_the_units_of_subword_nmt(cli, seed):
    chance = random.Random(seed)
    text = generators.text(chance, gaps=generators.GAPS + generators.ENDERS * (seed % 2))
    _, codes = generators.odd_table(chance, generators.text(random.Random(seed)))
    arguments = ("-c", put("odd", codes), "-i", put("text", text), "--field", ":lines")
    [found] = records(cli, *arguments)
    assert found["tokens"] == tokens_of(reference_apply(codes, text)).total()
    words = tokens_of(text)
    for listed in records(cli, *arguments, "--words"):
        assert listed["count"] == words[listed["word"]]
        assert listed["tokens"] == tokens_of(reference_apply(codes, listed["word"])).total()


def test_a_corpus_counts_the_same_however_it_comes(cli):
    lines = ["cat é 2024 dog", "", "at  cat"] * 20
    text = "".join(f"{line}\n" for line in lines)
    put("packed.gz", gzip.compress(text.encode()))
    put("wide", text.encode("utf-16"))
    put("records.jsonl", "".join(f"{json.dumps({'text': line})}\n" for line in lines))
    put("shards/a", text[: text.index("at  cat")])
    put("shards/b", text[text.index("at  cat") :])

    def figures(*arguments, **settings):
        return [r | {"corpus": ""} for r in records(cli, *ALL, *arguments, **settings)]

    expected = figures("-i", put("plain", text))
    assert column(expected, "documents") == [60] * 3
    assert figures(stdin=text) == expected
    for corpus in ("packed.gz", "wide", "records.jsonl", "shards"):
        assert figures("-i", corpus) == expected, corpus


def test_large_corpora_count_as_small_ones_do_and_a_notice_comes_once(cli, monkeypatch):
    corpora = ("-i", "one", put("records.jsonl", '{"text": "a cat", "n": 1}\n'), "two")
    small = cli("compare", *ALL, *corpora, "--json")
    assert small.err.count("reading its field") == 1
    monkeypatch.setattr(tallying, "SMALL_BYTES", 0)
    large = cli("compare", *ALL, *corpora, "--json")
    assert (large.out, large.err) == (small.out, small.err)


def test_whole_files_and_special_tokens_are_read_as_encode_reads_them(cli):
    put("text", "<s> cat\ndog\n")
    for flags, tokens in (((), 3), (("--whole",), 5), (("--no-special",), 5)):
        assert column(records(cli, "-c", "bytes.json", "-i", "text", *flags), "tokens") == [tokens]


def test_the_costliest_words_are_those_with_most_tokens_over_the_best_rival(cli):
    put("text", "2024 dog dog dog cat\n")  # ␣|202|4 and ␣|d|o|g, against 2|0|2|4 and dog
    found = records(cli, "-c", "bytes.json", "codes", "-i", "text", "--words")
    keys = ("tokenizer", "word", "count", "tokens", "fewest_tokens", "extra_tokens")
    assert [[record[key] for key in keys] for record in found] == [
        ["bytes.json", "dog", 3, 4, 1, 9],
        ["codes", "2024", 1, 4, 3, 1],
    ]
    alone = records(cli, "-c", "bytes.json", "-i", "text", "--words", "--limit", 1)
    assert column(alone, "word") == ["dog"]


def test_tokens_are_shared_if_they_stand_for_the_same_bytes(cli):
    assert rows(cli("compare", *ALL, "--shared").out)[2:] == [
        "bytes.json 263 9 6",
        "pieces.json 9 10 4",  # all but `ca` are in bytes.json; a, c, t and `ca` are in the codes
        "codes 6 4 16",
        "in all 3 3 3",
        "in no other 251 0 9",
    ]


def test_boundaries_at_one_place_in_the_text_are_in_one_column(cli):
    assert cli("compare", *ALL, "--text", "cat 2024").out.splitlines() == [
        "bytes.json   5 │c│at│␣│202      │4│",
        "pieces.json  3 │␣cat│␣│<unk>      │",
        "codes        5 │cat │2@@│0@@│2@@│4│",
    ]


def test_wide_and_unsafe_characters_keep_the_columns_and_the_terminal(cli):
    shown = cli("compare", *ALL, "--text", "中e\u0301│\x1b[2J cat").out
    assert "\x1b" not in shown
    for block in shown.split("\n\n"):
        assert len(set(map(text_width, block.splitlines()))) == 1


@pytest.mark.parametrize("seed", range(5))
def test_a_long_text_is_wrapped_without_losing_a_token(cli, seed):
    text = "".join(random.Random(seed).choices(["cat", "中文", "é", "2024", " "], k=150))
    lines = cli("compare", *ALL, "--text", text).out.splitlines()
    assert max(map(text_width, lines)) <= 100 < len(text)
    assert all(line[17] in "│…" for line in lines if line)
    codes = "".join(re.sub(r"^codes +\d+", "", line) for line in lines[2::4])
    assert re.sub("[│…@ ]", "", codes) == text.replace(" ", "")


def test_a_glob_of_nothing_but_wildcards_is_named_with_its_folder(cli):
    for path in ("d/a.en", "e/f/b"):
        os.makedirs(os.path.dirname(path))
        put(path, "cat\n")
    found = records(cli, "-c", "codes", "-i", "d/*", "e/*/*", "d/*.en")
    assert [each["corpus"] for each in found] == ["d/*", "e/*/*", "*.en"]


def test_each_format_holds_the_same_counts_and_keeps_names_as_text(cli):
    arguments = ("compare", "-c", put("=a_b|.json", BYTES), "-i", "one", "two", "--to")
    assert r"| corpus | =a_b\|.json |" in cli(*arguments, "markdown").out
    latex = cli(*arguments, "latex").out
    assert r"corpus & =a\_b" in latex and r"two & 5 \\" in latex
    assert cli(*arguments, "csv", "-o", "table.csv").status == 0
    table = list(csv.DictReader(io.StringIO(Path("table.csv").read_text())))
    assert [(r["tokenizer"], r["tokens"]) for r in table] == [("'=a_b|.json", n) for n in "45"]


def test_files_of_one_name_go_by_their_folders(cli):
    found = records(cli, "-c", "codes", "-i", put("en/dev", "cat"), put("de/dev", "dog"))
    assert column(found, "corpus") == ["en/dev", "de/dev"]


@pytest.mark.parametrize("tokenizer", ["bytes.json", "codes"])
def test_bad_input_is_named(cli, tokenizer):
    bad = b"cat\n" * 9000 + b"\xff\n"
    assert cli("compare", "-c", tokenizer, "-i", "one", put("bad", bad)).refused("bad, line 9001")
    assert cli("compare", "-c", tokenizer, stdin=bad).refused("line 9001")
    assert cli("compare", "-c", tokenizer, "-i", "absent").refused("absent")
    assert cli("compare", "-c", tokenizer, put("prose", "a b c\n"), "-i", "one").refused("prose")


@pytest.mark.parametrize("output", ["codes", "one"])
def test_no_input_is_replaced(cli, output):
    before = Path(output).read_bytes()
    assert cli("compare", *ALL, "-i", "one", "-o", output).refused(output)
    assert Path(output).read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--shared -i one", "takes no --input"),
        ("--limit 3 -i one", "is for --words"),
        ("--json --measure tokens -i one", "has every measure"),
        ("--text a --to csv", "not as csv"),
        ("-i - -", "only one"),
    ],
)
def test_a_flag_that_would_be_ignored_is_refused(cli, flags, reason):
    result = cli("compare", *ALL, *flags.split())
    assert result.status == 2 and reason in result.err


def test_an_unknown_token_is_no_standard_for_a_word(cli):
    text = put("text", "dog cat\n")  # pieces.json has ▁|<unk> for dog
    done = cli("compare", "-c", "bytes.json", "pieces.json", "-i", text, "--words")
    assert "No word of text costs bytes.json extra tokens." in done.out
    assert "pieces.json drops or doesn't know some of 1 word of text" in done.out
    warned = cli("compare", "-c", "bytes.json", "pieces.json", "--text", "dog").err
    assert "pieces.json drops" in warned and "bytes.json" not in warned


def test_the_outputs_suffix_names_the_format(cli):
    assert cli("compare", "-c", "codes", "-i", "one", "-o", "t.json").status == 0
    assert column(json.loads(Path("t.json").read_text()), "tokens") == [4]


def test_a_corpus_without_tokens_leaves_no_gini(cli):
    assert (
        column(records(cli, "-c", "codes", "-i", put("blank", "\n\n"), "one"), "gini") == [None] * 2
    )
