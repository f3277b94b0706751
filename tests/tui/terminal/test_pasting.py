"""A prompt that is pasted through a real terminal, with keys right behind it."""

import pytest

from bpelab.storage.state_folder import StateFolder
from tests.conftest import BPELAB
from tests.tui.screens.small_tokenizers import ranks
from tests.tui.terminal.emulator import ENTER, RIGHT, Terminal, click, paste

pytestmark = pytest.mark.terminal


def test_a_paste_and_a_burst_of_keys_act_in_order():
    with Terminal([BPELAB, ranks(), "--pattern", "llama3"], NO_COLOR="1") as terminal:
        terminal.until("Tokens · 265")
        prompt = paste("2024\r\t q \r")
        terminal.type(f"w{prompt}xyz\n1{ENTER}", "11 tokens · 15 bytes")
        terminal.type(f"\x1b[H{RIGHT}", "Token 52 · 4")
        assert "│202│4 │\\n" in terminal.text
        terminal.until("(Split) cuts here")
        terminal.type(click(*terminal.place_of("257▸")), "Token 257 · 202")
        terminal.send("q")
        assert terminal.exit_status() == 0
    assert StateFolder().latest().workspace.place.test_text == "2024\n\t q \nxyz\n1"
