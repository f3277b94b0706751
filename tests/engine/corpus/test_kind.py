"""Telling from its first bytes what a corpus really is."""

import pytest

from bpelab.corpus.kind import CorpusKind, corpus_kind
from tests.conftest import ROOT

TOKENISED = "Well , Mr. Low came , saw the dogs &apos; bowls etc. and left .\n" * 9


@pytest.mark.parametrize(
    "text",
    [
        "",
        TOKENISED,
        "a b\n",
        "room 12\n" * 9,
        "a b\nb a\n" * 9,
        "one , two\n" * 9,
        "<2de> a cat .\n<s> a dog </s>\n" * 9,
        "{ a } is a set\n[ 1 ] is a note\n" * 9,
        "@@ -1,2 +1,2 @@\nit costs 1,000 or so\nor less\n" * 9,
    ],
)
def test_tokenised_text_raises_no_alarm(text):
    assert corpus_kind(text.encode()) is None


@pytest.mark.parametrize("name", ["english.tok", "chinese.tok", "textbook.txt"])
def test_the_samples_raise_no_alarm(name):
    assert corpus_kind((ROOT / "sample_data" / name).read_bytes()) is None


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("snmt/corpus.en", None),
        ("snmt/corpus.bpe.ref.en", CorpusKind.SEGMENTED),
        ("wild/marian-toy.bpe.en", CorpusKind.SEGMENTED),
        ("wild/gsm8k-test.jsonl", CorpusKind.JSON_LINES),
        ("wild/dna-train.csv", CorpusKind.CSV),
        ("text/botchan-bom-crlf.txt", CorpusKind.UNTOKENISED),
        *((f"ntrex/{code}.txt", CorpusKind.UNTOKENISED) for code in ("eng", "arb", "hin", "kor")),
    ],
)
def test_real_files(shared, name, kind):
    assert corpus_kind((shared / name).read_bytes()) is kind


@pytest.mark.parametrize(
    ("pattern", "kind"),
    [
        *(
            (pattern, CorpusKind.MERGE_TABLE)
            for pattern in ("codes/*", "bytelevel/*", "hf/*", "*/*.model", "wild/*.codes*")
        ),
        *(
            (pattern, CorpusKind.VOCABULARY)
            for pattern in ("*/*.vocab", "wild/*.yml", "vocab/*.txt", "wild/gpt1.encoder.json")
        ),
        ("vocab/onmtpy-train.src", CorpusKind.WORD_COUNTS),
    ],
)
def test_real_files_that_are_no_text(shared, pattern, kind):
    kinds = {path.name: corpus_kind(path.read_bytes()) for path in shared.glob(pattern)}
    assert set(kinds.values()) == {kind}, kinds


@pytest.mark.parametrize("words_in_a_line", [1, 2, 3])
def test_real_text_in_short_lines_is_not_taken_for_a_list(shared, words_in_a_line):
    for path in [*shared.glob("ntrex/*"), shared / "snmt/corpus.en"]:
        words = path.read_text(encoding="utf-8").split()[:3000]
        starts = range(0, len(words), words_in_a_line)
        text = "".join(" ".join(words[at : at + words_in_a_line]) + "\n" for at in starts)
        assert corpus_kind(text.encode()) in (None, CorpusKind.UNTOKENISED), path
