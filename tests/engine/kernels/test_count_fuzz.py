"""Counting in several counters, joined at the end, against one counter in Python."""

import random

import pytest

from bpelab import kernels
from bpelab.kernels import python
from bpelab.kernels.rules import pack
from bpelab.kernels.text_rules import TextRules
from bpelab.schemes.pipeline.word_reading import SpaceCut
from tests.engine.kernels.test_fuzz import ROUNDS

pytestmark = pytest.mark.usefixtures("native")

LETTERS = ["a", "b", "é", "▂", "—", "😀", "\0", "\ufdd1", "<", "<s>", "a" * 16]


def joined(rng, counters):
    """The result, after the counters have absorbed one another in any order."""
    while len(counters) > 1:
        rng.shuffle(counters)
        counters[0].absorb(counters.pop())
    assert counters[0].result() == counters[0].result()
    return counters[0].result()


def random_line(rng, words):
    return " ".join(f"{int(rng.paretovariate(0.1)) % 10**20:x}" for _ in range(words))


@pytest.mark.parametrize("threads", [1, 2, 7, 64])
def test_tables_of_many_words_join_whatever_the_order_of_their_blocks(threads):
    rng = random.Random(threads)
    blocks = [random_line(rng, 800).encode() for _ in range(100)]
    rules = TextRules(space_cut=SpaceCut(space=" "))
    makers = {
        "add": lambda source: source.Counter(False),
        "add_lines": lambda source: source.DocumentCounter(rules),
    }
    for method, make in makers.items():
        reference = make(python)
        counters = [make(kernels.active()) for _ in range(threads)]
        for number, block in rng.sample(list(enumerate(blocks)), len(blocks)):
            for counter in (reference, rng.choice(counters)):
                getattr(counter, method)(block, number << 20)
        expected = reference.result()
        assert expected[0].count(b"\n") > 3 * 8192  # so that the native join has several bins
        assert joined(rng, counters) == expected


def test_a_counter_goes_on_after_absorbing_and_after_a_result():
    counter, other = (kernels.active().Counter(False) for _ in range(2))
    other.add(b"b c", 10)
    counter.absorb(other)
    assert counter.result() == pack({"b": 1, "c": 1})
    counter.add(b"c a c", 0)
    assert counter.result() == pack({"c": 3, "a": 1, "b": 1})


def test_a_joined_count_that_passes_63_bits_is_refused():
    counters = [kernels.active().Counter(False) for _ in range(2)]
    for position, counter in enumerate(counters):
        counter.add_counts(*pack({f"{n}": 2**62 for n in range(20_000)}), position << 20)
    with pytest.raises(OverflowError):
        joined(random.Random(0), counters)


def test_spaces_and_stops_are_found_at_any_place():
    rng = random.Random(0)
    for _ in range(ROUNDS):
        space = rng.choice(["▁", " ", "\0", "é", "😀"])
        cut = SpaceCut(rng.choice(["before", "after"]), rng.choice(["", space, "a—"]), space)
        stops = rng.choice([(), ("<s><s>",), ("<s>b", "<<<"), ("<s>b", "éé")])
        rules = TextRules(space_cut=cut, spells_bytes=rng.random() < 0.5, raw_stops=stops)
        documents = [
            "".join(rng.choices([*LETTERS, space, space], k=rng.choice([0, 1, 5, 20, 60])))
            for _ in range(5)
        ]
        ours, theirs = (source.DocumentCounter(rules) for source in (kernels.active(), python))
        assert ours.add_documents(documents, 0) == theirs.add_documents(documents, 0)
        assert ours.result() == theirs.result(), (rules, documents)


def test_characters_are_counted_in_a_block_and_in_a_word_list():
    rng = random.Random(1)
    for _ in range(ROUNDS // 3):
        words = ["".join(rng.choices(LETTERS, k=rng.choice([1, 3, 200]))) for _ in range(4)]
        text = "".join(words[rng.randrange(5) :])
        counter = kernels.active().DocumentCounter(TextRules())
        assert counter.characters_in(text.encode()) == len(text)
        ours, theirs = (source.Counter(False) for source in (kernels.active(), python))
        for part in (words[:2], words[2:]):
            listed = pack({word: rng.choice([0, 1, 2**40]) for word in part})
            ours.add_characters(*listed)
            theirs.add_characters(*listed)
        assert ours.result() == theirs.result()
