"""The learn kernel under other trainers' rules, against a full recount."""

import random
from collections import Counter
from itertools import pairwise

import pytest

from bpelab import kernels
from bpelab.kernels.learn_rules import LearnRules
from bpelab.kernels.rules import pack
from tests.oracles import merged

pytestmark = pytest.mark.usefixtures("each_kernel")


def ranked_pairs(counts, rules, made):
    """Every pair that may be merged after the merges `made`, best first."""
    words = [(tuple(w.split() if rules.is_segmented else w), n) for w, n in counts.items()]
    symbols = {symbol for word, _ in words for symbol in word}
    for pair in made:
        words = [(merged(word, pair), count) for word, count in words]
        symbols.add("".join(pair))
    ids = list(dict.fromkeys([*rules.tokens, *map("".join, made)]))
    pairs = Counter()
    for word, count in words:
        for pair in pairwise(word):
            is_taken = rules.is_segmented and "".join(pair) in symbols
            if not is_taken and (not rules.allows or rules.allows("".join(pair))):
                pairs[pair] += count
    keys = {
        "lowest ids": lambda pair: [ids.index(symbol) for symbol in pair],
        "shortest": lambda pair: (len("".join(pair)), "".join(pair).encode()),
    }
    tied = sorted(pairs, key=keys.get(rules.ties), reverse=rules.ties == "greatest")
    return [(*pair, pairs[pair]) for pair in sorted(tied, key=lambda pair: -pairs[pair])]


@pytest.mark.parametrize("ties", ["greatest", "least", "lowest ids", "shortest"])
@pytest.mark.parametrize("seed", range(8))
def test_learning_choosing_and_undoing_keep_to_the_rules(ties, seed):
    rng = random.Random(seed)
    is_segmented = ties != "shortest" and seed % 2 == 1
    letters = ["a", "b", "ab", "é", "bé", "</w>"] if is_segmented else list("abé😀")
    joint = " " if is_segmented else ""
    counts = {
        joint.join(rng.choices(letters, k=rng.randint(1, 9))): rng.randint(1, 3) for _ in range(25)
    }
    tokens = rng.sample([*letters, "aa", "ba"], len(letters) + 2)
    allows = rng.choice([None, lambda text: len(text) <= 4 and "bb" not in text])
    rules = LearnRules(ties, tokens, allows, is_segmented)
    learner = kernels.active().Learner("", 1, True, rules)
    learner.add(*pack(counts))
    made = []
    for _ in range(30):
        expected = ranked_pairs(counts, rules, made)
        assert learner.top(10**5, "") == expected
        assert learner.best_count() == (expected[0][2] if expected else 0)
        action = rng.random()
        if action < 0.65:
            learned = learner.learn(1, 1, 0)
            assert learned == expected[:1]
            made += [merge[:2] for merge in learned]
        elif action < 0.85 and expected:
            *pair, count = rng.choice(expected)
            assert learner.replay([tuple(pair)], 0) == [count]
            made.append(tuple(pair))
        else:
            del made[len(made) - learner.undo(rng.randint(1, 3), 10**6) :]


def test_a_pair_that_is_not_allowed_has_no_holders_and_is_not_replayed():
    learner = kernels.active().Learner("", 1, True, LearnRules(allows=lambda text: text != "ab"))
    learner.add(*pack({"abc": 3}))
    assert learner.holders("a", "b") == []
    assert learner.replay([("a", "b")], 0) == [0]
    assert learner.symbols(0) == ["a", "b", "c"]


def test_an_error_of_the_callback_comes_through():
    learner = kernels.active().Learner("", 1, False, LearnRules(allows=lambda text: 1 / 0))
    learner.add(*pack({"abc": 3}))
    with pytest.raises(ZeroDivisionError):
        learner.learn(1, 1, 0)
