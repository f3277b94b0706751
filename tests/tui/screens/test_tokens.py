"""Inspect with a tokeniser that has ids. The expected ids are worked out by hand."""

import json
import threading
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from textual.events import Paste

from bpelab import BpeWarning
from bpelab.storage.workspace_file import WorkspaceWriter
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.opening import open_workspace
from bpelab.workbench.roles import Request
from bpelab_tui.app import Workbench
from tests.conftest import put
from tests.tui.screens.pilot import using
from tests.tui.screens.small_tokenizers import lowercasing, ranks

LARGE = (140, 40)


@pytest.fixture(autouse=True)
def lasting_toasts(monkeypatch):
    """Keep every toast, which on a slow machine could expire before a test reads it."""
    monkeypatch.setattr("bpelab_tui.terminal.app._CONFIRMATION_SECONDS", 3600)
    monkeypatch.setattr("bpelab_tui.terminal.app._PROBLEM_SECONDS", 3600)


@asynccontextmanager
async def with_ranks(*others, size=LARGE):
    async with using(ranks(), *others, size=size, pattern="llama3") as user:
        if user.workspace.place.screen != "inspect":
            await user.press("3")
        yield user


async def paste(user, text):
    user.app.post_message(Paste(text))
    await user.settle()


def listed(user):
    return [int(row.split()[0].strip("!")) for row in user.rows("#tokens")[1:]]


async def test_a_pasted_prompt_shows_its_tokens_and_each_opens_its_merges():
    async with with_ranks() as user:
        await paste(user, "2024 the\r\r\t中")
        assert user.workspace.place.test_text == "2024 the\n\n\t中"
        box = user.pane("#token-test")
        assert "7 tokens · 14 bytes" in box
        assert r"│202│4 │␣the│\n\n" in box
        assert r"│\t┊\xe4\xb8┊\xad" in box
        assert "▸257 52 260  263" in box
        assert user.rows("#detail")[:5] == [
            "made by 2 merges",
            "start the text starts here",
            "end the pre-tokenizer (Split) cuts here",
            "[2 0] 2 256",
            "[20 2] 257",
        ]
        await user.press("down", "end")
        assert "start no merge joins it to the token before" in user.rows("#detail")
        assert "part of 中" in user.rows("#detail")
        await user.pilot.click("TokenFlow", offset=(10, 0))
        await user.settle()
        assert "Token 260 · ␣the" in user.pane("#detail")
        await user.press("y")
        assert user.app.clipboard == "257 52 260 263 9 264 173"
        await user.press("enter", "down", "down", "enter")
        assert "Token 259 · ␣t" in user.pane("#detail")
        assert "▸259" in user.pane("#tokens")


async def test_the_editor_keeps_any_text_and_edits_at_its_cursor():
    async with with_ranks() as user:
        await user.press("w")
        await paste(user, "a\r\nb\x1b[31m\x0c\u2028 [/]")
        assert user.workspace.place.test_text == "a\r\nb\x1b[31m\x0c\u2028 [/]"
        assert user.text.replace("\n", "").isprintable()
        await user.press("ctrl+u", "q", "ctrl+j", "ctrl+t", "1", "up", "home", "x", "delete")
        assert user.workspace.place.test_text == "a\r\nx\n\t1"
        await user.press("escape", "1", "w", "enter", "3")  # Learn's one-row field leaves it whole
        assert user.workspace.place.test_text == "a\r\nx\n\t1"


async def test_a_long_prompt_scrolls_and_one_that_is_too_long_is_cut():
    async with with_ranks(size=(80, 24)) as user:
        await paste(user, "2024\n" * 500 + "xyz")
        assert "1,501 tokens" in user.pane("#token-test")
        await user.press("end")
        assert "▸262" in user.pane("#token-test")
        assert "looked up as a whole word" in user.pane("#detail")
        await paste(user, " the" * 25_001)
        assert "25,000 tokens" in user.pane("#token-test")
        assert "cut at 100,000 characters" in user.messages


@pytest.mark.parametrize(
    ("sought", "ids"),
    [("th", [260, 261]), ("Ġth", [261, 260]), ("␣the", [260]), ("20", [20, 256, 257])],
)
async def test_tokens_are_found_by_text_by_spelling_and_by_id(sought, ids):
    async with with_ranks() as user:
        await user.press("slash")
        await user.type(sought)
        assert listed(user) == ids


async def test_tokens_are_listed_with_kind_merge_and_use_and_recovered_merges_are_not_blamed():
    async with with_ranks(put("corpus", "2024 the\r\nxyz\n202 the the\n")) as user:
        await user.press("end")
        rows = user.rows("#tokens")
        assert "260 ␣the Ġthe merged ␣th e 3" in rows
        assert "262 xyz xyz lookup-only 1" in rows
        marked = [row for row in user.rows("#summary") if row.startswith("!")]
        assert len(marked) == 1
        assert "never gets to the model: 13" in marked[0]  # the bytes that UTF-8 lacks
        await user.press("s", "s", "s")
        assert listed(user)[:4] == [260, 257, 52, 262]
        await user.press("f", "right", "right", "right", "enter")
        assert listed(user) == [262]
        await user.press("g")
        await user.type("999")
        assert "No token has the id 999" in user.messages
        await user.press("g")
        await user.type("10")
        assert r"Token 10 · \n" in user.pane("#detail")
        await user.press("v")
        assert "Merges · 8" in user.text
        assert "!" not in user.pane("#table")


async def test_keys_answer_during_a_count_which_can_be_stopped_and_begun_again(monkeypatch):
    from bpelab_tui.screens.inspect import use_counter

    count_tokens = use_counter.count_tokens
    may_go_on = threading.Event()

    def held_count(pipeline, corpora, progress):
        while not may_go_on.wait(0.01):
            progress(0.5)
        return count_tokens(pipeline, corpora, progress)

    async with with_ranks(put("corpus", "202\n")) as user:
        monkeypatch.setattr(use_counter, "count_tokens", held_count)
        put("corpus", "2024\n2024\n")
        await user.until("counting use: 50%")
        user.burst(["down"])
        await user.until("Token 1 ·")
        await user.press("space")
        assert "use not counted" in user.text
        may_go_on.set()
        await user.press("space", "end")
        assert "257 202 202 merged 20 2 2" in user.rows("#tokens")


async def test_use_is_counted_on_whole_records():
    records = put("corpus.jsonl", '{"id": "202", "text": "20\\n\\n202"}\n' * 2)
    async with with_ranks(records) as user:
        await user.press("s", "s", "s")
        assert listed(user)[:4] == [256, 257, 263, 0]
        assert "257 202 202 merged 20 2 2" in user.rows("#tokens")


async def test_llama_3_cuts_a_year_after_three_digits(real_tokenizers, monkeypatch):
    told = []  # a toast may be gone before all the tokens are checked
    monkeypatch.setattr(Workbench, "tell", lambda app, message: told.append(message))
    async with using(real_tokenizers / "llama3.tiktoken") as user:
        assert "recognised as" in told[0]
        assert "│202 │4 │" in user.pane("#token-test")
        assert "220 2366 19" in user.pane("#token-test")


async def test_use_is_not_counted_on_a_word_count_list():
    async with with_ranks(("counts", put("words", "the 5\n"))) as user:
        assert "no text to count use on: words" in user.pane("#tokens")
        assert user.rows("#tokens")[0] == "id token spelling kind merge"


async def test_unknown_ranks_ask_for_their_pattern_and_are_approximate_without_one():
    async with using(ranks(), size=LARGE) as user:
        await user.type("lama3")
        assert "did you mean llama3?" in user.text
        await user.press("escape", "w")
        await user.type("2024")
        assert "approximate" in user.pane("#test")
        assert "!" not in user.pane("#summary")
        assert "It gives no ids here" in user.pane("#test")
        await user.press("v")
        await user.type(r"\d\d|.")
        assert "│20 │24" in user.pane("#token-test")
        await user.press("tab", "tab", "right")
    async with using(resume=True, size=LARGE) as user:
        assert user.workspace.active.pattern == r"\d\d|."
        assert user.workspace.active.path
        assert "256▸258" in user.pane("#token-test")
        assert "Tokens · 265" in user.text


async def test_a_tokeniser_of_characters_is_exact_on_inspect_and_codes_on_tune():
    async with using(lowercasing(), put("corpus", "cat cat ca\n"), size=LARGE) as user:
        await user.press("w")
        await user.type("[CLS]CAT")
        assert "approximate" in user.pane("#test")
        await user.press("g")
        await user.type("1")
        await user.press("3")
        box = user.pane("#token-test")
        assert "│[CLS]│cat</w>" in box
        assert "the whole file's tokens, though only 1" in box
        assert "8 [CLS] [CLS] special 0" in user.rows("#tokens")


async def test_two_tokenisers_are_compared_by_their_merges_and_their_real_tokens():
    async with with_ranks(lowercasing()) as user:
        await paste(user, "CAT")
        assert "in B" in user.pane("#table")
        assert "B · 1 token │cat</w>" in user.pane("#token-test")
        await user.press("x")
        assert "B · 3 tokens │C┊A┊T" in user.pane("#token-test")


def opened(path):
    return open_workspace(Request((("auto", path),)), CorpusLoader())


def test_a_table_that_was_saved_without_its_pipeline_gets_it_from_its_file():
    workspace = opened(lowercasing())
    document = json.loads(WorkspaceWriter().render(workspace))
    del document["codes"][0]["pipeline"]
    resumed = opened(put("saved", json.dumps(document)))
    assert resumed.tokenizer.pipeline == workspace.tokenizer.pipeline


def test_a_models_folder_is_still_the_saved_tokenisers_on_resuming():
    lowercasing("model/tokenizer.json")
    workspace = opened("model")
    assert opened(put("saved", WorkspaceWriter().render(workspace))).active == workspace.active


def test_a_file_whose_steps_have_changed_is_no_longer_the_saved_tokenisers():
    workspace = opened(lowercasing())
    Path("saved").write_text(WorkspaceWriter().render(workspace))
    lowercasing(special="[START]")
    with pytest.warns(BpeWarning, match="has changed or gone"):
        resumed = opened("saved")
    assert resumed.active == replace(workspace.active, path=None)
    assert "[CLS]" in resumed.tokenizer.pipeline.ids


async def test_learning_past_a_tokenizers_merges_says_that_its_ids_go_and_can_be_undone():
    async with using(lowercasing(), put("text", "dog dog cat\n"), size=LARGE) as user:
        await user.press("1", "right", "right")
        assert "no longer those of tokenizer.json, and have no ids" in user.messages
        assert len(user.workspace.undo_stack) == 1
        await user.press("u", "3")
        assert "Tokens · 9" in user.pane("#tokens")
        assert "3 characters in no merge" in user.pane("#summary")
        await user.press("1", "left", "enter", "down", "enter")
        assert user.workspace.tokenizer.pipeline is None
        while user.workspace.undo_stack:
            await user.press("u")
        assert user.workspace.active.name == "tokenizer.json"


async def test_text_that_the_pattern_drops_is_named():
    async with using(ranks(), size=LARGE, pattern="[0-9]+") as user:
        await paste(user, "a 20中a")
        assert "It drops 4 characters: a ␣ 中" in user.pane("#token-test")
        assert user.rows("#detail")[1:3] == ["start no token comes before", "end no token follows"]
        await paste(user, "2024")
        assert "drops" not in user.pane("#token-test")


async def test_what_a_normalizer_changes_or_words_are_cut_at_is_not_called_dropped():
    async with using(lowercasing(), size=LARGE) as user:
        await paste(user, "CAT \n[CLS] cat")
        assert "3 tokens" in user.pane("#token-test")
        assert "drops" not in user.pane("#token-test")


async def test_a_long_paste_shows_its_start_and_both_counts_on_a_small_terminal():
    async with with_ranks(size=(80, 24)) as user:
        await paste(user, "first\n" + "a\n" * 5000)
        assert "Text · 10,006 tokens · 10,006 bytes" in user.pane("#token-test")
        assert user.rows("#token-test")[0] == "first↵"


async def test_a_long_special_token_is_listed_whole_on_a_small_terminal():
    special = "<|reserved_special_token_12|>"
    async with using(lowercasing(special=special)) as user:
        assert user.rows("#tokens")[0] == "id token merge or kind"
        await user.press("end")
        assert user.rows("#tokens")[-1] == f"8 {special}"


async def test_a_paste_is_the_test_word_of_a_table_without_ids():
    async with using(put("codes", "#version: 0.2\nl o\n"), size=LARGE) as user:
        await paste(user, "low\rlot")
        assert "lo@@ w lo@@ t" in user.pane("#test")


async def test_a_tokeniser_with_no_corpus_is_exported_whole():
    async with with_ranks() as user:
        await user.press("e", "enter")
        vocab = json.loads(Path("small.tokenizer.json").read_text())["model"]["vocab"]
        assert (len(vocab), vocab["202"]) == (265, 257)


async def test_a_byte_level_table_is_compared_with_pieces_by_text():
    spelled = ("codes", put("merges.txt", "#version: 0.2\nĠ t\nh e\nĠt he\nĠ Ã©\nĠ é\n"))
    pieces = json.loads(Path(lowercasing()).read_text())
    merges = [["▁", "t"], ["▁", "é"], ["h", "e"]]
    vocab = ["[UNK]", "▁", "t", "é", "h", "e", *map("".join, merges)]
    pieces["added_tokens"] = []
    pieces["pre_tokenizer"] = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}
    pieces["model"] = {
        "type": "BPE",
        "vocab": {token: id for id, token in enumerate(vocab)},
        "merges": merges,
    }
    async with using(spelled, put("pieces.json", json.dumps(pieces)), size=LARGE) as user:
        in_b = [row.split()[-1] for row in user.rows("#table")[1:]]
        assert in_b == ["=", "3", "none", "2", "none"]  # the last is the byte E9, and not é
        assert "diverge at merge 2: A has h e, B has ␣ é" in user.rows("#summary")


async def test_a_backslash_is_found_as_it_is_shown():
    async with with_ranks() as user:
        await user.press("/")
        await user.type("\\\\")
        assert listed(user) == [92]
