import os
import threading
from pathlib import Path

from bpelab.workbench import segmented_text
from tests.conftest import C, put
from tests.tui.screens.pilot import using

TEXT = "cat cat cats dog dog dogs\n"


async def test_everything_comes_back_by_resume_and_by_name():
    async with using() as user:
        await user.press("right", "down", "enter", "right", "left", "w")
        await user.type("stow")
        await user.press("2", "right", "right", "p", "right", "T", "S")
        await user.type("mine")
        left = user.workspace
    async with using():
        pass  # a glance at the example isn't the last work
    assert (left.active.chosen, left.language.threshold, len(left.pins), len(left.undo_stack)) == (
        {1},
        3,
        1,
        1,
    )
    for opening in (using(resume=True), using("mine")):
        async with opening as user:
            assert (user.workspace, user.app.theme) == (left, "light")
            await user.press("1", "right")
            assert "merge 3" in user.text and "2*" in user.text


async def test_opening_the_same_files_offers_the_last_workspace():
    files = put("codes", C), put("text", TEXT)
    async with using(*files) as user:
        assert "Resume?" not in user.text
        await user.press("right", "right")
    for answer, heading in (("y", "Split at 2"), ("n", "Split, filter off")):
        async with using(*files) as user:
            await user.until("threshold 2")
            await user.press(answer)
            await user.until(heading)


async def test_an_export_that_was_cut_off_replaces_nothing_and_is_offered_again(monkeypatch):
    started, released, segment = threading.Event(), threading.Event(), segmented_text.segment_corpus

    def stalled(*arguments):
        started.set()
        released.wait(30)
        segment(*arguments)

    monkeypatch.setattr(segmented_text, "segment_corpus", stalled)
    old = [put(name, "old") for name in ("codes.4.codes", "text.4.bpe")]
    async with using(put("codes", C), put("text", TEXT)) as user:
        await user.press("e", "up", "right", "enter")
        await user.pilot.press("y")
        await user.until(started.is_set)
    released.set()
    for thread in threading.enumerate():
        if thread.name == "bpelab-task":
            thread.join(5)
    assert [Path(name).read_text() for name in old] == ["old", "old"]
    async with using(resume=True) as user:
        await user.until("Export again?")
        await user.press("y")
        await user.until(lambda: "Exported" in user.messages)
        assert Path(old[1]).read_text() == "cat cat ca@@ t@@ s dog dog do@@ g@@ s\n"
        assert user.workspace.unfinished_export is None


async def test_a_home_that_cannot_be_written_is_said_once_and_the_app_goes_on(monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", os.path.abspath(put("not-a-folder", "")))
    async with using() as user:
        await user.press("right", "T", "right")
        await user.until(lambda: "isn't being saved" in user.messages)
        assert user.messages.count("isn't being saved") == 1 and "merge 2" in user.text


async def test_a_workspace_whose_corpus_has_gone_opens_on_its_codes():
    async with using(put("text", TEXT)) as user:
        await user.press(*["plus"] * 7)
        await user.until("done")
        learned = user.workspace.active.codes
    os.unlink("text")
    async with using(resume=True) as user:
        assert "opens without it" in user.messages and "Summary" in user.text
        assert user.workspace.active.codes == learned
