"""Warnings about a corpus that isn't tokenised text, and about a costly threshold."""

import gzip

import pytest

from bpelab import learn
from bpelab.formats.merge_list import render
from tests.conftest import C, put
from tests.oracles import tokens_of

TOKENISED = "Well , Mr. Low came , saw the dogs &apos; bowls etc. and left .\n" * 9
CORPORA = [
    ("JSON Lines", '{"id": 1, "text": "the cat, the dog"}\r\n' * 9),
    ("JSON,", '[\n  {"text": "the cat"},\n  {"text": "the dog"}\n]\n'),
    ("CSV", "id,text\n" + '7,"the cat, the\ndog"\n8,a cat\n' * 9),
    ("CSV", "sequence;label\n" + ("ACGT" * 20 + ";1\n") * 9),
    ("TMX", '<?xml version="1.0"?>\n<tmx version="1.4">\n<tu><seg>a cat</seg></tu>\n'),
    ("SGML", '<refset setid="x">\n<doc docid="1">\n<seg id="1">a cat</seg>\n'),
    ("XML or HTML", "<!DOCTYPE html>\n<p>a cat</p>\n"),
    ("segmented already", "the ca@@ ts and the do@@ gs\n" * 9),
    ("punctuation is attached", "Well, the cat came, saw the dog, and left.\n" * 9),
]


@pytest.mark.parametrize(("kind", "text"), CORPORA, ids=[kind for kind, _ in CORPORA])
def test_learning_gives_the_same_codes_and_one_warning(cli, kind, text):
    expected = render(learn(tokens_of(text), 3, min_frequency=1))
    flags = ["learn-bpe", "-s", 3, "--min-frequency", 1]
    for name, result in {
        "standard input": cli(*flags, stdin=text),
        "in.gz": cli(*flags, "-i", put("in.gz", gzip.compress(text.encode()))),
    }.items():
        assert (result.status, result.out) == (0, expected)
        (warning,) = result.err.splitlines()
        assert warning.startswith(f"bpelab: warning: {name} seems")
        assert kind in warning


def test_joint_learning_names_the_first_file_of_a_kind_and_knows_its_separator(cli):
    inputs = put("a", TOKENISED), put("b", "ca￭ ts\n" * 9), put("c", "do￭ gs\n" * 9)
    flags = ["-s", 1, "--separator", "￭", "-o", "codes", "--write-vocabulary", "x", "y", "z"]
    (warning,) = cli("learn-joint-bpe-and-vocab", "-i", *inputs, *flags).err.splitlines()
    assert "b seems to be segmented" in warning


@pytest.mark.parametrize(
    ("flags", "warning"),
    [
        # 10 tokens. At 2 `ox` was letters already; at 3 each `dog` becomes three tokens.
        ("thresholds --at 1 2", None),
        ("thresholds --at 2 3", "a threshold of 3 makes the text 40% longer, in tokens"),
        ("thresholds --at 4 3 --json", "40% longer, in tokens, and 1 other row by over 10%"),
        ("sizes --at 4", None),
        ("sizes --at 0 4 --vocabulary-threshold 3", "3 at 4 merges makes the text 40% longer"),
    ],
)
def test_a_threshold_that_adds_over_a_tenth_to_the_tokens(cli, flags, warning):
    command, *flags = flags.split()
    result = cli(command, put("text", "cat " * 6 + "dog dog ox\n"), "-c", put("codes", C), *flags)
    assert result.status == 0
    if warning is None:
        assert result.err == ""
    else:
        (line,) = result.err.splitlines()
        assert warning in line
