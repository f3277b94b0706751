"""Recovering merges from ranked tokens."""

import random

from bpelab import kernels
from bpelab.kernels import python
from tests.engine.kernels.test_fuzz import ROUNDS


def test_a_token_that_is_ranked_before_its_part_still_gets_its_merge(each_kernel):
    found = kernels.active().recover_merges(["abc", "bc", "xyz"])
    assert found == ([("a", "bc"), ("b", "c")], 1)


def test_both_kernels_recover_the_same_merges(native):
    rng = random.Random(1)
    for _ in range(ROUNDS):
        tokens = ["", *rng.sample("ab\0é中😀\ud800", k=3)]
        for _ in range(rng.choice([0, 5, 60])):
            tokens.append("".join(rng.choices(tokens, k=rng.choice([2, 2, 2, 3])))[:90])
        tokens = rng.choice([tokens, rng.choices(tokens, k=len(tokens))])
        assert kernels.active().recover_merges(tokens) == python.recover_merges(tokens)
