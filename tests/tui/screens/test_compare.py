"""The Compare screen. The small tokenisers' counts are worked out by hand."""

import json
import os
import threading
from dataclasses import replace
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
from textual.events import Paste

from bpelab.analysis.compare.cutters import IdCutter
from bpelab.analysis.queries import MeasureName
from bpelab.codes import with_merges
from bpelab.formats.merge_list import render
from bpelab.schemes.trainers.byte_level import ByteLevelTrainer
from bpelab.storage import schema
from bpelab.words import WordCounts
from bpelab.workbench.samples import language_paths
from bpelab.workspace.open_tokenizer import OpenTokenizer, Training
from bpelab_tui.flows import rereading
from bpelab_tui.wording.measures import MEASURES
from tests.conftest import C, put
from tests.oracles import reference_apply, reference_vocabulary, tokens_of
from tests.toy_tokenizers import BYTES, PIECES
from tests.tui.screens.pilot import using
from tests.tui.screens.small_tokenizers import ranks

TOKENS = ("m", "m")  # the keys that lead to that measure


@pytest.fixture
def tokenizers():
    return put("bytes.json", BYTES), put("pieces.json", PIECES), put("codes", C)


@pytest.fixture
def files(tokenizers):
    return *tokenizers, put("one", "cat cat\nat\n"), put("two", "é ca\ndog dog\n")


def table(user):
    """The table's rows, without their bars."""
    return [" ".join(row.replace("━", "").replace("╸", "").split()) for row in user.rows("#grid")]


def tokens(user):
    """Each column's counts, by its name."""
    comparison = user.app.screen.table.comparison
    counts = ([tally and tally.tokens for tally in tallies] for tallies in comparison.tallies)
    return dict(zip(comparison.tokenizers, counts, strict=True))


def test_every_measure_can_be_shown_and_saved():
    saved = get_args(get_type_hints(schema.ComparePlace)["measure"])
    assert tuple(MEASURES) == get_args(MeasureName) == saved


async def test_tokenisers_with_a_corpus_open_on_their_table(files):
    async with using(*files) as user:
        assert table(user)[:2] == ["bytes.json pieces.json codes", "one 2.25 2.25 2.25"]
        await user.press(*TOKENS)
        assert table(user)[1:] == ["one 4 4 4", "two 9 9* 5*", "all 13 13* 9*"]
        await user.press("down", "right")
        assert "pieces.json drops or doesn't know 6 bytes of two" in user.pane("#grid")
        await user.press("m")
        assert table(user)[2:4] == ["two 2.25 2.25* 1.25*", "worst 2.25 2.25* 1.25*"]
        await user.press("f")
        assert table(user)[1:3] == ["two 1.00 1.00* 1.00*", "one 0.44 0.44 0.80"]
        await user.press("d")
        assert "pieces.json on two" in user.text and "unknown 22.22%" in " ".join(
            user.rows("#figures")
        )


async def test_the_chosen_line_and_a_typed_or_pasted_text_are_cut_by_each(files):
    async with using(*files) as user:
        assert "Line 1 of one" in user.text
        assert user.rows("#test")[0] == "bytes.json 3 │c│at│␣cat"
        await user.press("down", "right_square_bracket", "right_square_bracket")
        assert "Line 2 of two" in user.text and "codes 2 │dog" in user.rows("#test")[2]
        await user.press("left_square_bracket")
        assert "Line 1 of two" in user.text
        await user.press("w")
        await user.type("cat 2024")
        assert user.rows("#test")[1:] == [
            "bytes.json 5 │c│at│␣│202 │4",
            "pieces.json 3*│␣cat│␣│<unk>",
            "codes 5 │cat │2@@│0@@│2@@│4",
        ]
        user.app.post_message(Paste("[/]\r\x1b" + "a" * 3000))
        await user.until("its first 2,000 characters")
        assert r"│[" in user.text and r"\x1b" in user.text


async def test_keys_that_are_typed_ahead_act_on_what_the_earlier_ones_led_to(files):
    put("one", "a\nb\nc\nd\n")
    async with using(*files) as user:
        await user.press("3")
        user.burst(["4", "x", "x", "right_square_bracket", "right_square_bracket"])
        await user.until("Line 3 of one")
        assert list(tokens(user)) == ["codes"]


async def test_a_cell_leads_to_its_costly_words_and_a_word_to_its_cuts(files):
    async with using(*files) as user:
        await user.press("down", "enter")
        assert "Words that cost bytes.json most in two" in user.text
        assert user.rows("#words")[1:] == [
            "6 2 4 ␣│d│o│g 1 dog codes",
            r"2 1 3 é ␣│\xc3│\xa9 1 é codes",
        ]
        await user.press("slash")
        await user.type("é")
        assert len(user.rows("#words")) == 2
        await user.press("enter")
        assert user.workspace.place.test_text == "a é" and "Test text" in user.text


async def test_shared_tokens_are_counted_and_listed(files):
    async with using(*files) as user:
        await user.press("right", "s")
        assert "pieces.json: 10 ordinary tokens" in user.text
        counts = [row.split(" ━")[0] for row in user.rows("#shared")[:4]]
        assert counts == [
            "in bytes.json 9 90.00%",
            "in codes 4 40.00%",
            "in all 3 30.00%",
            "in no other 0 0%",
        ]
        await user.press("v")
        assert user.rows("#shared")[-1] == "a c t"
        await user.press("left", "x")
        assert list(tokens(user)) == ["pieces.json", "codes"]
        assert user.rows("#shared")[-1] == "a c t ca"
        await user.press("X")
        assert len(tokens(user)) == 3


async def test_keys_answer_while_a_cell_is_counted_and_half_a_table_is_not_exported(
    files, monkeypatch
):
    released, tally = threading.Event(), IdCutter.tally
    async with using(*files) as user:

        def stalled(cutter, text):
            if text.files[0].endswith("three"):
                released.wait(60)
            return tally(cutter, text)

        monkeypatch.setattr(IdCutter, "tally", stalled)
        put("three", "at\nat\n")
        await user.press("a")
        user.burst([*"three", "enter"])
        await user.until("counted 6 of 9")
        user.burst(TOKENS)
        await user.until(lambda: table(user)[1] == "one 4 4 4")
        assert table(user)[-1] == "all … … …"
        user.burst(["e", "enter"])
        await user.until("3 cells to count")
        released.set()
        await user.until(lambda: not user.app.screen_stack[-2].table.missing)
        await user.press("enter")
        await user.until(lambda: "Exported" in user.messages)
    assert "| three | 2 | 4 | 4 |" in " ".join(Path("comparison.md").read_text().split())


async def test_an_export_is_what_the_command_writes(files, cli):
    formats = {"t.md": "markdown", "t.csv": "csv", "t.tex": "latex", "t.json": "json"}
    async with using(*files) as user:
        for name in formats:
            await user.press("e")
            await user.type(name)
            await user.until(Path(name).exists)
    for name, format in formats.items():
        measure = () if format in ("csv", "json") else ("--measure", "bytes-per-token")
        written = cli("compare", "-c", *files[:3], "-i", *files[3:], "--to", format, *measure)
        assert Path(name).read_text() == written.out


async def test_an_export_replaces_no_input_and_asks_before_it_replaces_another_file(files):
    put("comparison.csv", "old")
    async with using(*files) as user:
        await user.press("e")
        await user.type("one")
        assert "this file is an input" in user.text
        await user.press("escape", "e", "down", "right", "down", "left", "enter")
        assert "Replace comparison.csv?" in user.text
        await user.press("y")
        await user.until(lambda: "Exported" in user.messages)
    assert "bytes.json,pieces.json,9,263,3,251" in Path("comparison.csv").read_text()


async def test_the_tune_setting_and_its_pin_are_columns_with_each_languages_filter():
    texts = {"en": "cat cat cat dog\n", "de": "cat dog dog dog dogs\n"}

    def filtered(text, threshold):
        vocabulary = reference_vocabulary(reference_apply(C, text))
        return tokens_of(reference_apply(C, text, vocabulary, threshold)).total()

    async with using(put("codes", C), *(put(*file) for file in texts.items())) as user:
        await user.press("4")
        assert tokens(user) == {"codes": [4, 7]}
        await user.press("2", "a", "t")
        await user.type("2")
        await user.press("4", "p", "2", "g")
        await user.type("2")
        await user.press("4")
        assert list(tokens(user)) == ["codes", "setting", "pin 1"]
        assert tokens(user)["pin 1"] == [filtered(text, 2) for text in texts.values()] == [6, 10]
        assert tokens(user)["setting"] == [6, 16]  # only `cat` is left, and de has too few
        await user.press("right")
        assert "setting: 2 merges, threshold 2" in user.pane("#grid")


async def test_a_pruned_tokeniser_stands_beside_its_file():
    async with using(put("bytes.json", BYTES), put("text", "a cat cat cat 2024\n")) as user:
        await user.press("t")
        await user.type("2")
        await user.press("4")
        assert tokens(user) == {"bytes.json": [7], "setting": [9]}  # `202` and `20` have gone


async def test_a_byte_level_table_from_learn_has_the_merges_in_force(tokenizers):
    blank = OpenTokenizer.to_train(Training(ByteLevelTrainer(), seed=WordCounts()))
    learned = replace(blank, codes=with_merges(blank.codes, (("l", "o"), ("lo", "w"))), cursor=2)
    async with using(*tokenizers[:2], put("text", "low low\n")) as user:
        for cursor, length in ((2, 3), (1, 5)):
            user.app.session.change(user.workspace.with_active(learned.with_cursor(cursor)))
            await user.settle()
            assert tokens(user) == {"pieces.json": [4], "learned here": [length]}


async def test_an_extended_tokeniser_stands_beside_the_one_that_it_extends():
    files = put("bytes.json", BYTES), put("text", "ox ox ox\n")
    async with using(*files, extends=True, symbols=1) as user:
        await user.until(lambda: user.workspace.active.base and not user.workspace.is_learning)
        await user.press("4")
        assert tokens(user) == {"bytes.json": [8], "bytes.json extended": [5]}


async def test_counting_stops_when_the_screen_is_left_and_goes_on_when_it_is_back(
    files, monkeypatch
):
    released, tally = threading.Event(), IdCutter.tally
    async with using(*files[:4]) as user:
        monkeypatch.setattr(IdCutter, "tally", lambda *cell: released.wait(60) and tally(*cell))
        screen = user.app.screen
        user.burst(["a", *"two", "enter"])
        await user.until("counted 3 of 6")
        user.burst(["3"])
        await user.until(lambda: user.app.screen is not screen)
        released.set()
        await user.settle()
        assert len(list(screen.table.uncounted())) == 3
        await user.press("4")
        assert tokens(user) == {"bytes.json": [4, 9], "pieces.json": [4, 9], "codes": [4, 5]}


async def test_the_parallel_sample_is_learned_and_compared_on_its_held_out_text(native):
    def lengths(codes, part):
        texts = (Path(path).read_text() for path in language_paths("parallel", part))
        return [tokens_of(reference_apply(codes, text)).total() for text in texts]

    async with using(("sample", "parallel"), symbols=300) as user:
        await user.press("4", "space")
        await user.until(lambda: user.workspace.active.cursor == 300)
        await user.settle()
        codes = render(user.workspace.active.codes)
        assert "held-out text" in user.text
        assert tokens(user) == {"learned here": lengths(codes, "dev")}
        assert user.app.screen.table.comparison.may_be_parallel
        await user.press("h")
        assert tokens(user) == {"learned here": lengths(codes, "train")}
        await user.press("d")
        assert "fitted to the open corpora" in user.text


async def test_a_corpus_without_running_text_is_read_by_its_words_and_says_so(tokenizers):
    corpora = ("counts", put("list", "cat 3\ndog 2\n")), put("cut", "c@@ at d@@ og\n")
    async with using(*tokenizers, *corpora, ("typed", "cat dog")) as user:
        await user.press(*TOKENS)
        assert table(user)[1:4] == ["list 11~ 7~ 5~", "cut 5~ 3~ 2~", "typed words 6 3* 2"]
        assert "list is a list of word counts, so each word is read as in" in user.pane("#grid")
        await user.press("m")
        assert "Relative costs need running text" in user.pane("#grid")


async def test_a_tokeniser_that_cannot_be_run_says_why_and_the_others_go_on(files):
    async with using(*files[:2], ranks(), *files[3:]) as user:
        await user.press("escape", *TOKENS, "right", "right")
        assert table(user)[1] == "one 4 4 !"
        assert [row.split(" │")[0] for row in user.rows("#test")] == [
            "bytes.json 3",
            "pieces.json 2",
        ]
        await user.press("enter")
        assert "can't be run" in user.pane("#words")
        await user.press("d")
        assert "pattern" in user.pane("#figures")


async def test_a_file_that_changes_is_counted_again(files, monkeypatch):
    monkeypatch.setattr(rereading, "POLL_SECONDS", 0.01)
    async with using(*files) as user:
        put("new", "cat\ncat\nat\n")  # the same words
        os.replace("new", "one")
        await user.until(lambda: tokens(user)["bytes.json"] == [5, 9])


async def test_columns_scroll_and_a_click_chooses_a_cell(files):
    copies = [put(f"a-long-name-{number}.json", BYTES) for number in range(5)]
    async with using(*copies, *files[3:]) as user:
        assert table(user)[0].endswith("a-long-n…e-3.json›")
        await user.press(*["right"] * 5)
        assert table(user)[0].startswith("‹a-long-n…e-1.json")
        await user.pilot.click("#grid", offset=(8, 3))
        await user.settle()
        place = user.workspace.place.compare
        assert (place.column, place.row) == (1, 1)


async def test_the_place_on_the_screen_comes_back(files):
    async with using(*files) as user:
        await user.press(*TOKENS, "x", "right", "down", "right_square_bracket", "s", "v", "S")
        await user.type("mine")
        left, shown = user.workspace, table(user)
    assert json.loads(Path("mine").read_text())["place"]["compare"]["hidden"] == ["bytes.json"]
    for opening in (using(resume=True), using("mine")):
        async with opening as user:
            assert (user.workspace.place, table(user)) == (left.place, shown)
            assert "codes: 16 ordinary tokens" in user.text


async def test_a_tokeniser_that_changes_on_disk_is_marked(files):
    async with using(*files, size=(140, 40)) as user:
        put("codes", "#version: 0.2\nc a\n")
        await user.press("right", "right")
        assert "codes has changed on disk" in user.text


async def test_long_names_and_eight_digit_counts_are_told_apart_and_whole_at_80x24():
    stem = "a-tokeniser-with-a-very-long-name-indeed-version"
    files = put(f"{stem}-1", C), put(f"{stem}-2", BYTES)
    async with using(*files, ("counts", put("words", "2024 12345678\ncat 1\n"))) as user:
        for keys in ((), ("enter",), ("d",)):
            await user.press(*keys)
            assert "… ─" not in user.text and "…│" not in user.text
            assert "on-1" in user.text and "on-2" in user.text
        assert "61,728,394" in user.text  # the bytes
        await user.press("shift+tab")
        assert user.rows("#words")[1].startswith("12,345,678 12,345,678 4 2@@│0@@│2@@│4")


async def test_a_large_terminal_leaves_out_the_panes_that_would_be_empty():
    async with using(put("codes", C), size=(140, 40)) as user:
        await user.press("4")
        assert "Test text" in user.text and "Not available" not in user.text
        await user.press("s")
        assert "shared tokens need two tokenisers" in user.text
