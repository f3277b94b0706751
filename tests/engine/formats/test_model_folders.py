"""A model's folder, `hf:owner/name`, and vocab.json with merges.txt."""

import json
import os
import shutil
import sys
from fnmatch import fnmatch

import pytest

from bpelab import BpeError, read_codes
from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.pipeline.definition import Template
from bpelab.tokenizer import Tokenizer
from tests.conftest import C, put
from tests.engine.formats import piece_models
from tests.engine.formats.test_ranked_files import RANKS

LETTERS = list(from_bytes(bytes(range(256))))  # a byte's id is its value
MERGES = ["Ġ a", "2 0", "Ġa b"]
VOCAB = {token: n for n, token in enumerate([*LETTERS, "Ġa", "20", "Ġab", "<|endoftext|>"])}


def put_json(path, value):
    return put(path, json.dumps(value))


def put_pair(vocab=VOCAB, merges=MERGES, names=("vocab.json", "merges.txt"), **config):
    put_json(f"model/{names[0]}", vocab)
    put(f"model/{names[1]}", "\n".join(["#version: 0.2", *merges, ""]))
    if config:
        put_json("model/tokenizer_config.json", config)
    return "model"


def put_tokenizer_json():
    """One that splits digits, unlike the pair of files."""
    steps = [
        {"type": "Digits", "individual_digits": True},
        {"type": "ByteLevel", "add_prefix_space": False},
    ]
    document = {
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
        "model": {"type": "BPE", "vocab": VOCAB, "merges": MERGES},
    }
    return put_json("model/tokenizer.json", document)


def encode(source, text, pattern=None):
    return Encoder(read_pipeline(source, pattern=pattern)).encode(text)


@pytest.mark.parametrize("names", [("vocab.json", "merges.txt"), ("encoder.json", "vocab.bpe")])
def test_either_file_of_a_pair_or_their_folder_can_be_named(names):
    put_pair(names=names)
    for source in ("model", "model/", *(f"model/{name}" for name in names)):
        assert encode(source, "20 ab<|endoftext|>") == [257, 258, 259]
        pipeline = Tokenizer.of(read_codes(source)).pipeline
        assert pipeline == read_pipeline(source)
        assert "assuming GPT-2's steps" in pipeline.notes[0]


def test_the_settings_beside_a_pair_are_used():
    put_pair(add_prefix_space=True, add_bos_token=True, bos_token={"content": "<b>"})
    put_json("model/added_tokens.json", {"<b>": 260, "<new>": 261})
    pipeline = read_pipeline("model")
    assert Encoder(pipeline).encode("ab<new>") == [258, 261]
    assert (pipeline.template, pipeline.special_ids) == (Template((260,)), {259, 260})


def test_a_pair_takes_the_steps_of_its_class():
    assert encode(put_pair(tokenizer_class="Qwen2Tokenizer"), "20e\u0301") == [*"20é".encode()]
    roberta = put_pair(VOCAB | {"<s>": 260, "</s>": 261}, tokenizer_class="RobertaTokenizerFast")
    assert read_pipeline(roberta).template == Template((260,), (261,))
    with pytest.raises(BpeError, match="doesn't know the steps of OddTokenizer"):
        read_pipeline(put_pair(tokenizer_class="OddTokenizer"))
    assert encode("model", "20", "qwen2") == [50, 48]


def test_a_pair_in_clips_style():
    tokens = [*LETTERS, *(letter + "</w>" for letter in LETTERS), "ab</w>"]
    vocab = {token: n for n, token in enumerate([*tokens, "<|startoftext|>", "<|endoftext|>"])}
    pipeline = read_pipeline(put_pair(vocab, ["a b</w>"]))
    assert Encoder(pipeline).encode(" AB \n ba") == [512, 98, 256 + 97]
    assert pipeline.template == Template((513,), (514,))


@pytest.mark.filterwarnings("ignore::bpelab.BpeWarning")
@pytest.mark.parametrize(
    ("vocab", "merges", "reason"),
    [
        (
            {"c": 0, "a": 1, "t</w>": 2, "ca": 3, "cat</w>": 4},
            ["c a", "ca t</w>"],
            "not byte-level",
        ),
        (
            VOCAB | {"(a": 260},
            [*MERGES, "( a"],
            r"such as '\(a', which GPT-2's pattern would split",
        ),
        (VOCAB, [*MERGES, "a a"], "merge 4 needs the token 'aa'"),
        ({"a": "one"}, MERGES, "vocab.json: this file is garbled"),
    ],
)
def test_a_pair_that_cannot_be_run_still_opens_as_codes(vocab, merges, reason):
    assert len(read_codes(put_pair(vocab, merges))) == len(merges)
    with pytest.raises(BpeError, match=reason):
        read_pipeline("model")


def test_a_folders_tokenizer_json_comes_first_and_a_pair_points_to_it():
    put_pair()
    put_tokenizer_json()
    assert encode("model", "20") == [50, 48]
    assert "the tokenizer.json beside them" in read_pipeline("model/merges.txt").notes[1]


def test_a_folders_settings_add_tokens_or_are_said_not_to():
    put_tokenizer_json()
    entries = {"260": {"content": "<new>", "lstrip": True}, "97": {"content": "<taken>"}}
    config = {"added_tokens_decoder": entries, "eos_token": "<|endoftext|>"}
    put_json("model/tokenizer_config.json", config)
    assert encode("model", "a <new><|endoftext|>") == [97, 260, 259]
    added, ignored = Tokenizer.of(read_codes("model")).pipeline.notes
    assert added.endswith("add 2 tokens: <new>, <|endoftext|>")
    assert ignored.endswith("plain text: <taken>")
    assert not read_pipeline("model/tokenizer.json").added_tokens


def test_a_sentencepiece_folder_says_that_its_special_tokens_are_text():
    pieces = [("<unk>", 0, 2), ("<s>", 0, 3), ("▁", 0, 1), ("a", 0, 1), ("▁a", 0, 1)]
    put("model/tokenizer.model", piece_models.piece_model(pieces))
    put_json("model/special_tokens_map.json", {"bos_token": "<s>"})
    assert encode("model", "a<s>") == [4, 0]
    assert read_pipeline("model").notes[0].endswith("plain text: <s>")
    put_json("model/tokenizer_config.json", {"add_bos_token": True})
    assert read_pipeline("model").template == Template((1,))


def test_a_template_takes_the_usual_token_if_the_settings_name_none():
    pieces = [("<unk>", 0, 2), ("<s>", 0, 3), ("▁", 0, 1), ("a", 0, 1), ("▁a", 0, 1)]
    put("model/tokenizer.model", piece_models.piece_model(pieces))
    put_json("model/tokenizer_config.json", {"add_bos_token": True, "add_eos_token": True})
    pipeline = read_pipeline("model")
    assert pipeline.template == Template((1,))
    assert pipeline.notes == ("the folder's add_eos_token is not applied: no such token is known",)


def test_a_class_that_renumbers_sentencepiece_is_noted():
    pieces = [("<unk>", 0, 2), ("▁", 0, 1), ("a", 0, 1), ("▁a", 0, 1)]
    put("model/sentencepiece.bpe.model", piece_models.piece_model(pieces))
    put_json("model/tokenizer_config.json", {"tokenizer_class": "NllbTokenizerFast"})
    assert "NllbTokenizer gives the model other ones" in read_pipeline("model").notes[0]
    put_json("model/tokenizer_config.json", {"tokenizer_class": "LlamaTokenizer"})
    assert not read_pipeline("model").notes


def test_settings_that_change_the_ids_in_transformers_are_noted():
    put_pair(split_special_tokens=True, add_prefix_space=True)
    _, splitting = read_pipeline("model").notes
    assert "split_special_tokens is not applied" in splitting
    step = {"type": "ByteLevel", "add_prefix_space": False}
    model = {"type": "BPE", "vocab": VOCAB, "merges": MERGES}
    put_json("model/tokenizer.json", {"pre_tokenizer": step, "model": model})
    assert "add_prefix_space is not applied" in read_pipeline("model").notes[0]
    put_json("model/tokenizer_config.json", {"add_prefix_space": False})
    assert not read_pipeline("model").notes


def test_a_folder_must_hold_exactly_one_tokenizer():
    put("model/notes.txt", "a b\n")
    with pytest.raises(BpeError, match=r"model: this folder holds no tokenizer\.json"):
        read_codes("model")
    put("model/a.tiktoken", RANKS)
    assert encode("model", "20", "gpt2") == [256]
    put("model/b.tiktoken", RANKS)
    with pytest.raises(BpeError, match=r"both a\.tiktoken and b\.tiktoken"):
        read_codes("model")


@pytest.fixture
def hub(monkeypatch):
    """A Hub on which owner/name has the files of the folder `model`."""
    library = pytest.importorskip("huggingface_hub")

    def snapshot_download(repository, revision, allow_patterns):
        if (repository, revision) != ("owner/name", None):
            raise library.errors.LocalEntryNotFoundError("no connection\nand more advice")
        os.makedirs("snapshot", exist_ok=True)
        for name in os.listdir("model"):
            if any(fnmatch(name, pattern) for pattern in allow_patterns):
                shutil.copy(f"model/{name}", "snapshot")
        return "snapshot"

    monkeypatch.setattr(library, "snapshot_download", snapshot_download)


def test_only_the_tokenizers_files_are_downloaded(hub):
    put_pair()
    put("model/model.safetensors", "weights")
    assert encode("hf:owner/name", "20") == [257]
    assert sorted(os.listdir("snapshot")) == ["merges.txt", "vocab.json"]
    shutil.rmtree("snapshot")
    put_tokenizer_json()
    assert encode("hf:owner/name", "20") == [50, 48]
    assert os.listdir("snapshot") == ["tokenizer.json"]


def test_a_failed_download_is_one_line(hub, cli, monkeypatch):
    assert cli("check", "hf:owner/other").refused("hf:owner/other", "no connection")
    assert cli("check", "hf:name").refused("hf:owner/name")
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert cli("check", "hf:owner/name").refused("pip install 'bpelab[hub]'")


def test_a_file_whose_name_begins_with_hf_is_a_file():
    assert len(read_codes(put("hf:owner/name", C))) == 4


@pytest.mark.parametrize("source", ["model", "hf:owner/name", "model/vocab.json"])
def test_the_workbench_and_diff_take_a_model(source, hub, cli):
    put_pair()
    assert "3 merges" in cli(source).out
    assert cli("diff", source, "model/merges.txt").status == 0
