"""All that is found out about one tokeniser, perhaps with a corpus or a second tokeniser."""

from collections.abc import Sequence
from dataclasses import dataclass

from bpelab.analysis.comparison import Comparison, WordChanges, changed_words, compare
from bpelab.analysis.health import Finding, check, unseen_characters
from bpelab.analysis.summary import Summary, summarise
from bpelab.analysis.usage import Usage, usage_in, usage_on
from bpelab.schemes.base import Task
from bpelab.tokenizer import Tokenizer
from bpelab.vocabulary import Vocabulary
from bpelab.words import WordCounts, combine

# The groups of merges that differ from the other tokeniser's, beside the kinds of finding.
ONLY_HERE = "only-a"
MOVED = "moved"
_CHANGED_WORDS = 50


@dataclass(frozen=True)
class Inspection:
    """What `check` and the Inspect screen report."""

    summary: Summary
    findings: list[Finding]
    by_rank: dict[int, list[Finding]]
    groups: dict[str, frozenset[int]]  # the ranks with each kind of finding or difference
    words: WordCounts | None  # None if there are none, or the tokeniser can't be applied
    usage: Usage | None
    unseen: list[tuple[str, int]]
    comparison: Comparison | None
    changes: WordChanges | None


def _usage(
    tokenizer: Tokenizer, words: WordCounts | None, vocabularies: Sequence[Vocabulary]
) -> Usage | None:
    """The merges' use on the words, or else in the output that the vocabularies count."""
    if words:
        return usage_in(words, tokenizer)
    counted = [vocabulary.counts for vocabulary in vocabularies if vocabulary.has_counts]
    if not (counted and tokenizer.can(Task.FILTER)):
        return None
    parse = tokenizer.notation.parse
    units = ((parse(unit), count) for counts in counted for unit, count in counts.items())
    return usage_on(units, tokenizer)


def inspect(
    tokenizer: Tokenizer,
    texts: Sequence[WordCounts] = (),
    vocabularies: Sequence[Vocabulary] = (),
    other: Tokenizer | None = None,
    checks_merges: bool = True,
) -> Inspection:
    """Summarise and check a tokeniser, and compare it with `other`."""
    words = combine(texts) if texts and tokenizer.can(Task.APPLY) else None
    usage = _usage(tokenizer, words, vocabularies)
    findings = check(tokenizer, usage) if checks_merges else []
    by_rank: dict[int, list[Finding]] = {}
    groups: dict[str, list[int]] = {}
    for finding in findings:
        by_rank.setdefault(finding.rank, []).append(finding)
        groups.setdefault(finding.kind, []).append(finding.rank)
    comparison = changes = None
    if other:
        comparison = compare(tokenizer, other)
        groups[ONLY_HERE] = comparison.only_a
        groups[MOVED] = [rank for rank, _ in comparison.moved]
        if words and other.can(Task.APPLY):
            changes = changed_words(tokenizer, other, words, _CHANGED_WORDS)
    return Inspection(
        summarise(tokenizer),
        findings,
        by_rank,
        {name: frozenset(ranks) for name, ranks in groups.items() if ranks},
        words,
        usage,
        unseen_characters(tokenizer, words) if words else [],
        comparison,
        changes,
    )
