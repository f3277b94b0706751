"""The Learn screen with tokenisers that have ids, and with several languages."""

import json
import random
from pathlib import Path

import pytest

from bpelab import read_tokenizer
from bpelab.schemes.trainers.byte_level import ByteLevelTrainer
from bpelab.schemes.trainers.sentencepiece import PieceTrainer
from bpelab.training.balance import Balance
from tests.conftest import put
from tests.toy_tokenizers import BYTES
from tests.tui.screens.commands import in_a_shell
from tests.tui.screens.pilot import using
from tests.tui.screens.test_monkey import press_at_random

LARGE = (120, 36)
TEXT = "éa éa éa éb\n"  # é is the bytes C3 A9


async def keys(user, text):
    user.burst(text.split())
    await user.until(lambda: not user.app.has_queued_input)
    await user.settle()


async def test_bytes_are_learned_shown_as_text_and_exported_as_the_command_writes_them():
    async with using(put("text", TEXT), size=LARGE) as user:
        await keys(user, "s up right down down down down")
        await user.type("<e>,'a b'")
        assert user.workspace.active.training.trainer == ByteLevelTrainer("gpt2", ("<e>", "a b"))
        assert user.rows("#corpus")[1] == r"2 ␣ \xc3 \xa9 a"
        assert user.rows("#pairs")[0].startswith(r"\xc3 \xa9 4")
        await keys(user, "right right w")
        await user.type("éa<e>")
        assert user.rows("#merges") == [r"1 \xc3 \xa9 → é 4", "2 ␣ é → ␣é 3"]
        assert "subwords 260 · tokens 9 · 1.80 per word" in user.text
        assert user.rows("#test")[1:] == [
            "é a <e> 3 ids: 258 66 0",
            r"[\xc3 \xa9] a merge 1 \xc3 \xa9 → é seen 4×",
            "é a",
            "<e> no merge applies",
        ]
        await keys(user, "r")
        assert user.rows("#corpus") == ["é·a ␣é·a ␣é·a ␣é·b"]

        await keys(user, "c e")
        command = user.app.clipboard
        assert command.endswith(
            "260 --special-tokens '<e>' 'a b' -i text -o text.260.tokenizer.json"
        )
        await keys(user, "enter")
        assert command in user.text
        exported = Path("text.260.tokenizer.json").read_bytes()
        await keys(user, "e enter")
        assert "Replace text.260.tokenizer.json?" in user.text
    Path("text.260.tokenizer.json").unlink()
    in_a_shell(command)
    assert Path("text.260.tokenizer.json").read_bytes() == exported


async def test_a_pair_is_found_by_its_text_and_merged_out_of_turn():
    async with using(put("text", TEXT), size=LARGE, trainer=ByteLevelTrainer()) as user:
        await keys(user, "g 1 enter slash")
        await user.type("éb")
        assert [row[:5] for row in user.rows("#pairs")] == ["é b 1"]
        await keys(user, "enter")
        assert user.rows("#merges")[1] == "2*é b → éb 1"
        assert "No learn-bpe command gives this: merge 2 was made out of turn" in user.text
        await keys(user, "e")
        assert "out of turn" in user.pane("#frame")
        await user.type("mine.json")
    assert read_tokenizer("mine.json").encode("éb") == [257]


async def test_sentencepiece_has_its_options_and_the_form_says_what_is_wrong():
    async with using(put("text", "ab ab ab 12 12\n")) as user:
        await keys(user, "s up left down down down")
        await user.type("0.5")
        assert "must be from 0.98 to 1" in user.text
        await keys(user, "backspace backspace backspace 1 down down right enter")
        trainer = PieceTrainer(character_coverage=1, split_digits=True)
        assert user.workspace.active.training.trainer == trainer
        assert [row[:5] for row in user.rows("#pairs")] == ["a b 3", "␣ a 3"]
        await keys(user, "s 5 enter")
        assert "alone take 8" in user.text
        await keys(user, "u s up up right" + " down" * 15 + " 4")
        assert "▸<pad> id" in user.text and "Esc cancel" in user.text
        await keys(user, "enter")
        assert user.workspace.tokenizer.pipeline.ids["<pad>"] == 4


async def test_an_open_tokeniser_is_extended_inspected_and_resumed():
    async with using(put("base.json", BYTES), put("text", "a cats cats\n"), size=LARGE) as user:
        opened = user.workspace.active
        await keys(user, "1")
        assert "merge 0" in user.text and user.workspace.active is opened
        assert user.rows("#corpus")[0] == "2 ␣cat s"
        await keys(user, "right w")
        await user.type(" cats")
        assert "tokens 4, were 6" in user.text
        assert user.rows("#test")[1:] == [
            "[␣cat s] merge 1 ␣cat s → ␣cats seen 2×",
            "␣cats 1 id: 265",
        ]
        await keys(user, "3")
        await user.until("Tokens · 266")
        assert "265" in user.pane("#token-test") and "whole file" not in user.text
        await keys(user, "1 e enter")
    parts = json.loads(Path("base.extended.tokenizer.parts.json").read_text())
    assert parts == [{"id": 265, "token": "Ġcats", "parts": [258, 115], "old_ids": [258, 115]}]
    async with using("base.json", "text") as user:
        await user.until("Resume?")
        await keys(user, "y")
        await user.until("New merges · 1")
        await keys(user, "u")
        assert user.workspace.active == opened


async def test_inspect_follows_the_merges_in_force():
    async with using(put("text", TEXT), size=LARGE, trainer=ByteLevelTrainer()) as user:
        await keys(user, "g 3 enter 3")
        assert "Merges · 3" in user.text
        await keys(user, "1 left 3 v")
        await user.until("Tokens · 258")


async def test_under_parity_each_language_has_its_length_and_its_turns():
    texts = put("t.big", "ab ab ab ab cd cd cd\n"), put("t.small", "wxyz wxyz\n")
    dev = [("held-out", put("d.big", "ab cd\n")), ("held-out", put("d.small", "wxyz wxyz\n"))]
    async with using(*texts, *dev) as user:
        await keys(user, "g 0 enter s down down down left enter g 3 enter")
        assert user.workspace.balance == Balance(parity=True)
        # The dev texts start at 4 and 8. Two merges make that 4 and 4, and the first wins a tie.
        assert [row.split()[-1] for row in user.rows("#merges")] == ["small", "small", "big"]
        figures = [row.split()[:4] for row in user.rows("#languages")]
        assert figures == [["big", "3", "1.00", "1"], ["small", "4", "1.33", "2◂"]]
        assert "Pairs · small's turn" in user.text
        await keys(user, "left")
        assert user.rows("#languages")[0].startswith("big 4 1.00 0◂")


async def test_weights_are_checked_and_parity_needs_held_out_texts():
    async with using(put("a", "ab ab ab\n"), put("b", "cd cd\n")) as user:
        await keys(user, "g 0 enter s down down down left enter")
        assert "parity needs a parallel held-out text" in user.text
        await keys(user, "left left down 1 enter")
        assert "1 weight for 2" in user.text
        await keys(user, "space 2 enter right")
        assert user.rows("#merges") == ["1 c d</w> → cd</w> 4"]
        assert [row[:8] for row in user.rows("#languages")] == ["a 6 2.00", "b 2 1.00"]


@pytest.mark.parametrize("seed", range(2))
async def test_random_keys_and_sizes(seed):
    pressed = """1 1 1 3 s s up up down right right right left space enter enter enter escape tab
    u U r v z c e w slash g 7 x"""
    files = put("base.json", BYTES), put("en", "cat cats the dog\n"), put("zh", "非洲 统一 非洲\n")
    async with using(*files) as user:
        await press_at_random(user, pressed, random.Random(seed))


async def test_held_out_texts_that_are_added_go_to_the_languages_that_have_none():
    async with using(put("en", "low low\n"), put("de", "tief tief\n")) as user:
        await user.until("done")
        for name in ("dev.en", "dev.de"):
            await user.press("o")
            await user.type(put(name, "low tief\n"), "down")
            await user.press("left", "enter")  # as held-out text
        await user.until(lambda: "Held out for de: dev.de." in user.messages)
        languages = user.workspace.languages
        held_out = [[text.name for text in each.held_out.texts] for each in languages]
        assert held_out == [["dev.en"], ["dev.de"]]
