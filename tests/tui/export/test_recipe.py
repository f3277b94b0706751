"""recipe.sh makes its folder again, byte for byte, whatever the workspace was made of."""

import gzip
import os
from dataclasses import replace
from pathlib import Path

import pytest

from bpelab import Codes, Convention
from bpelab.training.learner import LearningLimits
from tests.conftest import C, put
from tests.tui.export.folders import (
    assert_reproduced,
    commands_for,
    exported,
    files_in,
    learned,
    opened,
    prose,
    run_recipe,
    text_of,
    two_languages,
    with_thresholds,
)


@pytest.mark.parametrize(
    "thresholds, flags",
    [
        ((5, None), ""),
        ((3, 8), "--dictionary marian --joint --every-character"),
        ((None, None), "--dictionary sockeye --every-character --tokenizer-json"),
        ((10**6, 0), "--dictionary none"),
    ],
)
def test_two_languages_are_made_again_by_commands_alone(cli, thresholds, flags):
    workspace = two_languages(*thresholds).with_pin_toggled().with_cursor(40)
    result = exported(cli, workspace, *flags.split())
    assert commands_for("-o codes") == ["learn-bpe"]
    assert "holds a copy" not in result.err
    assert_reproduced()


def test_the_folder_does_not_depend_on_its_path(cli):
    exported(cli, two_languages(5, 2))
    assert cli("export", "saved.workspace", "-o", "deep/er/other").status == 0
    assert files_in("deep/er/other") == files_in("out")


def test_a_changed_input_is_named_and_nothing_is_replaced(cli):
    exported(cli, two_languages())
    put("de/dev", "other\n")
    os.remove("en/test")
    put("out/codes", "mine")
    before = files_in("out")
    done = run_recipe("out")
    assert done.returncode == 1
    assert "de/dev differs" in done.stderr and "en/test is missing" in done.stderr
    assert files_in("out") == before


@pytest.mark.parametrize("edit", [("-s 60", "-s 59"), ("get-vocab", "get-vocab --no-such-flag")])
def test_a_step_that_fails_or_gives_other_bytes_replaces_nothing(cli, edit):
    exported(cli, two_languages())
    put("out/recipe.sh", text_of("out/recipe.sh").replace(*edit))
    before = files_in("out")
    assert run_recipe("out").returncode != 0
    assert files_in("out") == before


def test_any_file_name_and_separator_is_quoted(cli):
    names = ["it's $(touch x) `y` *.txt", "caf\udce9\n\x1b[31m", "दिन", "dict.txt"]
    paths = [put(f"in/{name}", prose(seed)) for seed, name in enumerate(names)]
    workspace = learned(opened(*paths, separator="-$'"))
    exported(cli, with_thresholds(workspace, 3, None, 2, None), "--every-character")
    assert {"दिन.bpe", "text.dict.bpe"} < set(os.listdir("out"))
    assert_reproduced()
    assert_reproduced("bash")


def test_mixed_encodings_word_lists_shards_and_segmented_text_are_learned_from(cli):
    put("shards/a.gz", gzip.compress(prose(1).rstrip().encode()))
    put("shards/b", prose(2).encode("utf-16"))
    segmented = put("old.bpe", prose(3).replace("ab", "a@@ b").replace("cd", "c@@ d"))
    workspace = opened("shards", segmented, ("counts", put("list", "abab 40\nddee 9\nzero 0\n")))
    latin = put("latin", prose(4).encode("latin-1"))
    workspace = learned(opened(latin, base=workspace, encoding="latin-1"))
    result = exported(cli, with_thresholds(workspace, 4, 4, 4, None))
    assert commands_for("-o codes") == ["learn-bpe"]
    assert "No segmented text is written for list: a word-count list" in result.err
    assert "No command makes list.vcb and dict.list.txt" in result.err
    assert "a word-count list has no running text" in text_of("out/report.md")
    assert_reproduced()


@pytest.mark.parametrize("convention", [Convention.ATTACHED, Convention.TEXTBOOK])
@pytest.mark.parametrize("merges", [0, 10_000])
def test_no_merges_and_merges_below_the_present_minimum_are_learned(cli, convention, merges):
    workspace = learned(opened(put("train", prose(1, lines=4)), convention=convention), merges, 1)
    exported(cli, replace(workspace, limits=LearningLimits(50, 9)), "--tokenizer-json")
    assert commands_for("-o codes") == ["learn-bpe"]
    assert_reproduced()


def test_a_language_that_was_added_later_is_not_learned_from(cli):
    workspace = learned(opened(put("first", prose(1))))
    exported(cli, opened(put("later", prose(2, "xyz")), base=workspace))
    assert commands_for("-o codes") == ["learn-bpe"]
    assert_reproduced()


def test_codes_of_a_corpus_that_has_changed_since_are_embedded(cli):
    workspace = learned(opened(put("train", prose(1))))
    put("train", prose(2))
    assert "No command makes codes" in exported(cli, workspace).err
    assert_reproduced()


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_embedded_text_can_hold_anything(cli, shell):
    symbols = ["END", "Eé", "|", "$HOME", "`x`", "\\", "\0", "\x01\x7f", "%s", "\t", "a\rb", "'"]
    codes = Codes(tuple((symbol, "x") for symbol in symbols))
    workspace = opened(put("train", prose(1))).with_merges(codes, len(codes), frozenset({0}))
    exported(cli, workspace)
    assert commands_for("-o codes") == []
    assert_reproduced(shell)


@pytest.mark.parametrize("table", [C, "c a\nca t\ncat </w>\nd o\n"], ids=["0.2", "0.1"])
def test_opened_codes_are_cut_from_their_file_while_it_holds_them(cli, table):
    workspace = opened(put("given", table), put("train", "cat dog do\n" * 3)).with_cursor(3)
    exported(cli, workspace)
    assert commands_for("-o codes") == ["convert"]
    assert_reproduced()
    put("given", "#version: 0.2\nx y\n")
    exported(cli, workspace)
    assert commands_for("-o codes") == []
    assert_reproduced("bash")


def test_a_given_vocabulary_is_the_one_that_filters(cli):
    vocabulary = ("vocabulary", put("vocab", "do@@ 7\ncat 2\nca@@ 9\n"))
    held_out = ("held-out", put("dev", "dog cat\n"))
    workspace = opened(put("given", C), put("train", "cat dog zoo\n" * 6), vocabulary, held_out)
    exported(cli, with_thresholds(workspace, 5))
    assert text_of("out/dev.bpe") == "do@@ g ca@@ t\n"
    assert commands_for("-o train.vcb") == ["convert"]
    assert_reproduced()
    exported(cli, workspace, "--tokenizer-json")
    assert '"z</w>"' in text_of("out/tokenizer.json")
    assert_reproduced("bash")


def test_typed_words_and_a_lone_vocabulary_are_said_to_have_no_text(cli):
    workspace = opened(put("given", C), ("typed", "cat cat dog"))
    vocabularies = [("vocabulary", put(name, "do@@ 7\ncat 2\ng 7\n")) for name in "ab"]
    result = exported(cli, opened(*vocabularies, base=workspace), "--joint", "--tokenizer-json")
    assert "typed words: of text that was typed or piped in" in result.err
    assert "b: a vocabulary has no running text" in result.err
    assert_reproduced()


def test_files_that_have_gone_are_named_and_the_rest_is_exported(cli):
    workspace = two_languages(4, 2).with_pin_toggled()
    os.remove("en/train.txt")
    os.remove("de/dev")
    result = exported(cli, workspace)
    for said in (result.err, text_of("out/report.md")):
        assert "Nothing is written for en/train.txt" in said
        assert "No segmented text is written for de/dev: the file has gone" in said
    assert {path.name for path in Path("out").glob("*.bpe")} == {"de_train.bpe", "de_test.bpe"}
    assert text_of("out/languages.csv").split("\n")[1].startswith("de/train.txt,60,2,")
    assert_reproduced()
