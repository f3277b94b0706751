"""The figures of a tokeniser with ids, as rows of the Tune screen."""

from collections.abc import Sequence

from bpelab.analysis.pruning.figures import IdFigures, IdJointFigures
from bpelab.analysis.queries import IdRule
from bpelab.support.display import plural
from bpelab_tui.screens.tune.rows import change
from bpelab_tui.screens.tune.state import Effect
from bpelab_tui.wording.tuning import percent
from bpelab_tui.wording.tuning_tables import SHARED, TextTable
from bpelab_tui.wording.workspaces import threshold

_UNKNOWN = "-"


def _count(value: int | None) -> str:
    return _UNKNOWN if value is None else f"{value:,}"


def _ratio(value: float | None) -> str:
    return _UNKNOWN if value is None else f"{value:.3f}"


def _longer(whole: int | None, now: int | None) -> str:
    return _UNKNOWN if whole is None or now is None else change(whole, now) or "0"


def language_table(
    names: Sequence[str], rule: IdRule, whole: IdJointFigures, now: IdJointFigures
) -> TextTable:
    """A row for each language and, if there are several, one for them all."""
    named = list(zip(names, whole.languages, now.languages, strict=True))
    if len(named) > 1:
        named.append((SHARED, whole.shared, now.shared))
    columns = {"language": [name for name, _, _ in named]}
    if rule == "split":
        columns["threshold"] = [threshold(figures.threshold) for figures in now.languages]
        columns["threshold"] += [""] * (len(named) - len(names))
    columns["in use"] = [_count(new.types) for _, _, new in named]
    columns["tokens"] = [_count(new.tokens) for _, _, new in named]
    columns["longer"] = [_longer(old.tokens, new.tokens) for _, old, new in named]
    columns["bytes/token"] = [_ratio(new.bytes_per_token) for _, _, new in named]
    headings, cells = list(columns), list(columns.values())
    if now.shared.held_out_tokens is not None:
        headings += ["held-out", "longer"]
        cells.append([_count(new.held_out_tokens) for _, _, new in named])
        cells.append([_longer(old.held_out_tokens, new.held_out_tokens) for _, old, new in named])
    spare = headings.index("bytes/token")  # which Effect has too
    return TextTable(tuple(headings), tuple(zip(*cells, strict=True)), (spare,))


def pin_table(rule: IdRule, labelled: Sequence[tuple[str, str, IdFigures]]) -> TextTable:
    """The shared figures of some settings, each after its label and its thresholds."""
    size = "size" if rule == "prune" else "in use"
    rows = tuple(
        (
            label,
            _count(figures.merges),
            thresholds,
            _count(figures.vocab_size if rule == "prune" else figures.types),
            _count(figures.tokens),
            _count(figures.held_out_tokens),
        )
        for label, thresholds, figures in labelled
    )
    return TextTable(("pin", "merges", "threshold", size, "tokens", "held-out"), rows)


def effects(rule: IdRule, before: IdFigures, after: IdFigures, is_pinned: bool) -> list[Effect]:
    """The headings, and a language's figures beside those of the whole table or of a pin."""

    def counts(label: str, old: int, new: int) -> Effect:
        return Effect(label, _count(old), _count(new), change(old, new))

    def ratios(label: str, old: float | None, new: float | None) -> list[Effect]:
        return [] if new is None else [Effect(label, _ratio(old), _ratio(new))]

    found = [Effect("", "pinned" if is_pinned else "whole", "now")]
    if rule == "prune" or before.vocab_size != after.vocab_size:
        found.append(counts("size", before.vocab_size, after.vocab_size))
    found.append(counts("in use", before.types, after.types))
    found.append(counts("tokens", before.tokens, after.tokens))
    found += ratios("bytes/tok", before.bytes_per_token, after.bytes_per_token)
    if before.fallback_share or after.fallback_share:
        shares = percent(before.fallback_share), percent(after.fallback_share)
        found.append(Effect("fallback", *shares))
    if before.held_out_tokens is not None and after.held_out_tokens is not None:
        found.append(counts("held-out", before.held_out_tokens, after.held_out_tokens))
        found += ratios(
            "bytes/tok", before.held_out_bytes_per_token, after.held_out_bytes_per_token
        )
    return found


def savings(parameters: int, width: int) -> str:
    """The parameters that one embedding matrix loses."""
    return f"saves {plural(parameters, 'parameter')} at {width:,}"


def reading(rule: IdRule, value: int, whole: IdFigures, figures: IdFigures) -> tuple[str, str]:
    """What a threshold gives, as a label and a text."""
    size = f"size {figures.vocab_size:,}" if rule == "prune" else f"{figures.types:,} in use"
    parts = [size, f"tokens {change(whole.tokens, figures.tokens) or 'same'}"]
    if whole.held_out_tokens is not None and figures.held_out_tokens is not None:
        parts.append(f"held-out {change(whole.held_out_tokens, figures.held_out_tokens) or 'same'}")
    return f"{value:,}:", ", ".join(parts)
