"""A vocabulary or a merge table that is given for a corpus, alone or in a glob, is named."""

import gzip
from pathlib import Path

import pytest

from bpelab import Codes, learn, read_codes
from bpelab.formats.merge_list import render
from tests.conftest import C, put
from tests.oracles import tokens_of

TEXT = "the cat saw the dogs and the cats saw a dog\n" * 30
SEGMENTED = "the cat saw the do@@ g@@ s and the ca@@ t@@ s saw a dog\n" * 30
VOCABULARY = (
    "the 90\nsaw 60\ns 60\ncat 30\ndo@@ 30\ng@@ 30\nand 30\nca@@ 30\nt@@ 30\na 30\ndog 30\n"
)
WORD_COUNTS = "the 90\nsaw 60\ncat 30\ndogs 30\n"


@pytest.fixture(autouse=True)
def codes():
    return put("codes", C)


@pytest.mark.parametrize(
    "command",
    [
        "thresholds -c codes vcb",
        "thresholds -c codes text --held-out vcb",
        "sizes -c codes vcb",
        "check codes vcb",
        "diff codes codes vcb",
        "convert codes --prune vcb",
        "convert codes --to huggingface --alphabet vcb",
        "codes text --held-out vcb",
    ],
)
@pytest.mark.parametrize(
    "vocabulary", [VOCABULARY, VOCABULARY.replace(" ", "\t"), "the\ndo@@\ng@@\ns\n"]
)
def test_a_vocabulary_is_refused_as_a_corpus(cli, command, vocabulary):
    put("text", TEXT)
    put("vcb", vocabulary)
    assert cli(*command.split()).refused("vcb: this is a vocabulary of subword", "--vocabulary")


def test_a_vocabulary_is_known_by_the_separator_in_use(cli):
    vocabulary = put("vcb", VOCABULARY.replace("@@", "￭"))
    assert cli("check", "codes", vocabulary, "-s", "￭").refused("a vocabulary of subword units")


@pytest.mark.parametrize(
    "name",
    [
        "fairseq-biogpt.dict.txt",
        "fastbpe-codegen.vocab",
        "getvocab-onmt.en",
        "joeynmt-nocounts.txt",
    ],
)
def test_a_real_vocabulary_is_refused_as_a_corpus(cli, shared, name):
    assert cli("sizes", "-c", "codes", shared / "vocab" / name).refused("a vocabulary of subword")


def test_a_word_list_with_a_few_separators_is_read(cli):
    rows = "".join(f"cat{number} 5\n" for number in range(300))
    words = put("words", rows + "me@@ 1\nyou@@ 1\nit@@ 1\n@@ 1\n@@@@ 1\n")
    for result in cli("check", "codes", words), cli(words):
        assert result.status == 0
        assert "warning" not in result.err


def test_a_short_word_list_with_a_separator_is_read_with_a_warning(cli):
    result = cli("check", "codes", put("words", WORD_COUNTS + "me@@ 1\n"))
    assert result.status == 0
    assert "words seems to be a vocabulary" in result.err


def test_dict_input_takes_a_vocabulary_with_a_warning(cli):
    counts = {unit: int(count) for unit, count in map(str.split, VOCABULARY.splitlines())}
    result = cli("learn-bpe", "-s", 3, "--dict-input", "-i", put("vcb", VOCABULARY))
    assert result.out == render(learn(counts, 3))
    (warning,) = result.err.splitlines()
    assert "vcb seems to be a vocabulary" in warning
    assert "vcb seems to be a vocabulary" in cli("--dict-input", "vcb").err


STRAYS = {
    "a merge table": C,
    "a vocabulary": VOCABULARY,
    "a list of words with their counts": WORD_COUNTS,
    "segmented already": SEGMENTED,
    "a saved workspace": '{"format": "bpelab-workspace", "version": 2}\n',
    "JSON Lines": '{"text": "a cat"}\n' * 3,
}


@pytest.mark.parametrize("command", ["thresholds -c codes train*", "train*", "learn-bpe -i train*"])
@pytest.mark.parametrize("kind", STRAYS)
def test_a_stray_file_is_named_however_late_it_comes(cli, command, kind):
    for number in range(30):
        put(f"train.{number}", TEXT)
    assert "seems" not in cli(*command.split()).err
    put("train.x.gz", gzip.compress(STRAYS[kind].encode()))
    assert f"train.x.gz seems to be {kind}" in cli(*command.split()).err


def test_strays_of_one_kind_share_a_warning(cli):
    put("train.1", TEXT)
    for name in "abc":
        put(f"train.{name}", SEGMENTED)
    (warning,) = cli("check", "codes", "train*").err.splitlines()
    assert "train.a, like 2 other files, seems to be segmented" in warning


def test_raw_text_among_segmented_text_is_named(cli):
    put("train.bpe", SEGMENTED)
    put("train.bpe2", SEGMENTED)
    put("train.tok", TEXT)
    warnings = cli("check", "codes", "train*").err
    assert "train.tok seems not to be segmented" in warnings
    assert "train.bpe2" not in warnings


def test_a_vocabulary_among_word_lists_is_named(cli):
    put("train.1", WORD_COUNTS)
    put("train.2", WORD_COUNTS)
    put("train.vcb", VOCABULARY)
    (warning,) = cli("check", "codes", "train*").err.splitlines()
    assert "train.vcb seems to be a vocabulary" in warning


def test_the_count_cache_hides_no_stray_and_spares_a_clean_corpus_the_check(cli, monkeypatch):
    put("train.1", TEXT * 1000)
    put("train.2", TEXT)
    put("train.codes", C)
    for _ in range(2):
        assert "train.codes seems to be a merge table" in cli("train*").err
    Path("train.codes").unlink()
    first = cli("train*")
    monkeypatch.delattr("bpelab.workbench.corpus_loader.stray_warnings")
    assert cli("train*") == first


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("a merge table", C),
        ("a merge table", "a b\nab c\nabc d\nb c\nbc d\nc d\ncd e\nd e\n"),
        ("a merge table", "minbpe v1\n\n0\n97 98\n256 99\n"),
        ("a vocabulary", VOCABULARY),
        ("a vocabulary", "</s>: 0\n<unk>: 1\ncat: 2\n"),
        ("a list of words with their counts", WORD_COUNTS),
    ],
)
def test_learning_from_what_is_no_text_gives_the_same_codes_and_one_warning(cli, kind, text):
    result = cli("learn-bpe", "-s", 1, "--min-frequency", 1, stdin=text)
    assert result.out == render(learn(tokens_of(text), 1, min_frequency=1))
    (warning,) = result.err.splitlines()
    assert f"standard input seems to be {kind}" in warning


def test_fastbpe_codes_with_no_merges_are_written_with_the_way_to_read_them(cli):
    written = cli("convert", "codes", "-m", 0, "--to", "fastbpe", "-o", "empty")
    (warning,) = written.err.splitlines()
    assert "it is empty" in warning
    assert "--codes-format fastbpe" in warning
    assert read_codes("empty", format="fastbpe") == Codes()
    assert cli("apply-bpe", "-c", "empty").refused("empty", "--codes-format fastbpe")
    assert cli("apply-bpe", "-c", "empty", "--codes-format", "fastbpe", stdin="ab").out == "a@@ b"
