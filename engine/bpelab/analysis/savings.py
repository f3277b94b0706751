"""What a text gains from an extended tokeniser, found by encoding it with the old and the new."""

from typing import NamedTuple

from bpelab.corpus.text_counts import TextCounts, word_texts
from bpelab.encoding.ids.word_tokens import WordTokens
from bpelab.kernels.id_rules import IdRules
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.segmenter import plain_kernel
from bpelab.tokenizer import Tokenizer
from bpelab.words import WordCounts, counts_of, packed

_NO_TOKEN = "\U0010ffff"  # stands for a byte that a ranked model lacks, where tiktoken would fail


class Savings(NamedTuple):
    """One text under two tokenisers. Words are running words, unless they are called distinct."""

    tokens_before: int
    tokens_after: int
    words: int
    changed_words: int
    distinct_words: int
    changed_distinct_words: int
    # Words that take more tokens. Only one with unknown or dropped characters can.
    longer_words: int = 0
    unknown_before: int = 0
    unknown_after: int = 0

    @property
    def share_saved(self) -> float:
        """The share of the tokens that is saved. It is negative if the text grows."""
        return 1 - self.tokens_after / self.tokens_before if self.tokens_before else 0.0


def _rules_that_never_fail(pipeline: Pipeline) -> IdRules:
    rules = pipeline.model.rules()
    if rules.ranks is None or rules.unknown is not None:
        return rules
    return rules._replace(ids={**rules.ids, _NO_TOKEN: 0}, unknown=_NO_TOKEN)


class SavingsMeter:
    """Encodes texts with two tokenisers that differ only in their models."""

    def __init__(self, before: Pipeline, after: Pipeline) -> None:
        rules = _rules_that_never_fail(before)
        self._unknown = rules.unknown
        self._before = WordTokens(rules)
        self._after = WordTokens(_rules_that_never_fail(after))

    def measure(self, text: TextCounts) -> Savings:
        """The figures of a text that was counted as the tokenisers read it."""
        words = word_texts(text.words)
        tokens_before = tokens_after = text.added.total()
        changed = changed_distinct = longer = unknown_before = unknown_after = 0
        encoded = self._before.of(words), self._after.of(words)
        for count, before, after in zip(counts_of(text.words), *encoded, strict=True):
            tokens_before += count * len(before)
            tokens_after += count * len(after)
            if self._unknown is not None:
                unknown_before += count * before.count(self._unknown)
                unknown_after += count * after.count(self._unknown)
            if before != after:
                changed += count
                changed_distinct += 1
            if len(after) > len(before):
                longer += count
        return Savings(
            tokens_before,
            tokens_after,
            text.words.total,
            changed,
            len(words),
            changed_distinct,
            longer,
            unknown_before,
            unknown_after,
        )


def savings(before: Pipeline, after: Pipeline, text: TextCounts) -> Savings:
    """The figures of one text. For several, a `SavingsMeter` is quicker."""
    return SavingsMeter(before, after).measure(text)


def codes_savings(before: Tokenizer, after: Tokenizer, words: WordCounts) -> Savings:
    """The same figures for two tables of subword-nmt's, which know no unknown token."""
    text, _ = packed(words)  # one word to a line
    segmented = [
        plain_kernel(tokenizer).segment_block(text, 0, None)[0].split(b"\n")[:-1]
        for tokenizer in (before, after)
    ]
    tokens_before = tokens_after = changed = changed_distinct = 0
    for count, old, new in zip(counts_of(words), *segmented, strict=True):
        tokens_before += count * (old.count(b" ") + 1)
        tokens_after += count * (new.count(b" ") + 1)
        if old != new:
            changed += count
            changed_distinct += 1
    return Savings(tokens_before, tokens_after, words.total, changed, len(words), changed_distinct)
