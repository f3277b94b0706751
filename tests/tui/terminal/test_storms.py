"""Seeded storms of input, each sent in one write, on every screen and in every dialog.

BPELAB_STORM_SEEDS=10-50 runs other and more seeds.
"""

import os
import random
import sys

import pytest

from tests.conftest import C, put
from tests.tui.terminal.emulator import (
    CTRL_C,
    CTRL_L,
    CTRL_P,
    ENTER,
    LEFT,
    RIGHT,
    WHOLE_ESC,
    Terminal,
    click,
    mouse,
    paste,
)

pytestmark = pytest.mark.terminal
SEEDS = range(*map(int, os.environ.get("BPELAB_STORM_SEEDS", "0-1").split("-")))

# The command, except that a storm can neither quit it nor suspend it before its end.
UNQUITTABLE = """
import os
os.environ["TEXTUAL_FPS"] = "200"
from bpelab_tui.app import Workbench
from bpelab_tui.cli import run
Workbench.action_quit = Workbench.action_suspend_process = lambda app: None
run()
"""
# No slash, dot or tilde: whatever a storm types as a path stays in the test's folder.
LETTERS = "1234 +-?[]0789abcdefghijklmnopqrstuvwxyzMSTU非é"
UP, DOWN, TAB = "\x1b[A", "\x1b[B", "\t"
MOVES = [
    UP,
    DOWN,
    LEFT,
    RIGHT,
    TAB,
    "\x7f",
    *(f"\x1b[{end}" for end in ("Z", "H", "F", "5~", "6~")),
]
MOVES += ["\x1b[1;2C", "\x1b[1;2D"]
PASTES = [
    "low",
    "12",
    "a b\nc d",
    "[red]x",
    "हिन्दी 👩\u200d💻",
    "\u0301",
    "\u202e\x07\t",
    "x" * 2100,
]
SIZES = [(80, 24), (140, 40), (61, 17), (40, 12), (9, 4), (1, 1)]
CALM = "§§§"

# Where a storm starts: the keys that lead there, and a text that shows it.
PLACES = {
    "learn": ("1", "Pairs"),
    "tune": ("2", "threshold"),
    "inspect": ("3", "f filter"),
    "find": ("3/", "find "),
    "test box": ("wsome", "some"),
    "open": ("o", "Esc cancel"),
    "export": ("e", "Esc cancel"),
    "settings": ("1s", "Esc cancel"),
    "filter": ("3f", "Filter the merges"),
    "help": ("?", "Esc close"),
    "palette": (CTRL_P, "Search for an action"),
    "lesson": (f"{CTRL_P}lesson{ENTER}", "Compressing a string"),
    "confirm": (f"Staken{ENTER}", "n no"),
    "loading": (f"opipe{ENTER}", "Opening"),
}
OPENINGS = [
    {"text": "the cat sat on the mat\nthe dog sat\n" * 9},
    {"codes": C, "en": "cat cats the dog\n" * 3, "zh": "非洲 统一 非洲\n"},
    {"a": C, "b": "e </w>\nt h\n", "text": "the cat sat"},
]


def gesture(rng):
    """One key, paste or use of the mouse. Some clicks fall outside the screen."""
    x, y = rng.randrange(84), rng.randrange(26)
    to_x, to_y = rng.randrange(84), rng.randrange(26)
    letter = rng.choice(LETTERS)
    release = mouse(0, to_x, to_y, is_press=False)
    weights = {
        letter: 10,
        rng.choice(MOVES): 10,
        ENTER: 3,
        WHOLE_ESC: 2,
        rng.choice([CTRL_P, CTRL_L, "\x1b[I", "\x1b[O"]): 1,  # the last two are focus in and out
        paste(rng.choice(PASTES)): 1,
        click(x, y): 5,
        click(x, y) * 2: 2,
        mouse(rng.choice([64, 65]), x, y) * 3: 2,
        mouse(0, x, y) + mouse(32, to_x, y) + mouse(32, to_x, to_y) + release: 1,
        mouse(0, x, y % 4) + letter + mouse(32, to_x, to_y) + release: 1,
        mouse(rng.randrange(3), x, y, is_press=rng.random() < 0.5): 1,
    }
    return rng.choices(list(weights), list(weights.values()))[0]


def storm(rng, length):
    return "".join(gesture(rng) for _ in range(length))


def wait_for_the_end(terminal):
    """Close whatever is open and type a marker, which shows once all before it has acted."""

    def is_calm():
        if not terminal.process.isalive():
            terminal.idle(0.2)
            pytest.fail(terminal.received.split(b"?1049l")[-1].decode(), pytrace=False)
        if CALM not in terminal.text:
            terminal.send(f"{WHOLE_ESC * 4}w{CALM}")  # again, since a dialog may open late
            terminal.idle(0.3)
        return CALM in terminal.text

    terminal.until(is_calm, timeout=120)


@pytest.fixture
def silent_pipe():
    """A file named `pipe` whose reading never ends."""
    os.mkfifo("pipe")
    descriptor = os.open("pipe", os.O_RDWR)
    yield
    os.close(descriptor)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("place", PLACES)
def test_a_storm_crashes_nothing_and_ctrl_c_ends_the_next(place, seed, silent_pipe):
    rng = random.Random(f"{place} {seed}")
    files = [put(*file) for file in rng.choice(OPENINGS).items()]
    put("taken", "")
    with Terminal([sys.executable, "-c", UNQUITTABLE, *files]) as terminal:
        terminal.until("q quit")
        terminal.type(*PLACES[place])
        terminal.send(storm(rng, 120))
        for size in [*rng.choices(SIZES, k=3), SIZES[0]]:
            terminal.idle(0.05)
            terminal.resize(*size)
        wait_for_the_end(terminal)

        # A thousand gestures take seconds, so the save behind them happens only if Ctrl+C waits.
        terminal.send(f"{storm(rng, 1000)}{WHOLE_ESC * 4}Sreached{ENTER}{LEFT * 50}{CTRL_C}")
        status = terminal.exit_status()
        assert status == 0, terminal.received.split(b"?1049l")[-1].decode()
        assert terminal.is_restored
    assert not os.path.exists("reached")
