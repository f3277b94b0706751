"""Random keys and sizes on every kind of opening. The app must only never crash.

Each burst has acted before the next begins, so a seed gives the same keys to the same widgets.
"""

import random

import pytest

from tests.conftest import C, put
from tests.tui.screens.pilot import using
from tests.tui.screens.small_tokenizers import lowercasing, ranks
from tests.tui.textual_private import exception_of

KEYS = """1 2 3 4 1 2 3 space right right left shift+right shift+left up down end home pagedown tab
shift+tab enter enter escape escape plus minus g t n p s u v r l f b x z y w slash T 0 7 a
question_mark right_square_bracket o e"""
INSPECT_KEYS = """3 space right left up down end home pagedown tab tab enter enter escape escape g s
v b x X z y w slash 7 ctrl+j ctrl+t ctrl+w backspace delete"""
COMPARE_KEYS = """4 4 4 2 space right right left up down down end tab enter enter escape escape m n
s v d g h f p x X z y w slash 7 right_square_bracket left_square_bracket"""
OPENINGS = {
    "textbook": {},
    "one letter": {"text": "a"},
    "two languages": {"en": "cat cats the dog\n" * 3, "zh": "非洲 统一 非洲\n"},
    "empty table": {"codes": "#version: 0.2\n", "text": "a cat sat"},
    "two tables": {"a": C, "b": "e </w>\nt h\n", "text": "the cat sat"},
    "vocabulary": {"codes": C, "vocab": "cat 3\ndo@@ 60\ng 60\n"},
    "bytes": {"codes": "#version: 0.2\nĠ t\nh e\nĠt he\n", "text": "the cat sat"},
}


async def press_at_random(user, keys, rng):
    for _ in range(12):
        user.burst(rng.choices(keys.split(), k=12))
        await user.until(lambda: not user.app.has_queued_input)
        await user.settle()
        assert user.text.replace("\n", "").isprintable()
        if rng.random() < 0.3:
            await user.pilot.resize_terminal(*rng.choice([(80, 24), (40, 12), (140, 40), (9, 4)]))
    await user.settle()
    assert user.app.is_running and exception_of(user.app) is None


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("opening", OPENINGS)
async def test_random_keys_and_sizes(opening, seed):
    async with using(*(put(*file) for file in OPENINGS[opening].items())) as user:
        await press_at_random(user, KEYS, random.Random(f"{opening}{seed}"))


@pytest.mark.parametrize("seed", range(2))
async def test_random_keys_and_sizes_on_tokenisers_with_ids(seed):
    files = ranks(), lowercasing(), put("codes", C), put("text", "the cat sat")
    async with using(*files, pattern="gpt2") as user:
        await press_at_random(user, INSPECT_KEYS, random.Random(seed))


@pytest.mark.parametrize("seed", range(2))
async def test_random_keys_and_sizes_on_compare(seed):
    files = put("codes", C), ranks(), lowercasing(), put("en", "the cat sat"), put("zh", "非洲")
    async with using(*files, ("held-out", put("dev", "a dog")), pattern="gpt2") as user:
        await press_at_random(user, COMPARE_KEYS, random.Random(seed))
