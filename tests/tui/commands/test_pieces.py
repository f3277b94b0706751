"""Lines of pieces, and a tokeniser's dictionary: the way to a translation toolkit and back."""

import json
import random
from pathlib import Path

import pytest

from bpelab.corpus import line_blocks
from bpelab.formats.pipeline_files import read_pipeline
from tests.conftest import ROOT, C, put
from tests.engine.formats.piece_models import (
    BYTE_PIECES,
    CONTROL,
    NORMAL,
    UNKNOWN,
    UNUSED,
    USER_DEFINED,
    normalizer_spec,
    piece_model,
)
from tests.toy_tokenizers import BYTES, PIECES

SPECIAL = [("<unk>", 0, UNKNOWN), ("<s>", 0, CONTROL), ("</s>", 0, CONTROL)]
LETTERS = ["at", "▁c", "▁cat", "xy", "▁", "a", "c", "t"]  # `xy` is a piece, but its letters aren't
OWN = [*SPECIAL, ("<2ar>", 0, USER_DEFINED), *((t, -n, NORMAL) for n, t in enumerate(LETTERS))]
MODELS = {
    "plain": piece_model(OWN),
    "bytes": piece_model(OWN + BYTE_PIECES),
    "unused": piece_model([*OWN, ("ca", 1, UNUSED)]),
    "spaces": piece_model(OWN, normalizer_spec(dummy_prefix=False, remove_extra=False)),
}


@pytest.fixture(autouse=True)
def files():
    for name, data in MODELS.items():
        put(name, data)
    put("bytes.json", BYTES)


@pytest.fixture
def encode(cli):
    return lambda model, text, *more: cli("encode", "-c", model, "--to=pieces", *more, stdin=text)


@pytest.fixture
def decode(cli):
    return lambda model, text, *more: cli("decode", "-c", model, "--from=pieces", *more, stdin=text)


def random_lines(parts, between):
    rng = random.Random(0)
    return [between.join(rng.choices(parts, k=rng.randrange(9))) for _ in range(300)]


@pytest.mark.parametrize(
    ("model", "text", "pieces"),
    [
        ("plain", "<2ar> cat 中文at\n\nxxy\n", "▁ <2ar> ▁cat ▁ 中文 at\n\n▁ x xy\n"),
        ("bytes", "caté\n", "▁cat <0xC3> <0xA9>\n"),
        ("bytes.json", "a cat</s>\n", "a Ġcat </s>\n"),
    ],
)
def test_text_becomes_pieces_and_comes_back(encode, decode, each_kernel, model, text, pieces):
    there, back = encode(model, text), decode(model, pieces.replace("\n", " \r\n"))
    assert (there.out, back.out, there.err + back.err) == (pieces, text, "")


@pytest.mark.oracle
@pytest.mark.parametrize("model", MODELS)
def test_both_ways_are_sentencepieces(encode, decode, model):
    real = pytest.importorskip("sentencepiece").SentencePieceProcessor(model_file=model)
    texts = random_lines(["cat", "ca", " ", " ", "x", "y", "中", "é", "<2ar>", "<unk>", "▁"], "")
    expected = [" ".join(real.encode(text, out_type=str)) for text in texts]
    assert encode(model, "\n".join(texts) + "\n").out.splitlines() == expected
    odd = ["<unk>", "<s>", "<2ar>", "中", "▁dog", "<0xC3>", "<0xA9>", "<0xa9>", "▁"]
    lines = expected + random_lines(LETTERS + odd, " ")
    expected = [real.decode_pieces(line.split()) if line else "" for line in lines]
    assert decode(model, "\n".join(lines) + "\n").out.splitlines() == expected


def test_a_long_line_is_the_same_in_parts(encode, decode, monkeypatch):
    text = " ".join(["cat", "中文", "at", "cat"] * 400) + "\n"
    pieces = " ".join(["▁cat ▁ 中文 ▁ at ▁cat"] * 400) + "\n"
    monkeypatch.setattr(line_blocks, "LONG_LINE_BYTES", 1500)
    assert encode("plain", text * 2).out == pieces * 2
    assert decode("plain", pieces * 2).out == text * 2


def test_a_token_with_a_space_or_a_line_end_is_refused_with_its_line(encode):
    put("raw", piece_model(OWN, normalizer_spec(escape=False)))
    assert encode("raw", "\n\ncat\n").refused("line 3: the token ' '", "--to tokens")
    assert encode("plain", "cat\nc\rat\n").refused("line 2: the token '\\r'")
    records = '{"text": "cat"}\n\n{"text": "c\\nat"}\n'
    assert encode("plain", records, "--field", "text").refused("line 3: the token '\\n'")


def test_other_whitespace_is_kept_with_a_warning(encode, decode):
    result = encode("plain", "cat\xa0cat\nc\u2028\n")
    assert result.err.count("\n") == 1 and "U+00A0" in result.err
    assert decode("plain", result.out).out == "cat\xa0cat\nc\u2028\n"


def test_what_is_no_piece_is_copied_with_a_warning_or_refused(cli, decode):
    result = decode("bytes", "▁cat ▁dog 12\n")
    assert result.out == "cat▁dog12\n"
    assert result.err.count("\n") == 1 and "lacks some pieces, such as '▁dog'" in result.err
    assert decode("bytes.json", "a\na Ġdog\n").refused("line 2: the tokenizer has no token 'Ġdog'")
    assert decode("plain", b"a\n\xff\n").refused("line 2", "not valid UTF-8")
    assert cli("decode", "-c", "plain", stdin="▁cat\n").refused("--from pieces")


def test_a_piece_that_only_looks_like_a_byte_is_refused(encode):
    put("odd", piece_model([*OWN, ("<0x41>", 0, USER_DEFINED)]))
    assert encode("odd", "A\n").refused("<0x41> but no byte fallback")


def test_a_shard_of_ids_does_not_pass_for_one_of_pieces(cli):
    arguments = "decode", "-c", "bytes.json", "-i", put("in", "20\n"), "--output-dir", "out"
    cli(*arguments)
    assert "1 written" in cli(*arguments, "--from", "pieces").err
    assert Path("out/in").read_text() == "20\n"


def test_a_models_dictionary_has_every_piece_but_fairseqs_own(cli):
    result = cli("convert", "bytes", "--to", "fairseq")
    listed = ["<2ar>", *LETTERS, *(text for text, _, _ in BYTE_PIECES)]
    padding = [f"madeupword000{number} 0" for number in range(3)]  # 4 + 265 + 3 = 34 * 8
    assert result.out.splitlines() == [f"{piece} 1" for piece in listed] + padding
    assert result.err.count("\n") == 1 and "other ids" in result.err


def test_the_other_toolkits_number_the_pieces_after_their_own_tokens(cli):
    sockeye = json.loads(cli("convert", "plain", "--to", "sockeye").out)
    assert list(sockeye) == ["<pad>", "<unk>", "<s>", "</s>", "<2ar>", *LETTERS]
    marian = cli("convert", put("pieces.json", PIECES), "--to", "marian", "--ids").out
    assert marian.startswith('"</s>": 0\n"<unk>": 1\n"<s>": 2\n"<0xC3>": 3\n')


def test_a_piece_that_the_toolkit_splits_is_listed_as_its_parts(cli):
    put("odd", piece_model([*SPECIAL, *((t, 0, NORMAL) for t in ("a\xa0b", "\r", "a", "c"))]))
    result = cli("convert", "odd", "--to", "fairseq")
    assert result.out == "a 1\nc 1\nb 1\nmadeupword0000 0\n"
    assert "whitespace in 2 tokens" in result.err


def test_codes_have_no_dictionary_of_their_own(cli):
    cli("convert", put("codes", C), "--to", "huggingface", "-o", "codes.json")
    for name in ("codes", "codes.json"):
        assert cli("convert", name, "--to", "fairseq").refused("a merge table, not a vocabulary")
    assert "bpelab convert" in cli("get-vocab", "-c", "plain", "--to", "fairseq").err


def test_cutting_merges_keeps_the_balance_that_was_learned(cli):
    texts = [ROOT / f"sample_data/parallel/{name}" for name in ("train.en", "dev.ru")]
    learn = "learn-bpe", "--scheme", "sentencepiece", "--temperature", "5", "-i", *texts
    cli(*learn, "-s", 200, "-o", "large.model")
    cli(*learn, "-s", 100, "-o", "small.model")
    assert cli("prune", "-c", "large.model", *texts, "-m", 100, "-o", "cut.model").status == 0
    assert read_pipeline("cut.model").ids == read_pipeline("small.model").ids
