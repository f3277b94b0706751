"""What goes wrong under the app ends in one line, or in nothing at all."""

import re
import sys

import pytest

from bpelab.storage.state_folder import StateFolder
from tests.conftest import BPELAB
from tests.tui.terminal.emulator import RIGHT, Terminal, click

pytestmark = pytest.mark.terminal

# Runs bpelab with a method that fails once the file `fail` exists.
FAILING = """
import os
from bpelab_tui.app import Workbench
from bpelab_tui.cli import run
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.terminal.driver import RemoteDriver
from bpelab_tui.widgets.rows import Rows

method = {method}

def failing(*arguments):
    if os.path.exists("fail"):
        raise {error}
    return method(*arguments)

{method} = failing
run()
"""


def output_after_failure(method, error):
    script = FAILING.format(method=method, error=error)
    with Terminal([sys.executable, "-c", script]) as terminal:
        terminal.until("Pairs")
        terminal.type(RIGHT, "merge 1")
        open("fail", "w").close()
        terminal.send("z2")
        assert (terminal.exit_status(), terminal.is_restored) == (1, True)
        after = terminal.received.rpartition(b"?1049l")[2].decode()
    return re.sub(r"\x1b\[[?<>0-9;]*[a-zA-Z]|\x1b\].*?\a", "", after).strip()


@pytest.mark.parametrize(
    "method",
    [
        "WorkbenchScreen.action_zoom",
        "Workbench.action_show",
        "Rows.render_line",
        "RemoteDriver.process_message",
    ],
)
def test_a_memory_shortage_ends_in_one_line_and_keeps_the_work(method):
    (line,) = output_after_failure(method, "MemoryError").splitlines()
    assert line.startswith("bpelab: out of memory")
    assert StateFolder().latest().workspace.active.cursor == 1


def test_any_other_error_keeps_its_traceback():
    output = output_after_failure("WorkbenchScreen.action_zoom", "KeyError")
    assert "Traceback" in output and "KeyError" in output


def test_clicks_count_in_cells_while_the_terminal_reports_no_pixel_size():
    def mouse_mode():
        return re.findall(rb"\?10(?:06|16)[hl]", terminal.received)[-1]

    with Terminal([BPELAB]) as terminal:
        inspect = terminal.place_of("3 Inspect")
        terminal.type(f"\x1b[?2048;2$y\x1b[48;24;80;0;0t{click(*inspect)}", "format")
        assert mouse_mode() == b"?1006h"
        terminal.type("M", "Select text")
        terminal.type("M", "works here again")
        assert mouse_mode() == b"?1006h"
        terminal.type("\x1b[48;24;80;480;800t", lambda: mouse_mode() == b"?1016h")
        x, y = terminal.place_of("1 Learn")
        terminal.type(click(10 * x + 5, 20 * y + 10), "Pairs")
