"""Arbitrary bytes into both kernels. `.ci/run` also runs these under the sanitizers."""

import os
import random
from array import array

import pytest

from bpelab import kernels
from bpelab.kernels import python

ROUNDS = int(os.environ.get("BPELAB_FUZZ_ROUNDS", "300"))
TEXT = [
    "a",
    "b",
    " ",
    " ",
    "\n",
    "\r",
    "\t",
    "@@",
    "é",
    "中",
    "😀",
    "\x0b",
    "\u2028",
    "\0",
    "</w>",
    "a" * 15,
]
BROKEN = [b"\x80", b"\xc0\xaf", b"\xe4\xb8", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xff", b"\xf0"]


def random_block(rng):
    parts = [part.encode() for part in rng.choices(TEXT, k=rng.choice([0, 1, 5, 40, 64, 400]))]
    if rng.random() < 0.3:
        parts.insert(rng.randint(0, len(parts)), rng.choice([*BROKEN, rng.randbytes(3)]))
    return b"".join(parts)


def outcome(work, *arguments):
    try:
        return work(*arguments)
    except ValueError:
        return "refused"


def count(source, block, columns):
    counter = source.Counter(columns)
    line_feeds = counter.add(block, 0)
    words = counter.result()
    learner = source.Learner("</w>", 1, True)
    learner.add(*words)
    return line_feeds, words, source.rank_words(*words), learner.learn(20, 1, 10**6)


def segment(source, block, merges, separate, layout):
    kernel = source.Segmenter(merges, "</w>", separate, "@@", {}, layout, None, 16)
    return kernel.segment_block(block, 0, None)[0], kernel.segment_block(
        block, 0.5, random.Random(1).random
    )[0]


def test_both_kernels_agree_or_both_refuse(native):
    rng, both, refusals = random.Random(0), (kernels.active(), python), 0
    for _ in range(ROUNDS):
        block, flag = random_block(rng), rng.random() < 0.5
        symbols = [rng.choice(TEXT) + rng.choice(["", "", "a", "</w>"]) for _ in range(40)]
        merges = list(zip(symbols[::2], symbols[1::2], strict=True))
        layout = rng.choice(["lines", "columns", "line"])
        for work, arguments in {
            count: (block, flag),
            segment: (block, merges, flag, layout),
            lambda source, *rest: source.restore_block(*rest): (
                block,
                rng.choice(["@@", "a", "中"]),
            ),
        }.items():
            ours, theirs = (outcome(work, source, *arguments) for source in both)
            assert ours == theirs, (block, arguments)
            refusals += ours == "refused"
    assert 0 < refusals < 2 * ROUNDS


def listed_words(block, counts):
    """What a word list means by its definition, or None if it is malformed.

    There is one word, ended by LF, for each count. Bytes after the last of them are not read.
    """
    *words, _ = block.split(b"\n", len(counts))
    if len(words) < len(counts) or not all(words) or any(count < 0 for count in counts):
        return None
    return list(zip(words, counts, strict=True))


def is_utf8(data):
    return data.decode(errors="ignore").encode() == data


def test_a_word_list_is_read_as_defined_or_refused(native):
    rng, source, seen = random.Random(1), kernels.active(), set()
    for _ in range(ROUNDS):
        counts = rng.choices([0, 1, 7, 7, -1], k=rng.randrange(4))
        block = random_block(rng) + b"\n" + random_block(rng)
        learner = source.Learner("", 1, True)
        segmenter = source.Segmenter([], "", False, "", {}, "lines", None, 4)
        added, ranked, tally = (
            outcome(work, block, array("q", counts).tobytes())
            for work in (learner.add, source.rank_words, segmenter.tally)
        )
        entries = listed_words(block, counts)
        if entries is None:
            seen.add("malformed")
            assert (added, ranked, tally) == ("refused",) * 3, (block, counts)
            continue
        by_count = sorted(entries, key=lambda entry: -entry[1])
        assert ranked[0] == b"".join(word + b"\n" for word, _ in by_count)
        assert list(array("q", ranked[1])) == [count for _, count in by_count]
        if not all(is_utf8(word) for word, _ in entries):
            seen.add("not UTF-8")
            assert (added, tally) == ("refused",) * 2, (block, counts)
            continue
        seen.add("sound")
        characters = sum(len(word.decode()) * count for word, count in entries)
        assert learner.tokens == sum(count for _, _, count, _ in tally) == characters
    assert seen == {"malformed", "not UTF-8", "sound"}


def test_sums_that_pass_63_bits_are_refused_and_never_wrap(native):
    source, counts = kernels.active(), array("q", [2**62, 2**62]).tobytes()
    segmenter = source.Segmenter([], "", False, "", {}, "lines", None, 4)
    for work in (source.Learner("", 1, True).add, segmenter.tally):
        with pytest.raises(OverflowError):
            work(b"ab\nac\n", counts)


def test_an_empty_learner_answers_every_call(each_kernel):
    learner = kernels.active().Learner("</w>", 1, True)
    assert (learner.learn(3, 1, 9), learner.undo(3, 9), learner.top(3, "")) == ([], 0, [])
    assert learner.replay([("a", "b")], 9) == [0]
    with pytest.raises(IndexError):
        learner.symbols(0)
