"""The tuner for each threshold rule."""

from collections.abc import Sequence

from bpelab.analysis.pruning.prune_rule import PruneTuner
from bpelab.analysis.pruning.setting import Language
from bpelab.analysis.pruning.split_rule import SplitTuner
from bpelab.analysis.pruning.table import TokenTable
from bpelab.analysis.queries import IdRule
from bpelab.io.stream import Progress


def id_tuner(
    table: TokenTable,
    languages: Sequence[Language],
    rule: IdRule = "prune",
    progress: Progress | None = None,
    workers: int | None = None,
) -> PruneTuner | SplitTuner:
    """Make the rule's tuner, which counts the languages' words once."""
    kind = PruneTuner if rule == "prune" else SplitTuner
    return kind(table, languages, progress, workers)
