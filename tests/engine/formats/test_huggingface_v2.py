"""The format 2.0 of tokenizer.json. The expected tokens and texts are those of tokenizers 1.0."""

import json

import pytest

from bpelab import BpeError, read_codes
from bpelab.encoding.ids.encoder import Encoder
from bpelab.formats.pipeline_files import read_pipeline
from bpelab.schemes.byte_level import ByteAlphabet, from_bytes
from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.pipeline.definition import Template
from bpelab.schemes.sentencepiece import PieceAlphabet
from bpelab.tokenizer import Tokenizer
from tests.conftest import put

TOKENS = [*from_bytes(bytes(range(256))), "▁", " ", "▁a", "Ġa", "11", "▁▁"]
MERGES = [["▁", "▁"], ["▁", "a"], ["Ġ", "a"], ["1", "1"]]
ADDED = {"id": 999, "content": "<é>", "control": True, "special": True} | dict.fromkeys(
    ("lstrip", "rstrip", "normalized", "single_word"), False
)
PREFIX_SPACE = {"type": "PrefixSpace"}
BEFORE_SPACES = {
    "type": "Split",
    "pattern": {"String": "▁"},
    "behavior": "MergedWithNext",
    "invert": False,
}


def metaspace(prepend, whitespace="only_space"):
    fields = {"replacement": "▁", "prepend": prepend, "whitespace_match": whitespace}
    return {"type": "Metaspace", **fields}


def split(pattern, syntax="fancy_regex"):
    return {"type": "Split", "pattern": {"Regex": {"pattern": pattern, "syntax": syntax}}}


def put_document(byte_level=False, **steps):
    vocab = {token: number for number, token in enumerate(TOKENS)}
    model = {"type": "BPE", "byte_level": byte_level, "vocab": vocab, "merges": MERGES}
    document = {"version": "2.0", "added_tokens": [ADDED], "model": model}
    return put("tokenizer.json", json.dumps(document | steps))


CASES = [
    (True, None, None, "a a", "a|Ġa"),
    (True, PREFIX_SPACE, split(NAMED_PATTERNS["gpt2"]), "a<é>a", "Ġa|<é>|Ġa"),
    (True, PREFIX_SPACE, split("a"), "a", "Ġ|a"),
    (True, None, split(r"\p{N}{1,3}+"), "1111", "11|1|1"),
    (True, None, split(r"\p{N}{1,3}+", "oniguruma"), "1111", "11|11"),
    (False, PREFIX_SPACE, None, "a<é> a", " |a|<é>| |a"),
    (False, metaspace("first"), None, "a  a<é>a", "▁a|▁▁|a|<é>|a"),
    (False, metaspace("always"), BEFORE_SPACES, "a  a<é>a", "▁a|▁|▁a|<é>|▁a"),
    (False, metaspace("always", "any_unicode"), BEFORE_SPACES, " a\t\na ", "▁a|▁a"),
]


@pytest.mark.parametrize(("byte_level", "rewriter", "splitter", "text", "tokens"), CASES)
def test_the_steps_before_the_model(byte_level, rewriter, splitter, text, tokens):
    path = put_document(byte_level, piece_normalizer=rewriter, pre_tokenizer=splitter)
    ids = [[*TOKENS, "<é>"].index(token) for token in tokens.split("|")]
    assert Encoder(read_pipeline(path)).encode(text) == ids


def test_a_byte_level_model_decodes_by_itself_and_a_template_holds_ids():
    single = [{"ids": [1, 2]}, {"seq": "A"}, {"ids": [3]}]
    template = {"type": "TemplateProcessing", "single": single}
    pipeline = read_pipeline(put_document(byte_level=True, post_processor=template))
    assert Encoder(pipeline).decode([259, 0xC3, 0xA9, len(TOKENS)]) == " aé<é>"
    assert pipeline.template == Template((1, 2), (3,))


def test_the_codes_have_their_alphabet():
    assert type(Tokenizer.of(read_codes(put_document(True))).alphabet) is ByteAlphabet
    pieces = put_document(piece_normalizer=metaspace("first"))
    assert type(Tokenizer.of(read_codes(pieces)).alphabet) is PieceAlphabet


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ({"piece_normalizer": {"type": "Novel"}}, "the piece normalizer Novel"),
        ({"piece_normalizer": metaspace("never", "any_unicode")}, "whitespace_match any_unicode"),
        ({"piece_normalizer": metaspace("first"), "normalizer": {"type": "Nmt"}}, "after Nmt"),
        ({"pre_tokenizer": split("a", "pcre")}, "garbled"),
        ({"version": "3.0"}, "not '3.0'"),
    ],
)
def test_what_is_not_modelled_is_refused_by_name_but_opens_as_codes(steps, reason):
    tokenizer = Tokenizer.of(read_codes(put_document(**steps)))
    assert (len(tokenizer.codes), tokenizer.pipeline) == (4, None)
    assert reason in tokenizer.refusal
    with pytest.raises(BpeError, match=reason):
        read_pipeline("tokenizer.json")
