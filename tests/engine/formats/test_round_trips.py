"""Whatever bpelab writes, it reads back to the same effect, or it says what is lost."""

import random

import pytest
import yaml

from bpelab import (
    BpeError,
    Codes,
    Convention,
    Segmenter,
    Vocabulary,
    read_codes,
    read_vocabulary,
    write_codes,
)
from bpelab.errors import warnings_to
from bpelab.formats.codes_writer import TABLE_FORMATS
from bpelab.formats.vocabularies.vocabulary import VOCABULARY_FORMATS, render_vocabulary
from bpelab.tokenizer import Tokenizer
from tests import generators
from tests.conftest import put
from tests.oracles import reference_apply, tokens_of

pytestmark = pytest.mark.filterwarnings("ignore::bpelab.BpeWarning")

ALPHABETS = [*generators.ALPHABETS, "012", "#a1", "\ta\xa0", '{"d:', "stółk", "Ġta", "\0\1a", "a:'"]
ODD_UNITS = [
    *["no", "null", "~", "010", "1e3", "12", "1", '"', "'", "''", '"a"', "\\", "\\n", "a\tb", "\t"],
    *["\u2028", "x\x85", "\r", "\0", "\x1b[0m", "\xa0", "😀", '{"id":', "}", "[" * 30, "cat:", ":"],
    *["#", "#version:", "---", "?", "-", "*a", "&a", "IQ==", "count", "@@", "é" * 3000, "a" * 999],
]
# Formats that mark a word's end in another way. Only they may refuse a table.
UNFIT = {
    Convention.ATTACHED: {"textbook"},
    Convention.SEPARATE: {"textbook", "fastbpe", "huggingface"},
    Convention.TEXTBOOK: {"fastbpe"},
}


@pytest.mark.parametrize("convention", Convention)
@pytest.mark.parametrize("format", [None, *TABLE_FORMATS])
def test_a_written_table_segments_as_before(format, convention):
    for seed, alphabet in enumerate(ALPHABETS * 3):
        rng = random.Random(seed)
        text = generators.text(rng, alphabet, gaps=[" ", "\n"], size=40)
        codes, _ = generators.odd_table(rng, text, convention, rng.choice([1, 4, 25]))
        warned = []
        try:
            with warnings_to(warned.append):
                write_codes(codes, "table", format)
        except BpeError as error:
            assert format in UNFIT[convention] and "word-end" in error.reason
            continue
        needs_flag = any("--codes-format fastbpe" in message for message in warned)
        read = read_codes("table", format="fastbpe" if needs_flag else None)
        assert Segmenter(read).segment(text) == Segmenter(codes).segment(text), (seed, alphabet)
        assert not Tokenizer.of(read).scheme.skipped_steps


@pytest.mark.parametrize("format", VOCABULARY_FORMATS)
def test_a_written_vocabulary_holds_its_units_whichever_comes_first(format):
    for seed, first in enumerate(ODD_UNITS * 3):
        rng = random.Random(seed)
        others = rng.sample(ODD_UNITS, rng.choice([0, 1, 3, len(ODD_UNITS)]))
        counts = {**{unit: rng.randint(1, 9) for unit in others}, first: 10}
        read = read_vocabulary(put("vocab", render_vocabulary(Vocabulary(counts), format)))
        if format in ("vocab", "fairseq"):
            assert {unit: count for unit, count in read.counts.items() if count} == counts
        else:
            assert read.counts.keys() - {"<pad>", "<unk>", "<s>", "</s>"} == counts.keys()
            with pytest.raises(BpeError, match="takes no threshold"):
                read.passing(2)


@pytest.mark.parametrize("format", VOCABULARY_FORMATS)
def test_a_written_vocabulary_filters_as_before(format):
    for seed, alphabet in enumerate(ALPHABETS * 2):
        rng = random.Random(seed)
        text = generators.text(rng, alphabet, gaps=[" ", "\n"], size=40)
        codes, _ = generators.odd_table(rng, text)
        units = tokens_of(Segmenter(codes).segment(text))
        vocabulary = Vocabulary(dict(units.most_common(rng.choice([1, 3, 10]))))
        read = read_vocabulary(put("vocab", render_vocabulary(vocabulary, format)))
        expected = Segmenter(codes, vocabulary=vocabulary).segment(text)
        assert Segmenter(codes, vocabulary=read).segment(text) == expected, (seed, alphabet)


@pytest.mark.parametrize("style", [None, '"', "'"])
def test_yaml_from_another_writer_is_read(style):
    # Other writers fold a key that holds a line break over several lines, which Marian never does.
    units = [u for u in ODD_UNITS if u not in ("\u2028", "x\x85")]
    ids = {unit: number for number, unit in enumerate(["</s>", "<unk>", *units])}

    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(str, lambda d, key: d.represent_scalar(d.DEFAULT_SCALAR_TAG, key, style))
    text = yaml.dump(ids, Dumper=Dumper, allow_unicode=True, width=10**6)
    assert list(read_vocabulary(put("vocab.yml", text)).counts) == list(ids)


def test_what_no_line_can_hold_is_refused_or_warned_of():
    with pytest.raises(BpeError, match="no line holds it"):
        write_codes(Codes((("a b", "c"),)), "table")
    with pytest.raises(BpeError, match="no line holds it"):
        render_vocabulary(Vocabulary({"a b": 1}))
    with warnings_to((warned := []).append):
        render_vocabulary(Vocabulary({"\ufeffa": 1}))
    assert "byte-order mark" in warned[0]


LATIN = ["stółkp", "ĠġħżtaĊ", "ĠtheĢ", "ÃÂ©¨Ģġ", "āēīōūâĢĻ", "äöüåĥĤĩ¸½", "Ġa"]


@pytest.mark.parametrize("alphabet", [*LATIN, "#1a"])
def test_whatever_learn_bpe_writes_apply_bpe_applies(cli, alphabet):
    for seed in range(20):
        rng = random.Random(seed)
        letters = alphabet if seed % 2 else rng.sample(alphabet, min(3, len(alphabet)))
        text = generators.text(rng, letters, gaps=[" ", "\n"], size=rng.choice([40, 200]))
        learned = cli("learn-bpe", "-s", rng.choice([1, 2, 5, 30, 300]), stdin=text)
        applied = cli("apply-bpe", "-c", put("codes", learned.data), stdin=text)
        assert applied.out == reference_apply(learned.out, text), (seed, applied.err)
