"""Saving a tokeniser as a folder: its settings, its model's configuration, and what is there."""

import os
import shutil
from pathlib import Path

import pytest

from bpelab.errors import BpeError
from bpelab.formats import hub
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.saving.output import plan_output
from tests.conftest import put
from tests.engine.formats.saving.samples import (
    document,
    json_of,
    model_folder,
    put_json,
    save_extended,
    save_pruned,
    says,
)


def test_every_id_of_the_configuration_is_renumbered():
    # 258 and 260 go, so 259 becomes 258, and the special tokens move down by two.
    config = {
        "vocab_size": 272,
        "hidden_size": 264,
        "pad_token_id": -1,
        "image_token_index": 263,
        "text_config": {"vocab_size": 272, "bos_token_id": 261, "eos_token_id": [262, 264]},
        "audio_config": {"vocab_size": 2048, "pad_token_id": 262},
    }
    generation = {
        "decoder_start_token_id": 261,
        "forced_eos_token_id": None,
        "forced_decoder_ids": [[259, 263], [2, None]],
        "suppress_tokens": [1, 258, 259],
        "bad_words_ids": [[259, 5], [5, 260]],
        "sequence_bias": [[[259], 260], [[258], 1.5]],
        "task_to_id": {"translate": 264},
    }
    written = save_pruned(model_folder(config=config, generation_config=generation), "out")
    assert json_of("out/config.json") == config | {
        "vocab_size": 263,
        "image_token_index": 261,
        "text_config": {"vocab_size": 263, "bos_token_id": 259, "eos_token_id": [260, 262]},
    }
    assert json_of("out/generation_config.json") == {
        "decoder_start_token_id": 259,
        "forced_eos_token_id": None,
        "forced_decoder_ids": [[259, 261], [2, None]],
        "suppress_tokens": [1, 258],
        "bad_words_ids": [[258, 5]],
        "sequence_bias": [[[258], 260]],
        "task_to_id": {"translate": 262},
    }
    assert says(written, "audio_config")
    assert says(written, "bad_words_ids loses")
    assert says(written, "sliced to 263 rows")


def test_a_token_that_the_model_ends_with_must_stay():
    with pytest.raises(BpeError, match="eos_token_id is the token 'an'"):
        save_pruned(model_folder(config={"eos_token_id": 260}), "out")
    assert not os.path.exists("out")


@pytest.mark.parametrize(("old", "new"), [(265, 266), (272, 272)])
def test_new_tokens_take_spare_rows_before_the_size_grows(old, new):
    save_extended(model_folder(config={"vocab_size": old, "eos_token_id": 262}), "out")
    assert json_of("out/config.json") == {"vocab_size": new, "eos_token_id": 262}


def test_the_other_files_are_rewritten_kept_or_left_out():
    source = model_folder(
        tokenizer_config={"auto_map": {}, "model_max_length": 8, "tokenizer_class": "XTokenizer"},
        special_tokens_map={"eos_token": {"content": "</s>"}},
        added_tokens={"<pad>": 263},
        vocab={},
    )
    for name in ("merges.txt", "tokenizer.model", "model.safetensors", "chat_template.jinja"):
        put(f"model/{name}", name)
    written = save_pruned(source, "out")
    left_out = {"tokenizer.model", "model.safetensors"}
    assert set(os.listdir("out")) == set(os.listdir("model")) - left_out
    assert says(written, "left out: model.safetensors, tokenizer.model")
    assert json_of("out/added_tokens.json") == {"<pad>": 261}
    assert json_of("out/special_tokens_map.json") == {"eos_token": {"content": "</s>"}}
    assert json_of("out/vocab.json")["12"] == 258
    assert Path("out/merges.txt").read_text() == "#version: 0.2\nt h\nth e\n1 2\n"
    assert Path("out/chat_template.jinja").read_text() == "chat_template.jinja"
    config = json_of("out/tokenizer_config.json")
    assert (config["eos_token"], config["model_max_length"]) == ("</s>", 8)
    assert config["added_tokens_decoder"]["260"]["content"] == "</s>"
    assert "auto_map" not in config


def test_a_setting_that_the_ids_do_not_follow_is_turned_off_aloud():
    written = save_pruned(model_folder(tokenizer_config={"add_prefix_space": True}), "out")
    assert json_of("out/tokenizer_config.json")["add_prefix_space"] is False
    assert says(written, "add_prefix_space is now false")


def test_the_configuration_of_a_model_on_the_hub_is_fetched(monkeypatch):
    def download(source, model, groups):
        if "generation_config.json" in groups[0]:
            put_json("model/generation_config.json", {"eos_token_id": 262})
        return "model"

    model_folder()
    monkeypatch.setattr(hub, "download", download)
    save_pruned("hf:owner/name", "out")
    assert json_of("out/generation_config.json") == {"eos_token_id": 260}


def test_a_copy_of_the_model_keeps_its_weights_and_loses_stale_settings():
    source = model_folder(config={"vocab_size": 265, "n_layer": 2})
    put("model/model.safetensors", "weights")
    shutil.copytree("model", "out")
    put_json("out/added_tokens.json", {"<old>": 265})
    put("out/tokenizer.model", "pieces")
    written = save_pruned(source, "out")
    assert json_of("out/config.json") == {"vocab_size": 263, "n_layer": 2}
    assert Path("out/model.safetensors").read_text() == "weights"
    assert not os.path.exists("out/added_tokens.json")
    assert says(written, "removed the old tokenizer's added_tokens.json")
    assert says(written, "may not fit the tokenizer: tokenizer.model")


@pytest.mark.parametrize(
    ("name", "form", "cause"),
    [
        ("config.json", None, "another model's"),
        ("tokenizer.json/notes.txt", None, "this is a folder"),
        ("tekken.json", None, "would overrule"),
        ("tokenizer.json", "vocab-merges", "would overrule"),
    ],
)
def test_a_folder_whose_file_would_be_lost_or_would_win_is_refused(name, form, cause):
    source = model_folder(config={"n_layer": 2})
    put_json(f"out/{name}", {"n_layer": 3})
    with pytest.raises(BpeError, match=cause):
        plan_output("out", read_pipeline(source), source=source, form=form)


def test_other_files_arrive_with_the_folder():
    base = read_pipeline(put_json("in.json", document()))
    written = plan_output("a/b", base, form="vocab-merges").draft(base).write({"map.json": b"{}"})
    assert written.paths == ("a/b/vocab.json", "a/b/merges.txt", "a/b/map.json")
    assert sorted(os.listdir("a/b")) == ["map.json", "merges.txt", "vocab.json"]


def test_a_size_that_was_left_to_the_models_class_is_written():
    written = save_pruned(model_folder(config={"model_type": "gpt2"}), "out")
    assert json_of("out/config.json") == {"model_type": "gpt2", "vocab_size": 263}
    assert says(written, "such as eos_token_id, set them")
