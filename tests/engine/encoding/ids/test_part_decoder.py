"""Ids that are decoded in parts give what `tokenizers` gives for the whole."""

import pytest

from bpelab.encoding.ids.encoder import Encoder
from bpelab.encoding.ids.part_decoder import PartDecoder
from tests.engine.encoding.ids.test_random_pipelines import random_cases

pytestmark = pytest.mark.oracle


def test_the_parts_add_up_to_the_librarys_text():
    early_parts = 0
    for random, pipeline, library in random_cases(3000):
        decoder = PartDecoder(Encoder(pipeline))
        for _ in range(10):
            ids = random.choices(list(pipeline.spellings), k=12)
            parts = [decoder.add(ids[at : at + 2]) for at in range(0, len(ids), 2)]
            early_parts += sum(map(bool, parts))
            assert "".join(parts) + decoder.end() == library.decode(ids, False), (ids, pipeline)
    assert early_parts > 2000
