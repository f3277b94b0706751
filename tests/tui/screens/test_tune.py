import os
import subprocess
from pathlib import Path

import pytest

from bpelab.workbench.samples import sample_path
from bpelab.workbench.shell_command import ShellCommand
from bpelab_tui.screens.tune.command_rows import command_lines
from bpelab_tui.widgets.spans import width_of
from tests.conftest import C, put
from tests.oracles import reference_apply, reference_vocabulary
from tests.tui.screens.commands import copied_command_gives_the_figures, shown
from tests.tui.screens.pilot import using

ENGLISH, CHINESE = (Path(sample_path(name)).read_text() for name in ("english", "chinese"))


@pytest.fixture
def files(cli):
    """Awkward names, since the command has to quote them."""
    codes = put("my codes", cli("learn-bpe", "-s", 300, stdin=ENGLISH + CHINESE).out)
    segmented = reference_apply(Path(codes).read_text(), ENGLISH)
    put("it's.vcb", reference_vocabulary(segmented))
    put("-en $x", ENGLISH)
    put("zh", CHINESE)
    put("en.bpe", segmented)


@pytest.mark.parametrize("corpus", ["./-en $x", "en.bpe"])
async def test_the_command_on_screen_yields_the_figures_on_screen(files, corpus):
    async with using("my codes", corpus, size=(140, 40)) as user:
        await user.press("right", "right", "right", "right")
        assert "Split at 4" in user.text
        assert await copied_command_gives_the_figures(user)
        await user.press("g")
        await user.type("120")
        await user.press("left")
        assert user.workspace.active.cursor == 119
        assert await copied_command_gives_the_figures(user)


@pytest.mark.parametrize("width", [40, 61, 80])
def test_the_wrapped_command_is_the_same_command_to_a_shell(width):
    groups = ("echo", "-c " + "long/" * 30, "-i 'a b'", "非洲" * 25, "--vocabulary-threshold 8")
    lines = command_lines(ShellCommand(groups, False), width)
    assert max(map(width_of, lines)) <= width
    wrapped = "\n".join("".join(text for text, _ in line) for line in lines)
    assert subprocess.getoutput(wrapped) == " ".join(groups[1:]).replace("'", "")


async def test_a_vocabulary_alone_is_enough_and_a_moved_merge_count_is_exported_first(files):
    async with using("my codes", "it's.vcb", size=(140, 40)) as user:
        await user.press("t")
        await user.type("6")
        assert "With no corpus" in user.text
        assert await copied_command_gives_the_figures(user, ENGLISH)
        await user.press("s", "shift+left")
        assert "Export first" in user.text
        await user.press("e", "enter")
        assert "Export first" not in user.text
        assert await copied_command_gives_the_figures(user, ENGLISH)


async def test_two_languages_have_their_own_thresholds_and_export_in_one_step(files):
    async with using("my codes", "./-en $x", "zh", ("held-out", put("dev", "the zebra"))) as user:
        await user.press(*["right"] * 2, "right_square_bracket", *["right"] * 3)
        assert [corpus.threshold for corpus in user.workspace.languages] == [2, 3]
        assert "shared types" in user.text
        await user.press("e", "up", "right", "enter")
        codes = Path("my_codes.300.codes").read_text()
        vocabulary = reference_vocabulary(reference_apply(codes, CHINESE))
        assert Path("zh.300.vcb").read_text() == vocabulary
        assert Path("zh.300.t3.bpe").read_text() == reference_apply(codes, CHINESE, vocabulary, 3)
        assert os.path.exists("en_x.300.t2.bpe")
        await user.press("left_square_bracket", "u", "u")
        assert "Unknown at 2" in user.text and "1 z@@" in " ".join(user.rows("#units")).replace(
            "• ", ""
        )


async def test_after_learning_the_split_units_can_be_searched_and_tried():
    async with using(("sample", "chinese"), size=(160, 40)) as user:
        await user.press("plus", "plus", "plus", "2")
        await user.until("Split, filter off")
        await user.press("right", "right", "right", "slash")
        await user.type("统一组")
        assert user.rows("#units")[1] == "2 • 非洲统一组织 → 非洲@@ 统一@@ 组织"
        await user.press("enter")
        assert user.rows("#test")[0] == "非洲统一组织"
        assert user.rows("#test")[-1] == "非洲@@ 统一@@ 组织"


async def test_a_target_size_a_pin_and_line_lengths(files):
    async with using("my codes", "./-en $x", size=(140, 40)) as user:
        await user.press("n")
        await user.type("150")
        types = shown(user, "types")
        await user.press("p", "left")
        assert int(shown(user, "types")) > 150 >= int(types)
        assert user.rows("#effect")[1].startswith(f"types {types} ")
        await user.press("right", "p", "left", "l")
        await user.type("30")
        threshold = user.workspace.language.threshold
        output = reference_apply(
            Path("my codes").read_text(), ENGLISH, Path("it's.vcb").read_text(), threshold
        )
        lengths = sorted(len(line.split()) for line in output.splitlines())
        assert f"95% within {lengths[-(-95 * len(lengths) // 100) - 1]} (was" in user.text
        assert f"over 30: {sum(n > 30 for n in lengths) / len(lengths):.2%} (was" in user.text
        await user.press("n")
        await user.type("2")
        assert "as few as 2 types" in user.messages


async def test_the_warnings_the_mouse_and_the_second_plot(files):
    async with using("my codes", "it's.vcb") as user:
        await user.pilot.click("Sliders", offset=(55, 1))
        await user.until("longer, in tokens")
        await user.press("t")
        await user.type("9999")
        assert "Nothing passes" in user.text
        await user.press("left", "v", "v")
        assert "Nothing passes" not in user.text and "count before the filter" in user.text


@pytest.mark.parametrize(
    ("vocabulary", "message"),
    [("zebra 50\nyak@@ 20\n", "doesn't belong"), ("ca@@\nt\n", "has no counts"), ("", "is empty")],
)
async def test_a_vocabulary_that_will_not_do_gets_a_message_and_the_app_goes_on(
    vocabulary, message
):
    async with using(put("codes", C), put("vocab", vocabulary)) as user:
        assert message in user.text
        await user.press(
            "right", "t", "5", "enter", "n", "p", "y", "l", "u", "v", "w", "escape", "3"
        )
        assert "subword-nmt 0.2" in user.text


async def test_a_held_key_makes_one_piece_of_work_not_one_for_each_press(files, monkeypatch):
    async with using("my codes", "it's.vcb") as user:
        screen, runs = user.app.screen, []
        outcome = screen.model.state
        monkeypatch.setattr(screen.model, "state", lambda *a: runs.append(1) or outcome(*a))
        for _ in range(40):
            screen.action_move(1)
        await user.until("Split at 40")
        assert len(runs) == 1
