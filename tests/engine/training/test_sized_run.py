"""Dropping rare pairs to save memory changes no merge."""

import pytest

from bpelab.schemes.trainers.byte_level import ByteLevelTrainer
from bpelab.training.plan import LearningPlan
from bpelab.training.sized_run import learn_tokens
from bpelab.words import WordCounts


@pytest.mark.parametrize("wanted", [2, 3, 5, 6])
def test_rare_pairs_still_merge_after_a_very_common_word(each_kernel, wanted):
    words = WordCounts.of({"the": 1_000_000, "ther": 3, "abc": 2})
    expected = [("h", "e", 1_000_003), ("t", "he", 1_000_003), ("the", "r", 3)]
    expected += [("a", "b", 2), ("ab", "c", 2)]
    reported = []
    plan = LearningPlan([words], trainer=ByteLevelTrainer())
    learned = learn_tokens(plan, wanted, on_merges=reported.extend)
    assert reported == expected[:wanted]
    assert learned.merges == [(left, right) for left, right, _ in reported]


def test_a_long_word_whose_pairs_are_rare_still_merges(each_kernel):
    letters = ByteLevelTrainer().start(WordCounts()).tokens
    rising_pairs = [left + right for left in letters[:20] for right in letters[20:40]]
    plan = LearningPlan([WordCounts.of({"".join(rising_pairs): 1})], trainer=ByteLevelTrainer())
    assert learn_tokens(plan, 1).merges == [(letters[0], letters[20])]
