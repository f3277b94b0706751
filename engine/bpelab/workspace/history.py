"""Undoing and redoing, step by step, the changes that can replace merges."""

from dataclasses import replace

from bpelab.workspace.model import Checkpoint, Workspace

UNDO_STEPS = 20  # each can hold a whole table, which is saved with the workspace


def checkpoint(workspace: Workspace) -> Checkpoint:
    """The state of the active tokeniser, to come back to."""
    return Checkpoint(workspace.active_index, workspace.active, workspace.limits, workspace.balance)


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
    moved = replace(workspace.with_active(restored), limits=target.limits, balance=target.balance)
    return replace(moved, is_learning=False), checkpoint(workspace)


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
