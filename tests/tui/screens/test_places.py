"""A resumed workspace shows the very screens that were left."""

import random
from dataclasses import replace
from pathlib import Path

import pytest

from bpelab.analysis.queries import Query
from bpelab.storage.workspace_file import WorkspaceWriter
from bpelab.workspace.places import ComparePlace, InspectPlace, ListPlace, PanesPlace, Stop
from tests.conftest import C, put
from tests.tui.screens.pilot import using
from tests.tui.screens.small_tokenizers import lowercasing, ranks
from tests.tui.textual_private import exception_of

LETTERS = "abcdefgh"
PAIRS = [f"{left} {right}" for left in LETTERS for right in LETTERS]
CODES = "\n".join(["#version: 0.2", *PAIRS, *(f"{pair[::2]} a</w>" for pair in PAIRS), ""])
TEXT = "".join(f"{pair[::2]}a {pair[::-2]}{pair[::2]} the cat\n" for pair in PAIRS)
# A gesture is some keys, with commas between them. None leaves a prompt or a form open.
ANYWHERE = "down down pagedown pagedown end up tab tab shift+tab enter z slash,a,enter w,b,a,escape"
GESTURES = {
    "1": f"{ANYWHERE} left left r v plus minus",
    "2": f"{ANYWHERE} right right s left v u d p a right_square_bracket",
    "3": f"{ANYWHERE} s v b enter,down,enter g,7,enter right escape",
    "4": f"{ANYWHERE} m right s v d right_square_bracket f x escape",
}


def opened(kind, size=(80, 24)):
    if kind == "ids":
        files = ranks(), lowercasing(), put("en", TEXT), put("zh", "非洲")
        return using(*files, pattern="gpt2", size=size)
    files = put("codes", CODES), put("other", C), put("en", TEXT), put("de", "aba dada")
    return using(*files, size=size)


def seen(user):
    """The screen's text and the widget in use."""
    return user.text, user.app.focused.id


async def walk(user, screen, rng, steps):
    await user.press(screen)
    for gesture in rng.choices(GESTURES[screen].split(), k=steps):
        user.burst(gesture.split(","))
        await user.settle()
    user.app.clear_notifications()
    await user.settle()


@pytest.mark.parametrize(
    ("opening", "size", "seed"), [("codes", (80, 24), 0), ("ids", (140, 40), 1)]
)
async def test_after_random_keys_each_screen_comes_back_as_it_was(opening, size, seed):
    rng = random.Random(seed)
    async with opened(opening, size) as user:
        for screen in GESTURES:
            await walk(user, screen, rng, 10)
        left = {}
        for screen in reversed(GESTURES):  # a later screen can change what an earlier one shows
            await user.press(screen)
            left[screen] = seen(user)
    async with using(resume=True, size=size) as user:
        for screen in GESTURES:
            await user.press(screen)
            assert seen(user)[0] == left[screen][0]
            assert seen(user)[1] == left[screen][1]


async def test_walking_back_restores_the_search_even_after_resuming():
    async with using(put("codes", CODES)) as user:
        await user.press("slash")
        await user.type("a</w>")
        await user.press("pagedown", "down", "down", "up")
        searched = user.pane("#table")
        await user.press("enter", "down", "enter")
        assert "Merges · 128 " in user.text
    async with using(resume=True) as user:
        assert "b goes back" in user.text
        await user.press("b")
        assert user.pane("#table") == searched and "Merges · 64 of 128" in searched
        assert "b goes back" not in user.text


@pytest.mark.parametrize("opening", ["codes", "ids"])
async def test_a_place_that_no_longer_fits_is_brought_within_bounds(opening):
    async with opened(opening) as user:
        workspace = user.workspace
    names = ["table", "tokens", "detail", "summary", "trace", "grid", "words", "shared", "gone"]
    panes = PanesPlace("gone", lists=tuple(ListPlace(name, 10**30, 10**20) for name in names))
    odd = Query("/(", script="Elvish", finding="gone", order="frequency")
    trail = Stop(True, 10**9, odd, 7), Stop(False, 10**9, odd), Stop(False, 10**9, top=10**9)
    place = replace(
        workspace.place,
        screen="inspect",
        inspect=InspectPlace(Query(), True, Query(), 10**9, True, trail, panes),
        compare=ComparePlace(
            hidden=("gone",), first_language=9, column=9, row=99, line=10**9, panes=panes
        ),
    )
    Path("saved").write_text(WorkspaceWriter().render(workspace.with_place(place)))
    put("en", "a")
    async with using("saved") as user:
        rows = user.app.focused
        assert rows.index == rows.count - 1 > 0
        await user.press("up", "b", "b", "b", "escape", "4", "enter", "s", "up")
        assert "tokenisers" in user.text and exception_of(user.app) is None
