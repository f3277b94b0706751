"""The mouse does what the keys do: every hint, button and row of Help is clicked."""

import asyncio
import re

import pytest
from textual.events import MouseDown, MouseUp

from bpelab_tui.app import Workbench
from bpelab_tui.keys import Key
from bpelab_tui.widgets.hints import hint_line
from tests.conftest import BPELAB, C, put
from tests.toy_tokenizers import BYTES
from tests.tui.screens.pilot import using
from tests.tui.terminal.emulator import Terminal, click

WIDE = (200, 30)  # so that no hint is left out
KEY_NAMES = {
    "←": "left",
    "→": "right",
    "[": "left_square_bracket",
    "]": "right_square_bracket",
    "/": "slash",
    "?": "question_mark",
    "Ctrl+P": "ctrl+p",
    "Enter": "enter",
    "Esc": "escape",
}


def click_at(user, x, y):
    for kind in (MouseDown, MouseUp):
        user.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))


async def click_on(user, text, row=None):
    """Click on the first cell of a text, in the last row that has it unless one is named."""
    lines = user.text.split("\n")
    if row is None:
        row = max(y for y, line in enumerate(lines) if text in line)
    click_at(user, lines[row].index(text), row)
    await user.settle()


@pytest.fixture
def actions(monkeypatch):
    """While `is_on`, the actions that keys and clicks ask for are listed and not run."""

    class Actions(list):
        is_on = False

    asked = Actions()
    run_action = Workbench.run_action

    async def record(app, action, *rest, **named):
        if not asked.is_on:
            return await run_action(app, action, *rest, **named)
        asked.append(action.removeprefix("app."))
        return True

    monkeypatch.setattr(Workbench, "run_action", record)
    return asked


@pytest.mark.parametrize("has_ids", [False, True], ids=["codes", "ids"])
async def test_a_click_on_each_hint_of_each_screen_runs_what_its_key_runs(actions, has_ids):
    tokenizer = put("bytes.json", BYTES) if has_ids else put("codes", C)
    async with using(tokenizer, put("text", "a cat sat\n"), size=WIDE) as user:
        for screen in "1234":
            actions.is_on = False
            await user.press(screen)
            actions.is_on = True
            row = WIDE[1] - 1
            footer = re.sub(r" +\S+ kernels", "", user.text.split("\n")[row])
            hints = list(re.finditer(r"(\[ \]|\S+) (\S+( \S+)*)", footer))
            assert len(hints) == sum(bool(key.hint) for key in user.app.screen.all_keys)
            for hint in hints:
                if hint[1] in ("←→", "[ ]"):  # the label goes forwards
                    first, last = hint[1][0], hint[1][-1]
                    places = {hint.start(): first, hint.end(1) - 1: last, hint.end() - 1: last}
                else:
                    places = {hint.start(): hint[1], hint.end() - 1: hint[1]}
                for x, key in places.items():
                    actions.clear()
                    click_at(user, x, row)
                    if key == "Enter":  # which is the pane's own, as the next test shows
                        actions.append("view('words')")
                    else:
                        user.burst([KEY_NAMES.get(key, key)])
                    async with asyncio.timeout(30):
                        while len(actions) < 2:
                            await asyncio.sleep(0.001)
                    assert actions == [actions[0]] * 2, (screen, hint[0])


async def test_a_click_on_compares_enter_shows_what_the_key_shows():
    async with using(put("codes", C), put("text", "a cat sat\n")) as user:
        await user.press("4")
        before = user.text
        await click_on(user, "Enter words")
        clicked = user.workspace.place.compare.view
        assert user.text != before
        await user.press("d", "escape")
        user.app.screen.go_to(user.app.screen.panes()[0])
        await user.press("enter")
        assert user.workspace.place.compare.view == clicked == "words"


async def test_a_row_of_help_or_of_the_palette_runs_its_action():
    async with using() as user:
        await click_on(user, "? help")
        await click_on(user, "Byte-pair encoding starts")
        assert "Esc close" in user.text
        await click_on(user, "Make one merge")
        assert user.workspace.active.cursor == 1 and "Esc close" not in user.text
        await click_on(user, "≡", row=0)
        await click_on(user, "Take one merge back")
        assert user.workspace.active.cursor == 0
        await user.press("ctrl+p")
        await user.type("no such action")
        assert "No action matches." in user.text
        await user.press("ctrl+u")
        await user.type("help")
        assert "Byte-pair encoding starts" in user.text


async def test_the_arrows_of_a_choice_turn_it_either_way_and_a_label_goes_to_its_row():
    async with using() as user:
        await user.press("o")
        await click_on(user, "‹ whatever it holds")
        assert "‹ held-out text ›" in user.text
        await click_on(user, "›", row=user.text[: user.text.index("read it as")].count("\n"))
        assert "‹ whatever it holds ›" in user.text
        await click_on(user, "or type words")
        await user.type("hop hop", None)
        await click_on(user, "Enter ok")
        assert "Corpus · 1 word " in user.text


async def test_the_prompt_is_answered_or_left_by_a_click():
    async with using() as user:
        for number, button in (("2", "Enter ok"), ("5", "Esc leave")):
            await user.press("g", number)
            await click_on(user, button)
            assert user.workspace.active.cursor == 2 and "q quit" in user.text


def test_a_hint_is_shown_whole_or_not_at_all():
    keys = [Key(hint[0], hint[0], hint, "", hint) for hint in ("step", "undo", "help", "quit")]
    lines = {"".join(text for text, _ in hint_line(keys, width)) for width in range(40)}
    assert lines == {
        "",
        " h help",
        " h help  q quit",
        " s step  h help  q quit",
        " s step  u undo  h help  q quit",
    }


@pytest.mark.terminal
def test_the_workbench_is_driven_by_the_mouse_alone():
    with Terminal([BPELAB]) as terminal:
        terminal.until("merge 0")
        for target, result in [
            ("→ step", "merge 1"),
            ("←→", "merge 0"),
            ("≡", "Search for an action"),
            ("Make one merge", "merge 1"),
            ("s setup", "u brings them back"),
            ("‹ subword-nmt", "byte fallback"),
            ("Esc cancel", lambda: "Learning settings" not in terminal.text),
            ("? help", "Esc close"),
            ("Take one merge back", "merge 0"),
        ]:
            terminal.type(click(*terminal.place_of(target)), result)
        terminal.send(click(*terminal.place_of("q quit")))
        assert terminal.exit_status() == 0


async def test_the_hints_under_the_merges_undo_and_redo():
    async with using(size=WIDE) as user:
        await user.press("down", "enter")
        await click_on(user, "u undoes")
        assert not user.workspace.active.chosen
        await click_on(user, "U redoes")
        assert user.workspace.active.chosen == {0}


async def test_the_hint_under_tunes_list_shows_the_next_one():
    async with using(size=WIDE) as user:
        await user.press("right", "2")
        before = user.workspace.place.tune.listing
        await click_on(user, "u: next list")
        assert user.workspace.place.tune.listing != before
