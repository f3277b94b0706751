"""The installed command on a pseudo-terminal."""

import base64
import gzip
import os
import re
import shutil
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

from bpelab.errors import warnings_to
from bpelab.storage.state_folder import StateFolder
from bpelab.workbench.samples import sample_path
from tests.conftest import BPELAB, C, put
from tests.tui.terminal.emulator import ENTER, RIGHT, Terminal

pytestmark = pytest.mark.terminal
AUSTEN = [BPELAB, "--sample", "austen"]


def saved():
    return (StateFolder().latest() or [None])[0]


@pytest.mark.parametrize(
    ("ending", "status"), [("q", 0), ("\x03", 0), (signal.SIGTERM, 143), (signal.SIGHUP, 129)]
)
def test_every_ending_saves_and_restores_the_terminal(ending, status):
    with Terminal([BPELAB]) as terminal:
        terminal.until("merge 0")
        terminal.type(RIGHT * 2, "b@@ est")
        terminal.send(ending) if isinstance(ending, str) else terminal.process.kill(ending)
        assert terminal.exit_status() == status
        assert terminal.is_restored
        assert termios.tcgetattr(terminal.process.child_fd)[3] & termios.ECHO
    assert saved().active.cursor == 2


def test_a_crash_restores_the_terminal_and_keeps_the_work():
    put(
        "site/sitecustomize.py",
        "from bpelab_tui.screens.learn.screen import LearnScreen\ndel LearnScreen.copied",
    )
    with Terminal([BPELAB], PYTHONPATH=os.path.abspath("site")) as terminal:
        terminal.until("merge 0")
        terminal.type(RIGHT, "merge 1")
        terminal.send("y")
        assert (terminal.exit_status(), terminal.is_restored, saved().active.cursor) == (1, True, 1)


def test_a_file_that_fails_late_gets_one_line_in_the_shell():
    with Terminal([BPELAB, put("text", b"fine words\n" * 9000 + b"caf\xe9\n")]) as terminal:
        assert (terminal.exit_status(), terminal.is_restored) == (1, True)
        assert re.search(rb"bpelab: \S*text, line 9001: [^\n]*\n$", terminal.received)


def test_keys_in_one_burst_act_in_order_across_prompts_dialogs_and_screens():
    with Terminal([BPELAB]) as terminal:
        terminal.until("Pairs")
        terminal.type("s4\rwslow\rg9\r", "s@@ low")
        terminal.type("2t3\r3/ow\r", "2 of 4")
        terminal.type("2", "Split at 3")


def test_ctrl_z_suspends_and_fg_comes_back():
    with Terminal(["bash", "--norc", "-i"], PS1="ready> ") as terminal:
        terminal.type(f"{BPELAB}\r", "merge 0")
        terminal.send("\x1a")
        terminal.until(lambda: b"Stopped" in terminal.received)
        assert terminal.is_restored
        terminal.type("clear; fg\r", lambda: not terminal.is_restored and "Pairs" in terminal.text)
        terminal.type(RIGHT, "merge 1")


def stays_silent(terminal):
    """Whether nothing arrives for longer than two blinks of a cursor."""
    before = len(terminal.received)
    terminal.idle(1.2)
    return len(terminal.received) == before


def test_an_idle_screen_sends_nothing_even_with_an_input_open():
    with Terminal([BPELAB]) as terminal:
        terminal.until("Pairs")
        for keys, text in (("w", "best"), ("\r\x10", "Search for an action")):
            terminal.type(keys, text)
            terminal.until(lambda: stays_silent(terminal))


def test_a_terminal_that_stops_reading_stops_neither_learning_nor_saving_nor_an_export():
    with Terminal([*AUSTEN, "-s", "3000"], size=(200, 60)) as terminal:
        terminal.until("done")
        # Saving lags a moment, so the finished state must be on disk before it is left.
        terminal.until(lambda: saved() and saved().active.cursor == 3000)
        terminal.type("g0\r", lambda: saved().active.cursor == 0 and "pace" in terminal.text)
        terminal.send("\x0c" * 40 + "- ")  # from here on, nothing is read

        def happens(condition):
            deadline = time.monotonic() + 60
            while not condition() and time.monotonic() < deadline:
                terminal.send("\x0c")
                time.sleep(0.1)
            return condition()

        assert happens(lambda: saved().active.cursor == 3000 and not saved().is_learning)
        terminal.send("e")
        assert happens(lambda: terminal.send(ENTER) or os.path.exists("austen.3000.codes"))


# Runs bpelab, and kills it just before or just after it puts merge 21's workspace in place.
KILLED_WHILE_SAVING = """
import os, re, signal, sys
from bpelab_tui.cli import run

moment, replace = sys.argv.pop(1), os.replace

def replace_or_die(source, target):
    with open(source, "rb") as file:
        is_fatal = re.search(rb'"cursor": ?21', file.read())
    if not (is_fatal and moment == "before"):
        replace(source, target)
    if is_fatal:
        os.kill(os.getpid(), signal.SIGKILL)

os.replace = replace_or_die
run()
"""


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_kill_in_the_middle_of_saving_leaves_the_old_workspace_or_the_new(moment):
    with Terminal([*AUSTEN, "-s", "50"]) as terminal:
        terminal.until("done")
        terminal.type("g20\r", lambda: saved() and saved().active.cursor == 20)
        terminal.send("q")
        terminal.exit_status()
    with Terminal([sys.executable, "-c", KILLED_WHILE_SAVING, moment, "--resume"]) as terminal:
        terminal.until("merge 20")
        terminal.send(RIGHT)
        terminal.exit_status()
        assert terminal.process.signalstatus == signal.SIGKILL
    complaints = []
    with warnings_to(complaints.append):
        assert saved().active.cursor == {"before": 20, "after": 21}[moment]
    assert complaints == []


def test_a_piped_corpus_is_learned_and_can_be_resumed(cli):
    put("corpus.gz", gzip.compress(" ".join(f"w{n}" for n in range(25_000)).encode()))
    with Terminal(["sh", "-c", f"zcat corpus.gz | {BPELAB} -s 50 -"]) as terminal:
        terminal.until("merge 50 · done")
        terminal.type("r", "first lines")
        terminal.send("q")
        assert terminal.exit_status() == 0
    assert "stdin: corpus, 25,000 words" in cli("--resume").out


@pytest.mark.parametrize(
    ("flags", "environment", "forbidden"),
    [
        (["--ascii"], {}, rb"[\x80-\xff]"),
        ([], {"LANG": "C", "LC_CTYPE": ""}, rb"[\x80-\xff]"),
        ([], {"NO_COLOR": "1"}, rb"\x1b\[[\d;]*\b(3|4|9|10)\d\b[\d;]*m"),
        ([], {"TERM": "screen", "COLORTERM": ""}, rb"[34]8;[25];"),
        (["--no-mouse"], {}, rb"\?100[0236]h"),
    ],
)
def test_plain_terminals_get_nothing_they_cannot_show(flags, environment, forbidden):
    with Terminal([BPELAB, *flags], **environment) as terminal:
        terminal.until("Pairs")
        for keys, text in (
            ("g10\r", "merge 10"),
            ("2", "by threshold"),
            ("3", "format"),
            ("?", "Esc close"),
        ):
            terminal.type(keys, text)
        assert not re.search(forbidden, terminal.received)


def test_wide_and_combining_characters_leave_the_borders_in_line_through_resizes():
    with Terminal(
        [BPELAB, put("text", "非洲 こんにちは e\u0301te\u0301 😀👍🏽 ❤\ufe0f हिन्दी\n" * 2)]
    ) as terminal:
        terminal.until("こ")
        for width, height in ((80, 24), (140, 40), (61, 17)):
            terminal.resize(width, height)

            def is_aligned(width=width):
                rows = [terminal.screen.buffer[y] for y in range(2, 8)]
                borders = {tuple(x for x in range(width) if row[x].data == "│") for row in rows}
                return (
                    len(borders) == 1
                    and len(found := borders.pop()) == 6
                    and found[-1] == width - 1
                )

            terminal.until(is_aligned)
        terminal.resize(40, 12)
        terminal.until(lambda: "Corpus" not in terminal.text and "q quit" in terminal.text)


def clipboard_of(terminal):
    copies = re.findall(rb"\x1b\]52;\w*;([\w+/=]+)", terminal.received)
    return copies and base64.b64decode(copies[-1]).decode()


@pytest.mark.parametrize("inside", ["", "tmux", "screen"])
def test_y_reaches_the_outer_terminals_clipboard(inside, tmp_path_factory):
    if inside and not shutil.which(inside):
        pytest.skip(f"{inside} is not installed")
    folder = tmp_path_factory.mktemp("mux")
    folder.chmod(0o700)
    tmux = ["tmux", "-u", "-f", "/dev/null", "-S", str(folder / "s")]
    wrapper = {
        "": [],
        "tmux": [*tmux, "new-session"],
        "screen": ["screen", "-U", "-c", "/dev/null"],
    }
    command = [*wrapper[inside], BPELAB, put("codes", C), put("vocab", "cat 3\ndog 60\n")]
    with Terminal(command, answers=not inside, SCREENDIR=str(folder)) as terminal:
        try:
            terminal.until("Split, filter off")
            terminal.type(RIGHT * 4, "c@@ a@@ t")
            terminal.type("y", lambda: clipboard_of(terminal))
            assert (
                clipboard_of(terminal)
                == "bpelab apply-bpe -c codes --vocabulary vocab --vocabulary-threshold 4"
            )
        finally:
            terminal.send("q")
            terminal.exit_status()
            if inside == "tmux":
                subprocess.run([*tmux, "kill-server"], capture_output=True)


def test_a_long_command_shows_a_bar_with_a_rate_on_a_terminal():
    feed = f"for n in 1 2 3 4 5 6 7 8; do cat {sample_path('english')}; sleep 0.2; done"
    with Terminal(["sh", "-c", f"({feed}) | {BPELAB} get-vocab -o vocab"]) as terminal:
        terminal.until("MB/s")
        assert terminal.exit_status() == 0
    assert Path("vocab").read_text().startswith("the ")
