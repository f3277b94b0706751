"""The example that is worked by hand in the manual."""

from bpelab import Convention, Segmenter, learn, restore
from bpelab.encoding.trace import trace
from bpelab.tokenizer import Tokenizer
from bpelab.training.string_compression import compress, expand

WORDS = {"highest": 3, "lowest": 4, "star": 1, "low": 2, "bed": 1, "bell": 1}
MERGES = ["s t", "e st", "o w", "l ow", "low est", "i g", "ig h", "igh est", "h ighest", "b e"]
FREQUENCIES = (8, 7, 6, 6, 4, 3, 3, 3, 3, 2)


def test_the_merges_and_their_frequencies(each_kernel):
    codes = learn(WORDS, convention=Convention.TEXTBOOK)
    assert [" ".join(pair) for pair in codes.merges] == MERGES
    assert codes.frequencies == FREQUENCIES


def test_best_becomes_b_est_and_comes_back(each_kernel):
    codes = learn(WORDS, convention=Convention.TEXTBOOK)
    assert Segmenter(codes).segment("best") == "b@@ est"
    assert restore("b@@ est") == "best"
    found = trace("best", Tokenizer.of(codes))
    assert [step.symbols for step in found.steps] == [("b", "e", "st"), ("b", "est")]
    assert [(miss.pair, miss.winner.pair) for miss in found.misses] == [(("b", "e"), ("e", "st"))]


def test_string_compression_and_back():
    steps = compress("aabaadaab")
    assert [(s.pair, s.letter, s.text) for s in steps] == [
        ("aa", "Z", "ZbZdZb"),
        ("Zb", "Y", "YZdY"),
    ]
    assert expand(steps)[-1].text == "aabaadaab"


def test_compression_skips_used_letters_and_counts_without_overlap():
    assert compress("aaa") == []
    assert compress("ZaZa")[0].text == "YY"
