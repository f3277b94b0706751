"""The figures of a shrunk tokeniser with ids, in words."""

from collections.abc import Sequence

from bpelab.analysis.pruning.figures import IdFigures, IdJointFigures
from bpelab.analysis.pruning.losses import Loss
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.display import plural
from bpelab_tui.wording.tokens import shown_token
from bpelab_tui.wording.tuning import SHARP_INFLATION, percent

UNDOES_BALANCE = "Pruning undoes the balance of the languages. g cuts by rank, which keeps it."
MAY_UNDO_BALANCE = "If this was learned with a balance, pruning undoes it. g (by rank) keeps it."


def change(before: float, after: float) -> str:
    """How a figure has changed, as `+1.25%`. Only no change at all shows as 0%."""
    if before == after:
        return "0%"
    if not before:
        return ""
    share = after / before - 1
    return ("+" if share > 0 else "-") + percent(abs(share))


def line_feed_warning(tokens: int, subject: str = "this setting") -> str:
    """A command's warning that tokens go whose cost a text without line feeds can't show."""
    return (
        f"{subject} loses {plural(tokens, 'token')} with a line feed, but no line end of the "
        "corpus was counted: text with line breaks will grow more than shown for it. --whole, or "
        "records such as JSONL, would count them"
    )


def line_feed_notice(tokens: int) -> str:
    """The same, for a screen."""
    return (
        f"Line ends aren't counted, so this removes {plural(tokens, 'token')} with a line end. "
        "Text with line breaks grows more; JSONL or prune --whole counts them."
    )


def loss_cells(texts: TokenTexts, loss: Loss) -> list[str]:
    """A lost token's id, count and text, and the tokens that it becomes."""
    becomes = " ".join(shown_token(texts, token) for token in loss.becomes)
    return [str(loss.id), f"{loss.count:,}", shown_token(texts, loss.token), becomes]


def _growths(name: str, whole: IdFigures, now: IdFigures) -> list[tuple[float, str]]:
    whose = f"{name}'s" if name else "the"
    growths = [(now.tokens / max(whole.tokens, 1) - 1, name or "the text")]
    if whole.held_out_tokens and now.held_out_tokens:
        growths.append((now.held_out_tokens / whole.held_out_tokens - 1, f"{whose} held-out text"))
    return growths


def sharp_growth(names: Sequence[str], whole: IdJointFigures, now: IdJointFigures) -> str | None:
    """Name the text that has grown most, if that is by much. A sole language needs no name."""
    languages = zip(names, whole.languages, now.languages, strict=True)
    growth, name = max(each for language in languages for each in _growths(*language))
    return f"makes {name} {growth:.0%} longer, in tokens" if growth > SHARP_INFLATION else None
