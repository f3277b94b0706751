"""The findings of an audit of tokens, in words."""

from bpelab.analysis import audit
from bpelab.analysis.audit import TokenFinding
from bpelab.analysis.blocked_tokens import ADDED_TOKEN, NOT_UTF8
from bpelab.support.display import plural, visible

# What the tokens, bytes or ids of each kind of finding are or do.
TOKEN_GROUPS: dict[audit.Kind, str] = {
    "id-clash": "share an id with another token",
    "misnumbered": "get another id than the file states",
    "undefined": "named, but not in the vocabulary",
    "missing-byte": "missing, though text can hold them",
    "missing-non-utf8-byte": "missing, but never part of UTF-8",
    "skipped-ids": "skipped in the numbering",
    "unreachable": "unreachable: merging never makes them",
    "blocked": "blocked: their text never gets to the model",
    "lookup-only": "reached only by whole-word lookup",
    "partial-character": "hold part of a character",
    "unused": "unused on the corpus",
    "step-only": "only serve as a step",
}
_FATES_OF_BYTES = {
    audit.DROPPED: "dropped from the text in silence",
    audit.UNKNOWN: "becomes the unknown token",
    audit.REFUSED: "a text that holds it can't be encoded",
}
_BLOCKERS = {
    NOT_UTF8: "no UTF-8 text has these bytes",
    ADDED_TOKEN: "an added token is found in it first",
}


def _skipped(finding: TokenFinding) -> int:
    return (finding.other_id or 0) - (finding.id or 0) + 1


def group_size(findings: list[TokenFinding]) -> str:
    """How many things the findings of one kind are about, as in "21 bytes"."""
    kind = findings[0].kind
    if kind == "skipped-ids":
        return plural(sum(map(_skipped, findings)), "id")
    return plural(len(findings), "byte" if kind.startswith("missing") else "token")


def token_finding_detail(finding: TokenFinding) -> str:
    """What a finding is about, beyond its kind; empty if the kind says it all."""
    match finding.kind:
        case "id-clash":
            return f"{visible(finding.cause)} has this id too"
        case "misnumbered":
            return f"the file states {finding.other_id}, which tokenizers ignores"
        case "undefined" if finding.cause == audit.TEMPLATE:
            return "the post-processor adds this id"
        case "undefined":
            return "it is the model's unknown token"
        case "missing-byte":
            return _FATES_OF_BYTES[finding.cause]
        case "skipped-ids" if finding.other_id != finding.id:
            return f"and all up to {finding.other_id}"
        case "blocked":
            return _BLOCKERS.get(finding.cause, f"the step {finding.cause} cuts or changes it")
    return ""
