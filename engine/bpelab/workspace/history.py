"""The changes that can replace merges, and undoing and redoing them step by step."""

from dataclasses import replace

from bpelab.codes import Codes, Convention
from bpelab.training.learner import LearningLimits
from bpelab.workspace.model import Checkpoint, Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer

UNDO_STEPS = 20  # each can hold a whole table, which is saved with the workspace


def checkpoint(workspace: Workspace) -> Checkpoint:
    """The state of the active tokeniser, to come back to."""
    return Checkpoint(workspace.active_index, workspace.active, workspace.limits)


def with_undo_to(workspace: Workspace, before: Checkpoint) -> Workspace:
    """Push `before` on the undo stack. What could be redone is dropped."""
    undo_stack = (*workspace.undo_stack, before)[-UNDO_STEPS:]
    return replace(workspace, undo_stack=undo_stack, redo_stack=())


def _go_to(workspace: Workspace, target: Checkpoint) -> tuple[Workspace, Checkpoint]:
    """The workspace at `target`, and the checkpoint that leads back from there."""
    if target.index != workspace.active_index:
        workspace = replace(
            workspace, active_index=target.index, compared_index=workspace.active_index
        )
    # The pins as they are now stay, and those that the change took away come back.
    now, then = workspace.active, target.tokenizer
    lost = [pin for pin in then.pins if pin not in then.pins_valid_for(now.codes)]
    restored = replace(then, pins=(*lost, *now.pins_valid_for(then.codes)))
    moved = replace(workspace.with_active(restored), limits=target.limits, is_learning=False)
    return moved, checkpoint(workspace)


def undo(workspace: Workspace) -> Workspace:
    """Go back one step. There must be one."""
    *earlier, target = workspace.undo_stack
    moved, way_back = _go_to(workspace, target)
    return replace(moved, undo_stack=tuple(earlier), redo_stack=(*moved.redo_stack, way_back))


def redo(workspace: Workspace) -> Workspace:
    """Make the step that was last undone again. There must be one."""
    *later, target = workspace.redo_stack
    moved, way_back = _go_to(workspace, target)
    return replace(moved, undo_stack=(*moved.undo_stack, way_back), redo_stack=tuple(later))


def _merges_within(tokenizer: OpenTokenizer, old: LearningLimits, new: LearningLimits) -> int:
    """How many merges stay. A limit that was left as it was takes none away."""
    codes = tokenizer.codes
    kept = len(codes)
    if new.merge_limit != old.merge_limit:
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


def with_learning_settings(
    workspace: Workspace, limits: LearningLimits, convention: Convention
) -> Workspace:
    """Change the settings as one step. The merges that they rule out are dropped."""
    active = workspace.active
    if (limits, convention) == (workspace.limits, active.codes.convention):
        return workspace
    changed = with_undo_to(replace(workspace, limits=limits), checkpoint(workspace))
    if convention is not active.codes.convention:
        return _cut(changed, Codes((), convention))
    return _cut(changed, active.codes.cut(_merges_within(active, workspace.limits, limits)))


def with_learning_restarted(workspace: Workspace) -> Workspace:
    """Drop all the merges as one step, and learn on every language from the first."""
    changed = with_undo_to(workspace, checkpoint(workspace))
    return replace(_cut(changed, workspace.active.codes.cut(0)), is_learning=True)
