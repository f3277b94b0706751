"""Tuning a tokeniser with ids. The small model's figures are worked out by hand."""

import json
import os
import random
import re
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import bpelab
from bpelab.codes import with_merges
from bpelab.schemes.trainers.byte_level import ByteLevelTrainer
from bpelab.training.balance import Balance
from bpelab.words import WordCounts
from bpelab.workbench.id_tuners import IdTuners
from bpelab.workspace.model import ExportPlan
from bpelab.workspace.open_tokenizer import OpenTokenizer, Training
from tests.conftest import put
from tests.engine.formats.piece_models import NORMAL, UNKNOWN, normalizer_spec, piece_model
from tests.engine.real_tokenizers import real_tokenizer, sample_texts
from tests.tui.export.folders import saved
from tests.tui.screens.commands import copied_command, in_a_shell, shown
from tests.tui.screens.pilot import using
from tests.tui.screens.small_tokenizers import lowercasing, ranks
from tests.tui.screens.test_monkey import KEYS, press_at_random

LARGE = (140, 40)
PIECES = ["lo", "low", "▁low", "er", "▁lower", "we", *"▁lower"]  # with the ids 1 to 12


@pytest.fixture(autouse=True)
def lasting_toasts(monkeypatch):
    monkeypatch.setattr("bpelab_tui.terminal.app._CONFIRMATION_SECONDS", 3600)
    monkeypatch.setattr("bpelab_tui.terminal.app._PROBLEM_SECONDS", 3600)


def model():
    pieces = [(piece, -rank, NORMAL) for rank, piece in enumerate(PIECES)]
    return put("low.model", piece_model([("<unk>", 0, UNKNOWN), *pieces], normalizer_spec()))


def tuning(*others, size=LARGE):
    training, held_out = put("train", "low low low lower\n"), put("dev", "lower lower\n")
    return using(model(), training, ("held-out", held_out), *others, size=size)


async def enter(user, key, text):
    await user.press(key)
    await user.type(text)


def figures(user):
    return tuple(int(shown(user, label)) for label in ("size", "tokens", "held-out"))


def length(path, text):
    return len(bpelab.read_tokenizer(path).encode(text))


async def test_the_threshold_the_size_and_the_cut_give_exact_figures():
    async with tuning() as user:
        assert figures(user) == (13, 4, 2)
        ratios = [row for row in user.rows("#effect") if row.startswith("bytes/tok")]
        assert ratios == ["bytes/tok 4.250 4.250", "bytes/tok 5.500 5.500"]
        await user.press("right")
        assert figures(user) == (12, 4, 2)
        await user.press("right")
        assert figures(user) == (10, 6, 6)
        assert user.rows("#units")[1:] == ["1 • er → e r", "1 • ␣lower → ␣low e r", "0 we → w e"]
        assert "│␣lower → │␣low│e│r" in user.pane("#test")
        assert "makes the held-out text 200% longer" in user.text
        await enter(user, "W", "100")
        assert "saves 300 parameters at 100" in user.pane("#effect")
        await user.press("p", "s", "right")  # the size takes the threshold's place
        assert figures(user) == (11, 5, 4)
        assert user.rows("#pins")[1:] == ["1 6 2 10 6 6", "now 6 by size 11 5 4"]
        await user.press("right", "right")
        assert not user.workspace.is_tuned
        await enter(user, "g", "2")
        assert figures(user) == (9, 10, 8)
        await user.press("b")
        assert figures(user) == (10, 6, 6)
        await enter(user, "n", "6")
        assert "can't be under 7" in user.messages
        await enter(user, "N", "11")
        assert user.workspace.setting.thresholds == (2,)


async def test_a_kept_token_stays_with_its_parts_and_the_setting_is_resumed():
    async with tuning(size=(80, 24)) as user:
        await enter(user, "n", "7")
        await enter(user, "plus", "lowe")
        assert "can't be kept: it is not one token" in user.messages
        await enter(user, "slash", "␣lowe")
        assert "Removed · 1 token" in user.text
        await user.press("K", "escape")
        assert figures(user) == (12, 4, 2)
        assert "12 tokens always stay" in user.text
        await user.press("u", "u")
        assert user.rows("#units")[1:] == ["1 ␣lower"]
    async with using(model(), "train", ("held-out", "dev"), size=LARGE) as user:
        await user.until("open before, pruned to 7.")
        await user.press("y")
        assert figures(user) == (12, 4, 2)
        await enter(user, "plus", " lower")
        assert figures(user) == (7, 18, 12)


async def test_the_export_and_the_command_write_the_same_files():
    async with tuning() as user:
        await enter(user, "n", "11")
        await enter(user, "plus", "we")
        assert figures(user) == (11, 6, 6)
        in_a_shell(await copied_command(user))
        by_command = [Path(name).read_bytes() for name in ("low.11.model", "low.11.id_map.json")]
        await user.press("e", "enter")
        assert "Replace low.11.model, low.11.id_map.json?" in user.text
        os.remove("low.11.model")
        await user.press("y")
        assert Path("low.11.model").read_bytes() == by_command[0]
        assert length("low.11.model", "low low low lower") == 6
        stayed = [0, 1, 2, 3, *range(6, 13)]
        assert json.loads(by_command[1]) == {str(old): new for new, old in enumerate(stayed)}
        assert "-o" not in (await copied_command(user)).split()  # it would replace them
        await enter(user, "e", "train")
        assert "input" in user.text
        await user.press("escape")
        put("low.model", piece_model([("<unk>", 0, UNKNOWN), ("a", 0, NORMAL)]))
        await user.until("No command: no file holds this tokeniser")


async def test_the_split_rule_has_a_threshold_and_a_file_for_each_language():
    async with using(model(), put("a", "low low low lower\n"), put("b", "lower\n")) as user:
        await user.press("right", "right")
        assert user.rows("#languages")[-1] == "shared 2 5 0 4.400"  # together, ▁lower is seen twice
        await user.press("r", "right_square_bracket", "left")
        assert user.rows("#languages")[1:3] == ["a 2 3 6 +50.0% 2.833", "b 1 1 1 0 5.000"]
        await user.press("right", "e", "enter")
        assert length("low.b.t2.model", "lower") == 6
        assert bpelab.read_tokenizer("low.b.t2.model").vocab_size == 13
        await user.press("left_square_bracket")
        in_a_shell(await copied_command(user))
        assert length("low.a.t2.model", "lower") == 3


async def test_a_given_vocabulary_decides_the_split_and_not_the_pruning():
    async with tuning(("vocabulary", put("pieces", "▁lower\t9\nlow\t9\n"))) as user:
        assert "pieces isn't used: pruning counts the text itself" in user.text
        await user.press("r")
        await enter(user, "t", "5")
        assert shown(user, "tokens") == "7"
        in_a_shell(await copied_command(user))
        assert length("low.t5.model", "low low low lower") == 7


async def test_keys_answer_while_the_text_is_counted_and_a_new_rule_ends_that(monkeypatch):
    tuning_of, may_go_on = IdTuners.tuning, threading.Event()

    def held(tuners, workspace, progress):
        while workspace.id_rule == "split" and not may_go_on.wait(0.01):
            progress("counting train", 1, 2)
        return tuning_of(tuners, workspace, progress)

    async with tuning() as user:
        monkeypatch.setattr(IdTuners, "tuning", held)
        user.burst("r")
        await user.until("counting train 50%")
        user.burst(["right", "r"])
        await user.settle()
        assert figures(user) == (13, 4, 2)


async def test_a_tokeniser_of_characters_is_tuned_as_codes_until_the_rule_is_changed():
    async with using(lowercasing(), put("text", "Cat cat ta\n"), size=LARGE) as user:
        await user.press("K")
        assert "That is for a tokeniser with ids" in user.messages
        await user.press("r")
        assert shown(user, "tokens") == "4"
        await enter(user, "t", "3")
        assert (shown(user, "size"), shown(user, "tokens")) == ("7", "8")
        await enter(user, "l", "7")
        assert "over 7: 100.00% (was 0.00%)" in user.text


async def test_a_table_that_was_learned_here_is_pruned_with_the_merges_in_force():
    blank = OpenTokenizer.to_train(Training(ByteLevelTrainer(), seed=WordCounts()))
    merges = ("l", "o"), ("lo", "w"), ("Ġ", "low"), ("e", "r")
    learned = replace(blank, codes=with_merges(blank.codes, merges), cursor=3)
    async with tuning() as user:
        user.app.session.change(user.workspace.with_active(learned))
        await user.settle()
        assert figures(user) == (259, 6, 6)
        await enter(user, "t", "4")
        assert figures(user) == (258, 9, 7)
        assert "No command: no file holds this tokeniser" in user.text
        await enter(user, "e", "out.json")
        assert length("out.json", "low low low lower") == 9


async def test_pruning_is_said_to_undo_a_balance_and_a_cut_is_not():
    blank = OpenTokenizer.to_train(Training(ByteLevelTrainer(), seed=WordCounts()))
    merges = ("l", "o"), ("lo", "w"), ("Ġ", "low")
    learned = replace(blank, codes=with_merges(blank.codes, merges), cursor=3)
    async with tuning(put("other", "we lower\n")) as user:
        assert "rule" in [key.hint for key in user.app.screen.all_keys]
        await enter(user, "t", "3")
        assert "If this was learned with a balance" in user.text  # which no file tells
        user.app.session.change(user.workspace.with_active(learned))
        await enter(user, "n", "257")
        assert "balance" not in user.text
        user.app.session.change(replace(user.workspace, balance=Balance(temperature=5)))
        await user.until("Pruning undoes the balance of the languages. g cuts by rank")
        await enter(user, "g", "1")
        assert "balance" not in user.text


async def test_example_words_that_differ_only_in_a_space_are_given_once():
    async with using(ranks(), put("text", "xthe xthe\n"), pattern="llama3") as user:
        await enter(user, "plus", "x")
        await user.press("u", "u")
        assert user.app.screen.now.example_words(0) == ["xthe"]


async def test_ranks_are_exported_with_what_tiktoken_must_be_told():
    async with using(ranks(), put("text", "2024 the the\n"), pattern="llama3") as user:
        await user.press("r")
        assert "can only be pruned" in user.messages
        assert "rule" not in [key.hint for key in user.app.screen.all_keys]
        assert "Line ends" not in user.text
        await enter(user, "t", "2")
        assert "Line ends aren't counted, so this removes 1 token with" in user.text
        await enter(user, "e", "out.tiktoken")
        assert "a file of ranks holds neither the pattern" in user.text
        await user.press("y")
        assert r"\\p{N}{1,3}" in user.app.clipboard
        assert len(Path("out.tiktoken").read_text().splitlines()) == int(shown(user, "size")) == 259


async def test_an_export_that_was_cut_off_is_offered_again():
    async with tuning() as user:
        await enter(user, "t", "2")
        plan = ExportPlan(os.path.abspath("out.model"), "sentencepiece")
        workspace = saved(replace(user.workspace, unfinished_export=plan))
    async with using(workspace) as user:
        await user.until("Resume?")  # the run above was on the same files
        await user.press("n")
        await user.until("Export again?")
        await user.press("y")
    assert length("out.model", "lower") == 3


async def test_random_keys_and_sizes():
    async with tuning(put("other", "lower é\n")) as user:
        keys = KEYS.replace("1 2 3 1 2 3", "2 2 2 3 K K W N d")
        await press_at_random(user, keys, random.Random(0))


@pytest.mark.oracle
@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("gpt2.json", "n2000"),
        ("llama3.tiktoken", "t2"),
        ("mistral-v1.model", "rt3"),
    ],
)
async def test_the_lengths_are_the_librarys_with_the_exported_file(
    native, real_tokenizers, shared, name, keys
):
    lines = [line for text in sample_texts(shared, lines=20) for line in re.split("\r?\n", text)]
    texts = lines[::2], lines[1::2]
    paths = [put(path, "\r\n".join(text)) for path, text in zip("ab", texts, strict=True)]
    async with using(real_tokenizers / name, paths[0], ("held-out", paths[1])) as user:
        await user.type(keys)
        output = "out.model" if name.endswith(".model") else "out.json"
        await enter(user, "e", output)
        await user.until(lambda: os.path.exists(output) and not user.app.export_status)
        await user.press("escape")
        encode = real_tokenizer(Path(output)).encode
        found = [str(sum(len(encode(line)) for line in text)) for text in texts]
        assert [shown(user, "tokens"), shown(user, "held-out")] == found


async def test_an_export_right_after_keeping_a_token_has_it(monkeypatch):
    def slowly(pipeline, name):
        threading.Event().wait(0.3)
        return [name]

    monkeypatch.setattr("bpelab_tui.screens.tune.keeping.tokens_named", slowly)
    async with tuning() as user:
        await enter(user, "t", "9")
        user.burst(["plus", "e", "r", "enter", "e", "enter"])
        await user.until(lambda: list(Path().glob("*.t9.model")))
        await user.settle()
    assert length(str(*Path().glob("*.t9.model")), "er") == 2  # with its dummy space


async def test_languages_keep_their_names_in_a_crowded_table():
    texts = [put(name, "low lower\n" * 2000) for name in ("train.eng", "train.zho")]
    held_out = [("held-out", put("dev", "lower\n" * 2000))] * 2
    async with using(model(), *texts, *held_out, size=LARGE) as user:
        await user.press("r")
        await enter(user, "t", "9999")
        assert [row.split()[0] for row in user.rows("#languages")[1:3]] == texts


async def test_learning_on_says_that_the_setting_is_put_aside_and_u_brings_it_back():
    async with using(model(), put("train", "low owl owl\n"), size=LARGE) as user:
        await enter(user, "n", "11")
        await user.press("1", "right")
        await user.until(lambda: "Tune's setting and pins are put aside" in user.messages)
        await user.press("u")
        assert user.workspace.active.pruning.size == 11
