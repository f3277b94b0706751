"""Odd inputs cost in proportion to their size, or meet a stated limit."""

import os
import random
from pathlib import Path

import pytest

from bpelab import BpeError, Codes, Segmenter, count_words, segment_files
from bpelab.corpus import blocks as corpus
from bpelab.io.inputs import expand
from bpelab.io.stream import CHUNK, Stream
from bpelab.training.string_compression import compress
from tests.conftest import put

CODES = Codes((("a", "b"),))


@pytest.mark.parametrize("separator", [None, "@@"])
def test_a_long_run_of_spaces_is_neither_rescanned_nor_held(monkeypatch, separator):
    scanned, cut_in_line = [], corpus._cut_in_line

    def counting(data, *settings):
        scanned.append(len(data))
        return cut_in_line(data, *settings)

    monkeypatch.setattr(corpus, "_cut_in_line", counting)
    text = b"word" + b" " * (20 * CHUNK) + b"next\n"
    parts = [block.data for block in corpus.blocks(Stream.of(text, "in"), False, separator)]
    assert b"".join(parts) == text
    assert sum(scanned) <= len(text)
    assert max(map(len, parts)) <= 2 * CHUNK


@pytest.mark.parametrize(
    ("after", "is_kept"),
    [("x\n", False), ("\u2028", False), ("\n", True), ("\r\n", True), ("", True)],
)
def test_a_long_run_of_spaces_is_kept_only_at_a_lines_end(each_kernel, after, is_kept):
    spaces = " " * (3 * CHUNK + 5)
    segment_files(Segmenter(CODES), put("in", f"abc{spaces}{after}"), "out", workers=2)
    assert Path("out").read_bytes().decode() == f"ab@@ c{spaces if is_kept else ' '}{after}"


def test_dropout_has_a_limit_on_a_words_characters(each_kernel):
    segmenter, longest = Segmenter(CODES), "中" * 10_000
    assert segmenter.segment(longest, dropout=0.1) == "@@ ".join(longest)
    assert segmenter.segment(longest + "中") == "@@ ".join(longest + "中")
    rng = random.Random(0)
    with pytest.raises(BpeError, match="over 10,000 characters, the limit for dropout"):
        segmenter.segment(longest + "中", dropout=0.1, rng=rng)
    assert rng.random() == random.Random(0).random()  # nothing was drawn
    put("in", f"{longest}\nab\n" + "ab" * 2**19)
    with pytest.raises(BpeError, match="in, line 3: a word has over 10,000"):
        segment_files(segmenter, "in", "out", dropout=0.1, seed=1)


def test_compression_has_a_limit():
    assert compress("a" * 5000)[0].count == 2500
    with pytest.raises(BpeError, match="5,001 characters, and the limit is 5,000"):
        compress("a" * 5001)


@pytest.mark.parametrize("inputs", ["d", "d/*", "d/**/*.txt", "**/*.txt", "*/**"])
def test_a_loop_of_links_is_refused(inputs):
    put("d/a.txt", "cat")
    os.symlink(".", "d/one")
    os.symlink("../d", "d/two")
    with pytest.raises(BpeError, match="one: symbolic links make a loop"):
        count_words(inputs)


@pytest.mark.parametrize("inputs", ["0", "0/**/text"])
def test_links_may_repeat_a_folder_but_not_double_it_at_every_level(inputs):
    put("40/text", "cat")
    for level in range(40):
        os.mkdir(str(level))
        for name in "ab":
            os.symlink(f"../{level + 1}", f"{level}/{name}")
    assert expand("39") == ["39/a/text", "39/b/text"]
    with pytest.raises(BpeError, match="over 100 times"):
        expand(inputs)
