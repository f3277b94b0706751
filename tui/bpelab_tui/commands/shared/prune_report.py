"""What `prune` prints: the figures before and after, and the tokens that go."""

import argparse
from collections.abc import Iterator
from typing import Any

from bpelab.analysis.pruning.figures import IdFigures
from bpelab.analysis.pruning.setting import Setting
from bpelab.analysis.pruning.tuner import IdTuner
from bpelab.errors import warn
from bpelab.formats.saving.output import Written
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.display import plural
from bpelab_tui.commands.shared import id_tuning
from bpelab_tui.commands.shared.console import columns
from bpelab_tui.wording.pruning import change, line_feed_warning, loss_cells, sharp_growth
from bpelab_tui.wording.tuning import flattery


def _row(label: str, before: float | None, after: float | None, style: str = ",") -> list[str]:
    """A figure's cells; none if no text gives it."""
    if not before or after is None:
        return []
    return [label, format(before, style), format(after, style), change(before, after)]


def _length_rows(name: str, whole: IdFigures, now: IdFigures) -> Iterator[list[str]]:
    yield _row(f"{name}tokens", whole.tokens, now.tokens)
    yield _row(f"{name}held-out tokens", whole.held_out_tokens, now.held_out_tokens)


class PruneReport:
    """One setting beside the whole tokeniser."""

    def __init__(
        self, options: argparse.Namespace, tuner: IdTuner, setting: Setting, names: list[str]
    ) -> None:
        self._options = options
        self._tuner = tuner
        self._setting = setting
        self._names = names
        self._whole = tuner.figures(Setting())
        self._now = tuner.figures(setting)
        self._losses = tuner.losses(setting)

    def warn(self) -> None:
        """Warn of a setting that does nothing or much harm, and of what is easily overlooked."""
        options, tuner = self._options, self._tuner
        id_tuning.warn_of_cut(tuner, options.merges)
        if not self._losses:
            warn("no token goes at this setting")
        if gaps := tuner.table.gaps:
            warn(f"the size before includes {plural(gaps, 'id')} that no token has")
        if growth := sharp_growth(self._names, self._whole, self._now):
            warn(f"this setting {growth}")
        if tokens := tuner.uncounted_line_tokens(self._setting):
            warn(line_feed_warning(tokens))
        if tuner.rule == "split" and options.corpus[1:] and options.vocabulary is None:
            warn("the corpora are counted as one: for a model for each, run this on each")

    def _figure_rows(self) -> Iterator[list[str]]:
        whole, now, width = self._whole.shared, self._now.shared, self._options.width
        old_size = self._tuner.table.pipeline.vocab_size  # with the ids that have no token
        yield _row("vocabulary", old_size, now.vocab_size)
        if width:
            yield _row("embedding parameters", old_size * width, now.vocab_size * width)
        yield _row("types in use", whole.types, now.types)
        yield from _length_rows("", whole, now)
        yield _row("bytes per token", whole.bytes_per_token, now.bytes_per_token, ".3f")
        held_out = whole.held_out_bytes_per_token, now.held_out_bytes_per_token
        yield _row("held-out bytes per token", *held_out, ".3f")
        if self._names[1:]:
            languages = zip(self._names, self._whole.languages, self._now.languages, strict=True)
            for name, old, new in languages:
                yield from _length_rows(f"{name}: ", old, new)

    def lines(self) -> Iterator[str]:
        """The report as text."""
        yield from columns(
            [["", "before", "after", "change"], *filter(None, self._figure_rows())], "<>>>"
        )
        has_counts = self._options.corpus or self._options.vocabulary
        if has_counts and (shown := self._losses[: self._options.limit]):
            texts = TokenTexts(self._tuner.table.pipeline)
            fate = "split" if self._tuner.rule == "split" else "removed"
            which = ", commonest first" if len(shown) > 1 else ""
            yield ""
            yield f"{plural(len(self._losses), 'token')} {fate}{which}:"
            rows = [loss_cells(texts, loss) for loss in shown]
            yield from columns([["id", "count", "token", "becomes"], *rows], ">><<", "  ")
        if self._options.corpus and (note := flattery(self._names, self._now)):
            yield from ["", note]

    def as_json(self, written: Written | None) -> dict[str, Any]:
        """The report as JSON: a row of `thresholds`, and more."""

        def row(whole: IdFigures, now: IdFigures) -> dict[str, Any]:
            return id_tuning.json_figures(self._options, self._tuner, now) | {
                "tokens_before": whole.tokens,
                "held_out_tokens_before": whole.held_out_tokens,
            }

        result = row(self._whole.shared, self._now.shared)
        result["vocab_size_before"] = self._tuner.table.pipeline.vocab_size
        result["rule"] = self._tuner.rule
        if self._names[1:]:
            languages = zip(self._names, self._whole.languages, self._now.languages, strict=True)
            result["languages"] = [{"corpus": name} | row(old, new) for name, old, new in languages]
        return result | {
            "removed_tokens": [loss._asdict() for loss in self._losses[: self._options.limit]],
            "files": list(written.paths) if written else [],
            "notes": [*written.notes, *written.usage] if written else [],
        }
