"""A link that drops costs nothing, not even one's place."""

import signal

from tests.conftest import put
from tests.tui.screens.test_places import CODES, TEXT
from tests.tui.terminal.emulator import Terminal
from tests.tui.terminal.test_end_to_end import BPELAB

END = "\x1b[F"
ESCAPE = "\x1b[27u"


def test_after_a_hang_up_inspect_and_compare_are_as_they_were():
    with Terminal([BPELAB, put("codes", CODES), put("text", TEXT)]) as terminal:
        terminal.until("threshold")
        terminal.type(f"{ESCAPE}4", "1 tokeniser")  # the message about the files goes
        terminal.type("m\r", "extra  count")
        terminal.type("/ab\r", "with 'ab'")
        terminal.type("3", "fires")
        terminal.type("/a</w>\r", "Merges · 64 of 128")
        terminal.type("s", "by result")
        terminal.type(f"{END}kk\r", "Merge 126")
        terminal.type("j", "▸hfa</w>")
        inspect = terminal.text
        terminal.process.kill(signal.SIGHUP)
        assert terminal.exit_status() == 129
    with Terminal([BPELAB, "--resume"]) as terminal:
        terminal.until(lambda: terminal.text == inspect)
        terminal.type("\t\t\tj", "Merge 127")  # so the details had the focus
        terminal.type("4", "with 'ab'")
        assert "Characters per token" in terminal.text
