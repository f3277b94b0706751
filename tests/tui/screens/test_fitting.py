"""At 80x24, nothing around the panes is cut off: header, hints, messages and every dialog."""

import asyncio
import pkgutil
from importlib import import_module

from bpelab.formats.records import Field
from bpelab_tui import dialogs
from bpelab_tui.dialogs.dialog import Dialog
from bpelab_tui.dialogs.field_chooser import FieldChooser
from bpelab_tui.dialogs.form import Form
from bpelab_tui.dialogs.messages import Confirm, ExportNotes, Loading
from bpelab_tui.dialogs.pattern_form import PatternForm
from bpelab_tui.tasks import ReadingProgress
from bpelab_tui.widgets.inputs import Choice
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import width_of
from bpelab_tui.widgets.text_block import TextBlock
from tests.conftest import C, put
from tests.toy_tokenizers import BYTES
from tests.tui.screens.pilot import User, make_app, using
from tests.tui.screens.test_buttons import click_on

WIDTH, HEIGHT = 80, 24
LONG = " ".join(f"word{number}" for number in range(60))


def corpora():
    return [put(f"news-commentary-v18.{name}", "a cat sat\n") for name in ("en", "de", "ta")]


def assert_whole(user):
    """Every line of the top screen's text blocks is in view, and a dialog's frame is too."""
    screen = user.app.screen
    if isinstance(screen, Dialog):
        frame = screen.query_one("#frame")
        assert frame.region.bottom <= HEIGHT and frame.max_scroll_y == 0, user.text
        assert "…" not in user.pane("#frame"), user.text
        blocks = frame.query_children(TextBlock)
    else:
        blocks = screen.query("#header, #hints")
        assert "…" not in user.pane("#header") + user.pane("#hints"), user.text
    for block in blocks:
        assert len(block.lines) <= block.size.height, user.text
        assert all(width_of(line) <= block.size.width for line in block.lines), user.text


async def assert_whole_when_scrolled(user):
    """Go through a dialog's list page by page, and through the values of its choices."""
    screen = user.app.screen
    assert_whole(user)
    for rows in screen.query(Rows):
        for top in range(0, rows.count + rows.page, rows.page):
            rows.select(top)
            await user.settle()
            assert_whole(user)
    for choice in screen.query(Choice):
        values = []
        with choice.prevent(Choice.Changed):
            while choice.size and choice.value not in values:
                values.append(choice.value)
                assert choice.render_line(0).text.rstrip().endswith("›")
                choice.action_turn(1)


def all_dialogs():
    for module in pkgutil.iter_modules(dialogs.__path__):
        import_module(f"{dialogs.__name__}.{module.name}")
    return {*Dialog.__subclasses__(), *Form.__subclasses__()} - {Form}


async def test_every_screen_and_every_dialog_is_whole_and_its_last_button_closes_it():
    seen = set()

    async def check(user):
        dialog = user.app.screen
        await assert_whole_when_scrolled(user)
        seen.add(type(dialog))
        await click_on(user, dialog.BUTTONS[-1][0])
        assert len(user.app.screen_stack) == 1

    for tokenizer, tour in [
        (put("codes", C), {"1": "? s o S", "2": "? e E ctrl+p", "3": "? f", "4": "? e"}),
        (put("bytes.json", BYTES), {"1": "", "2": "? e", "3": "f", "4": ""}),
    ]:
        async with using(tokenizer, *corpora()) as user:
            for screen, keys in tour.items():
                await user.press(screen)
                assert_whole(user)
                assert "? help  q quit" in user.pane("#hints")
                for key in keys.split():
                    await user.press(key.replace("?", "question_mark"))
                    await check(user)
    async with using() as user:
        await user.app.run_action("lesson")
        await user.settle()
        await check(user)
        fields = [Field(f"field{number}", "an example") for number in range(40)]
        progress = ReadingProgress(LONG[:70], 1_234_000_000, 9_876_000_000)
        for dialog in [
            Confirm(LONG[:100], LONG * 5),
            ExportNotes(LONG, [LONG] * 3, [LONG]),
            FieldChooser(LONG, fields, may_be_plain=True),
            Loading(lambda: progress, asyncio.Future()),
            PatternForm("unknown.tiktoken"),
        ]:
            user.app.push_screen(dialog)
            await user.pilot.pause()
            await user.until(lambda: dialog.BUTTONS[-1][0] in user.text)  # noqa: B023
            await user.settle()
            await check(user)
    assert seen == all_dialogs()


async def test_the_longest_form_scrolls_to_each_row_with_its_note_and_buttons_in_view():
    async with using(*corpora()) as user:
        await user.press("s", "up", "left", "up", "right")  # SentencePiece, with all its options
        assert "‹ shown ›" in user.text
        rows = set()
        while (control := user.app.focused) not in rows:
            rows.add(control)
            assert_whole(user)
            assert "▸" in user.pane("#rows") and "Esc cancel" in user.text
            await user.press("down")
        assert len(rows) > HEIGHT


async def test_the_lesson_shows_a_long_string_whole_and_its_result():
    async with using() as user:
        await user.app.run_action("lesson")
        await user.settle()
        await user.type("ab" * 32 + "cdefghijklmnop", None)
        await assert_whole_when_scrolled(user)
        assert "78 characters → 16, and a table of 5 pairs" in user.text


async def test_a_message_covers_no_pane_and_no_hint(monkeypatch):
    monkeypatch.setattr("bpelab_tui.terminal.app._CONFIRMATION_SECONDS", 3600)
    async with make_app(*corpora()).run_test(notifications=True) as pilot:
        user = User(pilot)
        await user.until("Text: news-commentary-v18.en, ")
        await user.until("done")
        user.app.tell(LONG)
        await user.until("word59")
        assert " ".join(user.pane("Notices").split()) == f"• {LONG}"
        assert "…" not in user.pane("#header")
        assert [row.split()[0] for row in user.rows("#languages")] == ["en", "de", "ta"]
        assert "q quit" in user.pane("#hints")
        await user.press("question_mark")
        await user.until(lambda: "Esc close" in user.text and "word0 " in user.text)
        await click_on(user, "word59")
        assert "word59" not in user.text and "Esc close" in user.text
