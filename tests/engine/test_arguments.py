"""Wrong arguments to the public API give a TypeError or a BpeError, the same on both kernels."""

import math
import os
import random
from pathlib import Path

import numpy as np
import pytest

from bpelab import (
    BpeError,
    Codes,
    Convention,
    Engine,
    Segmenter,
    WordCounts,
    count_words,
    learn,
    restore,
    segment_files,
)
from bpelab.words import combine
from tests.conftest import put

CODES = Codes((("l", "o"),))
LOW = {"low": 2}
SURROGATE = "a\ud800"
ODD_VALUES = [
    *(None, True, -1, 0, 3, 2**70, -(2**70), 10**400, 1.5, 2.0, 1e-300, math.nan, math.inf),
    *("", "x", "a b", "a\0", SURROGATE, b"x", [], [1], [b"x"], [SURROGATE], [None], object()),
    *(("l", "o"), ("l", ""), ("l", SURROGATE), {}, {1: 1}, {"a": "1"}, {"a": 1.5}, {SURROGATE: 1}),
]


def segmenting(codes=CODES, **settings):
    return Segmenter(codes, **settings).segment("low x")


def segmenting_text(text="low", **settings):
    settings.setdefault("rng", random.Random(0))
    return Segmenter(CODES).segment(text, **settings)


def segmenting_files(inputs="in", output="out", **settings):
    segmenter = settings.pop("segmenter", Segmenter(CODES))
    return segment_files(segmenter, inputs, output, **settings)


def segmenting_shards(inputs="in", output_dir="shards"):
    return segment_files(Segmenter(CODES), inputs, output_dir=output_dir)


# Each function, with the arguments that it needs and the ones that are varied.
CALLS = [
    (count_words, {"inputs": "in"}, "inputs encoding workers client"),
    (WordCounts, {}, "_words"),
    (WordCounts.of, {}, "counts"),
    (learn, {"words": LOW}, "words symbols min_frequency convention extend"),
    (restore, {"text": "a@@ b"}, "text separator"),
    (segmenting, {}, "codes separator vocabulary threshold glossaries protect columns"),
    (segmenting_text, {}, "text dropout"),
    (segmenting_text, {"dropout": 1}, "rng"),
    (segmenting_files, {"dropout": 0.5}, "segmenter inputs output encoding dropout seed"),
    (segmenting_files, {}, "workers client"),
    (segmenting_shards, {}, "inputs output_dir"),
]
ENGINE_CALLS = [
    ("load", {"corpus": LOW}, "corpus symbols min_frequency convention codes cursor chosen"),
    ("step", {}, "merges"),
    ("seek", {}, "cursor"),
    ("merge", {}, "pair"),
    ("pairs", {}, "limit containing"),
    ("words", {}, "start count pair containing"),
]


def cases(calls):
    return [(call, given, name) for call, given, names in calls for name in names.split()]


def refusal(error):
    """A TypeError must be ours or Python's, and not the binding's list of C++ signatures."""
    assert "incompatible function arguments" not in str(error)
    return type(error), str(error)


@pytest.mark.filterwarnings("ignore::bpelab.BpeWarning")
@pytest.mark.parametrize(("call", "given", "name"), cases(CALLS))
def test_any_value_gives_a_result_or_a_refusal(native, monkeypatch, call, given, name):
    put("in", "low low\n")
    for value in ODD_VALUES:
        outcomes = []
        for kernel in ("native", "python"):
            monkeypatch.setenv("BPELAB_KERNELS", kernel)
            try:
                outcomes.append(call(**{**given, name: value}))
            except (BpeError, TypeError) as error:
                outcomes.append(refusal(error))
        assert outcomes[0] == outcomes[1], value


@pytest.mark.parametrize(("method", "given", "name"), cases(ENGINE_CALLS))
async def test_the_engine_answers_or_refuses_any_value(native, monkeypatch, method, given, name):
    for value in ODD_VALUES:
        outcomes = []
        for kernel in ("native", "python"):
            monkeypatch.setenv("BPELAB_KERNELS", kernel)
            async with Engine() as engine:
                await engine.load(LOW)
                try:
                    outcomes.append(await getattr(engine, method)(**{**given, name: value}))
                except (BpeError, TypeError) as error:
                    outcomes.append(refusal(error))
        assert outcomes[0] == outcomes[1], value


async def test_the_engine_takes_a_mapping_and_checks_its_pace(each_kernel):
    async with Engine() as engine:
        assert (await engine.load(LOW, convention="textbook", cursor=-1)).tokens == 6
        for pace in (-1, math.nan):
            with pytest.raises(BpeError, match="the pace"):
                await engine.play(pace)
        with pytest.raises(TypeError, match="pace must be a number, not str"):
            await engine.play("fast")
        assert (await engine.play(math.inf)).codes.merges == (("o", "w"), ("l", "ow"))


def test_values_with_one_meaning_are_taken(each_kernel):
    expected = Codes((("o", "w"),), Convention.TEXTBOOK)
    assert learn({"low": np.int32(2)}, 1.0, convention="textbook") == expected
    assert len(learn(LOW, math.inf)) == 2
    segment_files(Segmenter(CODES), [], output_dir=Path("out"))
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: learn(LOW, convention="book"), BpeError, "'attached' or 'textbook', not 'book'"),
        (lambda: learn("low low"), TypeError, "a mapping of words to counts, not str"),
        (lambda: learn({SURROGATE: 2}), BpeError, "not valid text"),
        (lambda: learn({"low": np.int64(2**62)}), BpeError, "too large"),
        (lambda: WordCounts(LOW), TypeError, "WordCounts.of"),
        (lambda: Segmenter("codes"), TypeError, "codes must be a Codes, not str"),
        (lambda: Segmenter(CODES).segment(SURROGATE), BpeError, "not valid text"),
        (lambda: Segmenter(CODES, separator=SURROGATE), BpeError, "separator is not valid text"),
        (lambda: count_words("a\0"), BpeError, "cannot be the name of a file"),
    ],
)
def test_a_refusal_names_its_cause(each_kernel, call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("words", [("a", "a"), ("a", "b"), ("aa", "bb"), ("aaaa", "aaaa")])
def test_counts_that_overflow_only_together_are_refused(each_kernel, words):
    half = 2**62 // len(words[0])
    first = WordCounts.of({words[0]: half})
    with pytest.raises(BpeError, match="too large"):
        combine([first, WordCounts.of({words[1]: half})])
    assert combine([first, WordCounts.of({words[1]: half - 1})]).total == 2 * half - 1
