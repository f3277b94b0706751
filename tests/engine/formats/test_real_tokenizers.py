"""Real tokenisers give the ids and the text that their own libraries give."""

import json
import random
from functools import lru_cache

import pytest

from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.pipeline_files import read_pipeline
from tests.conftest import put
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


def test_robertas_vocabulary_and_merges_run_as_its_tokenizer_json(real_tokenizers, shared):
    path = real_tokenizers / "roberta.json"
    model = json.loads(path.read_bytes())["model"]
    put("model/vocab.json", json.dumps(model["vocab"]))
    put("model/merges.txt", "\n".join(["#version: 0.2", *model["merges"]]))
    mask = {"content": "<mask>", "lstrip": True}
    settings = {"tokenizer_class": "RobertaTokenizer", "mask_token": mask}
    put("model/tokenizer_config.json", json.dumps(settings))
    encoder, real = Encoder(read_pipeline("model")), real_tokenizer(path)
    for text in sample_texts(shared):
        assert encoder.encode(text) == real.encode(text), text
