"""The contract that the Python kernels and the native ones both keep.

A *word list* is two buffers: `words`, the distinct words in UTF-8, each followed by LF, and
`counts`, as many native 64-bit integers. A *block* is UTF-8 text that ends between two words.
A kernel raises ValueError for invalid UTF-8 or an overlong word.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, Protocol, Self

if TYPE_CHECKING:
    from array import array

    from bpelab.kernels.id_rules import IdRules
    from bpelab.kernels.learn_rules import LearnRules
    from bpelab.kernels.schedule import Schedule
    from bpelab.kernels.text_rules import TextRules

Pair = tuple[str, str]
CountedPair = tuple[str, str, int]  # left symbol, right symbol, count

# Returns a random number from 0 to 1, for dropout.
Draw = Callable[[], float]
# Divides a word into (part, is protected) as the glossaries say; returns nothing to leave it whole.
Isolate = Callable[[str], Sequence[tuple[str, bool]]]
# Maps (symbol, is final) to the characters before which the vocabulary filter cuts it again.
Resplits = dict[tuple[str, bool], list[int]]
# What separates words. "lines": spaces and line ends. "columns": those and tabs.
# "line": spaces alone, since the text is taken as one line.
Layout = Literal["lines", "columns", "line"]
# What becomes one sequence of ids: a text, or texts and the ids of added tokens, in their order.
Document = str | Sequence[str | int]

# The fields of a row of `Segmenter.tally`. It is a plain tuple, which is the quickest to make and
# to unpack: `for text, is_final, count, whole_word_count in rows`.
UnitText = str  # without a separator or a word-end marker
IsFinal = bool  # whether the unit ends a word
UnitCount = int  # all its occurrences
WholeWordCount = int  # the occurrences in which it is a word by itself
UnitTally = tuple[UnitText, IsFinal, UnitCount, WholeWordCount]


class Counter(Protocol):
    """Counts words, for one thread at a time.

    A `position` says where something stands in the whole input. With it, counters that saw
    different blocks can agree on which word came first.
    """

    def add(self, block: bytes, position: int, /) -> int:
        """Count the words of a block, and return its number of line feeds."""

    def add_counts(self, words: bytes, counts: bytes, position: int, /) -> None:
        """Add a word list, whose words stand at `position`, `position + 1` and so on."""

    def add_characters(self, words: bytes, counts: bytes, /) -> None:
        """Add each character of a word list's running words as a word, at its code point."""

    def absorb(self, other: Self, /) -> None:
        """Take over all that another counter has counted. That one must not be used again."""

    def result(self) -> tuple[bytes, bytes]:
        """Return the word list, in order of first occurrence."""


class DocumentCounter(Protocol):
    """Counts the words that a tokeniser with ids finds in documents, for one thread at a time.

    A document's `number` says where it stands in the whole input. With it, counters that saw
    different documents can agree on which word came first. Text must hold no lone surrogate.
    """

    def add_lines(self, block: bytes, first_number: int, /) -> list[int]:
        """Count each line of a block. Return the indexes of those that are left to the caller."""

    def add_documents(self, documents: Sequence[str], first_number: int, /) -> list[int]:
        """Do the same for a list of documents."""

    def add_prepared(self, texts: Sequence[str], numbers: Sequence[int], skipped: int, /) -> None:
        """Count texts that only need to be cut, each with the number of its document.

        The first `skipped` words are not counted.
        """

    def characters_in(self, block: bytes, /) -> int:
        """Return the length of a block that is known to be valid, without decoding it."""

    def absorb(self, other: Self, /) -> None:
        """Take over all that another with the same rules has counted. It can't be used again."""

    def result(self) -> tuple[bytes, bytes]:
        """Return the word list, spelled or escaped, in order of first occurrence."""


class Learner(Protocol):
    """Holds words as symbols, and merges pairs of them.

    The best pair has the highest count; its `LearnRules` decide between pairs that tie.
    A `budget` bounds the positions that a call visits, and so its time. A call may therefore stop
    early, but always makes one step if there is one to make.
    """

    @property
    def tokens(self) -> int:
        """The number of symbols in the running text, after the merges so far."""

    def add(self, words: bytes, counts: bytes, /) -> None:
        """Add a word list. All words must be added before the first merge."""

    def learn(self, limit: int, min_frequency: int, budget: int, /) -> list[CountedPair]:
        """Merge the best pair up to `limit` times, while its count is `min_frequency` or more.

        Return the merges, each with the count that it had.
        """

    def best_count(self) -> int:
        """Return the count of the best pair. If that is under the floor, the result may be 0."""

    def replay(self, merges: Sequence[Pair], budget: int, /) -> list[int]:
        """Make the given merges in order, and return the count of each one that was made."""

    def undo(self, limit: int, budget: int, /) -> int:
        """Take back up to `limit` of the latest merges, and return how many were taken back."""

    def top(self, limit: int, containing: str, /) -> list[CountedPair]:
        """Return up to `limit` pairs whose text holds `containing`, best first.

        A pair's text is `leftright`, or `left right` if `containing` has a space.
        """

    def holders(self, left: str, right: str, /) -> list[int]:
        """Return the index of the word for each occurrence of the pair, in ascending order."""

    def symbols(self, word: int, /) -> list[str]:
        """Return the present symbols of the word with this index."""

    def alphabet(self) -> list[str]:
        """Return the symbols that the words had before any merge, in order of first occurrence."""


class Segmenter(Protocol):
    """Applies merges to text, for one thread at a time.

    `dropout` is the chance that a merge is skipped. Its random numbers come from `draw`, or from
    an unseeded generator if that is None.
    """

    @property
    def saw_tab(self) -> bool:
        """Whether any word so far had a tab in it."""

    @property
    def saw_separator(self) -> bool:
        """Whether any word so far already ended in the separator."""

    def sibling(self, cache_words: int, /) -> Self:
        """Return a segmenter for another thread, with the same merges and a cache of its own."""

    def partner(self) -> Self:
        """Return a segmenter for another thread, which shares this one's cache.

        Only the first of them to meet a word sees a tab or the separator in it.
        """

    def segment(self, text: str, dropout: float, draw: Draw | None, /) -> str:
        """Return the text with the separator and a space at each cut."""

    def segment_block(
        self, block: bytes, dropout: float, draw: Draw | None, /
    ) -> tuple[bytes, int]:
        """Return the segmented block, and its number of line feeds."""

    def tally(self, words: bytes, counts: bytes, /) -> list[UnitTally]:
        """Segment a word list and count its units, in order of first occurrence."""


class IdEncoder(Protocol):
    """Turns text into token ids. Any number of threads can use one at once.

    Text must hold no lone surrogate. BpeError is raised for text that the model can't encode.
    `dropout` is the chance that a merge is skipped, and `seed`, of 64 bits, decides which are.
    """

    def encode_words(self, words: Sequence[str], dropout: float, seed: int, /) -> list[int]:
        """Return the ids of these words, which the rules' `cuts` leave whole."""

    def encode_documents(
        self,
        documents: Iterable[Document],
        before: Sequence[int],
        after: Sequence[int],
        dropout: float,
        seed: int,
        /,
    ) -> tuple[bytes, bytes]:
        """Return all ids as native 32-bit integers, and each document's end as a 64-bit one.

        Each document stands between the ids `before` and `after`, and takes the next seed.
        """

    def encode_raw(
        self,
        documents: Iterable[str | bytes],
        before: Sequence[int],
        after: Sequence[int],
        dropout: float,
        seed: int,
        /,
    ) -> tuple[bytes, bytes] | None:
        """Do the same for raw documents, which may be UTF-8. None leaves them to the caller."""

    def encode_lines(
        self,
        block: bytes,
        before: Sequence[int],
        after: Sequence[int],
        dropout: float,
        seed: int,
        /,
    ) -> tuple[bytes, bytes] | None:
        """Do the same, with each line of the block, less its LF or CRLF, as a raw document."""

    def encode_one(self, document: str, /) -> list[int] | None:
        """Return the ids of one raw document, or None as `encode_raw` does."""


class Recounter(Protocol):
    """Counts tokens while a model loses them. Any number of threads can use one at once.

    Words are spelled as the model's tokens are, and escaped (`text_rules.py`). The schedule takes
    the place of the rules' `unused` tokens. Results are native 64-bit integers.
    """

    def recount(self, words: bytes, counts: bytes, schedule: "Schedule", /) -> bytes:
        """Return rows of a step, an id and the amount by which its count then changes, by step.

        The changes of step 0 are the first counts.
        """

    def parts(self, ids: Sequence[int], schedule: "Schedule", /) -> tuple[bytes, bytes]:
        """Return the parts of these tokens, one after another, and where each one's parts end.

        A token's parts are what its own letters come to at step 0, if it is not made itself.
        A single letter has none.
        """


class Kernels(Protocol):
    """A module that has all the kernels: `bpelab.kernels.python` or `bpelab.kernels._native`."""

    def Counter(self, columns: bool, /) -> Counter:
        """Make an empty counter. With `columns`, a tab separates words too."""

    def DocumentCounter(self, rules: "TextRules", /) -> DocumentCounter:
        """Make an empty counter for a tokeniser with ids."""

    def rank_words(self, words: bytes, counts: bytes, /) -> tuple[bytes, bytes]:
        """Sort a word list by falling count. Words that tie keep their order."""

    def restore_block(self, block: bytes, separator: str, /) -> tuple[bytes, int]:
        """Return the block with its segmentation undone, and its number of line feeds."""

    def scan_words(self, scanner: str, text: str, /) -> list[str]:
        """Return the matches of the well-known pattern that `scanner` names, such as `gpt2`.

        The native kernel raises UnicodeEncodeError for a lone surrogate.
        """

    def recover_merges(self, tokens: Sequence[str], /) -> tuple[list[Pair], int]:
        """Return the merges that make these tokens, which are in order of rank.

        With them comes the number of tokens that no merge can make, single characters aside.
        """

    def clean_ranks(self, data: bytes, longest_token: int, /) -> dict[str, int] | None:
        """Return each token's rank from a file of tiktoken ranks; None if it has any oddity."""

    def IdEncoder(self, rules: "IdRules", /) -> IdEncoder:
        """Make an encoder for a model with ids."""

    def Recounter(self, rules: "IdRules", /) -> Recounter:
        """Make a recounter for a model with ids."""

    def format_ids(self, ids: "array[int]", ends: "array[int]", /) -> bytes:
        """Return a line for each document of an `IdEncoder`'s result, with spaces between ids."""

    def pack_ids(self, ids: "array[int]", item_bytes: int, /) -> bytes:
        """Return the ids as little-endian numbers of 1, 2 or 4 bytes, which must hold them."""

    def count_line_feeds(self, block: bytes, /) -> int:
        """Return the number of line feeds."""

    def is_utf8(self, block: bytes, /) -> bool:
        """Return whether the block is valid UTF-8."""

    def Learner(
        self, end: str, floor: int, undoable: bool, rules: "LearnRules" = ..., /
    ) -> Learner:
        """Make a learner with no words.

        `end` is the marker that joins each word's last character, or "". Pairs with a count under
        `floor` need not be kept. Only an `undoable` learner can take merges back. The `rules` are
        subword-nmt's by default.
        """

    def Segmenter(
        self,
        merges: Sequence[Pair],
        end: str,
        separate: bool,
        separator: str,
        resplits: Resplits,
        layout: Layout,
        isolate: Isolate | None,
        cache_words: int,
    ) -> Segmenter:
        """Make a segmenter for merges that are in order of rank.

        The word-end marker `end` joins a word's last character, or with `separate` is a symbol by
        itself. The cuts of up to `cache_words` words are remembered.
        """
