"""The tokens of a tokeniser with ids, grouped by their kinds and by what an audit finds."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

from bpelab.analysis.audit import TokenFinding, audit
from bpelab.analysis.token_kinds import TokenKind
from bpelab.schemes.pipeline.definition import Pipeline


@dataclass(frozen=True)
class TokenGroups:
    """An audit's findings, indexed."""

    by_kind: dict[str, list[TokenFinding]]  # gravest first
    by_id: dict[int, list[TokenFinding]]
    # The ids of each kind of token and of finding. Where both have one name, they agree.
    ids: dict[str, frozenset[int]]


def token_groups(
    pipeline: Pipeline, kinds: Mapping[int, TokenKind], used: Container[int] | None
) -> TokenGroups:
    """Audit the tokens, and group them. `used` has the ids that a corpus gives."""
    by_kind: dict[str, list[TokenFinding]] = {}
    by_id: dict[int, list[TokenFinding]] = {}
    groups: dict[str, list[int]] = {}
    for number, kind in kinds.items():
        groups.setdefault(kind.value, []).append(number)
    for finding in audit(pipeline, used, kinds):
        by_kind.setdefault(finding.kind, []).append(finding)
        if finding.id is not None and finding.id in kinds:
            by_id.setdefault(finding.id, []).append(finding)
            groups.setdefault(finding.kind, []).append(finding.id)
    return TokenGroups(by_kind, by_id, {name: frozenset(ids) for name, ids in groups.items()})
