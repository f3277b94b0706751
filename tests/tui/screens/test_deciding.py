"""Tune with several languages: the table, the budget, the pins and the plots."""

import random
import re
from pathlib import Path

import pytest

from bpelab.workbench.samples import sample_path
from bpelab_tui.widgets.braille import braille_line
from bpelab_tui.wording.scales import Scale
from tests.conftest import C, put
from tests.engine.analysis.test_joint import expected_rows
from tests.oracles import reference_learn
from tests.tui.screens.pilot import using
from tests.tui.screens.test_what_is_handed_over import enter

ENGLISH, CHINESE = (
    Path(sample_path(name)).read_text().splitlines(keepends=True) for name in ("english", "chinese")
)
TEXTS = ["".join(ENGLISH[:55]), "".join(CHINESE[:55]), "".join(ENGLISH[:8]).upper()]
DEVS = ["".join(ENGLISH[55:]), "".join(CHINESE[55:]), "".join(ENGLISH[8:14]).upper()]
CODES = reference_learn("".join(TEXTS), 300)
NAMES = ["en", "zh", "caps"]


@pytest.fixture
def job():
    devs = [("held-out", put(f"dev.{name}", dev)) for name, dev in zip(NAMES, DEVS, strict=True)]
    return put("codes", CODES), *map(put, NAMES, TEXTS), *devs


def cells(row):
    return (
        f"{row['types']:,} {row['tokens_per_word']:.3f} {row['held_out_tokens_per_word']:.3f} "
        f"{row['unknown_tokens']:.2%}"
    )


def table_by_subword_nmt(merges, thresholds):
    rows = expected_rows(CODES, TEXTS, DEVS, merges, thresholds)
    labels = [f"{name} {t or 'off'}" for name, t in zip(NAMES, thresholds, strict=True)]
    return [f"{label} {cells(row)}" for label, row in zip([*labels, "shared"], rows, strict=True)]


def table_on_screen(user):
    return [row.rstrip("!") for row in user.rows("#languages")[1:]]


def thresholds(user):
    return user.workspace.setting.thresholds


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_three_languages_are_whole_in_one_table_that_opens_with_the_filter_off(job, size):
    async with using(*job, size=size) as user:
        assert table_on_screen(user) == table_by_subword_nmt(300, (None, None, None))
        await user.press("a", "right", "right", "right", "right_square_bracket", "right")
        await user.press("down", "left", "left", "left")
        await enter(user, "g", 220)
        assert table_on_screen(user) == table_by_subword_nmt(220, (3, 4, None))
        assert "No dev set" not in user.text


async def test_fifty_languages_scroll_and_the_shared_size_stays_in_view():
    names = [put(f"l{number:02}", f"cat dog w{number}") for number in range(50)]
    async with using(put("codes", C), *names) as user:
        assert "No dev set: expect worse figures on new text" in user.text
        await user.press("pagedown", "pagedown")
        language = user.workspace.place.language
        assert (
            language > 4
            and f"▸l{language:02}" in user.text
            and "l00 " not in user.pane("#languages")
        )
        assert "17 shared types" in user.text
        await user.press("end", "right")
        assert set(thresholds(user)) == {1} and "▸shared" in user.text


async def test_a_filter_that_raises_the_unknown_rate_is_warned_of():
    files = put("codes", C), put("en", "cat cat dog"), put("de", "dog")
    async with using(*files, ("held-out", put("dev", "cat dogs"))) as user:
        assert "raises" not in user.text and "No dev set for de" in user.text
        await user.press("right")
        assert "raises the unknown rate of en from 75.00% to 80.00%" in user.text
        assert user.rows("#languages")[1].endswith("80.00%!")


async def test_a_shared_budget_is_met_exactly_and_the_thresholds_stay(job):
    async with using(*job) as user:
        await enter(user, "t", 2)
        await enter(user, "n", 400)
        merges = user.workspace.active.cursor
        assert table_on_screen(user) == table_by_subword_nmt(merges, (2, None, None))
        assert "400 of 400 shared types" in user.text
        await enter(user, "g", 300)
        assert "over the budget" in user.text
        await user.press("a")
        await enter(user, "N", 400)
        found = thresholds(user)[0]
        sizes = [
            expected_rows(CODES, TEXTS, DEVS, 300, (t,) * 3)[-1]["types"]
            for t in (found - 1, found)
        ]
        assert sizes[0] > 400 >= sizes[1] and set(thresholds(user)) == {found}
        await enter(user, "n", 9000)
        assert "All the merges give only" in user.messages


async def test_pins_stand_in_a_table_and_a_key_goes_back_to_each(job):
    async with using(*job) as user:
        await user.press("p", "right", "right")
        await enter(user, "g", 100)
        await user.press("p", "right")
        assert user.rows("#pins")[1:] == [
            f"{label} {cells(expected_rows(CODES, TEXTS, DEVS, merges, each)[-1])}"
            for label, merges, each in (
                ("1 300 off", 300, (None, None, None)),
                ("2 100 2/off/off", 100, (2, None, None)),
                ("now 101 2/off/off", 101, (2, None, None)),
            )
        ]
        first, second = user.workspace.pins
        for pin in (second, first, second):
            await user.press("b")
            assert user.workspace.setting == pin
        await user.press("p")
        assert user.workspace.pins == [first]


async def test_the_details_are_a_key_away_on_a_small_terminal_and_in_view_on_a_large_one(job):
    details = ("Effect on en", "Split at 1", "Test word")
    async with using(*job) as user:
        await user.press("right")
        assert not any(title in user.text for title in details)
        await user.press("d")
        assert all(title in user.text for title in details)
        await user.press("d")
        assert "The last 300 merges saved" in user.text and "VOLT: " in user.text
        await user.pilot.resize_terminal(140, 40)
        await user.until("unknown held-out tokens")
        assert all(title in user.text for title in (*details, "Languages", "VOLT: "))


async def test_a_click_or_a_drag_on_a_plot_moves_the_setting(job):
    async with using(*job) as user:
        for slider, tick, expected in (("threshold", "10", 10), ("merges", "200", 200)):
            await user.until(f"by {slider}")
            axis = user.pane("#plot-1").split("\n")[-2]
            column = re.search(rf"─{tick}\b", axis).start() + 1 + len(tick) // 2
            await user.pilot.mouse_down("#plot-1", offset=(axis.index("└") + 1, 2))
            await user.settle()
            assert not (
                thresholds(user)[0] if slider == "threshold" else user.workspace.active.cursor
            )
            await user.pilot.hover("#plot-1", offset=(column, 2))
            await user.pilot.mouse_up("#plot-1", offset=(column, 2))
            await user.settle()
            value = thresholds(user)[0] if slider == "threshold" else user.workspace.active.cursor
            assert value == pytest.approx(expected, rel=0.12)
            await user.press("s")


async def test_a_language_that_cannot_be_tuned_is_left_out_by_name():
    vocabularies = put("v1", "cat 3\ndo@@ 2\n"), put("v2", "ca@@\nt\n")
    async with using(put("codes", C), *vocabularies) as user:
        assert "No figures for v2" in user.text
        await user.press("right_square_bracket")
        assert "has no counts" in user.text


async def test_with_nothing_learned_it_offers_to_learn():
    async with using() as user:
        await user.press("2")
        assert "Nothing is learned yet. Press space" in user.text
        await user.press("space")
        await user.until("Effect")
        assert len(user.workspace.active.codes) == 10


async def test_space_never_extends_merges_that_came_from_a_file(job):
    async with using(*job) as user:
        await user.press("space")
        assert len(user.workspace.active.codes) == 300


@pytest.mark.parametrize("seed", range(10))
def test_an_axis_holds_its_data_and_its_ticks_fall_on_rows(seed):
    rng = random.Random(seed)
    for rows in range(2, 14):
        low = rng.choice([0, rng.random(), rng.randrange(10**6)])
        high = low + rng.choice([0, rng.random() / 1000, 3 * rng.random(), rng.randrange(10**5)])
        scale, ticks = Scale(low, high).on_rows(rows)
        assert scale.low <= low and high <= scale.high + 1e-9 and len(ticks) >= 2
        for place in (scale.place(tick) * (rows - 1) for tick in ticks):
            assert place == pytest.approx(round(place), abs=1e-3)


def test_round_ticks_and_a_line_in_braille():
    assert Scale(0, 12_000).ticks(4) == [0, 5000, 10_000]
    assert Scale(0, 200, is_log=True).ticks(5) == [0, 1, 10, 100]
    assert braille_line([(0, 1), (1, 1)], 3, 2) == {(0, 0): "⠠", (0, 1): "⠤", (0, 2): "⠤"}


async def test_the_list_of_pins_follows_the_setting_and_is_whole_at_its_narrowest(job):
    async with using(*job, size=(132, 36)) as user:
        for _ in range(9):
            await user.press("right", "p")
        assert any(row.startswith("9 300 9/off/off") for row in user.rows("#pins"))
        await user.press(*"b" * 8)
        assert re.search(r"▸1 +300 +1/off/off .*\d%", user.text)
