"""Learning a tokeniser with ids in one run, up to a size."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

from bpelab.codes import Pair
from bpelab.errors import BpeError
from bpelab.kernels import CountedPair
from bpelab.training.languages import Standing, standing_of
from bpelab.training.learner import MERGES_PER_CALL
from bpelab.training.plan import LearningPlan
from bpelab.training.slices import slice_budget
from bpelab.words import WordCounts, packed

if TYPE_CHECKING:
    from bpelab.schemes.trainers.base import Trainer

# In real text, the last of N merges has a count of about a tenth of the running words over N.
_FLOOR_MARGIN = 100
# Unspaced text has few words, and they hardly recur. It is taken to have one for so many bytes.
_BYTES_PER_WORD = 2

_Report = Callable[[int, list[CountedPair]], None]  # takes merges, after the number before them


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


def check_size(trainer: "Trainer", vocab_size: int) -> None:
    """Refuse a size that no text could give, before any is read."""
    from bpelab.schemes.trainers.sentencepiece import PieceTrainer

    if isinstance(trainer, PieceTrainer):
        trainer.check_size(vocab_size)  # the least size is known only with the alphabet
    else:
        room_for_merges(vocab_size, trainer.start(WordCounts()).tokens)


def _likely_floor(plan: LearningPlan, wanted: int) -> int:
    """A count that the last merge is likely to reach. Under parity, no pair can be dropped."""
    if plan.balance.parity:
        return 1
    words = max(plan.words.total, len(packed(plan.words)[0]) // _BYTES_PER_WORD)
    return words // (_FLOOR_MARGIN * max(wanted, 1))


def _learn_down_to(
    floor: int, plan: LearningPlan, wanted: int, min_frequency: int, report: _Report
) -> Learned:
    """Learn until merges have added `wanted` tokens, or no pair's count reaches `floor`."""
    existing = frozenset(plan.start.tokens if plan.start else ())
    learner = plan.batch_learner(min_frequency, floor)
    merges: list[Pair] = []
    added = 0
    while added < wanted:
        learned = learner.learn(min(wanted - added, MERGES_PER_CALL), floor, slice_budget())
        if not learned:
            break
        report(len(merges), learned)
        merges += [(left, right) for left, right, _ in learned]
        added += sum(left + right not in existing for left, right, _ in learned)
    return Learned(merges, added, standing_of(learner))


def learn_tokens(
    plan: LearningPlan,
    wanted: int,
    min_frequency: int = 1,
    on_merges: Callable[[list[CountedPair]], None] | None = None,
) -> Learned:
    """Learn until merges have added `wanted` tokens, or no pair is common enough.

    `on_merges` is given the merges as they are made, some at a time.

    Most pairs of a large text are too rare ever to merge, and dropping them saves memory. So the
    first run keeps only those that are likely to matter. If it runs out of pairs, a second one
    keeps all. A pair's count never rises, so the first run's merges are exact as far as they go.
    """
    reported = 0

    def report(earlier: int, learned: list[CountedPair]) -> None:
        nonlocal reported
        news = learned[reported - earlier :]
        reported += len(news)
        if on_merges and news:
            on_merges(news)

    least = plan.least_count(min_frequency)
    floor = max(least, _likely_floor(plan, wanted))
    result = _learn_down_to(floor, plan, wanted, min_frequency, report)
    if result.new_tokens < wanted and floor > least:
        result = _learn_down_to(least, plan, wanted, min_frequency, report)
    lacking = wanted - result.new_tokens
    if lacking <= 0:
        return result
    spare = plan.spare_merges(result.merges, min_frequency)[:lacking]
    merges = [*result.merges, *spare]
    return Learned(merges, result.new_tokens + len(spare), result.standing, len(spare))
