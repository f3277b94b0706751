"""The traces of random pipelines have the library's ids, and steps that lead to them."""

import pytest

from bpelab.encoding.ids.word_traces import WordTracer
from tests.engine.encoding.ids.random_pipelines import random_text
from tests.engine.encoding.ids.test_random_pipelines import random_cases

pytestmark = pytest.mark.oracle


def test_each_words_last_state_is_the_librarys_tokens():
    for random, pipeline, library in random_cases(4000):
        tracer = WordTracer(pipeline, ())
        for _ in range(5):
            text = random_text(random)
            traces = [tracer.trace(word, tokens) for word, tokens in tracer.words(text, True)]
            symbols = [symbol for trace in traces for symbol in list(trace.states())[-1]]
            ids = [pipeline.ids[symbol] for symbol in symbols]
            assert ids == library.encode(text, add_special_tokens=False).ids, (text, pipeline)
