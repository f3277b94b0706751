"""What Tune and Compare say where room is short, or there is nothing to show yet."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from bpelab_tui.screens.compare.rows import first_clauses
from bpelab_tui.screens.tune import id_rows
from bpelab_tui.screens.tune.rows import TableLines
from bpelab_tui.widgets.plot import Plot
from bpelab_tui.wording.tuning_tables import TextTable
from tests.conftest import C, put
from tests.tui.screens.pilot import using

LANGUAGES = TextTable(
    ("language", "types", "tokens"),
    (("train.big.en", "1,000", "20,000"), ("train.big.ta", "900", "30,000"), ("shared", "9", "5")),
    spare_columns=(1,),
)


def text(line):
    return "".join(part for part, _ in line)


@pytest.mark.parametrize(
    ("width", "header", "row"),
    [
        (28, "language      types  tokens", "train.big.en  1,000  20,000"),
        (27, "language   types   tokens", "en         1,000   20,000"),
        (23, "language        tokens", "train.big.en    20,000"),
        (17, "language  tokens", "en        20,000"),
        (16, "language tokens", "en       20,000"),
        (9, "language tokens", "en       20,000"),
    ],
)
def test_a_table_shortens_its_names_and_never_its_heading(width, header, row):
    lines = TableLines(LANGUAGES, short_names=["en", "ta"])
    assert (text(lines.header(width)), text(lines.row(0, width))) == (header, row)
    assert text(lines.row(2, width)).startswith("shared ")


def test_a_name_with_no_short_form_is_cut_to_what_is_left():
    lines = TableLines(replace(LANGUAGES, spare_columns=()))
    assert text(lines.row(0, 24)) == "train.big… 1,000 20,000"


def test_fallback_stands_with_the_figures_of_the_training_text():
    counts = dict.fromkeys(["vocab_size", "types", "tokens", "held_out_tokens"], 1)
    shares = dict.fromkeys(["bytes_per_token", "held_out_bytes_per_token", "fallback_share"], 0.5)
    figures = SimpleNamespace(**counts, **shares)
    labels = [effect.label for effect in id_rows.effects("prune", figures, figures, False)]
    assert labels[3:] == ["tokens", "bytes/tok", "fallback", "held-out", "bytes/tok"]


@pytest.mark.parametrize(
    ("width", "shown"),
    [
        (60, "codes: It has 1,000 faults, or more … d says more"),
        (45, "codes: It has 1,000 faults … d says more"),
        (35, "d shows a note on this figure"),
    ],
)
def test_a_long_note_is_cut_between_clauses(width, shown):
    note = "codes: It has 1,000 faults, or more; nobody has counted them all."
    assert first_clauses(note, width) == shown


async def test_compare_says_in_brief_what_flatters():
    async with using(put("codes", C), put("a-long-name", "é ca\n")) as user:
        await user.press("4")
        await user.until("May be flattered by 1 character that no merge holds.")


async def test_tune_before_anything_is_split():
    files = put("codes", C), put("train", "cat cat at\n"), ("held-out", put("dev", "at cat\n"))
    async with using(*files, size=(140, 40)) as user:
        await user.press("2")
        await user.until("Press → to raise")
        assert user.rows("#effect")[0] == "no filter now"
        await user.press("s", "p")
        assert "Press t to type" in user.text and "Press →" not in user.text
        assert "pin  merges  threshold  types  held-out  unknown" in user.text
        assert user.app.screen.test_box.rows.size.width >= 35

        plot = Plot("new")
        await user.app.screen.parts.plots[0].parent.mount(plot)
        await user.until("Working…")
