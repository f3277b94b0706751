"""`--weights`, `--temperature` and `--parity`, in every scheme."""

import re
from pathlib import Path

import pytest

from bpelab import Segmenter, read_codes, read_tokenizer
from bpelab.workbench.samples import language_paths
from tests.conftest import put

SCHEMES = {
    "subword-nmt": ["-s", 150, "-o", "table"],
    "byte-level": ["--scheme", "byte-level", "-s", 150, "-o", "table"],
    "sentencepiece": ["--scheme", "sentencepiece", "-s", 150, "-o", "table"],
}
TRAINING = list(language_paths("parallel", "train"))
DEV = list(language_paths("parallel", "dev"))
each_scheme = pytest.mark.parametrize("scheme", SCHEMES)


def learned(cli, scheme, *flags):
    done = cli("learn-bpe", *SCHEMES[scheme], *flags)
    assert done.status == 0, done.err
    return Path("table").read_bytes(), done.err


def length_of(scheme, path):
    """The tokens of a text under the table that was written, as its scheme reads the text."""
    text = Path(path).read_text()
    if scheme == "subword-nmt":
        return len(Segmenter(read_codes("table")).segment(text).split())
    tokenizer = read_tokenizer("table")
    lines = re.findall(r"[^\n]*\n" if scheme == "byte-level" else r"[^\n]+", text)
    return sum(len(tokenizer.encode(line)) for line in lines)


@each_scheme
def test_a_weight_is_as_if_the_text_were_repeated(cli, scheme):
    first, second = TRAINING[0], TRAINING[6]
    weighted, _ = learned(cli, scheme, "-i", first, second, "--weights", 1, 3)
    repeated = put("thrice", Path(second).read_text() * 3)
    assert weighted == learned(cli, scheme, "-i", first, repeated)[0]
    assert weighted != learned(cli, scheme, "-i", first, second)[0]


@each_scheme
def test_a_temperature_names_the_weights_that_give_the_same_table(cli, scheme):
    inputs = ("-i", TRAINING[0], put("little", Path(TRAINING[3]).read_text()[:300]))
    table, said = learned(cli, scheme, *inputs, "--temperature", 5)
    weights = re.search("--weights (.*)", said)[1].split()
    assert weights[0] == "1" and float(weights[1]) > 2
    assert table == learned(cli, scheme, *inputs, "--weights", *weights)[0]
    assert learned(cli, scheme, *inputs, "--temperature", 1)[0] == learned(cli, scheme, *inputs)[0]


@each_scheme
def test_the_lengths_that_parity_reports_are_those_of_the_written_table(cli, scheme):
    _, said = learned(cli, scheme, "-i", *TRAINING, "--parity", *DEV)
    rows = [line.replace(",", "").split() for line in said.splitlines() if line.startswith("/")]
    assert [int(row[-2]) for row in rows] == [length_of(scheme, path) for path in DEV]
    assert sum(int(row[-3]) for row in rows) == 150


def test_parity_brings_eight_languages_within_a_tenth_on_unseen_lines(cli, native, shared):
    names = ["eng", "deu", "rus", "arb", "hin", "tur", "swa", "tam"]
    sizes = dict(zip(names, [1400, 1200, 1000, 800, 600, 500, 400, 300], strict=True))
    for name, size in sizes.items():
        lines = (shared / "ntrex" / f"{name}.txt").read_bytes().splitlines(keepends=True)
        for part, span in (
            ("train", lines[:size]),
            ("dev", lines[1400:1700]),
            ("test", lines[1700:]),
        ):
            put(f"{part}.{name}", b"".join(span))

    def spread(*flags):
        inputs = (f"train.{name}" for name in sizes)
        learned(cli, "byte-level", "-s", 4000, "--pattern", "o200k", "-i", *inputs, *flags)
        lengths = [length_of("byte-level", f"test.{name}") for name in sizes]
        return max(lengths) / min(lengths)

    assert spread("--parity", *(f"dev.{name}" for name in sizes)) < 1.1 < 1.5 < spread()


def test_a_language_that_the_pattern_holds_back_is_named(cli):
    english, tamil = (next(p for p in DEV if p.endswith(name)) for name in (".en", ".ta"))
    flags = ("-s", 280, "-i", english, tamil, "--parity", english, tamil)
    assert "dev.ta can't catch up" in learned(cli, "byte-level", *flags)[1]
    assert "catch up" not in learned(cli, "byte-level", *flags, "--pattern", "o200k")[1]


def test_joint_learning_takes_a_balance_and_counts_its_vocabularies_without_it(cli):
    put("a", "ab ab ab\n")
    put("b", "cd cd\n")
    flags = ("-i", "a", "b", "-o", "codes", "-s", 1, "--write-vocabulary", "va", "vb")
    assert cli("learn-joint-bpe-and-vocab", *flags, "--weights", 1, 2).status == 0
    assert read_codes("codes").merges == (("c", "d</w>"),)
    assert Path("vb").read_text() == "cd 2\n"


@each_scheme
def test_dev_texts_that_are_not_parallel_are_said(cli, scheme):
    _, said = learned(cli, scheme, "-i", *TRAINING[:2], "--parity", DEV[0], TRAINING[1])
    assert "seem not to be parallel" in said


@each_scheme
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-i", "a", "--temperature", "2"], "two or more languages"),
        (["-i", "a", "b", "--weights", "2"], "1 weight for 2"),
        (["-i", "a", "b", "--parity", "a"], "one dev text for each input"),
        (["-i", "a", "b", "--parity", "a", "empty"], "empty: this dev text has no words"),
        (["-i", "a", "b", "--parity", "a", "table"], "table"),
        (["-i", "-", "b", "--parity", "-", "a"], "standard input"),
    ],
)
def test_a_balance_that_does_not_fit_the_inputs_is_refused(cli, scheme, flags, message):
    for name, text in (("a", "ab\n"), ("b", "cd\n"), ("empty", ""), ("table", "ef\n")):
        put(name, text)
    assert cli("learn-bpe", *SCHEMES[scheme], *flags).refused(message)
    assert Path("table").read_text() == "ef\n"
