"""What the user's variables mean to the workbench."""

import os
import stat

import pytest

from bpelab.storage.user_folders import make_private
from tests.conftest import BPELAB
from tests.tui.terminal.emulator import Terminal


@pytest.mark.terminal
def test_an_empty_no_color_leaves_the_colours_on():
    with Terminal([BPELAB], NO_COLOR="") as terminal:
        x, y = terminal.place_of("1 Learn")
        assert terminal.screen.buffer[y][x].fg == "ffaf5f"


@pytest.mark.terminal
def test_the_terminals_own_size_beats_exported_columns_and_lines():
    with Terminal([BPELAB], size=(100, 30), COLUMNS="70", LINES="20") as terminal:

        def is_filled():
            rows = terminal.text.split("\n")
            return rows[1].endswith("╮") and "q quit" in rows[-1]

        terminal.until(is_filled)
        terminal.resize(120, 36)
        terminal.until(is_filled)


def test_missing_folders_are_made_private_and_those_that_exist_are_left():
    os.mkdir("home")
    os.chmod("home", 0o755)
    make_private("home/.local/state/bpelab")
    folders = ["home", "home/.local", "home/.local/state", "home/.local/state/bpelab"]
    modes = [stat.S_IMODE(os.stat(folder).st_mode) for folder in folders]
    assert modes == [0o755, 0o700, 0o700, 0o700]
