"""The settings of learning, and what a change of them does to the merges."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from bpelab.codes import Codes, Convention
from bpelab.training.balance import NO_BALANCE, Balance
from bpelab.training.learner import LearningLimits
from bpelab.workspace.history import checkpoint, with_undo_to
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer, Training

if TYPE_CHECKING:
    from bpelab.schemes.trainers.base import Trainer


class LearningSettings(NamedTuple):
    """What is learned, and when that stops. With no trainer and no extending, it is codes."""

    limits: LearningLimits
    convention: Convention  # of codes
    trainer: "Trainer | None" = None  # of a new tokeniser with ids
    extends: bool = False  # the tokeniser with ids that was opened
    balance: Balance = NO_BALANCE
    restarts: bool = False  # the merges that were learned here are dropped in any case


def settings_of(workspace: Workspace) -> LearningSettings:
    """The settings that are in force."""
    active = workspace.active
    return LearningSettings(
        workspace.limits,
        active.codes.convention,
        active.training.trainer if active.training and active.is_sized else None,
        active.is_extendable or active.base is not None,
        workspace.balance,
    )


def _merges_for_size(tokenizer: OpenTokenizer, vocab_size: int) -> int:
    """How many merges a vocabulary of this size has room for."""
    start = tokenizer.training.start if tokenizer.training else None
    tokens = set(start.tokens if start else ())
    for rank, pair in enumerate(tokenizer.codes.merges):
        if len(tokens) >= vocab_size:
            return rank
        tokens.add("".join(pair))
    return len(tokenizer.codes)


def _merges_within(tokenizer: OpenTokenizer, old: LearningLimits, new: LearningLimits) -> int:
    """How many merges stay. A limit that was left as it was takes none away."""
    codes = tokenizer.codes
    kept = len(codes)
    if tokenizer.is_sized and new.vocab_size != old.vocab_size:
        kept = _merges_for_size(tokenizer, new.vocab_size)
    elif not tokenizer.is_sized and new.merge_limit != old.merge_limit:
        kept = min(kept, new.merge_limit)
    # A table whose frequencies are all 0 was written without knowing them.
    if new.min_frequency > old.min_frequency and any(codes.frequencies):
        for rank, frequency in enumerate(codes.frequencies[:kept]):
            if frequency < new.min_frequency and rank not in tokenizer.chosen:
                return rank
    return kept


def _cut(workspace: Workspace, codes: Codes) -> Workspace:
    """Give the active tokeniser these fewer merges."""
    active = workspace.active
    chosen = frozenset(rank for rank in active.chosen if rank < len(codes))
    return workspace.with_merges(codes, min(active.cursor, len(codes)), chosen)


def _takes_another_course(old: LearningSettings, new: LearningSettings) -> bool:
    """Whether learning would have gone otherwise from the first merge on."""
    if new.restarts or new.balance != old.balance:
        return True
    # The minimum decides on an extension's letters. Under a balance, the merges' counts don't tell
    # where another minimum would have stopped.
    has_other_minimum = new.limits.least_count != old.limits.least_count
    return has_other_minimum and (new.extends or new.balance != NO_BALANCE)


def with_learning_settings(workspace: Workspace, settings: LearningSettings) -> Workspace:
    """Change the settings as one step. The merges that they rule out are dropped."""
    active = workspace.active
    old = settings_of(workspace)
    if settings == old:
        return workspace
    changed = replace(workspace, limits=settings.limits)
    if settings.balance != old.balance:  # an equal one would have the texts prepared again
        changed = replace(changed, balance=settings.balance)
    changed = with_undo_to(changed, checkpoint(workspace))
    if (settings.trainer, settings.extends) != (old.trainer, old.extends):
        changed = replace(changed, is_learning=False)
        if settings.trainer:
            return changed.with_active(OpenTokenizer.to_train(Training(settings.trainer)))
        if settings.extends:
            return changed.with_active(active.extended())
        return changed.with_active(OpenTokenizer(Codes((), settings.convention)))
    if active.is_extendable:
        return changed
    if active.training is None and settings.convention is not old.convention:
        return _cut(changed, Codes((), settings.convention))
    if _takes_another_course(old, settings) and not active.name:
        return _cut(changed, active.codes.cut(0))
    return _cut(changed, active.codes.cut(_merges_within(active, old.limits, settings.limits)))


def with_learning_restarted(workspace: Workspace) -> Workspace:
    """Drop all the merges as one step, and learn on every language from the first."""
    changed = with_undo_to(workspace, checkpoint(workspace))
    return replace(_cut(changed, workspace.active.codes.cut(0)), is_learning=True)
