"""Keys that are typed ahead of a dialog reach the dialog, and never the screen behind it."""

import sys
from pathlib import Path

import pytest

from bpelab.storage.state_folder import StateFolder
from tests.conftest import BPELAB
from tests.tui.terminal.emulator import ENTER, LEFT, RIGHT, Terminal

pytestmark = pytest.mark.terminal

# Runs bpelab as on a busy machine: a slice of learning is one merge, and the first takes seconds.
SLOW_ENGINE = """
import time
from bpelab.training.stepper import Stepper
from bpelab_tui.cli import run

learn = Stepper._learn

def slow_learn(stepper, limit):
    time.sleep(0 if stepper.cursor else 2)
    learn(stepper, 1)

Stepper._learn = slow_learn
run()
"""

# Here the key `e` itself takes seconds, as when its modules come from a slow disk.
SLOW_KEY = """
import time
from bpelab_tui.app import Workbench
from bpelab_tui.cli import run

export = Workbench.action_export

def slow_export(app):
    time.sleep(1.5)
    export(app)

Workbench.action_export = slow_export
run()
"""

# And here the search for a size does.
SLOW_SEARCH = """
import time
from bpelab.analysis.joint import JointTuner
from bpelab_tui.cli import run

search = JointTuner.merges_for

def slow_search(*arguments):
    time.sleep(1.5)
    return search(*arguments)

JointTuner.merges_for = slow_search
run()
"""

COMMANDS = {
    "quick": [BPELAB],
    "slow engine": [sys.executable, "-c", SLOW_ENGINE],
    "slow key": [sys.executable, "-c", SLOW_KEY],
}


@pytest.mark.parametrize("machine", COMMANDS)
@pytest.mark.parametrize("move", [f"g5{ENTER}", " "], ids=["seek", "play"])
def test_enter_after_e_exports_and_merges_nothing(machine, move):
    with Terminal(COMMANDS[machine]) as terminal:
        terminal.until("▸s t")
        terminal.type(f"j{move}e{ENTER}", "Exported")
        terminal.send("q")
        assert terminal.exit_status() == 0
    active = StateFolder().latest().workspace.active
    lines = Path(active.exported.codes_path).read_text().splitlines()
    merges = [tuple(line.split()) for line in lines if not line.startswith("#")]
    assert merges == list(active.codes.merges) and not active.chosen
    assert move == " " or len(merges) == 5


def test_a_run_of_arrows_keeps_its_order_and_ends_before_the_next_key():
    with Terminal([BPELAB]) as terminal:
        terminal.until("▸s t")
        # At merge 0, going back does nothing, so any other order ends elsewhere.
        terminal.type(f"{LEFT * 9}{RIGHT * 7}{LEFT * 3}e{ENTER}", "Exported 4 merges")


def test_a_pin_that_is_typed_ahead_of_a_search_pins_its_result():
    with Terminal([sys.executable, "-c", SLOW_SEARCH, "--sample", "english"]) as terminal:
        terminal.until("Pairs")
        terminal.type(f"g200{ENTER}", "merge 200 ")
        terminal.type(f"2sn100{ENTER}p", "pinned")
        terminal.send("q")
        assert terminal.exit_status() == 0
    workspace = StateFolder().latest()[0]
    assert workspace.pins == [workspace.setting] and workspace.active.cursor < 200
