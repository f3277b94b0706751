"""Learning a byte-level tokeniser, as `BpeTrainer` of tokenizers does with all 256 bytes."""

from collections.abc import Sequence

from msgspec import Struct

from bpelab.codes import Pair
from bpelab.errors import BpeError
from bpelab.kernels.learn_rules import LearnRules
from bpelab.schemes.byte_level import from_bytes
from bpelab.schemes.patterns.choice import pattern_for_tokenizers
from bpelab.schemes.pipeline import decoders
from bpelab.schemes.pipeline.added_tokens import AddedToken
from bpelab.schemes.pipeline.definition import Pipeline, PreTokenizer
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.pipeline.pre_tokenizers import ByteLevel, Split
from bpelab.schemes.pipeline.step import Sought
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.words import WordCounts

_ALPHABET = sorted(from_bytes(bytes(range(256))))  # ids follow the spellings, not the bytes


def _check_special_tokens(tokens: Sequence[str]) -> None:
    seen = set()
    for token in tokens:
        if not token:
            raise BpeError("a special token can't be empty")
        if token in seen:
            raise BpeError(f"the special token {token!r} is given twice")
        seen.add(token)
        if decoders.ByteLevel().apply([token]) != [token]:
            raise BpeError(
                f"the special token {token!r} would not survive decoding, which takes its "
                "accented letters for the spellings of bytes"
            )


class ByteLevelTrainer(Struct, frozen=True, tag="byte-level"):
    """The options of byte-level learning. It is a `Trainer`.

    `pattern` is a well-known one's name, or a regular expression as tokenizers reads it. Text that
    it doesn't match is kept, as words of its own.
    """

    pattern: str = "gpt2"
    special_tokens: tuple[str, ...] = ()

    @property
    def reading(self) -> WordReading:
        """How text becomes words. Special tokens in it are ordinary text."""
        _check_special_tokens(self.special_tokens)
        return WordReading(pre_tokenizers=self._pre_tokenizers(), keeps_line_ends=True)

    def _pre_tokenizers(self) -> tuple[PreTokenizer, ...]:
        sought = Sought(regex=pattern_for_tokenizers(self.pattern))
        if sought.pattern.scanner == "gpt2":
            return (ByteLevel(add_prefix_space=False),)
        return Split(sought), ByteLevel(add_prefix_space=False, use_regex=False)

    def start(self, words: WordCounts) -> "ByteLevelStart":
        """Begin to learn. The alphabet is the same for any words."""
        return ByteLevelStart(self.special_tokens, self.reading.pre_tokenizers)


class ByteLevelStart:
    """The byte-level `Start`. Ids go to the special tokens, the bytes, and then the merges."""

    def __init__(
        self, special_tokens: tuple[str, ...], pre_tokenizers: tuple[PreTokenizer, ...]
    ) -> None:
        self._special_tokens = special_tokens
        self._pre_tokenizers = pre_tokenizers
        self.tokens = tuple(dict.fromkeys([*special_tokens, *_ALPHABET]))
        self.seed = WordCounts()
        self.rules = LearnRules(ties="lowest ids", tokens=self.tokens)

    def spell(self, words: WordCounts) -> WordCounts:
        """Return the words, which the reading has spelled already."""
        return words

    def unspelled_tokens(self, words: WordCounts) -> int:
        """Return 0, since every byte is in the alphabet."""
        return 0

    def token(self, symbol: str) -> str:
        """Return the symbol, which the vocabulary spells in the same way."""
        return symbol

    def pipeline(self, merges: Sequence[Pair]) -> Pipeline:
        """Return the whole tokeniser. A merge that spells a special token shares its id."""
        tokens = dict.fromkeys([*self.tokens, *map("".join, merges)])
        ids = {token: number for number, token in enumerate(tokens)}
        return Pipeline(
            MergeModel(ids, tuple(merges)),
            added_tokens=tuple(AddedToken(ids[token], token) for token in self._special_tokens),
            pre_tokenizers=self._pre_tokenizers,
            decoders=(decoders.ByteLevel(),),
        )
