"""Keys and clicks as a slow link delivers them: several in one write."""

import os
import re
import sys
from pathlib import Path

import pytest

from bpelab.storage.state_folder import StateFolder
from tests.conftest import BPELAB, put
from tests.tui.terminal.emulator import (
    CTRL_C,
    CTRL_P,
    ENTER,
    RIGHT,
    WHOLE_ESC,
    Terminal,
    click,
    mouse,
)

pytestmark = pytest.mark.terminal


@pytest.fixture
def terminal():
    """The textbook example, before its first merge."""
    with Terminal([BPELAB]) as terminal:
        terminal.until("Pairs")
        yield terminal


def saved():
    return (StateFolder().latest() or [None])[0]


def open_settings(terminal):
    """Open the dialog, and return the place of its Cancel button once that has stopped moving."""
    terminal.type(f"s{mouse(32, 0, 0)}777", "777")  # a mouse event waits for the layout
    return terminal.place_of("Esc cancel")


def test_two_clicks_outside_the_palette_close_only_the_palette(terminal):
    terminal.type(CTRL_P, "Search for an action")
    terminal.type(click(1, 23) * 2 + RIGHT, "merge 1")
    terminal.type(CTRL_P + click(0, 12) + click(79, 12) + RIGHT, "merge 2")


def test_enter_waits_for_the_palettes_search(terminal):
    terminal.type(f"{CTRL_P}lesson{ENTER}", "Compressing a string")


@pytest.mark.parametrize("clicks", [2, 3])
def test_a_double_click_on_a_dialogs_button_reaches_nothing_behind_it(clicks):
    with Terminal([BPELAB], size=(80, 18)) as terminal:
        terminal.until("Pairs")
        terminal.send("z")  # one list of pairs fills the screen behind the dialog
        cancel = open_settings(terminal)
        terminal.type(f"{click(*cancel) * clicks}gtyped", "typed")
        assert "merge 0" in terminal.text and "▸s t" in terminal.text


def test_clicks_and_keys_keep_their_order(terminal):
    tune, learn = terminal.place_of("2 Tune"), terminal.place_of("1 Learn")
    terminal.type(f"g9{ENTER}{click(*tune)}t3{ENTER}{click(*learn)}{RIGHT}", "merge 10")
    terminal.type("2", "Split at 3")


def test_a_click_finds_a_dialog_that_the_same_write_opened(terminal):
    cancel = open_settings(terminal)
    terminal.type(WHOLE_ESC, lambda: "Esc cancel" not in terminal.text)
    terminal.type(f"s{click(*cancel)}{RIGHT}", "merge 1")


def test_leaving_a_screen_in_mid_drag_frees_the_mouse(terminal):
    terminal.send(f"g9{ENTER}2")
    _, y = terminal.place_of("threshold")
    terminal.type(f"{mouse(0, 30, y)}1{mouse(0, 30, y, is_press=False)}", "Pairs")
    terminal.type(click(*terminal.place_of("3 Inspect")), "format")


def test_text_pasted_without_brackets_is_typed_as_far_as_it_fits(terminal):
    text = "lowest newer " * 160
    terminal.type(f"w{text}{ENTER}{RIGHT}", "merge 1")
    terminal.until(lambda: saved() and saved().active.cursor == 1)
    assert saved().place.test_text == text[:2000]


def test_ctrl_c_does_not_wait_for_the_keys_before_it(terminal):
    terminal.send(f"w{'lowest newer ' * 160}{ENTER}{'12' * 500}Sreached{ENTER}{RIGHT * 9}{CTRL_C}")
    assert (terminal.exit_status(), terminal.is_restored) == (0, True)
    assert not os.path.exists("reached")


# Runs bpelab with an export that never gets beyond its first report of progress.
ENDLESS_EXPORT = """
import time
from bpelab_tui.flows import exporting
from bpelab_tui.cli import run

export = exporting.export

def endless_export(workspace, plan, progress, *rest):
    def report_for_ever(*how_far):
        open("under-way", "w").close()
        while True:
            progress(*how_far)
            time.sleep(0.01)
    return export(workspace, plan, report_for_ever, *rest)

exporting.export = endless_export
run()
"""


def test_ctrl_c_during_an_export_asks_nothing_and_replaces_nothing():
    files = [put("text", "low lower lowest\n" * 9), put("old.codes", "as it was")]
    with Terminal([sys.executable, "-c", ENDLESS_EXPORT, "text", "-s", "3"]) as terminal:
        terminal.until("Pairs")
        terminal.type(f"g3{ENTER}", "merge 3")
        terminal.type("e", "segmented text")
        terminal.type(f"old.codes\t\t\t{RIGHT}{ENTER}", "n no")
        terminal.type("y", lambda: os.path.exists("under-way"))
        terminal.send(CTRL_C)
        assert (terminal.exit_status(), terminal.is_restored) == (0, True)
    assert Path("old.codes").read_text() == "as it was"
    assert sorted(os.listdir()) == sorted([*files, "under-way"])


def test_clicks_stay_on_target_after_m_twice_where_the_terminal_reports_pixels(terminal):
    def is_in_pixels():
        return re.findall(rb"\?10(?:06|16)[hl]", terminal.received)[-1] == b"?1016h"

    # The terminal knows mode 2048, and its cells are 10 pixels wide and 20 high.
    terminal.type("\x1b[?2048;2$y\x1b[48;24;80;480;800t", is_in_pixels)
    terminal.type("M", "Select text")
    assert not is_in_pixels()
    terminal.type("M", "works here again")
    assert is_in_pixels()
    x, y = terminal.place_of("3 Inspect")
    terminal.type(click(10 * x + 5, 20 * y + 10), "format")


def test_escape_and_a_key_that_arrive_together_are_two_keys(terminal):
    terminal.type("o", "or type words")
    terminal.type("\x1b2", "Nothing is learned yet")
    terminal.type("?", "Esc close")
    terminal.type("\x1bo", "or type words")
