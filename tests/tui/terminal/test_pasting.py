"""A prompt that is pasted through a real terminal, with keys right behind it."""

import pytest

from bpelab.storage.state_folder import StateFolder
from bpelab_tui.terminal.pastes import PASTE_END, PASTE_START, Pasted, PasteFinder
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


def test_escapes_and_stray_bytes_in_a_paste_are_text_and_never_keys():
    with Terminal([BPELAB, ranks(), "--pattern", "llama3"], NO_COLOR="1") as terminal:
        terminal.until("Tokens · 265")
        terminal.send(paste("\x1b[31mq\udce9\x1b\x1b[A\x1b"))
        terminal.until("14 tokens · 14 bytes")
        terminal.send("q")
        assert terminal.exit_status() == 0
    assert StateFolder().latest().workspace.place.test_text == "\x1b[31mq\ufffd\x1b\x1b[A\x1b"


@pytest.mark.parametrize("size", range(1, 15))
def test_a_paste_is_found_however_the_reads_cut_it(size):
    data = f"a{paste(chr(27) + '[20q' + PASTE_START)}b{paste('')}c"
    finder = PasteFinder()
    reads = (data[start : start + size] for start in range(0, len(data), size))
    parts = [part for read in reads for part in finder.divide(read)]
    brackets = PASTE_START + PASTE_END
    shown = "".join(f"<{part.text}>" if isinstance(part, Pasted) else part for part in parts)
    assert shown == f"a{brackets}<\x1b[20q{PASTE_START}>b{brackets}<>c"
