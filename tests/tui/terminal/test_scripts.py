"""Text in many scripts shows in a real tmux as it does under `cat`, with the borders in line."""

import ctypes
import ctypes.util
import locale
import platform
import re
import shutil
import subprocess
import time
import unicodedata
from contextlib import suppress

import pytest
import regex

from bpelab.support.display import char_width, cut_to_width, text_width, visible, visible_symbol
from tests.conftest import BPELAB, put
from tests.tui.terminal.emulator import LEFT_TO_RIGHT_MARK

pytestmark = pytest.mark.terminal
LANGUAGES = ["arb", "deu", "eng", "hin", "jpn", "kor", "rus", "swa", "tam", "tha", "tur", "zho"]
MIXED = "हिन्दी भाषा தமிழ் மொழி বাংলা ภาษาที่นี่ 非洲 한국어 cafe\u0301 عَرَبِيّ"
WIDTH, HEIGHT = 180, 44
PATIENCE_SECONDS = 60
FRIBIDI = ctypes.util.find_library("fribidi")


@pytest.fixture
def wcswidth():
    """glibc's measure of a text, which tmux lays it out by."""
    if platform.libc_ver()[0] != "glibc":
        pytest.skip("the C library is not glibc")
    before = locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
    library = ctypes.CDLL(None)
    yield lambda text: library.wcswidth(ctypes.c_wchar_p(text), ctypes.c_size_t(len(text)))
    locale.setlocale(locale.LC_CTYPE, before)


class Tmux:
    """A tmux server of the test's own."""

    def __init__(self, socket):
        self._command = ["tmux", "-u", "-f", "/dev/null", "-S", str(socket)]

    def run(self, *arguments):
        command = [*self._command, *map(str, arguments)]
        return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout

    def start(self, name, *command):
        self.run("new-session", "-d", "-s", name, "-x", WIDTH, "-y", HEIGHT, *command)

    def rows(self, name):
        return self.run("capture-pane", "-p", "-t", name).splitlines()

    def until(self, name, condition):
        """Return a session's rows, without marks of direction, once they meet a condition."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition(
            rows := [row.replace(LEFT_TO_RIGHT_MARK, "") for row in self.rows(name)]
        ):
            assert time.monotonic() < deadline, "\n".join(rows)
            time.sleep(0.05)
        return rows


@pytest.fixture
def tmux(tmp_path_factory):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    server = Tmux(tmp_path_factory.mktemp("tmux") / "socket")
    yield server
    with suppress(subprocess.CalledProcessError):
        server.run("kill-server")


def check_against_cat(words, tmux, wcswidth):
    put("text", " ".join(words) + "\n")
    put("list", "\n".join([*words, "THE END"]))
    tmux.start("cat", "cat", "list", "-")
    expected = tmux.until("cat", lambda rows: "THE END" in rows)[: len(words)]

    def shows(rows, wanted, part):
        """Whether `part` of the screen holds the wanted words, and every border is in line."""
        panes = [row for row in rows if row.startswith(("│", "╭", "╰"))]
        inner = [row.split("│") for row in panes if row.count("│") == 6]
        return (
            {wcswidth(row) for row in panes} == {WIDTH}
            and len({tuple(map(wcswidth, parts)) for parts in inner}) == 1
            and set(wanted) <= set(part(rows).split())
        )

    def corpus_pane(rows):
        return " ".join(row.split("│")[1] for row in rows if row.count("│") == 6)

    def field(rows):
        top = next(y for y, row in enumerate(rows) if row.startswith("╭─ Test"))
        return rows[top + 1].strip("│")

    # With no word-end marker and no least frequency, learning ends with each word one symbol.
    tmux.start("app", BPELAB, "--corpus", "text", "--textbook", "--min-frequency", 1)
    tmux.until("app", lambda rows: any("Pairs" in row for row in rows))
    tmux.run("send-keys", "-t", "app", "g", "9999", "Enter")
    word_list = corpus_pane(tmux.until("app", lambda rows: shows(rows, expected, corpus_pane)))
    assert len(re.findall(r"(?<!\S)1 ", word_list)) == len(words)

    tmux.run("send-keys", "-t", "app", "r")
    tmux.until(
        "app",
        lambda rows: shows(rows, expected, corpus_pane) and corpus_pane(rows).split() == expected,
    )

    # Then the cursor goes through the field, and so comes to rest on bases and on marks.
    tmux.run("send-keys", "-t", "app", "w")
    tmux.run("send-keys", "-t", "app", "-l", "--", " ".join(words[:6]))
    for key in ("End", "Home", *["Right"] * 5):
        tmux.run("send-keys", "-t", "app", key)
        tmux.until("app", lambda rows: shows(rows, expected[:6], field))


def test_marks_and_wide_letters_show_as_under_cat(tmux, wcswidth):
    check_against_cat(MIXED.split(), tmux, wcswidth)


@pytest.mark.parametrize("language", LANGUAGES)
def test_news_text_shows_as_under_cat(language, shared, tmux, wcswidth):
    text = (shared / "ntrex" / f"{language}.txt").read_text("utf-8")[:2000]
    # Scripts without spaces are cut into short runs. Invisible characters show as escapes.
    runs = [run for word in text.split() for run in regex.findall(r"\X{1,8}", word)]
    words = [run for run in dict.fromkeys(runs) if visible(run) == run and not run.isdigit()]
    check_against_cat(words[:24], tmux, wcswidth)


def stays_in_place(row):
    """Whether FriBidi, which reorders as terminals do, moves nothing but right-to-left letters."""
    places = (ctypes.c_int * len(row))()
    direction = ctypes.c_uint(0x40)  # that of the row's first letter
    arguments = ctypes.c_wchar_p(row), len(row), ctypes.byref(direction), None, None, places, None
    assert ctypes.CDLL(FRIBIDI).fribidi_log2vis(*arguments)
    return all(
        places[place] == place or unicodedata.bidirectional(char) in ("R", "AL", "AN", "NSM")
        for place, char in enumerate(row)
    )


def test_a_terminal_that_reorders_turns_each_symbol_round_in_its_own_cells(tmux):
    put("text", "السلام عَلَيْكُم السلام ١٢٣ ٤٥ שלום שלום עולם ב2024 עולם\n")
    tmux.start("app", BPELAB, "--corpus", "text")
    tmux.until("app", lambda rows: any("Pairs" in row for row in rows))
    tmux.run("send-keys", "-t", "app", "g", "5", "Enter")
    for key, sign in (("", "merge 5 ·"), ("r", "Text"), ("2", "Effect"), ("3", "Summary")):
        tmux.run("send-keys", "-t", "app", key)
        bare = tmux.until(
            "app", lambda rows, sign=sign: all(t in "".join(rows) for t in (sign, "ل"))
        )
        rows = tmux.rows("app")
        assert not regex.search(r"[א-תء-ي]\p{M}*+[^א-תء-ي\u200e]", "\n".join(rows))
        if FRIBIDI:
            assert all(map(stays_in_place, rows))
            assert not all(map(stays_in_place, bare))


def test_a_mark_with_no_letter_before_it_gets_a_dotted_circle():
    texts = ["ि", "कि", "␣ि", "\u200dि", "\udce0\u064e", "िं"]
    assert list(map(visible_symbol, texts)) == [
        "◌ि",
        "कि",
        "␣◌ि",
        "\\u200d◌ि",
        "\\xe0◌\u064e",
        "◌िं",
    ]


def test_every_letter_and_mark_is_as_wide_as_glibc_says(wcswidth):
    known = [
        char
        for char in map(chr, range(0x10000))
        if unicodedata.category(char)[0] in "LM" and visible(char) == char and wcswidth(char) >= 0
    ]
    assert len(known) > 49_000
    assert [char for char in known if char_width(char) != wcswidth(char)] == []


def test_a_cut_keeps_marks_with_their_base_and_splits_no_wide_letter():
    assert text_width("हिन्दी") == 5
    assert [cut_to_width("e\u0301非x", width) for width in range(5)] == [
        "",
        "e\u0301",
        "e\u0301",
        "e\u0301非",
        "e\u0301非x",
    ]
