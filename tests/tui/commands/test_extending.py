"""`learn-bpe --extend` on tokenisers with ids, and its report."""

import base64
import json
import os
from pathlib import Path

import pytest

from tests.conftest import C, put
from tests.toy_tokenizers import BYTES, END, PIECES, SPACE_CAT

# With BYTES: `o x` comes three times, then `Ġ ox` and `Ġcat s` twice each.
TEXT = "ox ox cats ox cats</s>"


@pytest.fixture
def extend(cli):
    put("bytes.json", BYTES)
    put("pieces.json", PIECES)
    put("new.txt", TEXT)

    def run(base, *flags, stdin=""):
        inputs = () if "-i" in flags or stdin else ("-i", "new.txt")
        return cli("learn-bpe", "--extend", base, *inputs, *flags, stdin=stdin)

    return run


def loaded(path):
    return json.loads(Path(path).read_text())


def rows(result):
    return [" ".join(line.split()) for line in result.err.splitlines()]


def test_new_ids_follow_the_old_and_their_parts_go_beside_the_output(extend, cli):
    result = extend("bytes.json", "-s", 3, "-o", "out.json", "--held-out", put("h", "a box\ncat\n"))
    assert (result.status, result.out) == (0, "")
    assert loaded("out.parts.json") == [
        {"id": 265, "token": "ox", "parts": [111, 120], "old_ids": [111, 120]},
        {"id": 266, "token": "Ġox", "parts": [32, 265], "old_ids": [32, 111, 120]},
        {"id": 267, "token": "Ġcats", "parts": [SPACE_CAT, 115], "old_ids": [SPACE_CAT, 115]},
    ]
    assert cli("encode", "-c", "out.json", stdin=TEXT).out == f"265 266 267 266 267 {END}\n"
    assert rows(result)[:5] == [
        "added 3 merges as ids 265 to 267: the vocabulary's size is now 268",
        "text tokens before after saved words changed",
        "new.txt 13 6 53.85% 5 of 5",
        "h (held out) 7 6 14.29% 1 of 3",
        "the new tokens' parts are in out.parts.json",
    ]


def test_each_input_has_the_figures_of_stats_although_line_ends_are_learned(extend, cli):
    texts = put("a", "ox.\r\nox.\r\n"), put("b", "cats cats\n")
    result = extend("bytes.json", "-s", 4, "-i", *texts, "-o", "out.json")
    assert ".čĊ" in loaded("out.json")["model"]["vocab"]
    for text, row in zip(texts, rows(result)[2:], strict=False):
        figures = [
            json.loads(cli("stats", "-c", codes, "--json", text).out)["tokens"]
            for codes in ("bytes.json", "out.json")
        ]
        assert row.startswith(f"{text} {figures[0]} {figures[1]} ")


def test_many_inputs_share_a_row(extend):
    texts = [put(f"part{number}", "ox\n") for number in range(17)]
    assert "17 inputs 34 17 50.00% 17 of 17" in rows(extend("bytes.json", "-s", 1, "-i", *texts))


def test_standard_output_gets_the_tokenizer_alone(extend):
    result = extend("bytes.json", "-s", 1)
    assert json.loads(result.out)["model"]["merges"][-1] in (["o", "x"], "o x")
    assert "name a file for them with --parts" in result.err
    assert extend("bytes.json", "-s", 1, "--parts", "p").status == 0
    assert loaded("p")[0]["token"] == "ox"
    assert extend("bytes.json", "--parts", "-").refused("must name another place")


def test_missing_characters_come_on_top_of_symbols_but_count_in_a_size(extend):
    put("new.txt", "жé жé жéя")
    result = extend("pieces.json", "-s", 1, "-o", "out.json")
    assert "added 3 missing characters and 1 merge as ids 12 to 15" in result.err
    # The last two are fused, since `tokenizers` puts the bytes of é before them.
    assert "new.txt: 3 unknown tokens before, 0 after" in result.err
    assert [token["token"] for token in loaded("out.parts.json")] == ["é", "ж", "я", "жé"]

    result = extend("pieces.json", "--vocab-size", 16, "--min-frequency", 2, "-o", "out.json")
    assert "left out 1 missing character below --min-frequency 2" in result.err
    assert [token["token"] for token in loaded("out.parts.json")] == ["é", "ж", "жé", "▁жé"]

    result = extend("pieces.json", "--vocab-size", 14, "-o", "out.json")
    assert "3 missing characters, and the commonest take all 2 new ids" in result.err
    assert len(loaded("out.json")["model"]["vocab"]) == 14


def test_text_that_was_unknown_may_grow_and_the_report_says_so(extend):
    result = extend("pieces.json", "-s", 0, "-o", "out.json", stdin="жяя")
    assert "2 4 -100.00% 1 of 1" in rows(result)[2]
    assert "1 of its words grew" in result.err


def test_a_text_with_too_few_merges_gives_the_smaller_tokenizer(extend):
    result = extend("bytes.json", "-s", 50, "-o", "out.json")
    assert "this text gives only 3 new merges, not 50: no pair is left to merge" in result.err
    assert len(loaded("out.parts.json")) == 3
    result = extend("bytes.json", "-s", 50, "--min-frequency", 9, "-o", "out.json")
    assert "only 0 new merges, not 50: the remaining pairs are rarer than" in result.err
    assert "added nothing" in result.err
    assert loaded("out.parts.json") == []


def test_weights_choose_between_languages(extend):
    texts = put("a", "ox ox ox"), put("b", "zy")
    extend("bytes.json", "-s", 1, "-i", *texts, "--weights", 1, 4, "-o", "out.json")
    assert loaded("out.parts.json")[0]["token"] == "zy"


def test_a_folder_holds_its_parts(extend):
    put("model/tokenizer.json", BYTES)
    assert extend("model", "-s", 1, "-o", "bigger").status == 0
    assert loaded("bigger/token_parts.json")[0]["id"] == 265
    assert extend("model", "-s", 1, "-o", "other/", "--parts", "other/p.json").status == 0
    assert "p.json" in os.listdir("other") and "token_parts.json" not in os.listdir("other")
    result = extend("model", "-s", 1, "-o", "third/", "--parts", "third/tokenizer.json")
    assert result.refused("one of the tokenizer's own files") and not os.path.exists("third")


def test_ranks_need_their_pattern(extend):
    lines = (f"{base64.b64encode(bytes([byte])).decode()} {byte}\n" for byte in range(256))
    put("r.tiktoken", "".join(lines))
    assert extend("r.tiktoken", "-o", "out.tiktoken").refused("--pattern")
    assert extend("r.tiktoken", "--pattern", "gpt2", "-s", 1, "-o", "out.tiktoken").status == 0
    assert Path("out.tiktoken").read_text().endswith("b3g= 256\n")


def test_a_tokenizer_can_be_extended_in_place_and_again(extend):
    in_place = "bytes.json", "-s", 1, "-o", "bytes.json"
    assert extend(*in_place).status == 0
    assert extend(*in_place).refused("the parts of an earlier extension")
    assert extend(*in_place, "--parts", "second.json").status == 0
    assert [loaded(name)[0]["id"] for name in ("bytes.parts.json", "second.json")] == [265, 266]
    assert list(loaded("bytes.json")["model"]["vocab"])[-2:] == ["ox", "Ġox"]


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--vocab-size 265", "is 265 already"),
        ("--scheme sentencepiece", "this tokenizer is byte-level"),
        ("--scheme subword-nmt", "not subword-nmt codes"),
        ("--pattern gpt2", "says itself how text is split"),
        ("--parts new.txt", "is an input"),
        ("--parts bytes.json", "is an input"),
        ("--parts out.json", "two outputs"),
        ("--parts nowhere/p.json", "nowhere/p.json"),
        ("--held-out out.parts.json", "is an input"),
        ("--held-out missing", "missing"),
        ("--special-tokens x", "keeps the old ones"),
        ("--textbook", "for subword-nmt's codes"),
        ("-s 1 --vocab-size 300", "give one"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(extend, flags, reason):
    put("out.parts.json", "kept")
    result = extend("bytes.json", "-o", "out.json", *flags.split())
    assert result.status != 0 and reason in result.err
    assert not os.path.exists("out.json") and Path("out.parts.json").read_text() == "kept"


def test_the_flags_of_extending_are_refused_elsewhere(extend, cli):
    assert "--held-out is for --extend" in cli("learn-bpe", "--held-out", "new.txt").err
    assert "--parts is for --extend" in cli("learn-bpe", "--scheme=byte-level", "--parts=p").err
    assert extend(put("codes", C), "--parts", "p").refused("no token ids, which --parts needs")


def test_codes_get_the_same_report(extend):
    held_out = put("h", "cats dog dog hats")
    result = extend(put("codes", C), "-s", 2, "--held-out", held_out, stdin="cats cats cat ox")
    assert result.out == C + "t s</w>\nca ts</w>\n"
    assert rows(result)[-2].endswith(" 9 5 44.44% 2 of 4")
    assert rows(result)[-1] == "h (held out) 9 6 33.33% 2 of 4"


def test_a_character_level_json_is_codes_unless_a_flag_asks_for_ids(extend, cli):
    cli("convert", put("codes", C), "--to", "huggingface", "-o", "chars.json")
    old = loaded("chars.json")["model"]["vocab"]
    assert extend("chars.json", "-s", 1, stdin="cats cats").out == C + "t s</w>\n"
    result = extend("chars.json", "-s", 1, "--scheme", "sentencepiece", stdin="cats cats")
    new = {"s</w>": len(old), "cat": len(old) + 1}
    assert json.loads(result.out)["model"]["vocab"] == old | new


@pytest.mark.parametrize("output", ["new.json", "chars", "folder/"])
def test_a_character_level_json_keeps_its_ids_if_the_output_asks_for_them(extend, cli, output):
    cli("convert", put("codes", C), "--to", "huggingface", "-o", "chars")
    assert "only its merges are extended" in extend("chars", "-s", 1).err
    old = cli("encode", "-c", "chars", stdin="a t").out
    assert extend("chars", "-s", 1, "-o", output).status == 0
    assert cli("encode", "-c", output, stdin="a t").out == old


@pytest.mark.parametrize("command", ["learn-bpe -s 1 --extend", "prune --vocab-size 264 -c"])
def test_a_folder_is_refused_if_its_settings_number_tokens_of_their_own(cli, command):
    put("model/tokenizer.json", BYTES)
    put("model/tokenizer_config.json", '{"pad_token": "<pad>"}')
    text = ["-i"] * command.startswith("learn") + [put("text", TEXT)]
    done = cli(*command.split(), "model", *text, "-o", "out/")
    assert done.status == 1 and "whose ids would be lost: <pad>" in done.err
    assert not os.path.exists("out")


def test_the_tokenizer_stays_if_its_parts_cannot_be_written(extend):
    assert extend("bytes.json", "-s", 1, "-o", "bytes.json", "--parts", "/dev/full").status == 1
    assert Path("bytes.json").read_text() == BYTES


def test_an_outputs_name_that_promises_something_else_is_not_passed_over(extend, cli):
    assert extend("bytes.json", "-s", 1, "-o", "out.json.gz").refused("not written compressed")
    assert cli("learn-bpe", "-i", "new.txt", "-o", "codes/").refused("codes/")
    assert "gets subword-nmt's codes" in cli("learn-bpe", "-i", "new.txt", "-o", "t.json").err
    assert not os.path.exists("codes")


def test_the_parts_that_an_older_tokenizer_left_in_a_folder_are_named(extend, cli):
    extend("bytes.json", "-s", 1, "-o", "out/")
    done = cli("learn-bpe", "--scheme", "byte-level", "-s", 1, "-i", "new.txt", "-o", "out/")
    assert "may not fit the tokenizer: token_parts.json" in done.err
