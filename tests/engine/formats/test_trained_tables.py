"""Readers and exports against the formats' own tools, on tables that are trained here.

These need no outside files, so they run in any clone that has the oracles installed.
"""

import base64
import json
from pathlib import Path

import pytest

from bpelab import Segmenter, count_words, learn, read_codes, write_codes
from bpelab.encoding.trace import symbols_at
from bpelab.schemes.byte_level import to_bytes
from bpelab.tokenizer import Tokenizer
from tests.conftest import ROOT, put
from tests.oracles import reference_apply

pytestmark = [pytest.mark.oracle, pytest.mark.filterwarnings("ignore::bpelab.BpeWarning")]

SAMPLES = [ROOT / "sample_data" / name for name in ("english.tok", "chinese.tok")]
LINES = [line for path in SAMPLES for line in path.read_text(encoding="utf-8").splitlines()]
WORDS = sorted({word for line in LINES for word in line.split()})
# Words that the tables were not trained on, though their characters were.
NEW_WORDS = [word[::-1] + word for word in WORDS[::3]]


def tool(name):
    return pytest.importorskip(name, reason=f"{name} is not installed (.ci/run installs it)")


@pytest.fixture
def corpus():
    return put("corpus", "".join(f"{line}\n" for line in LINES))


def symbols(word, codes):
    return list(symbols_at(word, Tokenizer.of(codes), len(codes)))


def segmented(codes):
    return list(map(Segmenter(codes).segment, LINES))


def with_separators(tokens):
    """A line of `tokenizers`' word-end notation in subword-nmt's."""
    return " ".join(t.removesuffix("</w>") if t.endswith("</w>") else f"{t}@@" for t in tokens)


@pytest.fixture
def byte_level():
    tokenizers = tool("tokenizers")
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel()
    alphabet = tokenizers.pre_tokenizers.ByteLevel.alphabet()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=900, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(LINES, trainer)
    return tokenizer


@pytest.mark.parametrize("name", ["tokenizer.json", "merges.txt"])
def test_a_byte_level_table_merges_as_tokenizers_does(byte_level, name):
    byte_level.save("tokenizer.json")
    byte_level.model.save(".")
    codes = read_codes(name)
    assert len(codes) == 900 - 256
    for word in filter(str.isalpha, [*WORDS, *NEW_WORDS]):
        assert symbols(word, codes) == byte_level.encode(f" {word}").tokens


def test_a_tiktoken_table_merges_as_tiktoken_does(byte_level):
    ranks = {to_bytes(token): rank for token, rank in byte_level.get_vocab().items()}
    rows = [b"%b %d\n" % (base64.b64encode(t), ranks[t]) for t in sorted(ranks, key=ranks.get)]
    codes = read_codes(put("table.tiktoken", b"".join(rows)))
    encoding = tool("tiktoken").Encoding(
        "trained", pat_str=".+", mergeable_ranks=ranks, special_tokens={}
    )
    for word in [*WORDS, *NEW_WORDS]:
        expected = encoding.decode_tokens_bytes(encoding.encode(f" {word}"))
        assert list(map(to_bytes, symbols(word, codes))) == expected


def test_a_character_level_tokenizer_json_segments_as_tokenizers_does():
    tokenizers = tool("tokenizers")
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(end_of_word_suffix="</w>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=1200, end_of_word_suffix="</w>", show_progress=False
    )
    tokenizer.train_from_iterator(LINES, trainer)
    tokenizer.save("tokenizer.json")
    codes = read_codes("tokenizer.json")
    assert len(codes) == len(json.loads(tokenizer.to_str())["model"]["merges"]) > 200
    assert segmented(codes) == [with_separators(tokenizer.encode(line).tokens) for line in LINES]


def test_a_sentencepiece_model_merges_as_sentencepiece_does(corpus):
    sentencepiece = tool("sentencepiece")
    sentencepiece.SentencePieceTrainer.train(
        input=corpus,
        model_prefix="trained",
        model_type="bpe",
        vocab_size=1000,
        character_coverage=1.0,
        normalization_rule_name="identity",
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor("trained.model")
    codes = read_codes("trained.model")
    for word in [*WORDS, *NEW_WORDS]:
        assert symbols(word, codes) == processor.encode(word, out_type=str)


def test_codes_that_pyonmttok_learns_segment_as_it_does(corpus):
    pyonmttok = tool("pyonmttok")
    learner = pyonmttok.BPELearner(tokenizer=pyonmttok.Tokenizer("space"), symbols=300)
    learner.ingest_file(corpus)
    tokenizer = learner.learn("codes")
    codes = read_codes("codes")
    assert len(codes) == 300
    segmenter = Segmenter(codes, separator="")
    for word in [*WORDS, *NEW_WORDS]:
        assert segmenter.segment(word).split(" ") == tokenizer.tokenize(word)[0]


@pytest.mark.parametrize("flags", ["true;false;false", "false;true;true", "true;true;false"])
def test_lua_codes_segment_as_in_pyonmttok(flags):
    merges = "<w> t\nh e\n<w>t he\nhe </w>\ne </w>\ni n\nin g\ning </w>\n<w> a\na n\n"
    path = put("codes", f"v3;{flags};<w>;</w>\n{merges}")
    tokenizer = tool("pyonmttok").Tokenizer("space", bpe_model_path=path)
    segmenter = Segmenter(read_codes(path), separator="")
    for word in [*WORDS, *NEW_WORDS, "THE"]:
        assert segmenter.segment(word).split(" ") == tokenizer.tokenize(word)[0]


@pytest.fixture
def learned(corpus):
    codes = learn(count_words(corpus), 300)
    write_codes(codes, "codes")
    return codes


def test_our_codes_segment_alike_in_subword_nmt(learned):
    found = reference_apply(Path("codes").read_text(encoding="utf-8"), "\n".join(LINES))
    assert found.split("\n") == segmented(learned)


def test_our_export_segments_alike_in_fastbpe_and_reads_back(learned):
    write_codes(learned, "out", "fastbpe")
    assert tool("fastBPE").fastBPE("out").apply(LINES) == segmented(learned)
    assert read_codes("out") == learned


def test_our_export_segments_alike_in_tokenizers(learned, corpus, cli):
    converted = cli("convert", "codes", "-o", "out", "--to", "huggingface", "--alphabet", corpus)
    assert converted.status == 0
    tokenizer = tool("tokenizers").Tokenizer.from_file("out")
    assert [with_separators(tokenizer.encode(line).tokens) for line in LINES] == segmented(learned)
