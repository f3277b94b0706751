"""Pictures of the screens. After a wanted change: `pytest --snapshot-update`, and look at them."""

import pytest
from textual.events import Paste

from tests.conftest import C, put
from tests.toy_tokenizers import BYTES, PIECES
from tests.tui.screens.pilot import User, make_app
from tests.tui.screens.small_tokenizers import ranks

FLAT_OUT = [*["plus"] * 7, "space"]
SCENES = {
    "learn-start": [],
    "learn-done": FLAT_OUT,
    "tune": [*FLAT_OUT, "2", "right", "right", "right", "right"],
    "inspect": [*FLAT_OUT, "3", "end", "up"],
}


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
@pytest.mark.parametrize("scene", SCENES)
def test_the_textbook_example_on_each_screen(snap_compare, native, scene, size, monkeypatch):
    monkeypatch.setattr("bpelab.workbench.roles.sample_path", lambda name: "textbook.txt")
    with open("textbook.txt", "w") as file:
        file.write("highest " * 3 + "lowest " * 4 + "star low low bed bell\n")

    async def act(pilot):
        await User(pilot).settle()
        await User(pilot).press(*SCENES[scene])

    assert snap_compare(make_app(), terminal_size=size, run_before=act)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
def test_a_pasted_prompt_and_its_chosen_token(snap_compare, native, size):
    async def act(pilot):
        user = User(pilot)
        await user.until("Tokens · 265")
        await user.press("end")
        pilot.app.post_message(Paste("2024 the\r\t中 xyz"))
        await user.settle()
        await user.press("right", "right")

    assert snap_compare(make_app(ranks(), pattern="llama3"), terminal_size=size, run_before=act)


@pytest.mark.parametrize("size", [(80, 24), (140, 40)], ids=["80x24", "140x40"])
def test_three_tokenisers_on_two_corpora(snap_compare, native, size):
    files = put("bytes.json", BYTES), put("pieces.json", PIECES), put("codes", C)
    corpora = put("en", "a cat sat\non the mat\n"), put("fr", "un chat é\nsur le tapis\n")

    async def act(pilot):
        user = User(pilot)
        await user.until("3 tokenisers")
        await user.press("down", "right")

    assert snap_compare(make_app(*files, *corpora), terminal_size=size, run_before=act)
