import json
from base64 import b64encode
from pathlib import Path

from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.schemes.byte_level import from_bytes
from tests.conftest import C, put

BYTES = [from_bytes(bytes([byte])) for byte in range(256)]
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False}


def tokenizer_json(tokens, merges, model=(), **steps):
    vocab = {token: number for number, token in enumerate(tokens)}
    model = {"type": "BPE", "vocab": vocab, "merges": merges, **dict(model)}
    steps = {"pre_tokenizer": BYTE_LEVEL, "decoder": BYTE_LEVEL, **steps}
    return put("tokenizer.json", json.dumps({"version": "1.0", "model": model, **steps}))


def ranks(*tokens):
    tokens = [bytes([byte]) for byte in range(256)] + [token.encode() for token in tokens]
    return put("ranks", b"".join(b"%s %d\n" % (b64encode(t), n) for n, t in enumerate(tokens)))


def ids(path, text, pattern=None):
    return Encoder(read_pipeline(path, pattern=pattern)).encode(text)


def test_ranks_become_a_tokenizer_json_that_still_looks_words_up(cli):
    source = ranks("ab", "abc", "xyz")
    result = cli("convert", source, "--pattern", "cl100k", "--to", "huggingface", "-o", "new.json")
    assert (result.status, result.err) == (0, "")
    assert ids("new.json", "xyz abc") == [258, 32, 257]
    assert cli("convert", ranks("ab"), "--to", "huggingface").refused("ranks", "--pattern")


def test_the_recovered_merges_can_be_written_alone_without_a_pattern(cli):
    source = ranks(" a", " ab")
    result = cli("convert", source, "--to", "merges")
    assert result.out == "#version: 0.2\nĠ a\nĠa b\n"
    assert "only the merges" in result.err
    assert cli("convert", source, "--to", "merges", "-m", "1").out == "#version: 0.2\nĠ a\n"
    assert cli("convert", source).refused("--to must be one of", "merges")


def test_a_merge_that_no_line_can_hold_is_left_out_only_where_no_ids_depend_on_it(cli):
    source = tokenizer_json(["a", "\r", "a\r", "aa"], [["a", "\r"], ["a", "a"]], pre_tokenizer=None)
    result = cli("convert", source, "--to", "merges")
    assert result.out == "#version: 0.2\na a\n" and "left out 1 merge" in result.err
    assert cli("convert", source, "--to", "vocab-merges", "-o", "new").refused("can't hold")


def test_tiktoken_is_told_its_arguments_and_lacks_tokens_that_no_text_gives(cli):
    added = [{"id": 0, "content": "<end>"}]
    source = tokenizer_json(["<end>", *BYTES, "xyz", "ab"], ["a b"], added_tokens=added)
    result = cli("convert", source, "--to", "tiktoken", "-o", "ranks")
    assert 'special_tokens for tiktoken: {"<end>": 0}' in result.err
    assert "--pattern gpt2" in result.err
    assert "left out 1 token" in result.err
    assert ids("ranks", "xyz ab", "gpt2") == [121, 122, 123, 33, 258]


def test_ids_that_are_not_in_the_order_of_the_merges_cannot_be_ranks(cli):
    source = tokenizer_json([*BYTES, "bc", "ab"], ["a b", "b c"])
    assert cli("convert", source, "--to", "tiktoken", "-o", "out").refused("can't be kept", "'bc'")
    assert cli("convert", source, "--to", "sentencepiece", "-o", "out").refused("merges bytes")
    assert not Path("out").exists()


def test_a_llama_style_file_becomes_a_model_unless_unlisted_pairs_would_join(cli):
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}
    steps = {"pre_tokenizer": metaspace, "decoder": metaspace}
    settings = {"unk_token": "<unk>", "fuse_unk": True}
    tokens = ["<unk>", "▁", "a", "b", "▁a", "ab"]
    source = tokenizer_json(tokens, ["a b", "▁ a"], settings, **steps)
    result = cli("convert", source, "--to", "sentencepiece", "-o", "new.model")
    assert "starts with a space" in result.err
    assert ids("new.model", "ab a??") == [1, 5, 4, 0]
    source = tokenizer_json([*tokens, "▁ab"], ["a b", "▁ a", "▁a b"], settings, **steps)
    assert cli("convert", source, "--to", "sentencepiece").refused("can't be kept", "▁ab")


def test_vocab_and_merges_go_into_a_folder_and_name_the_steps_that_they_lack(cli):
    source = tokenizer_json([*BYTES, "ab"], ["a b"], normalizer={"type": "NFC"})
    result = cli("convert", source, "--to", "vocab-merges", "-o", "new")
    assert "the normalizer (NFC)" in result.err
    assert Path("new/merges.txt").read_text() == "#version: 0.2\na b\n"
    assert json.loads(Path("new/vocab.json").read_text())["ab"] == 256
    assert cli("convert", source, "--to", "vocab-merges").status == 2


def test_a_tokenizer_is_never_replaced_by_its_conversion(cli):
    source = tokenizer_json([*BYTES, "ab"], ["a b"])
    before = Path(source).read_bytes()
    assert cli("convert", source, "--to", "tiktoken", "-o", source).refused("is an input")
    assert Path(source).read_bytes() == before


def test_codes_have_no_ids_to_keep(cli):
    assert cli("convert", put("codes", C), "--to", "tiktoken").refused("no token ids")
