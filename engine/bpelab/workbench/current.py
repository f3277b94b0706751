"""A workspace's current setting, on Learn or on Tune, as a tokeniser that can be run."""

from functools import partial
from typing import TYPE_CHECKING

from bpelab.errors import BpeError
from bpelab.schemes.base import Task
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.segmenter import Segmenter
from bpelab.support.display import plural
from bpelab.vocabulary import Vocabulary
from bpelab.workbench.export import NamedProgress
from bpelab.workbench.tuners import Tuners
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import Pin

if TYPE_CHECKING:
    from bpelab.workbench.id_tuners import IdTuners


def has_own_filters(workspace: Workspace) -> bool:
    """Whether each language is cut by a tokeniser of its own, under its own vocabulary."""
    is_filtered = any(threshold is not None for threshold in workspace.setting.thresholds)
    return is_filtered and workspace.id_rule != "prune"


def current_key(workspace: Workspace) -> tuple[object, ...]:
    """All that `current_tokenizer` depends on. Compare two by `are_same`."""
    active, pruning = workspace.active, workspace.active.pruning
    table = workspace.tokenizer.codes, active.cursor, workspace.separator, workspace.id_rule
    if not workspace.is_tuned:
        return table
    numbers = pruning.merges, pruning.size, *workspace.setting.thresholds
    return *table, *numbers, active.kept_tokens, *workspace.sources


def current_label(workspace: Workspace, pin: Pin | None = None) -> str:
    """The setting, or a pin, in a few words: `8,000 merges, threshold 10` or `pruned to 32,000`."""
    setting, rule = pin or workspace.setting, workspace.id_rule
    parts = []
    if rule and setting.pruning.merges is not None:
        parts.append(f"cut at {plural(setting.pruning.merges, 'merge')}")
    elif rule is None or workspace.active.training:
        parts.append(plural(setting.merges, "merge"))
    thresholds = dict.fromkeys(setting.thresholds)
    values = "/".join("off" if value is None else f"{value:,}" for value in thresholds)
    if rule == "prune" and setting.pruning.size is not None:
        parts.append(f"pruned to {setting.pruning.size:,}")
    elif any(value is not None for value in thresholds):
        how = {None: "threshold", "prune": "pruned at", "split": "split at"}[rule]
        parts.append(f"{how} {values}")
    return ", ".join(parts) or "whole"


def _segmenter(workspace: Workspace, language: int) -> Segmenter:
    workspace.tokenizer.require(Task.APPLY)
    active = workspace.active
    threshold = workspace.languages[language].threshold if workspace.languages else None
    vocabulary = None
    if threshold is not None:
        vocabulary = Vocabulary(Tuners().tuner(workspace, language).at(active.cursor).vocabulary)
    codes = active.codes.cut(active.cursor)
    return Segmenter(
        codes, separator=workspace.separator, vocabulary=vocabulary, threshold=threshold
    )


def current_tokenizer(
    workspace: Workspace, tuners: "IdTuners", language: int, progress: NamedProgress
) -> Pipeline | Segmenter:
    """The tokeniser whose figures Tune shows for a language. It can be slow, and raise BpeError.

    `language` matters only if `has_own_filters`. `progress` may raise Cancelled.
    """
    tokenizer = workspace.tokenizer
    if workspace.id_rule is None:
        if workspace.active.training:
            raise BpeError(f"the table has no ids: {tokenizer.refusal}")
        return _segmenter(workspace, language)
    assert tokenizer.pipeline is not None
    if not workspace.is_tuned:
        return tokenizer.pipeline
    tuning = tuners.tuning(workspace, progress)
    setting = tuning.setting(workspace.setting)
    place = tuning.place_of(language) if has_own_filters(workspace) else 0
    tuning.tuner.counts(setting, partial(progress, "encoding the words"))  # which can be stopped
    return tuning.tuner.result(setting, place).pipeline
