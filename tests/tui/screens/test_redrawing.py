"""The work that is saved on each key changes nothing that is drawn."""

import random

from textual.geometry import Region

from tests.tui.screens.pilot import using
from tests.tui.textual_private import redrawn_rows


async def test_a_partial_frame_is_the_one_that_textual_would_draw():
    rng = random.Random(0)

    def region():
        x, y = rng.randrange(80), rng.randrange(24)
        return Region(x, y, rng.randint(1, 80 - x), rng.randint(1, min(5, 24 - y)))

    async with using() as user:
        for key in ("right", "2", "3", "o"):
            await user.press(key)
            for _ in range(25):
                regions = [region() for _ in range(rng.randint(1, 4))]
                ours = redrawn_rows(user.app, regions)
                assert ours and ours == redrawn_rows(user.app, regions, is_textuals_own=True)


async def test_a_field_follows_the_cursor_through_a_text_that_is_longer_than_it():
    async with using() as user:
        await user.press("S")
        await user.type("start" + "-" * 200, None)
        await user.press("e", "n", "d")
        assert "-end" in user.pane("PathField") and "start" not in user.pane("PathField")
        await user.press("home")
        assert "start" in user.pane("PathField")
        await user.press("end", "ctrl+u", "x", "y")
        assert user.pane("PathField").strip() == "xy"
