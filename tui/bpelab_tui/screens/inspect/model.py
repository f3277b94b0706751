"""What the Inspect screen learns about a table after it is already on show. It runs on a thread."""

from dataclasses import dataclass

from bpelab.analysis.comparison import Comparison, WordChanges, changed_words, compare
from bpelab.analysis.health import KINDS, Finding, check, unseen_characters
from bpelab.analysis.summary import Summary, summarise
from bpelab.analysis.usage import Usage, usage_in, usage_on
from bpelab.codes import PLAIN, Codes, dialect_of
from bpelab.encoding.vocabulary_filter import parse_unit
from bpelab.words import WordCounts, combine
from bpelab.workspace.model import Workspace

GROUPS = {**KINDS, "only-a": "are not in the other table", "moved": "have another rank there"}


@dataclass(frozen=True)
class Inspection:
    summary: Summary
    findings: list[Finding]
    by_rank: dict[int, list[Finding]]
    groups: dict[str, frozenset[int]]  # the ranks with each kind of finding or difference
    words: WordCounts | None
    usage: Usage | None
    unseen: list[tuple[str, int]]
    comparison: Comparison | None
    changes: WordChanges | None


def inputs_of(workspace: Workspace) -> tuple[object, ...]:
    """What the facts depend on, to be compared by identity."""
    texts = (part for each in workspace.languages for part in (each.words, each.given_units))
    return workspace.active.codes, workspace.compared and workspace.compared.codes, *texts


def _reads_words(codes: Codes) -> bool:
    return dialect_of(codes).alphabet == "characters"


def _usage(workspace: Workspace, words: WordCounts | None) -> Usage | None:
    codes, separator = workspace.active.codes, workspace.separator
    if words:
        return usage_in(words, codes)
    given = (language.given_units for language in workspace.languages)
    counts = [units.counts for units in given if units and units.has_counts]
    units = ((parse_unit(form, separator), n) for listed in counts for form, n in listed.items())
    return usage_on(units, codes) if counts and dialect_of(codes) == PLAIN else None


def gather(workspace: Workspace) -> Inspection:
    codes, other, separator = workspace.active.codes, workspace.compared, workspace.separator
    texts = workspace.training_words
    words = combine(texts) if texts and _reads_words(codes) else None
    usage = _usage(workspace, words)
    findings = check(codes, separator, usage)
    by_rank: dict[int, list[Finding]] = {}
    for finding in findings:
        by_rank.setdefault(finding.rank, []).append(finding)
    groups = {kind: frozenset(f.rank for f in findings if f.kind == kind) for kind in KINDS}
    comparison = changes = None
    if other:
        comparison = compare(codes, other.codes)
        groups["only-a"] = frozenset(comparison.only_a)
        groups["moved"] = frozenset(rank for rank, _ in comparison.moved)
        if words and _reads_words(other.codes):
            changes = changed_words(codes, other.codes, words, 50, separator)
    return Inspection(
        summarise(codes),
        findings,
        by_rank,
        {kind: ranks for kind, ranks in groups.items() if ranks},
        words,
        usage,
        unseen_characters(codes, words) if words else [],
        comparison,
        changes,
    )
