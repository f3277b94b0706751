"""What every trainer does around the learning of merges.

documents ─reading→ words ─spell→ symbols ─learn by the rules→ merges ─pipeline→ a tokeniser
"""

from collections.abc import Collection, Sequence
from typing import Protocol, runtime_checkable

from bpelab.codes import Pair
from bpelab.kernels.learn_rules import LearnRules
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.words import WordCounts


class Start(Protocol):
    """A trainer that has seen the words, and so knows its alphabet."""

    @property
    def rules(self) -> LearnRules:
        """How the next merge is chosen."""

    @property
    def tokens(self) -> Collection[str]:
        """The tokens that the vocabulary has with no merge learned: special ones and letters."""

    @property
    def seed(self) -> WordCounts:
        """A few words from which the trainer starts with the same tokens, without the corpus."""

    def spell(self, words: WordCounts) -> WordCounts:
        """Return words of the trainer's reading as the learner takes them.

        They may be other words than `start` saw, such as one language's or held-out ones.
        """

    def unspelled_tokens(self, words: WordCounts) -> int:
        """Count the running tokens of these words that `spell` leaves out, such as unknown ones."""

    def token(self, symbol: str) -> str:
        """Return a symbol of the learner's as the vocabulary spells it."""

    def pipeline(self, merges: Sequence[Pair]) -> Pipeline:
        """Return the whole tokeniser that has these learned merges."""


@runtime_checkable
class FillingStart(Start, Protocol):
    """A `Start` whose trainer goes on adding tokens after the text has run out of pairs."""

    def spare_merges(self, words: WordCounts, merges: Sequence[Pair]) -> Sequence[Pair]:
        """Return the merges that follow `merges`, which leave no pair in these spelled words."""


class Trainer(Protocol):
    """A family's way to learn, with its options. It is frozen data, which a workspace can store."""

    @property
    def reading(self) -> WordReading:
        """How text becomes words."""

    def start(self, words: WordCounts) -> Start:
        """Look at the words of all the languages, which its `reading` gave."""
