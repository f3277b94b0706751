import re
from itertools import pairwise

import pytest

from bpelab.codes import dialect_of
from bpelab.encoding.ids.encoder import Encoder
from bpelab.tokenizer import Tokenizer
from tests.conftest import C, put
from tests.engine.formats.test_tables import TABLES
from tests.oracles import merged
from tests.tui.screens.pilot import using


def segmented_by_hand(word, codes):
    """The word as the test box shows it, by the plain rule: the lowest rank merges first."""
    symbols, ranks = (
        Tokenizer.of(codes).alphabet.spell(word),
        {p: r for r, p in reversed(list(enumerate(codes.merges)))},
    )
    while listed := [pair for pair in pairwise(symbols) if pair in ranks]:
        symbols = merged(symbols, min(listed, key=ranks.get))
    texts = [re.sub("</?w>", "", symbol) for symbol in symbols]
    if dialect_of(codes).alphabet == "characters":
        return "@@ ".join(filter(None, texts))
    return re.sub("[Ġ▁]", "␣", " ".join(texts))


EXACT_TOOLS = ("subword-nmt", "fastBPE", "OpenNMT", "merge list")
CODES = C + "c a\n1 2\nca r</w>\n"


@pytest.mark.parametrize("name", TABLES)
async def test_every_real_table_shows_its_format_and_traces_a_word(shared, name):
    async with using(shared / name, size=(140, 40)) as user:
        if "Which pattern?" in user.text:
            await user.press("escape")
        await user.until(TABLES[name][0])
        await user.press("w")
        await user.type("there")
        codes = user.workspace.active.codes
        if pipeline := user.workspace.tokenizer.pipeline:
            ids = list(map(str, Encoder(pipeline).encode("there")))
            assert user.rows("#token-test")[2].replace("▸", " ").split() == ids
            assert "approximate" not in user.text
        else:
            result = segmented_by_hand("there", codes)
            assert any(row.startswith(result) for row in user.rows("#test")[1:])
            is_approximate = not any(tool in TABLES[name][0] for tool in EXACT_TOOLS)
            assert ("approximate" in user.pane("#test")) == is_approximate
        await user.press("2", "1")
        assert user.text.replace("\n", "").isprintable()


def listed(user):
    return [int(row.split()[0].strip("!")) for row in user.rows("#table")[1:]]


async def test_finding_filtering_sorting_and_going_to_a_rank():
    async with using(put("codes", CODES)) as user:
        await user.press("slash")
        await user.type("/^ca.<")
        assert listed(user) == [2, 7]
        await user.press("escape", "f", "down", "right", "enter")
        assert listed(user) == [6]
        await user.press("g")
        await user.type("4")
        assert "Merge 4" in user.text and len(listed(user)) == 7
        await user.press("s")
        assert listed(user)[0] == 6
        await user.press("slash")
        await user.type("/(")
        assert "Not a regular expression" in user.text


async def test_walking_to_a_part_to_a_user_and_back():
    async with using(put("codes", CODES)) as user:
        await user.press("down", "enter")
        assert user.rows("#detail")[:5] == ["cat</w> 2", "├ ca 1", "├ c", "└ a", "└ t</w>"]
        await user.press("down", "enter")
        assert "Built on by 2 merges" in user.text
        await user.press("end", "enter")
        assert "Merge 7" in user.text
        await user.press("b", "b")
        assert "Merge 2" in user.text


async def test_a_step_of_the_test_word_and_a_finding_lead_to_their_merges():
    async with using(put("codes", CODES)) as user:
        await user.press("w")
        await user.type("dog")
        await user.press("tab", "tab", "up", "enter")
        assert "Merge 4" in user.text
        await user.press("tab", "down", "enter")
        assert listed(user) == [5]
        assert "first listed as" in user.pane("#detail")


async def test_two_tables_and_a_corpus():
    files = put("a", C), put("b", C.replace("do g</w>", "o g</w>")), put("text", "dog dog the cat")
    async with using(*files, size=(140, 40)) as user:
        await user.until("diverge")
        await user.press("w")
        await user.type("dog")
        assert user.rows("#test")[1:3] == ["A dog", "B do@@ g"]
        assert {"shared 3", "only in B 1", "dog / do@@ g 2"} <= set(user.rows("#summary"))
        await user.press("end")
        assert user.rows("#detail")[0] == "fires 2 times, stays 2" and "Example words" in user.text
        await user.press("x")
        await user.until("B dog")


async def test_a_quarter_of_a_million_rows():
    letters = [chr(0x4E00 + n) for n in range(500)]
    put("codes", "#version: 0.2\n" + "".join(f"{a} {b}\n" for a in letters for b in letters))
    async with using("codes") as user:
        await user.press("end")
        assert user.rows("#table")[-1].startswith(f"250,000 {letters[-1]} {letters[-1]}")
