"""Learning a tokeniser with ids in one run, up to a size."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from bpelab.codes import Pair
from bpelab.errors import BpeError
from bpelab.kernels import CountedPair
from bpelab.schemes.trainers.base import FillingStart
from bpelab.training.languages import Standing, standing_of
from bpelab.training.learner import MERGES_PER_CALL
from bpelab.training.plan import LearningPlan
from bpelab.training.slices import slice_budget


class Learned(NamedTuple):
    """The merges of a run, and what they come to."""

    merges: list[Pair]
    new_tokens: int  # fewer than the merges, if one spells a special token
    standing: Standing
    spare: int = 0  # how many merges at the end only fill the size, with a count of 0


def room_for_merges(vocab_size: int, tokens: Collection[str]) -> int:
    """The tokens that merges must add to these, for a vocabulary of this size."""
    if vocab_size < len(tokens):
        raise BpeError(
            f"a vocabulary of {vocab_size:,} is too small: the alphabet and the special tokens "
            f"alone take {len(tokens):,}"
        )
    return vocab_size - len(tokens)


def learn_tokens(
    plan: LearningPlan,
    wanted: int,
    min_frequency: int = 1,
    on_merges: Callable[[list[CountedPair]], None] | None = None,
) -> Learned:
    """Learn until merges have added `wanted` tokens, or no pair is common enough.

    `on_merges` is given the merges as they are made, some at a time.
    """
    existing = frozenset(plan.start.tokens if plan.start else ())
    least = plan.least_count(min_frequency)
    learner = plan.batch_learner(min_frequency, floor=least)
    merges: list[Pair] = []
    added = 0
    while added < wanted:
        learned = learner.learn(min(wanted - added, MERGES_PER_CALL), least, slice_budget())
        if not learned:
            break
        merges += [(left, right) for left, right, _ in learned]
        added += sum(left + right not in existing for left, right, _ in learned)
        if on_merges:
            on_merges(learned)
    spare: Sequence[Pair] = ()
    if added < wanted and min_frequency <= 1 and isinstance(plan.start, FillingStart):
        spare = plan.start.spare_merges(plan.start.spell(plan.words), merges)[: wanted - added]
        merges += spare
        added += len(spare)
    return Learned(merges, added, standing_of(learner), len(spare))
