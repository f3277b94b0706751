"""A tokenizer.json is run whole, or refused by the name of what is in the way."""

import copy
from random import Random

import pytest

from bpelab import BpeError
from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.tokenizers.huggingface_pipeline import pipeline_of

MODEL = {"vocab": {"a": 0, "b": 1, "ab": 2, "▁": 3}, "merges": ["a b"]}
TEXT = {"Sequence": {"id": "A", "type_id": 0}}
START = {"SpecialToken": {"id": "<s>", "type_id": 0}}
TEMPLATE = {
    "type": "TemplateProcessing",
    "single": [START, TEXT],
    "special_tokens": {"<s>": {"id": "<s>", "ids": [4], "tokens": ["<s>"]}},
}
WHOLE = {
    "added_tokens": [{"id": 99, "content": "<s>"}],
    "normalizer": {"type": "Replace", "pattern": {"Regex": "c+"}, "content": "b"},
    "pre_tokenizer": {
        "type": "Sequence",
        "pretokenizers": [{"type": "Metaspace", "replacement": "▁"}],
    },
    "post_processor": TEMPLATE,
    "decoder": {"type": "Strip", "content": "▁", "start": 1, "stop": 0},
    "model": MODEL,
}


def test_an_added_token_takes_the_next_id_whatever_the_file_states():
    assert Encoder(pipeline_of(WHOLE, "t.json")).encode("<s>acc") == [4, 3, 2]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"normalizer": {"type": "Rot13"}}, "can't run the normalizer Rot13"),
        ({"normalizer": {"type": "SentencePiece"}}, "can't run the normalizer SentencePiece"),
        ({"pre_tokenizer": {"type": "UnicodeScripts"}}, "pre-tokenizer UnicodeScripts"),
        ({"decoder": {"type": "CTC"}}, "can't run the decoder CTC"),
        ({"post_processor": {"type": "Wrap"}}, "can't run the post-processor Wrap"),
        ({"post_processor": TEMPLATE | {"single": [TEXT, TEXT]}}, "doesn't hold the text once"),
        ({"post_processor": TEMPLATE | {"special_tokens": {}}}, "TemplateProcessing is garbled"),
        ({"pre_tokenizer": {"type": "Digits"}}, "Digits is garbled.*individual_digits"),
        ({"pre_tokenizer": {"type": "Split", "pattern": {}}}, "one String or one Regex"),
        ({"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "("}}}, "pattern"),
        ({"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AAAA"}}, "garbled"),
        ({"model": MODEL | {"merges": ["b a"]}}, "merge 1 needs the token 'ba'"),
    ],
)
def test_what_cannot_be_run_is_named(change, reason):
    with pytest.raises(BpeError, match=rf"^t\.json: .*{reason}"):
        pipeline_of(WHOLE | change, "t.json")


def test_settings_that_are_not_applied_are_noted():
    settings = {
        "truncation": {"max_length": 2},
        "padding": {"strategy": {"Fixed": 9}},
        "model": MODEL | {"dropout": 0.1},
    }
    notes = pipeline_of(WHOLE | settings, "t.json").notes
    assert [note.split()[2] for note in notes] == ["truncation", "padding", "dropout"]


def test_tokens_that_share_an_id_are_said_not_to_be_exact():
    model = MODEL | {"vocab": MODEL["vocab"] | {"c": 0}}
    (note,) = pipeline_of(WHOLE | {"model": model}, "t.json").notes
    assert "share an id" in note and "may differ" in note


def _places(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from _places(value)


def test_a_garbled_file_runs_or_gives_our_error():
    random = Random(0)
    refusals = 0
    for _ in range(1500):
        document = copy.deepcopy(WHOLE)
        node, key = random.choice(list(_places(document)))
        node[key] = random.choice([None, -1, 2**70, 1.5, "", "x", "\ud800", [], [[]], {}, True])
        if not (
            isinstance(document["model"], dict) and type(document["model"].get("merges")) is list
        ):
            continue  # `huggingface.model_of` refuses these first
        try:
            encoder = Encoder(pipeline_of(document, "t.json"))
            encoder.decode(encoder.encode("<s>a cab")).encode()
        except BpeError:
            refusals += 1
    assert 500 < refusals < 1400
