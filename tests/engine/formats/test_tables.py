import gzip
import json
import random
import warnings

import pytest
import yaml

from bpelab import (
    BpeError,
    BpeWarning,
    Codes,
    Convention,
    Segmenter,
    Vocabulary,
    read_codes,
    read_vocabulary,
    write_codes,
)
from bpelab.formats.vocabularies.vocabulary import render_vocabulary
from bpelab.tokenizer import Tokenizer
from bpelab.workbench.corpus_loader import CorpusLoader
from bpelab.workbench.opening import open_workspace
from bpelab.workbench.roles import Request
from tests.conftest import C, put

pytestmark = pytest.mark.filterwarnings("ignore::bpelab.BpeWarning")

TABLES = {
    "snmt/bpe.ref": ("subword-nmt 0.2", 1000),
    "codes/v02-ende-onmt.codes": ("subword-nmt 0.2", None),
    "codes/v02-joeynmt200.codes": ("subword-nmt 0.2", 200),
    "codes/v02-smiles-chembl.txt": ("subword-nmt 0.2", None),
    "codes/v01-neuralmonkey.bpe": ("subword-nmt 0.1", 100),
    "codes/smilespe-noheader.txt": ("merge list over multi-character atoms", None),
    "codes/fastbpe-biogpt.codes": ("fastBPE", 3000),
    **{
        f"codes/lua-v3-{n}.fr": ("OpenNMT Lua v3", None)
        for n in ("suffix", "prefix", "nofix", "caseinsens")
    },
    "bytelevel/gpt2-trainedby.merges.txt": ("GPT-2 merges.txt", 2999),
    "bytelevel/whisper-multi-noheader.merges.txt": ("GPT-2 merges.txt", 3000),
    "bytelevel/torchtune.merges.txt": ("GPT-2 merges.txt", 2999),
    "bytelevel/clip.merges.txt": ("CLIP merges.txt", 2999),
    "bytelevel/gpt2.tiktoken": ("tiktoken", 3000 - 256),
    "bytelevel/tiktoken_small.model": ("tiktoken", 2000 - 256),
    "hf/tiny_bpe.tokenizer.json": ("Hugging Face tokenizer.json", 1904),
    "hf/pairs.tokenizer.json": ("Hugging Face tokenizer.json", 2610),
    # One merge for each piece of several characters in the model's own .vocab listing.
    "spm/akkadian-bpe.model": ("SentencePiece BPE", 938),
    "wild/minbpe-tamil.model": ("minbpe", 1000 - 256),
    "wild/yttm-asr.model": ("YouTokenToMe", 68),
    "wild/yttm-ru.model": ("YouTokenToMe", 29733),
    "wild/music.codes.txt": ("merge list over multi-character atoms", None),
    "wild/zh-nanozhgpt.merges.txt": ("GPT-2 merges.txt", 2999),
    "wild/v02-protein.txt": ("subword-nmt 0.2", None),
}
REFUSED = {
    "wild/minbpe-tamil.vocab": "minbpe's listing",
    "spm/joeynmt-sp200.model": "unigram model, which has no merges",
    "spm/akkadian-bpe.vocab": "SentencePiece vocabulary",
    "spm/unigram-with-CR-piece.vocab": "SentencePiece vocabulary",
}


def opened(*paths):
    return open_workspace(Request(tuple(("auto", str(path)) for path in paths)), CorpusLoader())


@pytest.mark.parametrize("name", TABLES)
def test_each_real_table_opens_as_what_it_is_compressed_or_not(shared, name):
    codes, (format, size) = opened(shared / name).active.codes, TABLES[name]
    assert codes.format == format
    if size is None:
        size = (shared / name).read_bytes().count(b"\n") - ("v02" in name or "lua" in name)
    assert len(codes) == size
    assert read_codes(put("packed", gzip.compress((shared / name).read_bytes()))) == codes


@pytest.mark.parametrize("name", REFUSED)
def test_what_has_no_merges_is_refused_with_that_reason(shared, name):
    with pytest.raises(BpeError, match=REFUSED[name]):
        opened(shared / name)


def test_every_real_vocabulary_opens_whole_beside_codes_and_is_refused_as_codes(shared):
    for path in sorted((shared / "vocab").iterdir()):
        units = {
            line.rsplit(b"\t" if b" " not in line else b" ", 1)[0]
            for line in path.read_bytes().split(b"\n")[:-1]
        }
        vocabulary = opened(shared / "snmt/bpe.ref", path).language.given_units
        assert len(vocabulary) == len(units) - ("header" in path.name), path
        with pytest.raises(BpeError, match="this is a vocabulary"):
            read_codes(path)


def test_a_dictionary_that_fairseq_wrote_is_written_again_as_it_was(shared):
    path = shared / "vocab/fairseq-biogpt.dict.txt"
    units = list(read_vocabulary(path).counts.items())
    random.Random(0).shuffle(units)
    assert render_vocabulary(Vocabulary(dict(units)), "fairseq").encode() == path.read_bytes()


def test_the_merges_recovered_from_tiktoken_are_gpt2s(shared):
    recovered = read_codes(shared / "bytelevel/gpt2.tiktoken")
    assert recovered == read_codes(shared / "bytelevel/gpt2-trainedby.merges.txt").cut(
        len(recovered)
    )
    assert Tokenizer.of(recovered).alphabet.show("Ġthe", "âĢ", "Ã©") == "␣the \\xe2\\x80 é"


def test_latin_letters_with_dots_and_macrons_are_not_taken_for_bytes():
    assert (
        read_codes(put("c", "#version: 0.2\nĠ u\nā k\nē t</w>\nĠu ħ</w>\n")).format
        == "subword-nmt 0.2"
    )


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (C + "a b c d\n", "line 6: expected two symbols"),
        ("#version: 0.3\na b\n", "line 1: unknown version"),
        ("", "empty"),
        ("The cat sat on the mat .\nIt was warm .\n", "running text, not codes"),
        ('{"model": {"type": "BPE",\n"merges": ["a', "line 2: the JSON is cut off"),
        ('{"model":\n' + "[" * 200_000, "line 2: the JSON is nested too deeply"),
        ('{"model": {"type": "WordPiece"}}', "WordPiece tokenizer, which has no merges"),
        ('{"model": {"merges": ["a b", "c"]}}', r"model.merges\[1\]"),
        ('{"a": 0, "b": 1}', "JSON vocabulary"),
        ("IQ== 0\nIg== 1\nIw== 2\nJA== 3\n!!! 4\n", "line 5: expected a base64 token"),
    ],
    ids=range(10),
)
def test_a_bad_table_is_refused_with_the_place(content, reason):
    with pytest.raises(BpeError, match=reason):
        read_codes(put("table", content))


def garbled(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = (
            rng.randrange(len(data) + 1)
            if rng.random() < 0.6
            else rng.randrange(min(80, len(data)) + 1)
        )
        junk = rng.choice(
            [b"", b" ", b"\n", b"\t", b'"', b"[", b"null", b"-1", b"\\ud800", rng.randbytes(2)]
        )
        data[at : rng.choice([at, at + 1, at + 9, at + 1, len(data)])] = junk
    return bytes(data)


@pytest.mark.parametrize(
    "name", [*TABLES, *REFUSED, "vocab/neuralmonkey-header.tsv", "vocab/getvocab-onmt.en"]
)
def test_garbled_files_give_our_error_or_a_result(shared, name):
    rng, data, refusals = random.Random(name), (shared / name).read_bytes(), 0
    data = data if name.endswith(("json", "bpe.model")) else data[:1500]
    for _ in range(40):
        mutant = garbled(rng, rng.choice([data, data, data, gzip.compress(data, 1, mtime=0)]))
        try:
            opened(put("codes", C), put("mutant", mutant))
        except BpeError as error:
            assert error.file.endswith("mutant")
            refusals += 1
    assert refusals


def test_the_textbook_format_reads_back_and_converts_without_changing_a_word():
    codes = Codes((("e", "s"), ("es", "t")), Convention.TEXTBOOK)
    write_codes(codes, "own")
    assert read_codes("own") == codes
    for format in ("subword-nmt", "huggingface"):
        write_codes(codes, "other", format)
        assert Segmenter(read_codes("other")).segment("best ests") == "b@@ est est@@ s"


@pytest.mark.parametrize(
    ("convention", "format"),
    [
        (Convention.ATTACHED, "textbook"),
        (Convention.TEXTBOOK, "fastbpe"),
        (Convention.SEPARATE, "huggingface"),
    ],
)
def test_a_format_that_would_change_the_segmentation_is_refused(convention, format):
    with pytest.raises(BpeError, match="word-end"):
        write_codes(Codes((("a", "b"),), convention), "out", format)


def test_fastbpe_gets_the_one_merge_for_a_string_that_can_fire():
    merges = (("b", "c"), ("a", "b"), ("ab", "c"), ("a", "bc"), ("b", "c"))
    with pytest.warns(BpeWarning, match="left out 2"):
        write_codes(Codes(merges, frequencies=(9, 8, 7, 6, 5)), "out", "fastbpe")
    assert read_codes("out").frequencies == (9, 8, 6)


def test_an_export_warns_of_merges_before_their_parts():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        write_codes(Codes((("ab", "a"), ("a", "b"))), "out", "huggingface")
    assert "merge 1 is listed before" in str(caught[0].message)


def test_each_vocabulary_format_has_its_own_specials_and_order_of_ties():
    vocabulary = Vocabulary({"no": 2, '"\x85': 2, "010": 5, "z": 2, "<unk>": 1})
    assert render_vocabulary(vocabulary) == '010 5\nno 2\n"\x85 2\nz 2\n<unk> 1\n'
    assert render_vocabulary(vocabulary, "fairseq") == '010 5\n"\x85 2\nno 2\nz 2\n'
    assert render_vocabulary(Vocabulary({"a": 1}), "fairseq").endswith("madeupword0002 0\n")
    marian = yaml.safe_load(render_vocabulary(vocabulary, "marian"))
    assert marian == {"</s>": 0, "<unk>": 1, "010": 2, '"\x85': 3, "no": 4, "z": 5}
    sockeye = json.loads(render_vocabulary(vocabulary, "sockeye"))
    assert list(sockeye.items()) == [
        (unit, id)
        for id, unit in enumerate(["<pad>", "<unk>", "<s>", "</s>", "010", "z", "no", '"\x85'])
    ]
