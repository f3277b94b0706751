import random
from collections import Counter

import pytest

from bpelab import Codes, Convention, Segmenter, Vocabulary, WordCounts, restore
from bpelab.encoding.trace import trace
from bpelab.formats.merge_list import render
from bpelab.segmenter import SegmenterConfig, vocabulary_of
from bpelab.tokenizer import Tokenizer
from tests import generators
from tests.oracles import reference_apply, reference_vocabulary, tokens_of

pytestmark = pytest.mark.usefixtures("each_kernel")


@pytest.mark.parametrize("seed", range(40))
def test_segmenting_equals_subword_nmt(seed):
    rng = random.Random(seed)
    alphabet = rng.choice([*generators.ALPHABETS, "a\tb\xa0\0", ["a", "</w>", "b"]])
    text = generators.text(rng, alphabet, generators.GAPS + generators.ENDERS)
    codes, file = generators.odd_table(
        rng, text, rng.choice([Convention.ATTACHED, Convention.SEPARATE])
    )
    segmenter = Segmenter(codes)
    assert segmenter.segment(text) == reference_apply(file, text)
    dropped = segmenter.segment(text, dropout=0.3, rng=random.Random(seed))
    assert dropped == reference_apply(file, text, dropout=0.3, seed=seed)


@pytest.mark.parametrize("seed", range(20))
def test_restoring_undoes_segmenting(seed):
    rng = random.Random(seed)
    text = generators.text(rng, rng.choice(["abc", "非洲a", "a\t😀"]), [" ", " ", "\n", "\r\n"])
    codes, _ = generators.odd_table(rng, text, rng.choice(list(Convention)))
    separator = rng.choice(["@@", "￭", "+*"])
    segmented = Segmenter(codes, separator=separator).segment(text, dropout=rng.choice([0, 0.4]))
    assert segmented != text
    assert restore(segmented, separator) == text


def test_restoring_drops_a_separator_at_a_lines_end_only():
    assert restore("a@@ b@@\nc@@\r\nd@@e @@@ f g@@") == "ab\nc\r\nd@@e @f g"


@pytest.mark.parametrize("seed", range(12))
def test_a_vocabulary_from_word_counts_equals_get_vocab_of_the_output(seed):
    rng = random.Random(seed)
    text = generators.text(rng)
    codes, file = generators.odd_table(rng, text)
    counts = vocabulary_of(WordCounts.of(tokens_of(text)), Tokenizer.of(codes)).counts
    listed = "".join(f"{unit} {count}\n" for unit, count in counts.items())
    assert listed == reference_vocabulary(reference_apply(file, text))


@pytest.mark.parametrize("seed", range(12))
def test_a_trace_ends_where_the_kernel_does(seed):
    rng = random.Random(seed)
    text = generators.text(rng)
    codes, _ = generators.odd_table(rng, text, rng.choice(list(Convention)))
    cut = rng.randrange(len(codes) + 1)
    segmenter = Segmenter(codes.cut(cut))
    for word in tokens_of(text):
        assert "@@ ".join(trace(word, Tokenizer.of(codes), cut).units) == segmenter.segment(word)


def test_the_filter_with_a_separate_marker_splits_every_unlisted_unit_and_leaves_none_empty():
    codes = Codes((("l", "o"), ("lo", "w"), ("low", "</w>"), ("e", "r")), Convention.SEPARATE)
    segmenter = Segmenter(codes, vocabulary=Vocabulary({"lo@@": 1}))
    assert segmenter.segment("low er") == "lo@@ w e@@ r"


def test_a_full_cache_starts_again_with_the_same_results():
    rng = random.Random(0)
    text = generators.text(rng, "abcde", size=2000)
    codes, file = generators.odd_table(rng, text[:500])
    kernel = SegmenterConfig(codes).kernel().sibling(8)
    assert kernel.segment(text, 0, None) == reference_apply(file, text)


def test_unseeded_dropout_drops_as_often_as_it_says():
    output = Segmenter(Codes((("a", "b</w>"),))).segment("ab\n" * 4000, dropout=0.25)
    assert 850 < Counter(output.split("\n"))["a@@ b"] < 1150


@pytest.mark.parametrize("seed", range(16))
def test_long_words_with_seams_that_no_merge_crosses_equal_subword_nmt(seed):
    """Few merges over many letters leave many such seams, and parts of every length."""
    rng = random.Random(seed)
    alphabet = rng.choice(
        ["aaaabbbcdefg", "aaaaaaaaaaaabbbbbbbbc", "非非洲洲统一组织a", ["a", "</w>", "b"]]
    )
    lengths = [13, 14, 15, 16, 29, 30, 31, 32, 61, 62, 63, 64, 65, 200, 700]
    text = " ".join("".join(rng.choices(alphabet, k=length)) for length in lengths * 2) + "\n"
    convention = rng.choice([Convention.ATTACHED, Convention.SEPARATE])
    codes, file = generators.odd_table(rng, text[:400], convention, rng.choice([4, 25]))
    assert Segmenter(codes).segment(text) == reference_apply(file, text)


def test_thousands_of_merges_and_of_new_words_equal_subword_nmt():
    rng = random.Random(0)
    letters = [chr(0x4E00 + number) for number in range(60)]
    merges = [(rng.choice(letters), rng.choice(letters)) for _ in range(2500)]
    merges += [("".join(rng.choice(merges)), rng.choice(letters)) for _ in range(2500)]
    codes = Codes(tuple(merges))
    words = ["".join(rng.choices(letters, k=rng.randint(1, 25))) for _ in range(4000)]
    text = " ".join(rng.choices(words, k=8000)) + "\n"
    assert Segmenter(codes).segment(text) == reference_apply(render(codes), text)
