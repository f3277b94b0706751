"""What is saved loads in the real libraries, and gives our ids."""

import os
from base64 import b64encode
from itertools import product
from pathlib import Path

import pytest

from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.saving.output import plan_output
from bpelab.formats.tokenizers.protobuf_fields import message
from tests.conftest import put
from tests.engine.formats.saving.samples import (
    BYTE_LEVEL,
    ROBERTA,
    TEXTS,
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
from tests.engine.real_tokenizers import LLAMA3_PATTERN, ranks_in, real_tokenizer

pytestmark = pytest.mark.oracle

WORDS = ["".join(letters) for letters in product("thean", repeat=3)]


@pytest.fixture
def load():
    transformers = pytest.importorskip("transformers")
    return lambda path: transformers.AutoTokenizer.from_pretrained(path, local_files_only=True)


def assert_same_ids(encode, pipeline, texts=TEXTS):
    encoder = Encoder(pipeline)
    assert [encode(text) for text in texts] == [encoder.encode(text) for text in texts]


def test_a_class_that_would_drop_a_step_leaves_its_default_tokens(load):
    digits = {"type": "Digits", "individual_digits": True}
    steps = {"type": "Sequence", "pretokenizers": [digits, BYTE_LEVEL]}
    source = model_folder(
        document(pre_tokenizer=steps),
        config={"model_type": "gpt2", "eos_token_id": 264},
        tokenizer_config={"bos_token": None, "chat_template": "{{ eos_token }}"},
    )
    save_pruned(source, "out")
    real = load("out")
    assert real.encode("12 the") == [49, 50, 32, 257]
    assert (real.eos_token_id, real.unk_token_id, real.bos_token_id) == (262, 262, None)
    assert real.chat_template == "{{ eos_token }}"
    assert len(real) == 263


@pytest.mark.parametrize(("save", "start"), [(save_pruned, 259), (save_extended, 261)])
def test_robertas_pairs_and_padding_are_as_they_were(load, save, start):
    config = {"tokenizer_class": "RobertaTokenizer"}
    save(model_folder(document(post_processor=ROBERTA), tokenizer_config=config), "out")
    real = load("out")
    end, pad = start + 1, start + 2
    assert real.encode("a", "b") == [start, 97, end, end, 98, end]
    assert real(["a", ""], padding=True)["input_ids"] == [[start, 97, end], [start, end, pad]]
    assert_same_ids(lambda t: real.encode(t, add_special_tokens=False), read_pipeline("out"))


def test_several_chat_templates_are_all_kept(load):
    source = model_folder()
    put("model/chat_template.jinja", "plain")
    put("model/additional_chat_templates/tools.jinja", "with tools")
    save_pruned(source, "out")
    assert load("out").chat_template == {"default": "plain", "tools": "with tools"}


def test_a_new_tokenizers_special_tokens_get_roles_by_their_names(load):
    new = read_pipeline(put_json("in.json", document()))
    written = plan_output("out/", new).draft(new).write()
    real = load("out")
    assert real.special_tokens_map == {
        "bos_token": "<s>",
        "eos_token": "</s>",
        "pad_token": "<pad>",
    }
    assert says(written, "eos_token is </s>")
    assert_same_ids(real.encode, new)


def test_tokenizers_reads_a_vocabulary_and_merges():
    tokenizers = pytest.importorskip("tokenizers")
    save_extended(put_json("in.json", document()), "out", form="vocab-merges")
    real = tokenizers.ByteLevelBPETokenizer("out/vocab.json", "out/merges.txt")
    assert real.encode("qz the").ids == [265, 258]


@pytest.mark.parametrize("regex", [LLAMA3_PATTERN, "[a-z]+"])
def test_tiktoken_gives_our_ids_with_what_it_is_told(regex):
    tiktoken = pytest.importorskip("tiktoken")
    split = {"type": "Split", "pattern": {"Regex": regex}, "behavior": "Isolated", "invert": False}
    steps = {"type": "Sequence", "pretokenizers": [split, BYTE_LEVEL | {"use_regex": False}]}
    source = put_json("in.json", document(pre_tokenizer=steps))
    written = save_extended(source, "out.tiktoken")
    special, pattern = (eval(line.partition(": ")[2]) for line in written.usage[:2])
    ranks = ranks_in(Path("out.tiktoken"))
    real = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens=special)
    new = extended(read_pipeline(source))
    assert_same_ids(lambda text: real.encode(text, allowed_special="all"), new)


@pytest.mark.parametrize("is_source_gone", [False, True])
def test_tekken_keeps_its_settings_and_drops_the_tokens_that_it_never_used(is_source_gone):
    tokens = [*(bytes([byte]) for byte in range(256)), b"th", b"an", b"the", b"unused"]
    config = {"default_vocab_size": 279, "default_num_special_tokens": 20, "version": "v7"}
    vocab = [{"rank": n, "token_bytes": b64encode(t).decode()} for n, t in enumerate(tokens)]
    old = {"config": config | {"pattern": LLAMA3_PATTERN}, "vocab": vocab, "image": {"size": 3}}
    base = read_pipeline(put_json("in.json", old))
    if is_source_gone:
        os.remove("in.json")
    new = extended(pruned(base, {"an"})[0])
    plan_output("tekken.json", base, source="in.json").draft(new).write()
    assert real_tokenizer(Path("tekken.json")).encode("theanqz") == [277, 117, 130, 278]
    saved = json_of("tekken.json")
    assert saved["config"]["num_vocab_tokens"] == len(saved["vocab"]) == 259
    assert ("image" in saved, "special_tokens" in saved) == (not is_source_gone, is_source_gone)


@pytest.fixture
def trained():
    """A real model with a self-test, a field of its own, and a pad piece after its last merge."""
    sentencepiece = pytest.importorskip("sentencepiece")
    sentencepiece.SentencePieceTrainer.train(
        input=put("text", " ".join(WORDS * 3) + " q z\n"),
        model_prefix="in",
        model_type="bpe",
        vocab_size=400,
        pad_id=399,
        byte_fallback=True,
        normalization_rule_name="identity",
        split_digits=True,
        minloglevel=2,
    )
    real = sentencepiece.SentencePieceProcessor("in.model")
    texts = [real.id_to_piece(number).replace("▁", " ") for number in range(259, 399)]
    samples = [message([(1, t), (2, " ".join(real.encode(t, out_type=str)))]) for t in texts]
    self_test = message([(4, message((1, sample) for sample in samples))])
    put("in.model", Path("in.model").read_bytes() + self_test + OWN_FIELD)
    return "in.model"


OWN_FIELD = b"\xc2\x0c\x04mine"  # the number 200, and four bytes


def test_a_piece_model_that_has_not_changed_keeps_every_byte(trained):
    base = read_pipeline(trained)
    plan_output("out.model", base, source=trained).draft(base).write()
    assert Path("out.model").read_bytes() == Path(trained).read_bytes()


def test_a_pruned_piece_model_keeps_its_specs_and_passes_its_self_test(trained):
    sentencepiece = pytest.importorskip("sentencepiece")
    base = read_pipeline(trained)
    gone = max((p.text for p in base.model.pieces if p.text.startswith("▁")), key=len)
    written = save_pruned(trained, "out", gone={gone})
    real = sentencepiece.SentencePieceProcessor("out")
    assert (real.vocab_size(), real.pad_id(), real.eos_id()) == (399, 398, 2)
    assert_same_ids(real.encode, pruned(base, {gone})[0])
    assert says(written, "1 sample of the self-test")
    data = Path("out").read_bytes()
    assert data.endswith(OWN_FIELD)
    # As stored: vocab_size 399, split_digits, and pad_id 398.
    assert all(field in data for field in (b"\x20\x8f\x03", b"\xc8\x01\x01", b"\xd8\x02\x8e\x03"))


def test_a_folder_of_pieces_gives_our_ids_in_both_libraries(trained, load):
    sentencepiece = pytest.importorskip("sentencepiece")
    put("model/tokenizer.model", Path(trained).read_bytes())
    config = {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True}
    put_json("model/tokenizer_config.json", config)
    save_extended("model", "out")
    new, texts = extended(read_pipeline("model")), [text for text in TEXTS if "</s>" not in text]
    real = load("out")
    assert_same_ids(lambda text: real.encode(text, add_special_tokens=False), new, texts)
    assert (real.encode(""), real.eos_token_id, real.padding_side) == ([1], 2, "left")
    assert_same_ids(sentencepiece.SentencePieceProcessor("out/tokenizer.model").encode, new)


def test_robertas_pair_of_files_keeps_its_template_for_two_texts():
    tokenizers = pytest.importorskip("tokenizers")
    source = document()
    vocab = source["model"]["vocab"] | {t["content"]: t["id"] for t in source["added_tokens"]}
    put_json("pair/vocab.json", vocab)
    put(
        "pair/merges.txt", "".join(f"{left} {right}\n" for left, right in source["model"]["merges"])
    )
    put_json("pair/config.json", {"model_type": "roberta"})
    save_extended("pair", "out")
    pair = tokenizers.Tokenizer.from_file("out/tokenizer.json").encode("a", "c")
    assert (pair.tokens, set(pair.type_ids)) == (["<s>", "a", "</s>", "</s>", "c", "</s>"], {0})
