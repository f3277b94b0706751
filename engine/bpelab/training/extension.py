"""Continuing BPE on new text, from a tokeniser that has ids.

Each word starts as the tokens that the old merges leave of it. New merges rank after all the old
ones, so the extended model first does just what the old one did, and then what the learner did.
That is why every new token is reachable, and why no word that had tokens for all of it grows.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, cached_property

from msgspec import Struct
from msgspec.structs import replace

from bpelab.codes import Pair
from bpelab.corpus.text_counts import true_words, word_texts
from bpelab.encoding.ids.readings import reading_of
from bpelab.encoding.ids.word_tokens import WordTokens
from bpelab.errors import BpeError
from bpelab.kernels.learn_rules import SYMBOL_SEPARATOR, LearnRules
from bpelab.kernels.rules import pack
from bpelab.kernels.text_rules import LITERAL_MARK, escaped, unescaped
from bpelab.schemes.pipeline.appending import appended, joined
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.schemes.trainers.token_symbols import TokenSymbols
from bpelab.training.new_tokens import NewTokenRule, missing_letters
from bpelab.words import WordCounts, counts_of

# Begins each word of a seed, which stands for one letter. No escaped text begins with this.
_SEED = LITERAL_MARK + "="


class Extension(Struct, frozen=True, tag="extension"):
    """The trainer that appends to `base`: first the letters that it lacks, and then merges."""

    base: Pipeline
    min_count: int = 1  # a missing letter that is rarer than this stays as it was
    most_letters: int | None = None  # and so do all but this many of the commonest

    @property
    def reading(self) -> WordReading:
        """How text becomes words: as the base divides it. Bytes keep their line ends."""
        return replace(reading_of(self.base), keeps_line_ends=self.base.is_byte_level)

    def start(self, words: WordCounts) -> "ExtensionStart":
        """Find the letters that the words need."""
        seeded = {word: count for word, count in words if word.startswith(_SEED)}
        if seeded:
            letters = (unescaped(word.removeprefix(_SEED)) for word in seeded)
            return ExtensionStart(self, Counter(dict(zip(letters, seeded.values(), strict=True))))
        return ExtensionStart(self, missing_letters(self.base, true_words(words)))


class ExtensionStart:
    """An extension that has seen the words. `letters` are those that it adds, commonest first."""

    def __init__(self, extension: Extension, missing: Counter[str]) -> None:
        self.base = extension.base
        self.missing = missing
        common = [letter for letter, count in missing.items() if count >= extension.min_count]
        common.sort(key=lambda letter: (-missing[letter], letter))
        self.letters = tuple(common[: extension.most_letters])
        self._lettered = appended(self.base, self.letters, ())
        self._model_rules = self._lettered.model.rules()
        self._symbols = TokenSymbols(self._model_rules.prefix, self._model_rules.suffix)

    @cached_property
    def rules(self) -> LearnRules:
        """How the next merge is chosen."""
        return LearnRules("least", allows=NewTokenRule(self._lettered).allows, is_segmented=True)

    @cached_property
    def tokens(self) -> Collection[str]:
        """The old tokens and the new letters, as symbols, in order of id."""
        ids = self._lettered.ids
        return dict.fromkeys(map(self._symbols.symbol, sorted(ids, key=ids.__getitem__))).keys()

    @property
    def seed(self) -> WordCounts:
        """Words from which the same letters are added, in the same order."""
        return WordCounts.of({_SEED + escaped(each): self.missing[each] for each in self.letters})

    @cached_property
    def _word_tokens(self) -> WordTokens:
        # SentencePiece splits its unused pieces only after all merging, so new merges meet them.
        return WordTokens(self._model_rules._replace(unused=frozenset()))

    def spell(self, words: WordCounts) -> WordCounts:
        """Return the words as the old merges leave them. Any that holds a marker is left out."""
        symbol = cache(self._symbols.symbol)
        texts = word_texts(words)
        cut = self._word_tokens.of(texts)
        spelled: Counter[str] = Counter()
        for word, tokens, count in zip(texts, cut, counts_of(words), strict=True):
            if tokens and self._symbols.can_spell(word) and not word.startswith(_SEED):
                spelled[SYMBOL_SEPARATOR.join(map(symbol, tokens))] += count
        return WordCounts(*pack(spelled))

    def unspelled_tokens(self, words: WordCounts) -> int:
        """Count the running tokens of the words that `spell` leaves out."""
        left_out = {word: n for word, n in true_words(words) if not self._symbols.can_spell(word)}
        cut = self._word_tokens.of(left_out)
        return sum(len(tokens) * n for tokens, n in zip(cut, left_out.values(), strict=True))

    def token(self, symbol: str) -> str:
        """A symbol of the learner's, as the vocabulary spells it."""
        return self._symbols.token(symbol)

    def token_pairs(self, merges: Sequence[Pair]) -> list[Pair]:
        """Learned merges as the vocabulary spells them, less any whose token is there already."""
        old = self._lettered.ids
        made: dict[str, Pair] = {}
        for left, right in merges:
            pair = self.token(left), self.token(right)
            for part in pair:
                if part not in old and part not in made:
                    raise BpeError(f"a new merge needs the token {part!r}, which has no id")
            token = joined(self.base.model, pair)
            if token not in old:
                made.setdefault(token, pair)
        return list(made.values())

    def pipeline(self, merges: Sequence[Pair]) -> Pipeline:
        """Return the base with the new letters and these merges."""
        return appended(self.base, self.letters, self.token_pairs(merges))
