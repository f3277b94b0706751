"""Applying a merge table to text."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from bpelab import kernels
from bpelab.codes import SEPARATOR, Codes
from bpelab.errors import BpeError, warn
from bpelab.kernels.rules import DROPOUT_LIMIT, is_dropout_refusal
from bpelab.schemes.base import Task
from bpelab.support.arguments import check_text, check_type, real_number, wrong_type
from bpelab.tokenizer import Tokenizer
from bpelab.vocabulary import Vocabulary
from bpelab.words import WordCounts, packed

if TYPE_CHECKING:
    from random import Random

CACHE_WORDS = 1_500_000  # the threads of a job share one cache
_PICKLE_VERSION = 2


@dataclass(frozen=True)
class SegmenterConfig:
    """Everything that decides the output, as plain data that can be pickled."""

    codes: Codes
    separator: str = SEPARATOR
    kept: frozenset[str] = frozenset()  # empty switches the filter off, as in subword-nmt
    glossaries: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    layout: kernels.Layout = "lines"

    @property
    def tokenizer(self) -> Tokenizer:
        """The tokeniser that is applied."""
        return Tokenizer.of(self.codes, self.separator)

    @property
    def calls_python(self) -> bool:
        """Whether the kernel calls back into Python for every new word."""
        has_glossary = bool(self.glossaries or self.protect)
        return has_glossary or not self.tokenizer.alphabet.kernels_can_spell

    def kernel(self, source: kernels.Kernels | None = None) -> kernels.Segmenter:
        """Build a segment kernel, by default of the kernels in use."""
        check_text(self.separator, "the separator")
        tokenizer = self.tokenizer
        tokenizer.require(Task.FILTER if self.kept else Task.APPLY)
        isolate: kernels.Isolate | None = None
        if self.glossaries or self.protect:
            from bpelab.encoding.glossary import Glossary

            isolate = Glossary(self.glossaries, self.protect)
        if not tokenizer.alphabet.kernels_can_spell:
            isolate = partial(_cut_in_python, tokenizer, isolate)
        resplits = {}
        if self.kept:
            from bpelab.encoding.vocabulary_filter import Makers, VocabularyFilter

            resplits = VocabularyFilter(Makers(tokenizer), self.kept).resplits()
        return (source or kernels.active()).Segmenter(
            self.codes.merges,
            tokenizer.alphabet.end,
            tokenizer.alphabet.has_separate_end,
            self.separator,
            resplits,
            self.layout,
            isolate,
            CACHE_WORDS,
        )


def _cut_in_python(
    tokenizer: Tokenizer, glossary: kernels.Isolate | None, word: str
) -> list[tuple[str, bool]]:
    """Cut a word that the kernels can't spell, and give them its units as protected parts."""
    parts = glossary(word) if glossary else None
    units = []
    for part, is_protected in parts or [(word, False)]:
        if is_protected:
            units.append(part)
        else:
            units += tokenizer.alphabet.unit_texts(part, tokenizer.tokens(part))
    return [(unit, True) for unit in units]


def plain_kernel(tokenizer: Tokenizer) -> kernels.Segmenter:
    """A segment kernel that applies the tokeniser, with no filter and no glossary."""
    return SegmenterConfig(tokenizer.codes, tokenizer.notation.separator).kernel()


def tally_units(words: WordCounts, tokenizer: Tokenizer) -> list[tuple[str, bool, int, int]]:
    """Each unit of the segmented words: (text, is final, count, count as a whole word)."""
    return plain_kernel(tokenizer).tally(*packed(words))


def vocabulary_of(words: WordCounts, tokenizer: Tokenizer) -> Vocabulary:
    """Count the units as `apply-bpe | get-vocab` does, without a pass over the text."""
    counts: dict[str, int] = {}
    for text, is_final, count, _ in tally_units(words, tokenizer):
        printed = tokenizer.notation.printed((text, is_final))
        counts[printed] = counts.get(printed, 0) + count
    return Vocabulary(dict(sorted(counts.items(), key=lambda entry: -entry[1])))


def kept_units(vocabulary: Vocabulary | None, threshold: int | None) -> frozenset[str]:
    """Return the units that the filter keeps, with a warning if that leaves it switched off."""
    kept = frozenset() if vocabulary is None else vocabulary.passing(threshold)
    if vocabulary is None and threshold is not None:
        warn("a vocabulary threshold has no effect without a vocabulary")
    elif vocabulary is not None and not kept:
        highest = max(vocabulary.counts.values(), default=None)
        cause = f"nothing passes the threshold {threshold} (the highest count is {highest})"
        if not vocabulary:
            cause = "the vocabulary is empty"
        warn(f"{cause}, so the filter is off")
    return kept


def check_dropout(dropout: float, codes: Codes) -> None:
    """Require a probability, and if it is above 0, codes that dropout works with."""
    dropout = real_number(dropout, "dropout")
    if not 0 <= dropout <= 1:
        raise BpeError(f"dropout is a probability, from 0 to 1, not {dropout:g}")
    if dropout:
        Tokenizer.of(codes).require(Task.DROPOUT)


class PerThread(threading.local):
    """Gives each thread its own `kernel`, as a kernel has scratch space.

    There is no lock, so a fork is safe.
    """

    def __init__(self, prototype: kernels.Segmenter) -> None:
        self.kernel = prototype.sibling(CACHE_WORDS)


def refusal(error: ValueError) -> BpeError:
    """Turn a kernel's refusal of a string into an error that says why."""
    if is_dropout_refusal(error):
        return BpeError(DROPOUT_LIMIT)
    if isinstance(error, UnicodeError):
        return BpeError(f"not valid text: {error}")
    return BpeError("a word is longer than 1 MiB")


class Segmenter:
    """Segments text as `apply-bpe` does. It can be pickled, forked and shared between threads."""

    def __init__(
        self,
        codes: Codes,
        *,
        separator: str = SEPARATOR,
        vocabulary: Vocabulary | None = None,
        threshold: int | None = None,
        glossaries: Iterable[str] = (),
        protect: Iterable[str] = (),
        columns: bool = False,
    ) -> None:
        if isinstance(glossaries, str) or isinstance(protect, str):
            raise TypeError("glossaries and protect take a list of strings")
        check_type(codes, Codes, "codes")
        check_text(separator, "the separator")
        if threshold is not None:
            real_number(threshold, "threshold")
        if vocabulary is not None:
            from bpelab.encoding.vocabulary_fit import fitted

            check_type(vocabulary, Vocabulary, "vocabulary")
            vocabulary = fitted(vocabulary, Tokenizer.of(codes, separator))
        kept = kept_units(vocabulary, threshold)
        layout: kernels.Layout = "columns" if columns else "lines"
        self._build(SegmenterConfig(codes, separator, kept, (*glossaries,), (*protect,), layout))

    def _build(self, config: SegmenterConfig) -> None:
        self._config = config
        self._local = PerThread(config.kernel())

    def __getstate__(self) -> dict[str, Any]:
        config = self._config
        return {
            "version": _PICKLE_VERSION,
            "codes": config.codes,
            "separator": config.separator,
            "kept": config.kept,
            "glossaries": config.glossaries,
            "protect": config.protect,
            "layout": config.layout,
        }

    def __setstate__(self, state: SegmenterConfig | dict[str, Any]) -> None:
        if isinstance(state, SegmenterConfig):  # as release 0.1 pickled it
            self._build(state)
            return
        settings = dict(state)
        if settings.pop("version") > _PICKLE_VERSION:
            raise BpeError("this Segmenter was pickled by a later release: upgrade bpelab")
        self._build(SegmenterConfig(**settings))

    def segment(self, text: str, *, dropout: float = 0.0, rng: "Random | None" = None) -> str:
        """Segment a line or many. With `dropout`, each merge is skipped that often, by `rng`."""
        if not isinstance(text, str):
            raise wrong_type("text", "a str", text)
        if dropout != 0:
            check_dropout(dropout, self._config.codes)
        if rng is not None and not hasattr(rng, "random"):
            raise wrong_type("rng", "a random.Random", rng)
        try:
            return self._local.kernel.segment(text, float(dropout), rng.random if rng else None)
        except ValueError as error:
            raise refusal(error) from error


def config_of(segmenter: Segmenter) -> SegmenterConfig:
    """The segmenter's configuration. It is kept out of the public class."""
    return segmenter._config


def kernel_of(segmenter: Segmenter) -> kernels.Segmenter:
    """This thread's kernel of the segmenter."""
    return segmenter._local.kernel


Recipe = SegmenterConfig  # its name in the pickles of release 0.1
