"""No key destroys an input or the user's work."""

import os
from pathlib import Path

import pytest

from bpelab import Convention
from bpelab.storage.state_folder import StateFolder
from tests.conftest import C, put
from tests.tui.screens.commands import copied_command, in_a_shell
from tests.tui.screens.pilot import using
from tests.tui.screens.test_what_is_handed_over import CODES, ENGLISH, add, enter, export

HELD_OUT = 5  # its place among the Open form's roles


@pytest.mark.parametrize("name", ["train.txt", "link", "dev", "train.200.vcb", "other"])
async def test_neither_an_export_nor_a_save_replaces_an_input(name):
    inputs = put("codes", CODES), put("other", C), put("train.txt", ENGLISH)
    vocabulary, dev = put("train.200.vcb", "the 9\nt@@ 4\n"), put("dev", "the cat")
    os.symlink("train.txt", "link")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    async with using(*inputs, vocabulary, ("held-out", dev)) as user:
        await user.press("2")
        await enter(user, "e", name)
        assert "is an input" in user.text
        await user.press("y", "escape")
        await enter(user, "S", name)
        assert "is an input" in user.text
        await user.press("escape")
        await export(user)
        assert os.path.exists("train.200-2.vcb")
    assert {path: path.read_bytes() for path in before} == before


async def test_the_command_makes_its_vocabulary_under_a_name_that_is_free():
    put("train.200.vcb", "mine")
    async with using(put("codes", CODES), put("train.txt", ENGLISH)) as user:
        await enter(user, "t", 2)
        assert "-o train.200-2.vcb" in await copied_command(user)
        put("train.200-2.vcb", "mine too")
        await user.until("train.200-3.vcb")
        in_a_shell(await copied_command(user))
    assert Path("train.200.vcb").read_text() + Path("train.200-2.vcb").read_text() == "minemine too"


@pytest.mark.parametrize("codes", ["c a\nca t\ncat </w>\n", "c a 0\nca t</w> 0\nd o 0\n"])
async def test_settings_that_are_left_alone_change_nothing(codes):
    async with using(put("codes", codes), put("text", "the cat sat")) as user:
        await user.press("1")
        before = user.workspace
        await user.press("s", "enter")
        assert user.workspace == before and len(before.active.codes) == 3
        await user.press("s", "down")
        await user.type("5")
        assert user.workspace.active == before.active


async def test_a_setting_that_drops_merges_or_a_pin_says_so_and_is_undone_whole():
    async with using(put("codes", CODES), put("text", ENGLISH)) as user:
        await user.press("p", "1")
        before = user.workspace
        await enter(user, "s", 50)
        assert "drop 150 merges and 1 pin. Press u to undo" in user.messages
        await user.press("u")
        assert (user.workspace.active, user.workspace.limits) == (before.active, before.limits)


async def test_a_pin_stays_when_files_are_added_or_later_merges_are_dropped():
    async with using(put("codes", CODES), put("text", ENGLISH), size=(140, 40)) as user:
        await enter(user, "g", 40)
        await enter(user, "t", 4)
        await user.press("p")
        await add(user, put("dev", "the zebra"), HELD_OUT)
        await add(user, put("test", "the yak"), HELD_OUT)
        await add(user, put("second", "more words here"))
        await user.press("1")
        await enter(user, "s", 50)
        (pin,) = user.workspace.pins
        assert (pin.merges, pin.thresholds[0]) == (40, 4)
        assert [text.name for text in user.workspace.languages[0].held_out.texts] == ["dev", "test"]
        await enter(user, "g", 3)
        await user.press("down", "enter")
        assert "A pin went" in user.messages and not user.workspace.pins


async def test_a_third_table_joins_the_other_two():
    async with using(put("a", C), put("b", C + "x y\n"), size=(140, 40)) as user:
        await add(user, put("c", C + "y z\nz z\n"))
        assert "3 tables are open: a, b, c" in user.messages
        await user.until(lambda: "only in B 2" in user.rows("#summary"))
        await user.press("X")
        await user.until(lambda: "only in B 1" in user.rows("#summary"))


async def test_undo_goes_back_step_by_step_settings_included_and_redo_has_its_own_key():
    def state(user):
        workspace = user.workspace
        return workspace.active.codes.merges, workspace.active.codes.convention, workspace.limits

    async with using() as user:
        states = [state(user)]
        for keys in (["down", "enter"], ["down", "enter"], ["s", "1", "enter"]):
            await user.press(*keys)
            states.append(state(user))
        await user.press("s", "down", "down", "left", "enter")
        states.append(state(user))
        assert len(set(states)) == 5 and states[-1][1] is Convention.ATTACHED
        for expected in [*states[-2::-1], states[0]]:
            await user.press("u")
            assert state(user) == expected
        assert "nothing to undo" in user.messages
        for expected in states[1:]:
            await user.press("U")
            assert state(user) == expected


async def test_work_that_was_cut_off_is_offered_and_stays_on_offer():
    async with using(put("codes", CODES), put("text", ENGLISH)) as user:
        await enter(user, "t", 7)
        user.app.exit(return_code=129)  # as a hang-up does
    for _ in range(2):
        async with using() as user:
            await user.until(lambda: "codes + text was cut off" in user.messages)
            await user.press("right")
        assert StateFolder().latest().workspace.title == "codes + text"
    async with using() as user:
        await user.press("right", "R")
        await user.until("Split at 7")
    async with using() as user:
        assert "cut off" not in user.messages


async def test_counts_that_overflow_together_end_in_a_message_and_the_app_goes_on():
    lists = [("counts", put(name, f"a {2**62 + 1}\nb 1\n")) for name in ("one", "two")]
    async with using(*lists) as user:
        await user.until("failed")
        assert "too large" in user.text and not user.workspace.is_learning
        await user.press("right", "space", "3")
        await user.until("can't be checked")
        await user.press("o")
        await user.type(put("text", "low low"))
        await user.until("done")
        assert user.workspace.active.codes.merges == (("o", "w</w>"), ("l", "ow</w>"))


async def test_enter_on_a_list_that_has_just_shrunk():
    async with using(put("text", ENGLISH * 3), symbols=60) as user:
        await user.press("plus", "plus", "plus")
        await user.until("60 · done")
        await user.press("tab", "v")
        user.burst(["left", "enter"] * 5)
        await user.settle()
        active = user.workspace.active
        assert user.app.is_running and 55 <= active.cursor <= 60 == len(active.codes)
