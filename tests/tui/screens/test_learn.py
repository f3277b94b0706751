import os
from pathlib import Path

import pytest

from bpelab import Convention
from bpelab_tui.screens.learn.screen import LearnScreen
from tests.conftest import C, put
from tests.engine.test_textbook import FREQUENCIES, MERGES
from tests.tui.screens.pilot import using


async def test_the_textbook_example(each_kernel):
    async with using() as user:
        assert "merge 0 · paused" in user.text
        assert "s t: 3 + 4 + 1 = 8" in user.pane("#pairs")
        await user.press("right", "right")
        assert user.rows("#corpus")[:3] == ["4 l o w est", "2 l o w", "3 h i g h est"]
        assert [row[:5] for row in user.rows("#pairs")[:2]] == ["o w 6", "l o 6"]
        assert "subwords 15 · tokens 47 · 3.92 per word" in user.text
        await user.press(*["plus"] * 7, "space")
        assert user.rows("#merges") == [
            f"{rank} {merge} → {merge.replace(' ', '')} {count}"
            for rank, (merge, count) in enumerate(zip(MERGES, FREQUENCIES, strict=True), 1)
        ]
        assert user.rows("#test") == [
            "best",
            "b e [s t] merge 1 s t → st seen 8×",
            "b [e st] merge 2 e st → est seen 7×",
            "b est merge 10 b e comes too late: merge 2 was first",
            "b@@ est restores to best",
        ]
        assert "no pair has frequency >= 2" in user.text


async def test_the_selected_pair_is_marked_where_it_stands():
    async with using() as user:
        await user.press("down", "down")
        corpus = user.app.screen.corpus
        marked = [
            "".join(s.text for s in corpus.render_line(y) if s.style.reverse) for y in range(3)
        ]
        assert marked == ["o w", "o w", ""]


async def test_the_test_word_follows_the_cursor_by_step_number_and_row():
    async with using() as user:
        await user.press("g")
        await user.type("9")
        await user.press("w")
        await user.type("slow best")
        assert user.rows("#test")[1].startswith("s@@ low b@@ est restores to slow best")
        await user.press("tab", "home", "enter")
        assert user.rows("#test")[1].startswith("s@@ l@@ o@@ w b@@ e@@ st")
        await user.press("left", "left")
        assert (user.workspace.active.cursor, len(user.workspace.active.codes)) == (0, 9)


async def test_a_chosen_merge_is_marked_and_what_it_replaced_comes_back():
    async with using() as user:
        await user.press("right", "right", "left", "slash")
        await user.type("b e")
        await user.press("enter", "right")
        assert user.rows("#merges") == ["1 s t → st 8", "2*b e → be 2", "3 e st → est 7"]
        await user.press("u")
        assert user.rows("#merges") == ["1 s t → st 8", "2 e st → est 7"]
        await user.press("U")
        assert user.workspace.active.chosen == {1}


async def test_the_running_text_and_the_subword_vocabulary():
    async with using(size=(140, 40)) as user:
        await user.press("right", "r", "v")
        assert user.rows("#corpus")[-1].startswith("st·a·r l·o·w")
        assert (user.rows("#merges")[0], user.rows("#merges")[-1]) == (
            "1 a letter",
            "14 st merge 1",
        )


async def test_settings_cut_the_table_and_change_the_convention():
    async with using() as user:
        await user.press(*["plus"] * 7, "space", "s", "down")
        await user.type("x")
        assert "not a whole number" in user.text
        await user.press("backspace")
        await user.type("6")
        assert len(user.workspace.active.codes) == 4
        await user.press("s", "down", "down", "right", "enter", "right")
        assert user.workspace.active.codes.convention is Convention.ATTACHED
        assert user.rows("#merges") == ["1 s t</w> → st</w> 7"]


async def test_a_corpus_starts_learning_and_exports_the_reference_codes(shared, each_kernel):
    async with using(shared / "snmt/corpus.en", symbols=1000) as user:
        await user.until("merge 1,000 · done")
        put("corpus.en.1000.codes", "old")
        await user.press("e", "enter", "n")
        assert Path("corpus.en.1000.codes").read_text() == "old"
        await user.press("enter", "y")  # the form is still there
        assert Path("corpus.en.1000.codes").read_bytes() == (shared / "snmt/bpe.ref").read_bytes()


async def test_opening_typed_words_a_sample_and_a_file_without_leaving():
    async with using() as user:
        await user.press("o", *["down"] * 4)
        await user.type("ab ab")
        assert user.rows("#corpus") == ["2 a b</w>"] and "merge 0 · paused" in user.text
        await user.press("o", "down", "down", "down", "left", "left", "enter")
        await user.until("turkish ·")
        await user.press("o")
        await user.type(put("codes", C))
        assert "subword-nmt 0.2" in user.text


@pytest.mark.parametrize(
    ("content", "reason"), [(None, "no such file"), (b"", "empty"), (bytes(range(256)), "binary")]
)
async def test_a_bad_file_gets_one_message_and_the_work_stays(content, reason):
    async with using() as user:
        await user.press("right", "o")
        await user.type("file" if content is None else put("file", content))
        assert reason in user.pane("#note")
        assert "merge 1 · paused" in user.text


async def test_a_slow_opening_shows_progress_and_can_be_cancelled():
    os.mkfifo("pipe")
    async with using() as user:
        await user.pilot.press("o", *"pipe", "enter")
        await user.until("Esc cancel")
        await user.until("Opening")
        await user.press("escape")
        assert "▸file" in user.text
        await user.press("escape")
        assert user.workspace.title == "textbook" and isinstance(user.app.screen, LearnScreen)
    os.close(os.open("pipe", os.O_WRONLY))


async def test_markup_and_escapes_are_text_in_every_pane():
    text = "[/] [UNK] \x1b[2J\u202e " * 3
    async with using(
        put("[b]\x1b[1m", text), size=(140, 40), convention=Convention.TEXTBOOK
    ) as user:
        await user.press(*["plus"] * 7)
        await user.until("done")
        await user.press("w")
        await user.type("[/] [UNK]")
        assert {"3 [/]", "3 [UNK]", "3 \\x1b[2J\\u202e"} == set(user.rows("#corpus"))
        for keys in (["left"], ["r", "v"], ["2"], ["t", "3", "enter"], ["3"], ["e"]):
            await user.press(*keys)
            assert "[b]\\x1b[1m" in user.text and "[/]" in user.text
            assert user.text.replace("\n", "").isprintable()


async def test_the_help_and_the_palette_list_every_action_and_reach_the_lesson():
    async with using(size=(100, 90)) as user:
        titles = [key.title for key in user.app.screen.all_keys]
        await user.press("question_mark")
        assert all(title[:40] in user.text for title in titles)
        await user.press("escape", "ctrl+p")
        assert [title for title in titles if title not in user.text] == [
            "Search every action in the palette; also ≡"
        ]
        await user.type("lesson", None)
        await user.until(lambda: "Lesson:" in user.text and "Help" not in user.text)
        await user.press("enter")
        await user.until("YZdY")
        assert "ZbZdZb" in user.text
        await user.type("xyxy", None)
        assert "Z = xy" in user.text


async def test_a_small_terminal_shows_one_pane_at_a_time_and_follows_a_resize():
    async with using(size=(40, 12)) as user:
        assert "Pairs" in user.text and "Merges" not in user.text
        await user.press("right", "tab")
        assert "s t → st" in user.text and "Pairs" not in user.text
        await user.pilot.resize_terminal(80, 24)
        await user.until("Pairs")
        await user.press("z")
        assert "Merges" in user.text and "Pairs" not in user.text


async def test_the_mouse_reaches_rows_hints_and_tabs():
    async with using() as user:
        await user.pilot.click("#pairs", offset=(4, 3), times=2)
        await user.settle()
        assert user.workspace.active.codes.merges == (("o", "w"),)
        await user.pilot.click("#hints", offset=(17, 0))
        await user.until("merge 2")
        await user.pilot.click("#header", offset=(22, 0))
        await user.until("Summary")
