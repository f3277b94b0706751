"""Saving a tokeniser as one file: the form, what is kept of the source, and what is refused."""

import json
import os
from pathlib import Path

import pytest
from msgspec.structs import replace

from bpelab.errors import BpeError
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.saving import tokenizer_json
from bpelab.formats.saving.output import plan_output
from tests.conftest import put
from tests.engine.formats.saving.samples import (
    BYTE_LEVEL,
    ROBERTA,
    added_token,
    document,
    extended,
    json_of,
    model_folder,
    pruned,
    put_json,
    save_extended,
    save_pruned,
    says,
)

TRUNCATION = {"direction": "Left", "max_length": 99, "strategy": "OnlyFirst", "stride": 1}
PADDING = {
    "strategy": "BatchLongest",
    "direction": "Left",
    "pad_to_multiple_of": None,
    "pad_id": 263,
    "pad_type_id": 0,
    "pad_token": "<pad>",
}


@pytest.mark.parametrize(
    ("source", "destination", "form"),
    [
        ("model/tokenizer.json", "-", "huggingface"),
        ("model/tokenizer.json", "out", "huggingface"),
        ("model/tokenizer.json", "out/", "transformers"),
        ("model/tokenizer.json", "out.tiktoken", "tiktoken"),
        ("model/tokenizer.json", "tokenizer.model", "tiktoken"),
        ("model", "-", "huggingface"),
        ("model", "out", "transformers"),
        ("model", "Llama-3.2-small", "transformers"),
        ("model", "out.json", "huggingface"),
    ],
)
def test_the_name_chooses_the_form_or_else_the_source_does(source, destination, form):
    model_folder()
    assert plan_output(destination, read_pipeline(source), source=source).form == form
    assert os.listdir() == ["model"]


@pytest.mark.parametrize(
    ("destination", "form", "cause"),
    [
        ("model", None, "is the source"),
        ("model/tokenizer.json", None, "is an input"),
        ("model/config.json", None, "is an input"),
        ("link.json", None, "is an input"),
        ("corpus.txt", None, "is an input"),
        ("absent/out.json", None, "no such file"),
        ("corpus.txt/out/", None, "needs a folder"),
        ("out/", "tiktoken", "is one file"),
        ("-", "transformers", "give -o a folder"),
        ("vocab.json", None, "go together"),
        ("out", "sentencepiece", "merges bytes"),
        ("tekken.json", None, "derived from one"),
    ],
)
def test_a_bad_destination_or_form_is_refused_by_the_plan(destination, form, cause):
    source = model_folder(config={})
    os.symlink("model/tokenizer.json", "link.json")
    inputs = [put("corpus.txt", "text")]
    with pytest.raises(BpeError, match=cause):
        plan_output(destination, read_pipeline(source), source=source, form=form, inputs=inputs)


def test_the_source_is_replaced_when_that_is_asked_for():
    source = put_json("in.json", document())
    save_extended(source, source, may_replace_source=True)
    assert json_of(source)["model"]["vocab"]["qz"] == 265


def test_the_settings_of_a_tokenizer_json_are_kept_and_renumbered():
    processors = {"type": "Sequence", "processors": [BYTE_LEVEL, ROBERTA]}
    old = document(post_processor=processors, truncation=TRUNCATION, padding=PADDING)
    old["model"]["dropout"] = 0.25
    written = save_pruned(put_json("in.json", old), "out.json")
    new = json_of("out.json")
    assert written == (("out.json",), (), ())
    roberta = ROBERTA | {"cls": ["<s>", 259], "sep": ["</s>", 260]}
    assert new["post_processor"]["processors"] == [BYTE_LEVEL, roberta]
    assert new["padding"] == PADDING | {"pad_id": 261}
    assert new["truncation"] == TRUNCATION
    assert new["pre_tokenizer"] == new["decoder"] == BYTE_LEVEL
    assert [token["id"] for token in new["added_tokens"]] == [259, 260, 261, 262]
    assert new["model"]["dropout"] == 0.25


def test_a_token_that_only_pairs_of_texts_get_is_renumbered():
    first, second = ({"Sequence": {"id": name, "type_id": 0}} for name in "AB")
    template = {
        "type": "TemplateProcessing",
        "single": [first],
        "pair": [first, {"SpecialToken": {"id": "</s>", "type_id": 1}}, second],
        "special_tokens": {"</s>": {"id": "</s>", "ids": [262], "tokens": ["</s>"]}},
    }
    save_pruned(put_json("in.json", document(post_processor=template)), "out.json")
    template["special_tokens"]["</s>"]["ids"] = [260]
    assert json_of("out.json")["post_processor"] == template


def test_added_tokens_go_into_the_vocabulary_before_new_ones():
    save_extended(put_json("in.json", document()), "out.json")
    last = list(json_of("out.json")["model"]["vocab"].items())[-3:]
    assert last == [("<pad>", 263), ("<|endoftext|>", 264), ("qz", 265)]


@pytest.mark.parametrize("change", ["can no longer be read", "has changed"])
def test_without_its_source_a_tokenizer_is_written_alone(change):
    source = put_json("in.json", document(post_processor=ROBERTA, truncation=TRUNCATION))
    base = read_pipeline(source)
    put_json(source, document(added_tokens=[]) if change == "has changed" else [])
    written = plan_output("out.json", base, source=source).draft(*pruned(base, {"an"})).write()
    assert says(written, change)
    assert json_of("out.json")["truncation"] is None
    assert read_pipeline("out.json").template.after == (261,)


def test_a_map_that_does_not_fit_the_tokens_is_refused():
    source = put_json("in.json", document())
    base = read_pipeline(source)
    new, id_map = pruned(base, {"an"})
    with pytest.raises(BpeError, match="map of ids"):
        plan_output("out.json", base, source=source).draft(new, id_map | {261: 261})


def test_a_file_that_reads_back_as_another_tokenizer_is_not_written(monkeypatch):
    base = read_pipeline(put_json("in.json", document()))
    faulty = document()
    faulty["model"]["merges"] = faulty["model"]["merges"][::-1]
    monkeypatch.setattr(tokenizer_json, "render", lambda *_: json.dumps(faulty).encode())
    with pytest.raises(BpeError, match="other merges"):
        plan_output("out.json", base).draft(base)
    assert not os.path.exists("out.json")


def test_a_draft_replaces_nothing_until_it_is_written():
    base = read_pipeline(put_json("in.json", document()))
    draft = plan_output(put("out.json", "old"), base).draft(extended(base))
    assert draft.pipeline.ids["qz"] == 265
    assert Path("out.json").read_text() == "old"


def test_ranks_have_a_hole_where_special_tokens_stand_and_need_their_pattern():
    written = save_extended(put_json("in.json", document()), "out.tiktoken")
    assert Path("out.tiktoken").read_text().endswith("YW4= 260\ncXo= 265\n")
    assert '"<|endoftext|>": 264' in written.usage[0]
    assert written.usage[-1] == "for bpelab: --pattern gpt2"
    assert says(written, "only with --pattern")
    with pytest.raises(BpeError, match="--pattern"):
        read_pipeline("out.tiktoken")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"normalizer": {"type": "NFC"}}, "no normalizer"),
        ({"pre_tokenizer": BYTE_LEVEL | {"add_prefix_space": True}}, "no pattern"),
        ({"added_tokens": [added_token(261, "<m>") | {"lstrip": True}]}, "lstrip"),
        ({"added_tokens": [added_token(261, "<m>"), added_token(262, "<m>>")]}, "begins another"),
    ],
)
def test_ranks_that_could_give_other_ids_are_refused_by_the_plan(change, cause):
    base = read_pipeline(put_json("in.json", document(**change)))
    with pytest.raises(BpeError, match=f"ids could differ.*{cause}"):
        plan_output("out.tiktoken", base)


def test_well_known_ranks_with_other_special_tokens_are_refused(real_tokenizers):
    base = read_pipeline(real_tokenizers / "gpt2.json")
    renamed = replace(base, added_tokens=(replace(base.added_tokens[0], content="<end>"),))
    with pytest.raises(BpeError, match="taken for a well-known"):
        plan_output("out.tiktoken", base).draft(renamed)
