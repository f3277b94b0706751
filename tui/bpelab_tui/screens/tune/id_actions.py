"""What the Tune screen's keys do to a tokeniser with ids: its rule and its kept tokens."""

from collections.abc import Sequence
from dataclasses import replace

from bpelab.analysis.queries import IdRule
from bpelab.errors import BpeError
from bpelab.schemes.base import Task
from bpelab.schemes.pipeline.models import PieceModel
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.workspace.model import Workspace
from bpelab.workspace.pruning import Pruning
from bpelab_tui.wording.tokens import shown_token

RULE_NOTES = {
    None: "Tuning as subword-nmt codes: rare units are split by the vocabulary filter.",
    "prune": "The prune rule: rare tokens leave the table, and the ids are renumbered.",
    "split": "The split rule: rare pieces are made and split again, and the ids stay.",
}


def rules_for(workspace: Workspace) -> list[IdRule | None]:
    """The rules that suit the tokeniser. None is the usual one, which may be pruning."""
    tokenizer = workspace.tokenizer
    rules: list[IdRule | None] = [None]
    if tokenizer.pipeline and tokenizer.can(Task.TUNE):
        rules.append("prune")
    if tokenizer.pipeline and isinstance(tokenizer.pipeline.model, PieceModel):
        rules.append("split")
    return rules


def with_next_rule(workspace: Workspace) -> Workspace:
    """Turn to the next of the rules that suit the tokeniser. A size holds only for pruning."""
    tokenizer = workspace.tokenizer
    if tokenizer.pipeline is None:
        raise BpeError("Only a tokeniser with ids has other rules.")
    rules = rules_for(workspace)
    if len(rules) == 1:
        raise BpeError("This tokeniser can only be pruned. The split rule is SentencePiece's.")
    pruning = workspace.active.pruning
    rule = rules[rules.index(pruning.rule) - 1] if pruning.rule in rules else None
    as_codes = rule is None and tokenizer.can(Task.TUNE)
    return workspace.with_pruning(Pruning(rule, None if as_codes else pruning.merges))


def with_keeping_toggled(workspace: Workspace, spellings: Sequence[str]) -> Workspace:
    """Keep these tokens, or let them go again if they are all kept."""
    kept = workspace.active.kept_tokens
    if set(spellings) <= set(kept):
        kept = tuple(token for token in kept if token not in spellings)
    else:
        kept = tuple(dict.fromkeys([*kept, *spellings]))
    return workspace.with_active(replace(workspace.active, kept_tokens=kept))


def keeping_note(workspace: Workspace, spelling: str) -> str:
    """Say whether a token is kept."""
    pipeline = workspace.tokenizer.pipeline
    token = shown_token(TokenTexts(pipeline), spelling) if pipeline else spelling
    if spelling in workspace.active.kept_tokens:
        return f"{token} is kept at any setting. u lists the kept tokens."
    return f"{token} is no longer kept."
