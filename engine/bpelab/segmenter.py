"""Applying a merge table to text."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from bpelab import kernels
from bpelab.codes import (
    PLAIN,
    SEPARATOR,
    Codes,
    Convention,
    dialect_of,
    end_of,
    require_characters,
    require_plain,
)
from bpelab.encoding.glossary import Glossary
from bpelab.encoding.vocabulary_filter import VocabularySplitter, printed
from bpelab.encoding.vocabulary_fit import fitted
from bpelab.errors import BpeError, warn
from bpelab.kernels.rules import DROPOUT_LIMIT, is_dropout_refusal
from bpelab.support.arguments import check_text, check_type, real_number, wrong_type
from bpelab.vocabulary import Vocabulary
from bpelab.words import WordCounts, packed

if TYPE_CHECKING:
    from random import Random

CACHE_WORDS = 1_000_000  # for each of up to two threads; more threads share it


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
    def calls_python(self) -> bool:
        return bool(self.glossaries or self.protect or dialect_of(self.codes) != PLAIN)

    def kernel(self, source: kernels.Kernels | None = None) -> kernels.Segmenter:
        codes = self.codes
        require_characters(codes)
        check_text(self.separator, "the separator")
        isolate: kernels.Isolate | None = None
        if self.glossaries or self.protect:
            isolate = Glossary(self.glossaries, self.protect)
        if dialect_of(codes) != PLAIN:
            isolate = partial(_cut_in_python, codes, isolate)
        if self.kept:
            require_plain(codes, "the vocabulary filter")
        return (source or kernels.active()).Segmenter(
            codes.merges,
            end_of(codes.convention),
            codes.convention is Convention.SEPARATE,
            self.separator,
            VocabularySplitter(codes).resplits(self.kept, self.separator) if self.kept else {},
            self.layout,
            isolate,
            CACHE_WORDS,
        )


def _cut_in_python(
    codes: Codes, glossary: kernels.Isolate | None, word: str
) -> list[tuple[str, bool]]:
    """The kernels know no word-start marker or case folding, and get such words ready cut."""
    from bpelab.encoding.trace import units_of

    return [
        (unit, True)
        for piece, protected in (glossary and glossary(word)) or [(word, False)]
        for unit in ([piece] if protected else units_of(piece, codes))
    ]


def vocabulary_of(words: WordCounts, recipe: SegmenterConfig) -> Vocabulary:
    """What `apply-bpe | get-vocab` gives, without a pass over the text."""
    counts: dict[str, int] = {}
    for text, final, count, _ in recipe.kernel().tally(*packed(words)):
        form = printed((text, final), recipe.separator)
        counts[form] = counts.get(form, 0) + count
    return Vocabulary(dict(sorted(counts.items(), key=lambda entry: -entry[1])))


def kept_units(vocabulary: Vocabulary | None, threshold: int | None) -> frozenset[str]:
    """What the filter keeps, with a warning if that leaves it switched off."""
    kept = frozenset() if vocabulary is None else vocabulary.passing(threshold)
    if vocabulary is None and threshold is not None:
        warn("a vocabulary threshold has no effect without a vocabulary")
    elif vocabulary is not None and not kept:
        highest = max(vocabulary.counts.values(), default=None)
        cause = f"nothing passes the threshold {threshold} (the highest count is {highest})"
        warn(f"{cause if vocabulary else 'the vocabulary is empty'}, so the filter is off")
    return kept


def check_dropout(dropout: float, codes: Codes) -> None:
    """Require a probability, and if it is above 0, codes that dropout works with."""
    dropout = real_number(dropout, "dropout")
    if not 0 <= dropout <= 1:
        raise BpeError(f"dropout is a probability, from 0 to 1, not {dropout:g}")
    if dropout:
        require_plain(codes, "dropout")


class PerThread(threading.local):
    """`kernel` is each thread's own, as a kernel has scratch space. No lock, so a fork is safe."""

    def __init__(self, prototype: kernels.Segmenter) -> None:
        self.kernel = prototype.sibling(CACHE_WORDS)


def refusal(error: ValueError) -> BpeError:
    """Why a kernel refused a string."""
    if is_dropout_refusal(error):
        return BpeError(DROPOUT_LIMIT)
    is_encoding = isinstance(error, UnicodeError)
    return BpeError(f"not valid text: {error}" if is_encoding else "a word is longer than 1 MiB")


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
        if vocabulary is not None:
            check_type(vocabulary, Vocabulary, "vocabulary")
        if threshold is not None:
            real_number(threshold, "threshold")
        kept = kept_units(fitted(vocabulary, codes, separator), threshold)
        layout: kernels.Layout = "columns" if columns else "lines"
        self.__setstate__(
            SegmenterConfig(codes, separator, kept, (*glossaries,), (*protect,), layout)
        )

    def __getstate__(self) -> SegmenterConfig:
        return self._config

    def __setstate__(self, recipe: Any) -> None:
        self._config: SegmenterConfig = recipe
        self._local = PerThread(self._config.kernel())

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
    return segmenter._config


def kernel_of(segmenter: Segmenter) -> kernels.Segmenter:
    return segmenter._local.kernel


Recipe = SegmenterConfig  # its name in the pickles of release 0.1
