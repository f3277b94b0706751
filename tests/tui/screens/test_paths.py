"""Forms that take a path: completing it, the recent ones, and what a mistake leaves."""

import os
import threading
from pathlib import Path

import pytest

from bpelab_tui.widgets import path_field
from bpelab_tui.widgets.path_field import completions
from tests.conftest import C, put
from tests.tui.screens.pilot import using
from tests.tui.screens.test_buttons import click_on


@pytest.fixture
def texts():
    os.makedirs("my texts/inner")
    for name in ("train.de", "train.en", "中文.txt", "[b]*.txt", ".hidden"):
        put(f"my texts/{name}", "a cat sat\n")


def typed(user):
    return user.app.screen.query_one("PathField").value


@pytest.mark.parametrize(
    ("start", "names", "common"),
    [
        ("", ["[b]*.txt", "inner/", "train.de", "train.en", "中文.txt"], ""),
        ("t", ["train.de", "train.en"], "train."),
        ("i", ["inner/"], "inner/"),
        ("中", ["中文.txt"], "中文.txt"),
        ("[", ["[b]*.txt"], "[b]*.txt"),
        (".", [".hidden"], ".hidden"),
    ],
)
@pytest.mark.parametrize("folder", ["my texts/", "~/my texts/"])
def test_a_path_is_completed_as_it_was_spelled(texts, monkeypatch, folder, start, names, common):
    monkeypatch.setenv("HOME", os.getcwd())
    assert completions(folder + start) == ([folder + name for name in names], folder + common, "")


def test_what_cannot_be_listed_is_explained(texts):
    os.symlink("loop", "loop")
    assert completions("lo").paths == ["loop"]
    for text, remark in {
        "missing/": "no such file",
        "loop/": "too many levels",
        "my texts/train.en/": "not a directory",
        "my texts/inner/": "is empty",
        "my texts/z": "No name",
        "a\0/": "No path",
        "x" * 1000 + "/": "too long",
    }.items():
        found = completions(text)
        assert not found.paths and not found.common and remark in found.remark


def test_a_huge_folder_is_listed_in_part_and_never_completed_by_guess(texts, monkeypatch):
    monkeypatch.setattr(path_field, "_MOST_OFFERED", 1)
    assert completions("my texts/t")[:2] == (["my texts/train.de"], "my texts/train.")
    assert "1 more" in completions("my texts/t").remark
    monkeypatch.setattr(path_field, "_MOST_ENTRIES", 3)
    assert completions("my texts/t")[1:] == ("", "Only 3 names were looked at.")


async def test_keys_typed_ahead_complete_a_path_and_open_it(texts):
    async with using() as user:
        user.burst(["o", "m", "tab", "t", "right", "tab", "tab", "enter"])
        await user.until(lambda: user.workspace.title == "train.en")


async def test_a_folder_that_never_answers_does_not_stop_the_typing(texts, monkeypatch):
    answer = threading.Event()
    monkeypatch.setattr(path_field, "completions", lambda *_: answer.wait() and completions(""))
    monkeypatch.setattr(path_field, "_LONGEST_WAIT_SECONDS", 0)
    async with using() as user:
        await user.press("o", "m", "y", "tab")
        assert typed(user) == "my" and "▸read it as" in user.text
        answer.set()


async def test_files_of_earlier_runs_are_offered_first_and_a_click_picks_one(texts):
    async with using(put("codes", C)) as user:
        await user.press("o")
        await user.type("'my texts/中文.txt' ")  # as a terminal types a file that is dropped on it
        assert user.workspace.title == "中文.txt"
    async with using() as user:
        await user.press("o")
        await user.until("recent")
        rows = [row.split() for row in user.pane("#paths").split("\n")]
        assert rows[:2] == [["my", "texts/中文.txt", "recent"], ["codes", "recent"]]
        await user.press("pagedown", "pagedown")
        assert typed(user) == "codes"
        await click_on(user, "my texts/  ")
        await user.until("train.en")
        await click_on(user, "train.en")
        await click_on(user, "Enter ok")
        assert user.workspace.title == "train.en"


@pytest.mark.parametrize("adds", [False, True])
async def test_after_a_mistake_the_open_form_keeps_what_was_typed_and_says_why(adds):
    put("text", "café\n".encode("latin-1"))
    async with using() as user:
        await user.press("o", *(["up", "right", "down"] if adds else []))
        await user.type("tex t")
        assert typed(user) == "tex t" and "tex t: cannot read: no such file" in user.text
        await user.press("backspace", "backspace")
        assert "no such file" not in user.text
        await user.press("t", "enter")
        assert typed(user) == "text" and "UTF-8" in user.pane("#note")
        assert user.workspace.title == "textbook"
        await user.press("down", "down")
        await user.type("latin-1")
        assert len(user.app.screen_stack) == 1
        assert len(user.workspace.languages) == 1 + adds


@pytest.mark.parametrize("keys", [["e"], ["S"], ["4", "e"]])
async def test_an_outputs_form_completes_only_folders_and_outlasts_a_mistake(texts, keys):
    async with using(put("codes", C), put("my text", "a cat\n")) as user:
        await user.press(*keys)
        await user.type("missing/x")
        assert typed(user) == "missing/x" and "There is no folder" in user.text
        await user.press("ctrl+u", "m", "tab", "enter")
        assert typed(user) == "my texts/" and "not a folder" in user.text
        await user.press("t", "tab", "enter")
    assert Path("my texts/t").stat().st_size


async def test_declining_to_replace_a_saved_workspace_goes_back_to_its_name():
    put("workspace.bpelab", "mine")
    async with using() as user:
        await user.press("S", "enter")
        await user.until("Overwrite?")
        await user.press("n", "end", "2", "enter")
    assert Path("workspace.bpelab").read_text() == "mine" and Path("workspace.bpelab2").exists()


async def test_advice_on_an_encoding_names_the_forms_own_row():
    async with using(size=(140, 40)) as user:
        await user.press("o")
        await user.type(put("latin", "café au lait\n".encode("cp1252")))
        await user.until("cp1252")
        assert "--encoding" not in user.text and "set encoding to" in user.text


async def test_an_exports_form_stays_when_nothing_may_be_overwritten():
    async with using() as user:
        await user.press("right", "e", "enter", "e", "enter")
        await user.until("Overwrite?")
        await user.press("n")
        assert type(user.app.screen).__name__ == "ExportForm"
