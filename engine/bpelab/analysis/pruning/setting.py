"""What a tuner for a tokeniser with ids is given: languages, a rule and settings."""

from collections.abc import Mapping
from typing import NamedTuple

from bpelab.corpus.text_counts import TextCounts


class Language(NamedTuple):
    """A language's texts, counted under the tokeniser's reading.

    A `vocabulary` has a count for each token. The split rule uses it in place of the text's own.
    """

    training: TextCounts
    held_out: TextCounts | None = None
    vocabulary: Mapping[str, int] | None = None


class Setting(NamedTuple):
    """How far a tokeniser is shrunk. With the defaults it is whole.

    The table is first cut after `merges`. Pruning then takes one threshold, or a size, or goes as
    far as both ask. The split rule takes one threshold for each language, or one for all.
    """

    merges: int | None = None
    thresholds: tuple[int | None, ...] = ()  # None is off
    vocab_size: int | None = None
