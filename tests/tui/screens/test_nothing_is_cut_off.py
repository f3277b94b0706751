"""Learn and Tune at 80x24, with counts of eight digits and several languages."""

import random
import threading

from bpelab.training.balance import Balance
from bpelab_tui.screens.tune.model import TuneModel
from tests.conftest import C, put
from tests.tui.screens.pilot import using

NAMES = ["english", "deutsch", "kiswahili", "tamil", "nihongo"]


def word_list(name, words=60):
    rng = random.Random(name)
    spelled = {"".join(rng.choices("abcdef", k=rng.randint(2, 4))) for _ in range(words)}
    return put(name, "".join(f"{word} {rng.randrange(10**5, 10**6)}\n" for word in sorted(spelled)))


def assert_whole(user, *panes):
    """These panes neither scroll nor shorten anything, and no border's text is shortened."""
    for pane in panes:
        assert not {"…", "┃"} & set(user.pane(pane)), user.text
    for row in user.text.split("\n")[1:]:
        assert "╭" not in row or "…" not in row, user.text
        assert "╰" not in row or "…" not in row.replace("+ … =", ""), user.text


async def test_learn_shows_eight_digit_counts_and_every_language():
    async with using(*map(word_list, NAMES), dict_input=True, symbols=12) as user:
        await user.press(*["plus"] * 7)
        await user.until("done")
        await user.press("g")
        await user.type("3")
        await user.press("down", "enter")
        assert "your choice" in user.pane("#merges")
        assert_whole(user, "#languages", "#merges")
        assert "…" not in "".join(user.rows("#pairs") + user.rows("#corpus"))
        assert [row.split()[0] for row in user.rows("#languages")] == NAMES


async def test_the_note_on_a_language_that_cannot_catch_up_leaves_the_legend():
    files = put("short", "abab abab\n"), put("long", "c d e f g h i j cd cd\n")
    held_out = [("held-out", str(file)) for file in files]
    async with using(*files, *held_out, balance=Balance(parity=True)) as user:
        await user.press(*["plus"] * 7)
        await user.until("! has too many words to catch up")
        assert "× shortest · merges · ◂ next" in user.pane("#languages")
        assert_whole(user, "#languages")


async def test_tune_shows_every_label_beside_eight_digit_counts_and_every_language():
    held_out = ("held-out", str(put("dev", "abc fed xyz\n")))
    async with using(*map(word_list, NAMES), held_out, dict_input=True, symbols=12) as user:
        await user.press(*["plus"] * 7)
        await user.until("done")
        await user.press("2", "right", "escape")
        assert [row.split()[0] for row in user.rows("#languages")[1:]] == [*NAMES, "shared"]
        assert_whole(user, "#languages")
        await user.press("d")
        assert len(user.rows("#effect")[2].split()[1]) == len("12,345,678")
        assert_whole(user, "#effect")


async def test_line_lengths_are_in_view_and_their_limit_is_offered_after_resuming():
    files = put("codes", C), put("text", "low lowest\nlow\n"), ("held-out", str(put("dev", "slow")))
    async with using(*files) as user:
        await user.press("escape", "l")
        await user.type("5")
        await user.until("over 5: 50.00% (was 50.00%)")
        assert_whole(user, "#effect")
    async with using(resume=True) as user:
        await user.press("l")
        assert user.app.screen.prompt.field.value == "5"


async def test_arrows_before_the_first_figures_count(monkeypatch):
    may_answer = threading.Event()
    state = TuneModel.state
    monkeypatch.setattr(TuneModel, "state", lambda *given: may_answer.wait(60) and state(*given))
    async with using() as user:
        await user.press("g")
        await user.type("10")
        user.burst(["2", "right", "right", "right", "left", "s", "left"])
        await user.until(lambda: user.app.screen.holds_keys)
        may_answer.set()
        await user.settle()
        assert (user.workspace.language.threshold, user.workspace.active.cursor) == (2, 9)
