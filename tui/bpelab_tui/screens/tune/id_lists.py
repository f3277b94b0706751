"""The Tune screen's lists of tokens: those that go, those unseen in training, and those kept."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from bpelab.analysis.pruning.losses import Loss
from bpelab.analysis.pruning.setting import Setting
from bpelab.analysis.pruning.table import Flags, TokenTable
from bpelab.analysis.pruning.tuner import IdTuner, Lost
from bpelab.analysis.pruning.words import WordCutter
from bpelab.errors import BpeError
from bpelab.formats.rows import excerpt
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.display import plural
from bpelab.workspace.places import TuneListing
from bpelab_tui.screens.tune import rows
from bpelab_tui.screens.tune.state import UnitTable
from bpelab_tui.widgets.spans import Line
from bpelab_tui.wording.tokens import shown_text, shown_token

_SEARCHES_KEPT = 4


def _as_typed(text: str) -> str:
    """A space may be typed as the sign that shows it."""
    return text.replace("␣", " ")


def tokens_named(pipeline: Pipeline, name: str) -> list[str]:
    """The spellings of the tokens that a name means: the file's spelling, or else the text."""
    if name in pipeline.ids:
        return [name]
    sought, texts = _as_typed(name), TokenTexts(pipeline)
    if found := [spelling for spelling in pipeline.ids if texts.text(spelling) == sought]:
        return found
    raise BpeError(f"{excerpt(shown_text(sought))} can't be kept: it is not one token.")


class Tokens:
    """A table's tokens as text. Threads can share it."""

    def __init__(self, table: TokenTable) -> None:
        self.table = table
        self.texts = TokenTexts(table.pipeline)
        self.cutter = WordCutter(table)
        self.matching = lru_cache(_SEARCHES_KEPT)(self._find)

    def shown(self, row: int) -> str:
        """A row's token, as it is safe on a terminal."""
        return shown_token(self.texts, self.table.token(row))

    @cached_property
    def _by_row(self) -> list[tuple[str, str]]:
        spellings = map(self.table.token, range(self.table.size))
        return [(spelling, self.texts.text(spelling)) for spelling in spellings]

    def _find(self, search: str) -> Flags:
        """The rows whose text or spelling holds a text."""
        sought = _as_typed(search)
        return np.array([sought in text or search in spelling for spelling, text in self._by_row])


class TokenList(NamedTuple):
    """One of the lists, as far as it matches the search."""

    tokens: Tokens
    listing: TuneListing
    entries: Sequence[Loss]
    previous: Lost | None  # what was lost before the last move

    def _row(self, index: int, width: int) -> Line:
        entry, texts = self.entries[index], self.tokens.texts
        parts, is_changed = None, False
        if self.listing == "split":
            parts = " ".join(shown_token(texts, part) for part in entry.becomes)
            row, previous = self.tokens.table.row(entry.id), self.previous
            is_changed = previous is not None and not (previous.removed[row] or previous.split[row])
        return rows.unit_row(entry.count, shown_token(texts, entry.token), parts, is_changed, width)

    def unit_table(self, verb: str, is_searched: bool, hint: str) -> UnitTable:
        """The list for its pane. `verb` is a lost token's fate, and `hint` how to lose one."""
        name, empty = {
            "split": (verb, f"Nothing is {verb.lower()}. {hint}"),
            "unknown": (
                "Only in held-out text",
                "No token is only there. (--held-out or o adds a dev set.)",
            ),
            "kept": (
                "Kept by name",
                "K keeps the token that is selected in a list; + a typed one.",
            ),
        }[self.listing]
        return UnitTable(
            f"{name} · {plural(len(self.entries), 'token')}",
            len(self.entries),
            self._row,
            lambda width: rows.unit_header("token", self.listing == "split", width),
            "No token holds that." if is_searched else empty,
        )


def entries_of(
    tuner: IdTuner, setting: Setting, language: int, listing: TuneListing, wanted: Flags | None
) -> Sequence[Loss]:
    """A list's tokens among the `wanted` rows, commonest first."""
    table = tuner.table
    if listing == "split":
        losses = tuner.losses(setting, language)
        losses = losses if wanted is None else losses.only(wanted)
        losses[:1]  # works out the first page, here and not while it is drawn
        return losses
    training, held_out = tuner.counts(setting)[language]
    if listing == "kept":
        counts, is_listed = training, table.is_named
    elif held_out is None:
        return []
    else:
        counts, is_listed = held_out, (held_out > 0) & (training == 0)
    found = np.flatnonzero(is_listed if wanted is None else is_listed & wanted)
    found = found[np.argsort(-counts[found], kind="stable")]
    return [Loss(table.ids[row], table.token(row), int(counts[row]), ()) for row in found.tolist()]
