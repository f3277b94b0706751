"""What the learn kernel is told of a trainer, beyond the words."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

# Which of the pairs with the highest count wins.
# "greatest":   the greatest (left, right), as in subword-nmt.
# "least":      the least (left, right).
# "lowest ids": the lowest (left id, right id), as in tokenizers' BpeTrainer.
# "shortest":   the one with the fewest characters, and then the least text, as in SentencePiece.
Ties = Literal["greatest", "least", "lowest ids", "shortest"]

SYMBOL_SEPARATOR = " "


class LearnRules(NamedTuple):
    """Where trainers differ in the choice of the next merge. The defaults are subword-nmt's."""

    ties: Ties = "greatest"
    # For "lowest ids": the tokens that have ids before the first merge, in order of id. Every
    # symbol that a word starts as is among them. A new symbol that is not takes the next id.
    tokens: Sequence[str] = ()
    # Whether a merge may make this symbol. It must always give the same answer for the same text.
    # It is asked only of pairs that come near the top, so it need not be quick. It must not refer
    # to whatever holds the learner: the garbage collector can't see that a native one holds it.
    allows: Callable[[str], bool] | None = None
    # Words start as the symbols that SYMBOL_SEPARATOR divides them into, and not as characters.
    # Two pairs can then spell the same text, so no merge may make a symbol that there is already.
    is_segmented: bool = False


SUBWORD_NMT_RULES = LearnRules()
