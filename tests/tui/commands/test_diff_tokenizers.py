"""`diff` on tokenisers with ids."""

import json

from tests.conftest import put
from tests.toy_tokenizers import BYTES


def warnings(cli, changed):
    put("a.json", BYTES)
    put("b.json", json.dumps(changed))
    result = cli("diff", "a.json", "b.json")
    assert "the merges are the same" in result.out
    return result.err


def test_equal_tokenizers_get_no_warning(cli):
    assert warnings(cli, json.loads(BYTES)) == ""


def test_other_ids_are_named_though_the_merges_are_the_same(cli):
    changed = json.loads(BYTES)
    vocab = changed["model"]["vocab"]
    vocab["a"], vocab["b"] = vocab["b"], vocab["a"]
    assert "also differ in the ids of 2 shared tokens" in warnings(cli, changed)


def test_another_step_is_named_though_the_merges_are_the_same(cli):
    changed = json.loads(BYTES) | {"normalizer": {"type": "Lowercase"}}
    assert "also differ in normalizers" in warnings(cli, changed)
