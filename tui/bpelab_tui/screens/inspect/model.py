"""What the Inspect screen asks of the analyses. It runs on a thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from bpelab.analysis.examples import using_merge
from bpelab.analysis.inspection import Inspection, inspect
from bpelab.analysis.merge_search import MergeIndex, TreeNode
from bpelab.analysis.queries import Query
from bpelab.encoding.trace import Trace
from bpelab.formats.tokenizers.ranked_codes import RANKED_FORMATS
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.model import Workspace

_MOST_TREE_ROWS = 300


def inputs_of(workspace: Workspace) -> tuple[object, ...]:
    """What an inspection depends on, to be compared by identity."""
    compared = workspace.compared_tokenizer
    inputs: list[object] = [workspace.tokenizer.codes, compared.codes if compared else None]
    for language in workspace.languages:
        inputs += [language.words, language.given_units]
    return tuple(inputs)


def has_own_merges(tokenizer: Tokenizer) -> bool:
    """Whether its merges are its file's. Those that were recovered from ranks aren't checked."""
    return tokenizer.codes.format not in RANKED_FORMATS


def inspect_workspace(workspace: Workspace) -> Inspection:
    """Inspect the active tokeniser, with all the languages and the compared tokeniser."""
    tokenizer = workspace.tokenizer
    vocabularies = [each.given_units for each in workspace.languages if each.given_units]
    return inspect(
        tokenizer,
        workspace.training_words,
        vocabularies,
        workspace.compared_tokenizer,
        checks_merges=has_own_merges(tokenizer),
    )


@dataclass(frozen=True)
class MergeSearch:
    """What decides the rows of the table."""

    index: MergeIndex
    query: Query
    inspection: Inspection | None

    def asks_the_same(self, other: "MergeSearch | None") -> bool:
        """Whether both put the same query to the same table, whatever has been found since."""
        return other is not None and self.index is other.index and self.query == other.query

    def is_same(self, other: "MergeSearch | None") -> bool:
        """Whether both give the same rows."""
        is_same_inspection = other is not None and self.inspection is other.inspection
        return is_same_inspection and self.asks_the_same(other)

    def ranks(self) -> Sequence[int]:
        """List the merges that the query matches."""
        inspection = self.inspection
        if inspection is None:
            return self.index.find(self.query)
        flagged = inspection.groups.get(self.query.finding, frozenset())
        use = inspection.usage.kept if inspection.usage else ()
        return self.index.find(self.query, flagged, use)


@dataclass(frozen=True)
class Detail:
    """One merge: what it is built from, what builds on it, and words in which it fires."""

    rank: int
    tree: list[TreeNode]
    users: list[int]
    examples: list[Trace]


def detail_of(index: MergeIndex, rank: int, inspection: Inspection | None) -> Detail:
    """Look one merge up."""
    words = inspection.words if inspection else None
    examples = using_merge(words, index.tokenizer, rank) if words else []
    tree = list(islice(index.tree(rank), _MOST_TREE_ROWS))
    return Detail(rank, tree, index.builds_on(rank), examples)
