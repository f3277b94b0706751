"""Random words and random calls into both learn kernels. `.ci/run` adds the sanitizers."""

import random

import pytest

from bpelab import kernels
from bpelab.kernels import python
from bpelab.kernels.rules import pack
from tests.engine.kernels.test_fuzz import ROUNDS

pytestmark = pytest.mark.usefixtures("native")

NO_LIMIT = 10**9
NARROW_NUMBERS = 1 << 16  # of symbols or of distinct counts, beyond which the native cells widen
MANY_LETTERS = [chr(0x4E00 + number) for number in range(300)]  # too many for a slot for each pair


def random_words(rng):
    letters = rng.choice(["a", "ab", "aaab", "abcé", "a\0\0"])
    lengths = rng.choices([1, 2, 5, 12, 12, 40, 700], k=rng.randint(1, 12))
    words = ["".join(rng.choices(letters, k=length)) for length in lengths]
    if rng.random() < 0.2:
        words.insert(0, "".join(MANY_LETTERS))
    return {word: rng.choice([0, 1, 1, 2, 9]) for word in words}


def both_learners(words, floor, undoable):
    learners = [source.Learner("", floor, undoable) for source in (kernels.active(), python)]
    for learner in learners:
        learner.add(*pack(words))
    return learners


def agreed(learners, method, *arguments):
    ours, theirs = (getattr(learner, method)(*arguments) for learner in learners)
    assert ours == theirs
    assert learners[0].tokens == learners[1].tokens
    return ours


def walk(rng, learners, words, steps):
    """Learn and undo at random, and look at a word and at a pair after each step."""
    for _ in range(steps):
        agreed(learners, "learn", rng.choice([1, 3, 20]), 1, NO_LIMIT)
        agreed(learners, "undo", rng.choice([0, 1, 4]), NO_LIMIT)
        agreed(learners, "symbols", rng.randrange(len(words)))
        for left, right, _ in agreed(learners, "top", 5, "")[-1:]:
            agreed(learners, "holders", left, right)


def test_a_run_that_drops_rare_pairs_and_reuses_their_lists():
    rng = random.Random(0)
    for _ in range(ROUNDS // 3):
        words, floor = random_words(rng), rng.choice([1, 2, 5, 20])
        learners = both_learners(words, floor, undoable=False)
        agreed(learners, "learn", 60, floor, NO_LIMIT)
        agreed(learners, "symbols", rng.randrange(len(words)))


def test_learning_and_undoing():
    rng = random.Random(1)
    for _ in range(ROUNDS // 6):
        words = random_words(rng)
        walk(rng, both_learners(words, 1, undoable=True), words, steps=6)


def test_cells_widen_between_two_merges():
    rng = random.Random(2)
    words = {"".join(rng.choices("abc", k=30)): rng.randint(1, 5) for _ in range(30)}
    learners = both_learners(words, 1, undoable=True)
    agreed(learners, "learn", 5, 1, NO_LIMIT)
    agreed(learners, "replay", [("x", "y")] * (NARROW_NUMBERS - 15), NO_LIMIT)  # each takes an id
    walk(rng, learners, words, steps=10)
    agreed(learners, "undo", NO_LIMIT, NO_LIMIT)
    walk(rng, learners, words, steps=3)


def test_cells_widen_for_many_distinct_counts():
    words = {f"{number:x}": number for number in range(NARROW_NUMBERS + 500)}
    agreed(both_learners(words, 1, undoable=False), "learn", 10, 1, NO_LIMIT)


def test_cells_widen_for_a_large_alphabet():
    words = {"abab": 2} | {chr(0x10000 + n) * 3 + "ab": 1 for n in range(NARROW_NUMBERS + 3)}
    learners = both_learners(words, 1, undoable=False)
    agreed(learners, "replay", [(chr(0x20002),) * 2], NO_LIMIT)
    agreed(learners, "symbols", len(words) - 1)
    agreed(learners, "holders", chr(0x20002), "a")
    agreed(learners, "holders", chr(0x20001), "a")
