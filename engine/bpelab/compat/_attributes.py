"""The attributes of a `BPE`, which its users may change, and the kernel that must follow them."""

import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from bpelab.codes import Codes, Convention, Pair, ranks_of
from bpelab.compat import _encode
from bpelab.compat._watched import watched
from bpelab.errors import BpeError
from bpelab.schemes.base import Task
from bpelab.segmenter import PerThread, SegmenterConfig
from bpelab.tokenizer import Tokenizer

ALL_MERGES = -1

# The attributes that the kernel is built from.
_SETTINGS = ("separator", "vocab", "glossaries")
# The attributes that are worked out when first read. Once one is changed, only `encode` can follow.
_TABLES = ("bpe_codes", "bpe_codes_reverse", "version", "glossaries_regex")
# The methods through which subword-nmt sends each line, and which other code may replace.
STEPS = ("segment", "segment_tokens", "_isolate_glossaries")
# The attributes that a pickle leaves out.
_REBUILT = (
    *("_config", "_local", "_word_by_word", "_is_stale", "_takes_whole_lines"),
    *("_given_vocab", "_given_vocab_size", "_is_vocab_edited"),
)


class BpeAttributes:
    """Holds subword-nmt's attributes, notices each change to them, and rebuilds the kernel."""

    separator: str
    vocab: Any
    glossaries: list[str]
    cache: dict[str, Sequence[str]]

    _edited_tables: frozenset[str] = frozenset()
    _is_stale: bool  # something has changed since the kernel was built
    _takes_whole_lines: bool  # the kernel is up to date, and none of `STEPS` is replaced
    # `vocab` is a watched copy. Of the caller's own object, only the size can be watched.
    _given_vocab: Sized
    _given_vocab_size: int
    _is_vocab_edited: bool

    def _start(
        self,
        codes: Codes,
        merges: int,
        separator: str,
        vocab: Iterable[str] | None,
        glossaries: Iterable[str] | None,
    ) -> None:
        self._codes = codes if merges == ALL_MERGES else codes.cut(max(merges, 0))
        self.cache = {}
        self.separator = separator
        self.vocab = vocab
        self.glossaries = list(glossaries or ())
        self._build_kernel()

    @cached_property
    def bpe_codes(self) -> dict[Pair, int]:
        """Each pair's rank, from 0."""
        return watched(self._ranks(), lambda: self._changed("bpe_codes"))

    @cached_property
    def bpe_codes_reverse(self) -> dict[str, Pair]:
        """For each symbol, the pair into which the vocabulary filter splits it."""
        makers = {left + right: (left, right) for left, right in self._ranks()}
        return watched(makers, lambda: self._changed("bpe_codes_reverse"))

    @cached_property
    def version(self) -> tuple[int, ...]:
        """The codes' version: (0, 2) if the word-end marker is attached to a word's last letter."""
        if self._codes.convention is Convention.ATTACHED:
            return _encode.ATTACHED_END
        return _encode.SEPARATE_END

    @cached_property
    def glossaries_regex(self) -> re.Pattern[str] | None:
        """The pattern of the parts of words that stay whole."""
        if not self.glossaries:
            return None
        return re.compile(f"^({'|'.join(self.glossaries)})$")

    def _ranks(self) -> dict[Pair, int]:
        Tokenizer.of(self._codes).require(Task.WRITE)
        return ranks_of(self._codes)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "vocab":
            value = self._adopt_vocab(value)
        elif name == "glossaries":
            value = watched(value, lambda: self._changed("glossaries"))
        super().__setattr__(name, value)
        if name in _SETTINGS or name in _TABLES or name in STEPS:
            self._changed(name)

    def _adopt_vocab(self, vocab: Any) -> Any:
        """Return what `vocab` is kept as, and note the size of the caller's object."""
        if isinstance(vocab, Iterator):
            vocab = set(vocab)
        self._given_vocab = vocab if isinstance(vocab, Sized) else ()
        self._given_vocab_size = len(self._given_vocab)
        self._is_vocab_edited = False
        return watched(vocab, self._vocab_edited)

    def _vocab_edited(self) -> None:
        self._is_vocab_edited = True
        self._changed("vocab")

    def _changed(self, name: str) -> None:
        """Drop all that was worked out from the attribute's earlier value."""
        self._takes_whole_lines = False
        self._is_stale = True
        if name in _TABLES:
            self._edited_tables |= {name}
        if name == "glossaries" and "glossaries_regex" not in self._edited_tables:
            with suppress(AttributeError):
                del self.glossaries_regex
        with suppress(AttributeError):  # a pickle or a subclass may set `cache` last
            self.cache.clear()

    def _build_kernel(self) -> None:
        if not self._edited_tables:
            kept = frozenset(self.vocab or ())
            glossaries = tuple(self.glossaries or ())
            self._config = SegmenterConfig(
                self._codes, self.separator, kept, glossaries, layout="line"
            )
            self._local = PerThread(self._config.kernel())
            self._word_by_word: Any = None
            self._takes_whole_lines = not any(map(self._is_replaced, STEPS))
        self._is_stale = False

    def _is_replaced(self, step: str) -> bool:
        """Whether other code has replaced this method, which is one of STEPS."""
        raise NotImplementedError

    def _catch_up(self) -> None:
        """Take in every change since the last call."""
        if len(self._given_vocab) != self._given_vocab_size:
            if self._is_vocab_edited:
                raise BpeError(
                    "the vocabulary was changed both as the attribute `vocab` and as the object "
                    "that was passed in; assign the one that is meant to `vocab`"
                )
            self.vocab = self._given_vocab
        if self._is_stale:
            self._build_kernel()

    def __getstate__(self) -> dict[str, Any]:
        self._catch_up()
        unedited = set(_TABLES) - self._edited_tables
        left_out = unedited.union(_REBUILT)
        return {name: value for name, value in vars(self).items() if name not in left_out}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            if name in _TABLES:
                setattr(self, name, watched(value, partial(self._changed, name)))
            elif name != "cache":
                setattr(self, name, value)
        self.cache = dict(state.get("cache", ()))
