"""Pruning a small tokeniser, worked by hand."""

import json
import os
from pathlib import Path

import pytest

from bpelab import BpeError
from bpelab.analysis.pruning import curves
from bpelab.analysis.pruning.setting import Setting
from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.saving.output import plan_output
from bpelab.workbench.pruned_files import verify, write_pruned
from tests.conftest import put
from tests.engine.analysis.pruning.samples import tuner_for
from tests.toy_tokenizers import BYTES

# Its tokens are Ġcat 3, at 2, dog 1 (looked up, not merged), 202 1, 4 1 and <s> 1.
TEXT = [" cat cat cat", "at", "at", "dog", "2024<s>"]


@pytest.fixture
def toy(each_kernel):
    return read_pipeline(put("toy.json", BYTES))


def test_the_rarest_leaf_goes_first_and_its_parts_get_its_count(toy):
    tuner = tuner_for(toy, [TEXT])
    order = zip(map(tuner.table.token, tuner.order.rows), tuner.order.counts, strict=True)
    assert list(order) == [
        *[("24", 0), ("dog", 1), ("202", 1), ("20", 1)],
        *[("Ġcat", 3), ("Ġc", 3), ("at", 5)],
    ]


def test_the_length_at_each_size_and_threshold(toy):
    tuner = tuner_for(toy, [TEXT], [["24 cat"]])
    figures = [tuner.figures(Setting(vocab_size=size)).shared for size in range(265, 257, -1)]
    assert [each.tokens for each in figures] == [9, 9, 11, 12, 13, 16, 19, 24]
    assert [each.held_out_tokens for each in figures] == [2, 3, 3, 3, 3, 4, 5, 6]
    curve = curves.threshold_curve(tuner, None, 6)
    assert [each.vocab_size for _, each in curve.points] == [265, 264, 261, 261, 259, 259, 258]
    assert [tuner.threshold_for(size) for size in (265, 262, 258, 257)] == [0, 2, 6, None]
    with pytest.raises(BpeError, match="smaller than 258"):
        tuner.figures(Setting(vocab_size=257))


def test_a_lost_token_becomes_what_is_left_of_it(toy):
    losses = tuner_for(toy, [TEXT]).losses(Setting(thresholds=(4,)))
    assert [loss[1:] for loss in losses[:3]] == [
        ("Ġc", 3, ("Ġ", "c")),
        ("Ġcat", 3, ("Ġ", "c", "at")),
        ("20", 1, ("2", "0")),
    ]


@pytest.mark.parametrize("name", ["Ġcat", " cat"])
def test_a_named_token_stays_with_all_that_it_is_built_from(toy, name):
    pipeline, id_map = tuner_for(toy, [TEXT], keep=[name]).result(Setting(0, (99,)))
    assert Encoder(pipeline).encode(" cat</s>") == [258, 260]
    assert (id_map[263], pipeline.template.before) == (259, (259,))
    with pytest.raises(BpeError, match="not a token"):
        tuner_for(toy, [TEXT], keep=["cow"])


def test_a_tokenizer_that_gives_other_tokens_fails_the_check(toy):
    tuner = tuner_for(toy, [TEXT])
    with pytest.raises(BpeError, match="9 against 13"):
        verify(tuner, Setting(thresholds=(2,)), *tuner.result(Setting()))


def test_the_map_of_ids_replaces_neither_an_input_nor_the_tokenizer(toy):
    tuner, setting = tuner_for(toy, [TEXT]), Setting(thresholds=(2,))
    for destination, path in [("a.json", "toy.json"), ("a.json", "a.json")]:
        with pytest.raises(BpeError, match=r"an input|two outputs"):
            write_pruned(tuner, setting, plan_output(destination, toy, source="toy.json"), path)
    assert os.listdir() == ["toy.json"]
    write_pruned(tuner, setting, plan_output("new/", toy, source="toy.json"), "new/id_map.json")
    assert json.loads(Path("new/id_map.json").read_text())["264"] == 260
