"""`R` brings back the workspace that `o` or `R` replaced."""

import os

import pytest

from bpelab.storage.state_folder import StateFolder
from bpelab_tui.state import autosave
from tests.conftest import C, put
from tests.tui.screens.pilot import using

TEXT = "cat cat cats dog dog dogs\n"


async def open_instead(user, path):
    await user.press("o")
    await user.type(path)
    await user.until(lambda: user.workspace.title == path)


async def open_the_example(user):
    await user.press("o", "down", "down", "down", "right", "enter")
    await user.until("Pairs")


@pytest.mark.parametrize("saving", ["prompt", "delayed", "impossible"])
async def test_r_goes_back_and_forth_between_two_workspaces(saving, monkeypatch):
    if saving == "delayed":
        monkeypatch.setattr(autosave, "_REST_SECONDS", 3600)
    if saving == "impossible":
        monkeypatch.setenv("XDG_STATE_HOME", os.path.abspath(put("not-a-folder", "")))
    async with using() as user:
        await user.press("down", "enter", "right", "2", "right", "p")
        work = user.workspace
        assert (work.active.chosen, len(work.pins)) == ({0}, 1)
        await open_instead(user, put("codes", C))
        other = user.workspace
        assert f"Your work on {work.title} is kept. Press R" in user.messages
        await user.press("R")
        assert user.workspace == work and "Your work on codes is kept" in user.messages
        await user.press("R")
        assert user.workspace == other
        await user.press("R", "1", "u")
        assert user.workspace.active.cursor == 0


async def test_the_workspace_that_r_came_back_to_is_the_newest_and_can_be_cut_off(monkeypatch):
    monkeypatch.setattr(autosave, "_REST_SECONDS", 3600)
    async with using(put("codes", C), put("text", TEXT)) as user:
        await user.press("right")
        await open_instead(user, put("other", C))
        await user.press("R", "R", "R")
        user.app.exit(return_code=129)  # as a hang-up does
    folder = StateFolder()
    assert folder.cut_off().workspace.title == "codes + text"
    assert sum(name.endswith(".workspace") for name in os.listdir(folder.folder)) == 2


async def test_the_untouched_example_is_not_work():
    async with using() as user:
        await open_instead(user, put("codes", C))
        assert "Press R" not in user.messages
        await user.press("R")
        assert "no earlier work" in user.messages and user.workspace.title == "codes"


async def test_the_untouched_example_neither_displaces_work_nor_gets_saved():
    async with using(put("codes", C), put("text", TEXT)) as user:
        await user.press("right")
        work = user.workspace
        await open_the_example(user)
        example = user.workspace
        await user.press("R", "R")
        assert user.workspace == example
        await open_instead(user, put("other", C))
        await user.press("R")
        assert user.workspace == work
    assert not [name for name in os.listdir(StateFolder().folder) if name.startswith("example")]


async def test_work_is_kept_when_the_offer_to_resume_other_work_is_taken():
    async with using(put("text", TEXT), symbols=2) as user:
        await user.press("g")  # which ends the paced learning that it opens with
        await user.type("0")
        await user.press("down", "enter")
        await user.until(lambda: user.workspace.active.chosen)
    async with using(put("codes", C)) as user:
        await user.press("o")
        await user.type("text")
        await user.until("Resume?")
        await user.press("y")
        await user.until(lambda: user.workspace.title == "text")
        assert user.workspace.active.chosen and "Your work on codes is kept" in user.messages
        await user.press("R")
        assert user.workspace.title == "codes"


async def test_only_the_work_that_r_would_bring_back_is_named():
    async with using() as user:
        await user.press("down", "enter")
        await open_instead(user, put("codes", C))
        await user.press("R")
        assert [notice.message for notice in user.app.notices if "is kept" in notice.message] == [
            "Your work on codes is kept. Press R to go back to it."
        ]
