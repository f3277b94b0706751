"""Meeting a vocabulary size, by the merge count or by a threshold. It runs on a thread."""

from dataclasses import dataclass

from bpelab.analysis.joint import JointTuner
from bpelab.errors import BpeError
from bpelab_tui.screens.tune.model import TuneState
from bpelab_tui.wording.tuning import out_of_reach


@dataclass(frozen=True)
class Met:
    """The value that meets a size, and a remark if it leaves some of the size unused."""

    value: int | None  # None for a threshold that is off
    remark: str = ""


def merges_meeting(size: int, state: TuneState) -> Met:
    """The most merges that keep the shared types within `size`, at the thresholds in force."""
    joint, thresholds = state.joint, state.thresholds
    merges = joint.merges_for(size, thresholds)
    if merges is None:
        reason = out_of_reach("merge count", size, joint.types_by_merges(thresholds))
        raise BpeError(f"{reason.capitalize()}.")
    types = joint.figures(merges, thresholds).shared.types
    if types == size:
        return Met(merges)
    if merges < joint.merges:
        return Met(merges, f"{types:,} types: the next merge would pass {size:,}.")
    remedy = "Lower a threshold, or learn" if any(thresholds) else "Learn"
    return Met(merges, f"All the merges give only {types:,} types. {remedy} more merges.")


def threshold_meeting(size: int, joint: JointTuner, merges: int) -> Met:
    """The lowest threshold that keeps these languages' types within `size`; off if that does."""
    if joint.figures(merges, joint.all_at(None)).shared.types <= size:
        return Met(None, "That size needs no filter.")
    threshold = joint.threshold_for(size, merges)
    if threshold is None:
        _, types = joint.types_by_threshold(merges)
        raise BpeError(f"{out_of_reach('threshold', size, types).capitalize()}.")
    return Met(threshold)
