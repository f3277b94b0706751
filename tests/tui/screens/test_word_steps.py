"""The test word's merges, one to a row."""

import random
import re

from bpelab.codes import Codes, Convention, inherit_ranks, ranks_of
from bpelab.support.display import text_width
from bpelab.tokenizer import Tokenizer
from bpelab_tui.screens.trace_rows import trace_steps, traces_of
from bpelab_tui.screens.word_steps import Join, WordSteps, lay_out
from tests.conftest import put
from tests.toy_tokenizers import BYTES
from tests.tui.screens.pilot import using


def table(*merges, counts=()):
    pairs = tuple(tuple(merge.split()) for merge in merges)
    return Tokenizer.of(Codes(pairs, Convention.TEXTBOOK, counts))


def rows_of(text, tokenizer, width, **options):
    traces = traces_of(text, tokenizer, len(tokenizer.codes))
    steps = trace_steps(traces, tokenizer, width, **options)
    return ["".join(text for text, _ in row.line).rstrip() for row in steps.rows]


def test_a_narrower_box_says_less_and_keeps_the_columns():
    codes = table("s t", "e st", "b e", counts=(12, 7, 2))
    assert rows_of("best", codes, 70, is_balanced=False) == [
        " b  e [s  t]  merge 1  s t → st    seen 12×",
        " b [e  st]    merge 2  e st → est  seen  7×",
        " b  est       merge 3  b e comes too late: merge 2 was first",
        " b@@ est  restores to best",
    ]
    assert rows_of("best", codes, 31)[:3] == [
        " b  e [s  t]  1  s t   count 12",
        " b [e  st]    2  e st  count  7",
        " b  est       3  b e: too late",
    ]
    assert rows_of("best", codes, 12)[:3] == [" b e[s t] 1", " b[e st]  2", " b est"]


def test_each_place_where_a_pair_joins_is_marked_and_wide_letters_line_up():
    assert rows_of("非非非非非x", table("非 非", "非 x"), 24, restores=False)[:3] == [
        "[非 非][非 非]非 x  1",
        " 非非   非非 [非 x] 2",
        " 非非   非非  非x",
    ]


def test_at_any_width_a_row_fits_and_has_its_whole_number_and_its_pair():
    rng = random.Random(0)
    for _ in range(40):
        start = symbols = rng.choices("ab非", k=rng.randint(2, 30))
        joins = []
        while len(symbols) > 1 and len(joins) < 6:
            at = rng.randrange(len(symbols) - 1)
            pair = symbols[at], symbols[at + 1]
            symbols = [*symbols[:at], "".join(pair), *symbols[at + 2 :]]
            joins.append(Join(12_344 + len(joins), pair, symbols, 12_345_678))
        for width in range(30, 120, 7):
            steps = lay_out([WordSteps(start, joins)], [], lambda text: [(text, "")], width)
            for join, row in zip(joins, steps.rows, strict=False):
                text = "".join(text for text, _ in row.line)
                assert text_width(text) <= width and f" {join.rank + 1:,}" in text
                assert tuple(re.search(r"\[(.*)]", text)[1].split()) == join.pair


async def test_the_merge_table_follows_the_box_and_enter_goes_to_the_merge():
    async with using() as user:
        await user.press("g")
        await user.type("10")
        merges = user.app.screen.merges
        await user.press("w")
        await user.type("low")
        assert merges.index == 3  # l ow
        await user.press("tab", "tab", "home")
        assert merges.index == 2  # o w
        await user.press("enter")
        assert user.workspace.active.cursor == 3


async def test_a_long_word_gets_a_higher_box_and_its_result_stays_in_view():
    async with using(size=(140, 40)) as user:
        await user.press("g")
        await user.type("10")
        await user.press("w")
        await user.type("highest")
        assert len(user.rows("#test")) == len(user.pane("#test").split("\n")) - 2 == 8
        await user.pilot.resize_terminal(80, 20)
        await user.settle()
        assert user.rows("#test")[-1] == "highest restores to highest"


async def test_tune_names_a_pruned_tokenisers_merges_by_their_ids():
    async with using(put("t.json", BYTES), put("text", "a cat\n"), size=(140, 40)) as user:
        await user.press("w")
        await user.type(" cat")
        assert user.rows("#test")[1] == "␣cat looked up whole"
        await user.press("w")
        await user.type(" cats")
        ids = user.workspace.tokenizer.pipeline.ids
        *_, last, result = user.rows("#test")
        assert f"id {ids['Ġcat']} " in last and result == "␣cat│s 2 tokens"


async def test_each_language_has_its_own_test_word_on_learn():
    async with using(put("en", "lower low\n"), put("de", "tiefer tief\n")) as user:
        assert user.rows("#test")[0] == "lower"
        await user.press("right_square_bracket")
        assert "Test word · de" in user.text and user.rows("#test")[0] == "tiefer"
        await user.press("w")
        await user.type("x" * 90 + "yz")
        await user.press("left_square_bracket")
        assert user.rows("#test")[0] == "lower"
        await user.press("right_square_bracket", "w", "end")
        await user.type("end", None)
        assert user.rows("#test")[0].endswith("xyzend")


async def test_a_few_words_on_a_large_terminal_leave_room_for_a_guide():
    async with using(size=(140, 40)) as user:
        assert "w types one." in user.text
        await user.press("z")
        assert "w types one." not in user.text


def test_ranks_are_inherited_only_from_the_start_of_the_same_table():
    first, other = table("a b", "b c").codes, table("b c", "a b", "c d").codes
    longer = table("a b", "b c", "a b", "c d").codes
    ranks_of(first)
    inherit_ranks(longer, first)
    inherit_ranks(other, first)
    assert ranks_of(first) == {("a", "b"): 0, ("b", "c"): 1}
    assert ranks_of(longer) == {("a", "b"): 0, ("b", "c"): 1, ("c", "d"): 3}
    assert ranks_of(other) == {("b", "c"): 0, ("a", "b"): 1, ("c", "d"): 2}


def test_every_merge_that_comes_too_late_stands_above_the_result():
    assert rows_of("abcd", table("b c", "a b", "c d"), 70)[-3:] == [
        " a  bc    d   merge 2  a b comes too late: merge 1 was first",
        "              merge 3  c d comes too late: merge 1 was first",
        " a@@ bc@@ d  restores to abcd",
    ]
