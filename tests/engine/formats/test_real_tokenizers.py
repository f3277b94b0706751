"""Real tokenisers give the ids and the text that their own libraries give."""

import random
from functools import lru_cache

import pytest

from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.pipeline_files import read_pipeline
from tests.engine.real_tokenizers import NAMES, real_tokenizer, sample_texts

pytestmark = pytest.mark.oracle


@lru_cache(maxsize=1)
def both(path):
    return read_pipeline(path), real_tokenizer(path)


@pytest.mark.parametrize("name", NAMES, scope="module")
def test_ids_and_text_are_the_librarys(name, real_tokenizers, shared, each_kernel):
    pipeline, real = both(real_tokenizers / name)
    encoder = Encoder(pipeline)
    for text in sample_texts(shared):
        ids = real.encode(text)
        assert encoder.encode(text) == ids, text
        assert encoder.decode(ids) == real.decode(ids), text
    chance = random.Random(15)
    for _ in range(50):
        ids = chance.choices([*range(1000, 1256), *range(1256, 32000, 97), *range(256)], k=8)
        ids = [number for number in ids if number >= 1000 or name != "tekken.json"]
        assert encoder.decode(ids) == real.decode(ids), ids
