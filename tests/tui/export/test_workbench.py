"""The key E: its form, its questions, and what it keeps."""

import os
import threading
from dataclasses import replace

from bpelab.workspace.model import FolderPlan
from bpelab_tui.report import files
from tests.conftest import C, put
from tests.engine.formats.piece_models import NORMAL, UNKNOWN, piece_model
from tests.tui.export.folders import files_in, saved, text_of, two_languages
from tests.tui.screens.pilot import using


async def test_with_a_sentencepiece_model_the_form_says_where_the_translation_commands_are():
    pieces = [("<unk>", 0, UNKNOWN), *((text, 0, NORMAL) for text in ("at", "▁", "a", "t"))]
    async with using(put("joint.model", piece_model(pieces)), put("text", "at at\n")) as user:
        await user.press("E")
        assert "docs/translation.md" in user.text
        await user.press("down", "right")
        assert "SentencePiece model" in user.text and "docs/translation.md" not in user.text


async def test_the_command_writes_what_the_workbench_wrote(cli):
    async with using(saved(two_languages(4, None))) as user:
        await user.press("E")
        assert "6 × *.bpe" in user.text and "dict.en_train.txt" in user.text
        await user.press("down", "right", "down", "right")
        assert "dict.yml" in user.text
        await user.press("enter")
        assert "Exported 18 files to export" in user.messages
        assert user.workspace.folder_plan == FolderPlan(os.path.abspath("export"), "marian", True)
        assert user.workspace.unfinished_export is None
        path = saved(user.workspace)
    assert cli("export", path, "-o", "out").status == 0
    assert files_in("out") == files_in("export")


async def test_it_asks_before_replacing():
    put("export/report.md", "mine")
    async with using(saved(two_languages())) as user:
        await user.press("E", "enter")
        assert "It replaces report.md" in user.text
        await user.press("n")
        assert files_in("export") == {"report.md": b"mine"}
        await user.press("enter", "y")  # the form is still there
        assert text_of("export/report.md").startswith("# Subword")


async def test_the_form_says_why_a_threshold_rules_out_tokenizer_json():
    async with using(saved(two_languages(4, None))) as user:
        await user.press("E", "up", "right", "enter")
        assert "can't carry a threshold" in user.text
    assert not os.path.exists("export")


async def test_codes_alone_get_a_reason():
    async with using(put("given", C)) as user:
        await user.press("E")
        assert "needs a corpus" in user.messages


async def test_an_export_that_was_cut_off_is_offered_again():
    plan = FolderPlan(os.path.abspath("run"), "sockeye", True)
    async with using(saved(replace(two_languages(), unfinished_export=plan))) as user:
        await user.until("Export again?")
        await user.press("y")
        assert user.workspace.unfinished_export is None
    assert "dict.json" in os.listdir("run")


async def test_leaving_during_an_export_leaves_no_draft(monkeypatch):
    has_begun = threading.Event()

    def endless_report(contents, between_points):
        has_begun.set()
        while True:
            threading.Event().wait(0.5)
            between_points()

    monkeypatch.setattr(files, "report_files", endless_report)
    async with using(saved(two_languages())) as user:
        await user.press("E")
        await user.pilot.press("enter")
        await user.until(has_begun.is_set)
        assert os.listdir("export")
    assert not os.path.exists("export")
