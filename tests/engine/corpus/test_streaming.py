"""Counting and applying in blocks and on threads gives what one pass over the whole text gives."""

import random
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bpelab import BpeError, Segmenter, count_words, segment_files
from bpelab.corpus import blocks as corpus
from bpelab.corpus.counting import ReadOptions, count_corpus
from bpelab.corpus.threads import allowed_cores
from bpelab.io import stream
from bpelab.segmenter import SegmenterConfig
from tests import generators
from tests.conftest import put
from tests.oracles import reference_apply, tokens_of

pytestmark = pytest.mark.usefixtures("each_kernel")


@pytest.fixture
def tiny_blocks(monkeypatch):
    for module in (corpus, stream):
        monkeypatch.setattr(module, "CHUNK", 23)


@pytest.mark.parametrize("seed", range(16))
def test_the_result_depends_on_neither_blocks_nor_threads(seed, tiny_blocks):
    rng = random.Random(seed)
    gaps = [generators.GAPS + generators.ENDERS, [" ", "  ", " " * 30, "\r", "\u2028  "]][seed % 2]
    text = generators.text(rng, "ab中", gaps, 300)
    codes, file = generators.odd_table(rng, text)
    for workers in (1, 4):
        assert list(count_words(put("in", text), workers=workers)) == list(tokens_of(text).items())
        segment_files(Segmenter(codes), "in", "out", workers=workers)
        assert Path("out").read_bytes().decode() == reference_apply(file, text)
        restored = count_corpus("out", ReadOptions(restore="@@"), workers).words
        assert dict(restored) == tokens_of(text)


@pytest.mark.parametrize("seed", range(6))
def test_columns_are_segmented_each_by_itself(seed, tiny_blocks):
    rng = random.Random(seed)
    text = generators.text(rng, "abc", [" ", "  ", "\t", " \t  ", "\t\t"])
    codes, file = generators.odd_table(rng, text.replace("\t", " "))
    segment_files(Segmenter(codes, columns=True), put("in", text), "out")
    assert Path("out").read_text() == "\t".join(reference_apply(file, f) for f in text.split("\t"))


def test_a_bad_byte_is_placed_whatever_block_it_is_in(tiny_blocks):
    put("in", b"one two three\n" * 70 + b"caf\xe9 noir\n" + b"more\n" * 70)
    with pytest.raises(BpeError, match=re.escape("in, line 71: byte 4 (0xE9)")):
        count_words("in", workers=3)


@pytest.mark.parametrize("size", [2**20 + 1, 5 * 2**20])
def test_a_word_over_one_mebibyte_is_refused_with_its_line(size):
    with pytest.raises(BpeError, match="in, line 3: a word is longer than 1 MiB"):
        count_words(put("in", "a\nb\nc " + "中" * (size // 3 + 1) + " d\n"))


def test_a_word_of_one_mebibyte_and_a_longer_line_are_fine():
    assert count_words(put("in", "x" * 2**20 + " y" * 2**20)).total == 2**20 + 1


def test_files_count_as_one_text_in_order_but_no_word_spans_two():
    put("d/2", "c a")
    put("d/1", "b a")
    put("d/.hidden", "z")
    assert list(count_words("d")) == list(count_words("d/[12]")) == [("b", 1), ("a", 2), ("c", 1)]
    assert count_corpus("d", ReadOptions()).lines == 2


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/job/step\n", {"job/cpu.max": "50000 100000", "job/step/cpu.max": "max 100000"}),
        (
            "4:cpu,cpuacct:/\n",
            {"cpu,cpuacct/cpu.cfs_quota_us": "9", "cpu,cpuacct/cpu.cfs_period_us": "9"},
        ),
    ],
)
def test_a_control_groups_limit_caps_the_cores(membership, files, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(6), raising=False)
    assert allowed_cores("cgroup", put("membership", membership)) == 6
    for name, content in files.items():
        put(f"cgroup/{name}", content)
    assert allowed_cores("cgroup", "membership") == 1


@pytest.mark.parametrize("cache_words", [0, 40, 5000])
def test_native_threads_that_share_a_cache_agree_with_one_alone(native, cache_words):
    """The smaller caches fill, and are replaced, while other threads read them."""
    rng = random.Random(cache_words)
    text = generators.text(rng, "abcdeé", size=12_000)
    codes, _ = generators.odd_table(rng, text[:500])
    first = SegmenterConfig(codes).kernel().sibling(cache_words)
    blocks = [text[start:].encode() for start in range(0, len(text), len(text) // 6)]
    expected = [first.sibling(10**5).segment_block(block, 0, None) for block in blocks]
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda block: first.partner().segment_block(block, 0, None), blocks)
        assert list(results) == expected


def test_a_bad_byte_is_placed_in_a_line_of_many_blocks(tiny_blocks):
    with pytest.raises(BpeError, match="line 2: byte 301 "):
        count_words(put("in", b"x\n" + b"ab " * 100 + b"\xff\n"), workers=2)
