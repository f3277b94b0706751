"""After a hang-up, Learn and Tune come back as they were left."""

import signal

import pytest

from tests.conftest import BPELAB
from tests.tui.terminal.emulator import ENTER, RIGHT, Terminal

pytestmark = pytest.mark.terminal
DOWN = "\x1b[B"


def hang_up(terminal):
    terminal.process.kill(signal.SIGHUP)
    assert terminal.exit_status() == 129


def test_searches_selections_panes_plots_and_the_pace_come_back():
    with Terminal([BPELAB]) as terminal:
        terminal.until("merge 0")
        terminal.type(f"g3{ENTER}", "merge 3 ·")
        terminal.type(f"+/l{ENTER}{DOWN}", "▸l l ")
        terminal.type(f"\t/t{ENTER}{DOWN}", "▸2 e st")
        terminal.type("2", "by threshold")
        terminal.type(f"{RIGHT * 4}s", "by merges")
        terminal.type(f"vu/w{ENTER}\tz", lambda: "Effect" not in terminal.text)
        hang_up(terminal)
    with Terminal([BPELAB, "--resume"]) as terminal:
        terminal.until("Test word")
        assert "▸merges" in terminal.text and "Effect" not in terminal.text
        terminal.type("z", "╭─ training tokens/word")
        terminal.until("Still rare at 4 · 1 unit · /w")
        terminal.type("1", "▸l l ")
        for text in ("Pairs · /l", "Merges · /t", "▸2 e st", "pace 2/s"):
            terminal.until(text)
        terminal.type("/", "find in the merges")


def test_a_run_at_one_merge_a_second_goes_on_so():
    with Terminal([BPELAB, "--sample", "austen"]) as terminal:
        terminal.until("Pairs")
        terminal.type(f"g5{ENTER}", "merge 5 · paused")
        terminal.type("-" * 7, "pace 1/s")
        terminal.type(" ", "playing")
        hang_up(terminal)
    with Terminal([BPELAB, "--resume"]) as terminal:
        terminal.until(lambda: "playing" in terminal.text and "pace 1/s" in terminal.text)
