"""Random pipelines give what `tokenizers` gives, whole, explained and in parts."""

import json
from random import Random

import pytest

from bpelab.encoding.ids.encoder import EncodeOptions, Encoder
from bpelab.encoding.ids.explanation import Explainer
from bpelab.encoding.ids.parts import PartEncoder
from bpelab.formats.tokenizers.huggingface_pipeline import pipeline_of
from tests.engine.encoding.ids.random_pipelines import random_document, random_text

pytestmark = pytest.mark.oracle
tokenizers = pytest.importorskip("tokenizers")

PIPELINES = 150


def random_cases(first_seed):
    for seed in range(first_seed, first_seed + PIPELINES):
        random = Random(seed)
        document = random_document(random)
        library = tokenizers.Tokenizer.from_str(json.dumps(document))
        yield random, pipeline_of(document, "random.json"), library


def test_ids_and_decoded_text_are_the_librarys(each_kernel):
    for random, pipeline, library in random_cases(0):
        encoder = Encoder(pipeline)
        template = pipeline.template
        for _ in range(20):
            text = random_text(random)
            special = random.random() < 0.7
            library.encode_special_tokens = not special
            options = EncodeOptions(special, template.before, template.after)
            assert encoder.encode(text, options) == library.encode(text).ids, (text, pipeline)
            ids = random.choices(list(pipeline.spellings), k=6)
            ids += library.encode(text, add_special_tokens=False).ids
            assert encoder.decode(ids) == library.decode(ids, False), (ids, pipeline)


def test_an_explanation_has_the_librarys_ids():
    for random, pipeline, library in random_cases(1000):
        explainer = Explainer(pipeline)
        for _ in range(10):
            text = random_text(random)
            ids = [token.id for token in explainer.explain(text)]
            assert ids == library.encode(text, add_special_tokens=False).ids, (text, pipeline)


def test_a_document_in_parts_has_the_librarys_ids_for_the_whole():
    cuts = 0
    for random, pipeline, library in random_cases(2000):
        encoder = PartEncoder(Encoder(pipeline), margin=1)
        for _ in range(10):
            head = text = random_text(random, 150)
            ids = []
            while cut := encoder.last_cut(head):
                ids[:0] = encoder.encode(head[cut:].encode(), EncodeOptions(), is_first=False)
                head = head[:cut]
                cuts += 1
            ids[:0] = encoder.encode(head.encode(), EncodeOptions(), is_first=True)
            assert ids == library.encode(text, add_special_tokens=False).ids, (text, pipeline)
    assert cuts > 500
