"""The native scanners find what their patterns find."""

import doctest
import itertools
import os
import random

import pytest

from bpelab import kernels
from bpelab.kernels.python import scan
from bpelab.support.unicode16 import WHITESPACE, category_runs

ROUNDS = int(os.environ.get("BPELAB_FUZZ_ROUNDS", "300"))
# One character of each kind that a pattern tells apart.
KINDS = "aB中\u0301 \t\n1'/s"
PARTS = [
    *KINDS * 3,
    *WHITESPACE,
    *"éÉǅʰſK²Ⅷ٣!’😀\0\x1c\x7f@[`{zZA\u180e\u200b\U00010400\U00010428\U0010ffff",
    *("'s", "'S", "'ſ", "'t", "'re", "'rE", "'ve", "'m", "'ll", "'Ll", "'d", "'l", "'r"),
    *("\r\n", "  ", "1234", "lowercase", "CamelCaseWord", "UPPERCASE"),
]

each_scanner = pytest.mark.parametrize("scanner", scan.PATTERNS)


def test_the_worked_examples_are_right():
    results = doctest.testmod(scan)
    assert results.attempted > 0
    assert results.failed == 0


@each_scanner
def test_both_kernels_agree_on_random_text(native, scanner):
    rng = random.Random(scanner)
    for _ in range(ROUNDS):
        text = "".join(rng.choices(PARTS, k=rng.choice([0, 1, 3, 10, 100])))
        assert kernels.active().scan_words(scanner, text) == scan.scan(scanner, text)


@each_scanner
def test_both_kernels_agree_on_every_short_text(native, scanner):
    scan_words = kernels.active().scan_words
    for text in map("".join, itertools.product(KINDS, repeat=4)):
        assert scan_words(scanner, text) == scan.scan(scanner, text)


def test_both_kernels_agree_at_each_edge_of_a_category(native):
    starts, _ = category_runs()
    codes = {code for start in starts[1:] for code in (start - 1, start)}
    chars = [chr(code) for code in sorted(codes) if not 0xD800 <= code <= 0xDFFF]
    text = "".join(f"a{char}Aa!{char}!1{char}\n" for char in chars)
    assert kernels.active().scan_words("o200k", text) == scan.scan("o200k", text)


@each_scanner
@pytest.mark.parametrize("part", [" ", "\n ", "A", "\u0301A", "A中", "'", "1"])
def test_a_million_of_one_thing_is_scanned_whole(native, scanner, part):
    text = part * 1_000_000 if part != "1" else part * 100_000
    words = kernels.active().scan_words(scanner, text + "!")
    assert "".join(words) == (text.strip() if scanner == "clip" else text) + "!"


def test_an_unknown_scanner_is_refused(each_kernel):
    with pytest.raises(ValueError, match="no scanner is named gpt9"):
        kernels.active().scan_words("gpt9", "text")
