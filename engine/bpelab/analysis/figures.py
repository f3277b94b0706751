"""The figures of one setting, from the output's counts."""

from dataclasses import dataclass
from typing import SupportsInt

import numpy as np

from bpelab.analysis.unit_graph import INFINITY, Ints


@dataclass(frozen=True)
class Figures:
    """What `apply-bpe` gives at one setting. None marks what the inputs can't tell."""

    merges: int
    threshold: int | None  # None if it is off, or the languages have different ones
    types: int
    tokens: int
    tokens_per_word: float
    passing: int  # vocabulary lines
    filter_off: bool
    rare_units: int
    whole_words: float | None
    unknown_tokens: float | None  # the share of the held-out tokens that training lacks
    unknown_types: float | None
    words: int
    held_out_tokens: int | None
    held_out_tokens_per_word: float | None


@dataclass(frozen=True)
class Output:
    """A text's output at one setting. The arrays say how often each type occurs."""

    training: Ints
    words: int
    whole_words: int | None  # running words that stay one unit
    held_out: Ints | None
    held_out_words: int
    passing: int
    filter_off: bool

    def figures(self, merges: int, threshold: int | None, rare_below: int | None) -> Figures:
        """The figures of this output. A type that occurs under `rare_below` times is rare."""
        training, held_out = self.training, self.held_out
        tokens = int(training.sum())
        is_rare = (training > 0) & (training < min(rare_below or 0, INFINITY))
        held_tokens = held_per_word = unknown_tokens = unknown_types = None
        if held_out is not None:
            unknown = held_out[training == 0]
            held_tokens = int(held_out.sum())
            held_per_word = _ratio(held_tokens, self.held_out_words)
            unknown_tokens = _ratio(unknown.sum(), held_tokens)
            unknown_types = _ratio(np.count_nonzero(unknown), np.count_nonzero(held_out))
        return Figures(
            merges=merges,
            threshold=threshold,
            types=int(np.count_nonzero(training)),
            tokens=tokens,
            tokens_per_word=_ratio(tokens, self.words),
            passing=self.passing,
            filter_off=self.filter_off,
            rare_units=int(np.count_nonzero(is_rare)),
            whole_words=None if self.whole_words is None else _ratio(self.whole_words, self.words),
            unknown_tokens=unknown_tokens,
            unknown_types=unknown_types,
            words=self.words,
            held_out_tokens=held_tokens,
            held_out_tokens_per_word=held_per_word,
        )


def _ratio(part: SupportsInt, whole: SupportsInt) -> float:
    return int(part) / int(whole) if int(whole) else 0.0
