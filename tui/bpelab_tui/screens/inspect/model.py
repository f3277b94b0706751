"""What the Inspect screen asks of the analyses. It runs on a thread."""

from dataclasses import dataclass
from itertools import islice

from bpelab.analysis.examples import using_merge
from bpelab.analysis.inspection import Inspection, inspect
from bpelab.analysis.merge_search import MergeIndex
from bpelab.encoding.trace import Trace
from bpelab.workspace.model import Workspace

_MOST_TREE_ROWS = 300


def inputs_of(workspace: Workspace) -> tuple[object, ...]:
    """What an inspection depends on, to be compared by identity."""
    texts = (part for each in workspace.languages for part in (each.words, each.given_units))
    compared = workspace.compared.codes if workspace.compared else None
    return workspace.active.codes, compared, *texts


def inspect_workspace(workspace: Workspace) -> Inspection:
    """Inspect the active tokeniser, with all the languages and the compared tokeniser."""
    vocabularies = [each.given_units for each in workspace.languages if each.given_units]
    return inspect(
        workspace.tokenizer, workspace.training_words, vocabularies, workspace.compared_tokenizer
    )


@dataclass(frozen=True)
class Detail:
    """One merge: what it is built from, what builds on it, and words in which it fires."""

    rank: int
    tree: list[tuple[str, int | None, tuple[bool, ...]]]
    users: list[int]
    examples: list[Trace]


def detail_of(index: MergeIndex, rank: int, inspection: Inspection | None) -> Detail:
    """Look one merge up."""
    words = inspection.words if inspection else None
    examples = using_merge(words, index.tokenizer, rank) if words else []
    tree = list(islice(index.tree(rank), _MOST_TREE_ROWS))
    return Detail(rank, tree, index.builds_on(rank), examples)
