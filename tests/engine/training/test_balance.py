"""Weights against repeated text, and parity against a full recount."""

import random

import pytest

from bpelab import BpeError, WordCounts
from bpelab.training.balance import Balance, weighting_of
from bpelab.training.plan import LearningPlan
from bpelab.training.sized_run import learn_tokens
from tests import generators
from tests.oracles import Recount, tokens_of

pytestmark = pytest.mark.usefixtures("each_kernel")


def languages(rng, size):
    return [
        tokens_of(generators.text(rng, letters, size=size)) for letters in ("ab", "abc", "bé中")
    ]


def length(recount):
    return sum(len(word) * count for word, count in recount.words)


def parity_by_recount(training, dev, limit, least):
    """Return the merges, whose turn each was, and the dev texts' lengths."""
    learners = [Recount(counts, "</w>") for counts in training]
    gauges = [Recount(counts, "</w>") for counts in dev]
    merges, turns = [], []
    while len(merges) < limit:
        able = [n for n, text in enumerate(learners) if any(p[2] >= least for p in text.pairs())]
        if not able:
            break
        turns.append(max(able, key=lambda language: length(gauges[language])))
        merges.append(learners[turns[-1]].pairs()[0][:2])
        for text in learners + gauges:
            text.merge(merges[-1])
    return merges, tuple(turns), tuple(map(length, gauges))


def parity_plan(training, dev):
    texts, measured = (list(map(WordCounts.of, counts)) for counts in (training, dev))
    return LearningPlan(texts, "</w>", balance=Balance(parity=True), measured=measured)


def finished(generator):
    while True:
        try:
            next(generator)
        except StopIteration as stop:
            return stop.value


@pytest.mark.parametrize("seed", range(6))
def test_parity_equals_a_recount(seed):
    rng = random.Random(seed)
    training, dev = languages(rng, 16), languages(rng, 12)
    least = rng.choice([1, 2, 6])
    learned = learn_tokens(parity_plan(training, dev), 60, least)
    found = learned.merges, learned.standing.turns, learned.standing.lengths
    assert found == parity_by_recount(training, dev, 60, least)


@pytest.mark.parametrize("seed", range(4))
def test_parity_can_be_rewound_and_replayed(seed):
    rng = random.Random(seed)
    training, dev = languages(rng, 20), languages(rng, 12)
    learner, words = finished(parity_plan(training, dev).watched_learner(2))
    counts = [count for _, count in words]
    merges, turns, _ = parity_by_recount(training, dev, 20, 2)
    for pair in merges:
        *best, count = learner.top(1, "")[0]
        assert tuple(best) == pair
        assert sum(counts[word] for word in learner.holders(*pair)) == count
        assert learner.replay([pair], 0) == [count]
    assert tuple(learner.turns) == turns
    assert learner.undo(len(merges) - 5, 10**9) == len(merges) - 5
    assert (tuple(learner.turns), learner.lengths) == parity_by_recount(training, dev, 5, 2)[1:]
    assert [merge[:2] for merge in learner.learn(3, 2, 10**9)] == merges[5:8]


def test_each_languages_length_is_followed_without_parity_too():
    training = languages(random.Random(1), 30)
    texts = list(map(WordCounts.of, training))
    learned = learn_tokens(LearningPlan(texts, "</w>", measured=texts), 25)
    recounts = [Recount(counts, "</w>") for counts in training]
    for recount in recounts:
        for pair in learned.merges:
            recount.merge(pair)
    assert learned.standing.lengths == tuple(map(length, recounts))


def test_no_weighted_count_is_rounded():
    texts = [WordCounts.of({"ab": 1, "cd": 3}), WordCounts.of({"ab": 1, "ef": 1})]
    plan = LearningPlan(texts, balance=Balance(weights=(0.5, 1.25)))
    assert (dict(plan.words), plan.weighting.scale) == ({"ab": 7, "cd": 6, "ef": 5}, 4)
    # The minimum is one of the weighted counts, which are 1.75, 1.5 and 1.25.
    assert learn_tokens(plan, 9, min_frequency=2).merges == []
    assert len(learn_tokens(plan, 9, min_frequency=1).merges) == 3


@pytest.mark.parametrize(
    ("temperature", "weights"), [(1, (1, 1, 1)), (2, (1, 4, 1)), (4, (1, 8, 1)), (0.5, (16, 1, 1))]
)
def test_a_temperature_gives_shares_by_the_root_of_the_size(temperature, weights):
    texts = [WordCounts.of({"abcd": 40}), WordCounts.of({"ab": 5}), WordCounts()]
    assert weighting_of(Balance(temperature=temperature), texts).weights == weights


@pytest.mark.parametrize(
    ("balance", "message"),
    [
        (Balance(weights=(1,)), "1 weight for 2"),
        (Balance(weights=(1, 0)), "above 0"),
        (Balance(weights=(1, float("nan"))), "above 0"),
        (Balance(weights=(1e-30, 1)), "too large"),
        (Balance(temperature=1e-320), "too far apart"),
        (Balance(temperature=2, parity=True), "take one"),
        (Balance(parity=True), "dev text"),
    ],
)
def test_a_balance_that_cannot_be_is_refused(balance, message):
    with pytest.raises(BpeError, match=message):
        LearningPlan([WordCounts.of({"ab": 9}), WordCounts.of({"cd": 1})], balance=balance)
