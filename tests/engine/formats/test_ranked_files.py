"""tiktoken's ranks and Tekken, read as whole tokenisers."""

import base64
import json

import pytest

from bpelab import BpeError, BpeWarning, read_codes
from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.codes_files import read_table
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.formats.tokenizers import known_ranks
from bpelab.tokenizer import Tokenizer
from tests.conftest import C, put
from tests.engine.formats.test_variations import SAVED

# No merge makes "xyz".
TOKENS = [*(bytes([byte]) for byte in range(256)), b"20", b"24", b"202", b" a", b"xyz"]
ENCODED = [base64.b64encode(token).decode() for token in TOKENS]
RANKS = "".join(f"{token} {rank}\n" for rank, token in enumerate(ENCODED))


def encode(path, text, pattern=None):
    return Encoder(read_pipeline(path, pattern=pattern)).encode(text)


@pytest.mark.parametrize(
    ("pattern", "ids"),
    [
        ("gpt2", [256, 257, 259]),
        ("llama3", [258, 52, 259]),
        ("cl100k_base", [258, 52, 259]),
        ("qwen2", [50, 48, 50, 52, 259]),
        (r"\d\d", [256, 257]),  # what it doesn't match is dropped
    ],
)
def test_the_pattern_decides_the_tokens(pattern, ids):
    assert encode(put("ranks", RANKS), "2024 a", pattern) == ids


def test_a_token_that_no_merge_makes_is_kept_without_a_warning(recwarn):
    tokenizer = Tokenizer.of(read_table(put("ranks", RANKS), pattern="gpt2"))
    assert tokenizer.codes.merges == (("2", "0"), ("2", "4"), ("20", "2"), ("Ġ", "a"))
    assert Encoder(tokenizer.pipeline).encode("xyz") == [260]
    assert not recwarn


def test_unknown_ranks_open_as_codes_and_ask_for_a_pattern():
    with pytest.warns(BpeWarning, match="no merge makes 1 of its tokens"):
        tokenizer = Tokenizer.of(read_codes(put("ranks", RANKS)))
    assert (len(tokenizer.codes), tokenizer.pipeline) == (4, None)
    assert "--pattern" in tokenizer.refusal
    with pytest.raises(BpeError, match=r"ranks: .* name its pattern with --pattern"):
        read_pipeline("ranks")


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("cl100", "did you mean cl100k"),
        ("lama3", "did you mean llama3"),
        ("GPT-2", "did you mean gpt2"),
        ("", "no pattern is named ''"),
        ("(a", "pattern"),
    ],
)
def test_a_mistyped_pattern_is_refused(pattern, reason):
    with pytest.raises(BpeError, match=reason):
        read_pipeline(put("ranks", RANKS), pattern=pattern)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("MjA= 300", "this token is on line 257 too"),
        ("cXE= 7", "the rank 7 is on line 8 too"),
        ("cXE= 99999999999", "the rank is above"),
        ("cXE 300", "expected a base64 token and its rank"),
    ],
)
def test_a_bad_line_is_refused_with_its_number(line, reason):
    with pytest.raises(BpeError, match=f"line 262: {reason}"):
        read_pipeline(put("ranks", f"{RANKS}{line}\n"), pattern="gpt2")


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_ranks_are_read_however_they_are_saved(save):
    clean = read_pipeline(put("clean", RANKS), pattern="gpt2")
    assert read_pipeline(put("saved", save(RANKS)), pattern="gpt2") == clean


def test_ranks_may_be_out_of_order_and_have_gaps():
    assert encode(put("ranks", f"{RANKS}cXE= 900\nenk= 700\n"), "qq,zy", "gpt2") == [900, 44, 700]


def test_a_copy_of_a_well_known_file_is_recognised_and_a_changed_one_is_not(real_tokenizers):
    text = (real_tokenizers / "cl100k.tiktoken").read_text()
    pipeline = read_pipeline(put("copy", text.replace("\n", "\r\n").encode("utf-8-sig")))
    assert pipeline.notes == ("recognised as cl100k_base: the pattern cl100k, 5 special tokens",)
    overridden = read_pipeline(real_tokenizers / "cl100k.tiktoken", pattern="qwen2")
    assert "in place of cl100k" in overridden.notes[0]
    assert Encoder(overridden).encode("20<|endoftext|>") == [17, 15, 100257]
    with pytest.raises(BpeError, match="--pattern"):
        read_pipeline(put("changed", text.replace(" 100255\n", " 100256\n")))


def tekken(config=(), **fields):
    usual = {
        "pattern": r" ?\S+",
        "default_vocab_size": 30 + 258,
        "default_num_special_tokens": 30,
        "version": "v3",
    }
    vocab = [{"rank": rank, "token_bytes": token} for rank, token in enumerate(ENCODED)]
    return put("tekken.json", json.dumps({"config": usual | dict(config), "vocab": vocab} | fields))


def test_tekkens_ids_follow_its_special_tokens_which_never_match_text():
    tokenizer = Tokenizer.of(read_codes(tekken()))
    assert tokenizer.codes.merges == (("2", "0"), ("2", "4"))  # the rest is beyond its size
    encoder = Encoder(tokenizer.pipeline)
    assert encoder.encode("2024<s>") == [30 + rank for rank in (256, 257, *b"<s>")]
    assert encoder.decode([1, 286, 19, 20]) == "<s>20[TOOL_CONTENT]<SPECIAL_20>"
    listed = tekken({"version": "v13"}, special_tokens=[{"rank": 0, "token_str": "[A]"}])
    assert Encoder(read_pipeline(listed)).decode([0, 1]) == "[A]<SPECIAL_1>"


@pytest.mark.parametrize(
    ("config", "fields", "reason"),
    [
        ({"version": "v13"}, {}, "special_tokens is missing"),
        ({"default_vocab_size": 999}, {}, "asks for 969 tokens, but vocab has 261"),
        ({"pattern": 3}, {}, r"garbled.*config\.pattern"),
        ({}, {"special_tokens": [{"rank": 4, "token_str": "a"}]}, "has the rank 4, not 0"),
        ({}, {"vocab": [{"rank": n, "token_bytes": "YQ=="} for n in range(258)]}, "same token"),
        ({}, {"vocab": [{"rank": n, "token_bytes": "é"} for n in range(258)]}, "is garbled"),
    ],
)
def test_a_faulty_tekken_is_refused(config, fields, reason):
    with pytest.raises(BpeError, match=f"tekken.json: .*{reason}"):
        read_pipeline(tekken(config, **fields))


def test_a_pattern_is_refused_where_it_has_no_use():
    for read in (read_pipeline, read_table):
        with pytest.raises(BpeError, match="says itself how text is split"):
            read(tekken(), pattern="gpt2")
        with pytest.raises(BpeError, match="--pattern is for tiktoken ranks"):
            read(put("codes", C), pattern="gpt2")


def test_codes_have_no_pipeline_and_apply_bpe_runs_no_pipeline(cli):
    with pytest.raises(BpeError, match=r"no token ids: apply-bpe .*convert"):
        read_pipeline(put("codes", C))
    assert cli("apply-bpe", "-c", tekken()).refused("`bpelab encode`")


@pytest.mark.parametrize(
    ("name", "count", "token", "number"),
    [
        ("Llama 3", 256, "<|eot_id|>", 128009),
        ("Llama 4", 2048, "<|reasoning_thinking_end|>", 201143),
        ("Qwen", 208, "<|im_end|>", 151645),
        ("multilingual Whisper", 1608, "<|30.00|>", 51864),
    ],
)
def test_long_lists_of_special_tokens_are_numbered_as_by_their_makers(name, count, token, number):
    [known] = [known for known in known_ranks._KNOWN.values() if known.name == name]
    tokens = known.special_tokens()
    assert (len(tokens), tokens[token]) == (count, number)


def test_ranks_in_any_order_are_read_as_if_they_rose():
    backwards = "".join(reversed(RANKS.splitlines(keepends=True)))
    assert encode(put("ranks", backwards), "2024 a", "gpt2") == [256, 257, 259]
