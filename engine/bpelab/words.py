"""A corpus reduced to its distinct words and their counts."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

from bpelab import kernels
from bpelab.errors import BpeError
from bpelab.kernels.rules import COUNT_BYTES, MAX_WORD_BYTES, SURELY_SHORT_CHARACTERS, pack, unpack
from bpelab.support.arguments import whole_number, wrong_type

MAX_COUNT = 2**63 - 1

_SLICE_BYTES = 1 << 20  # of words that are unpacked at a time
_SAMPLE_BYTES = 1 << 16  # of words by which a text is judged
_SENTENCE_CHARACTERS = 25  # a "word" this long is more likely a sentence


def _byte_length(word: str) -> int:
    return len(word.encode(errors="surrogatepass"))


def _check_size(counts: Iterable[tuple[str, int]]) -> None:
    """Refuse a text whose length passes 63 bits. No sum that a kernel takes is greater."""
    if sum(len(word) * count for word, count in counts) > MAX_COUNT:
        raise BpeError("the counts are too large: the text would pass 2^63 characters")


@dataclass(frozen=True, repr=False)
class WordCounts:
    """Distinct words in order of first occurrence. Iterating gives `(word, count)`.

    They are held packed, as the kernels take them: a million words are two objects.
    """

    _words: bytes = b""
    _counts: bytes = b""

    def __post_init__(self) -> None:
        if not (isinstance(self._words, bytes) and isinstance(self._counts, bytes)):
            raise TypeError("WordCounts are made by count_words or WordCounts.of")

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> "WordCounts":
        """Make word counts from a mapping, such as `{"low": 2, "lowest": 4}`."""
        if not hasattr(counts, "items"):
            raise wrong_type("the word counts", "a mapping of words to counts", counts)
        for word, count in counts.items():
            if not isinstance(word, str):
                raise wrong_type("a word", "a str", word)
            if not word or " " in word or "\n" in word:
                raise BpeError(f"{word!r} is not a word: it is empty or holds a space or line end")
            if type(count) is not int:
                return cls.of({w: whole_number(n, "a count") for w, n in counts.items()})
            if count < 0:
                raise BpeError(f"the count of {word!r} is negative")
            if len(word) > SURELY_SHORT_CHARACTERS and _byte_length(word) > MAX_WORD_BYTES:
                raise BpeError("a word is longer than 1 MiB")
        _check_size(counts.items())
        try:
            return cls(*pack(counts))
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise BpeError(f"a word is not valid text: it holds {character!r}") from error

    def __len__(self) -> int:
        return len(self._counts) // COUNT_BYTES

    def __iter__(self) -> Iterator[tuple[str, int]]:
        return unpack(self._words, self._counts)

    def __repr__(self) -> str:
        return f"<WordCounts: {len(self):,} words>"

    @cached_property
    def total(self) -> int:
        """The number of running words."""
        return sum(counts_of(self))

    @cached_property
    def _ranked(self) -> "WordCounts":
        return WordCounts(*kernels.active().rank_words(*packed(self)))


def packed(words: WordCounts) -> tuple[bytes, bytes]:
    """Return the words, each followed by LF, and their counts as native 64-bit integers."""
    return words._words, words._counts


def counts_of(words: WordCounts) -> memoryview:
    """Return the words' counts in order, without copying them."""
    return memoryview(words._counts).cast("q")


def ranked(words: WordCounts) -> WordCounts:
    """Return the words by falling count. Words that tie keep their order."""
    return words._ranked


def combine(parts: Iterable[WordCounts]) -> WordCounts:
    """Add up word counts, as if their texts came one after another."""
    parts = list(parts)
    if len(parts) == 1:
        return parts[0]
    if sum(part.total for part in parts) * MAX_WORD_BYTES > MAX_COUNT:  # else no need to look
        _check_size(chain.from_iterable(parts))
    counter = kernels.active().Counter(False)
    position = 0
    for part in parts:
        counter.add_counts(*packed(part), position)
        position += len(part)
    return WordCounts(*counter.result())


def concatenated(parts: Iterable[WordCounts]) -> WordCounts:
    """Put word lists one after another. A word that several have is then listed several times."""
    lists = [packed(part) for part in parts]
    return WordCounts(b"".join(words for words, _ in lists), b"".join(n for _, n in lists))


def multiplied(words: WordCounts, factor: int) -> WordCounts:
    """Return the word counts of the text repeated `factor` times."""
    if factor == 1:
        return words
    return WordCounts(words._words, array("q", (n * factor for n in counts_of(words))).tobytes())


def running_characters(words: WordCounts) -> int:
    """Return the length of all the running words together."""
    return sum(len(word) * count for part in slices(words, _SLICE_BYTES) for word, count in part)


def frequent(words: WordCounts, min_count: int) -> WordCounts:
    """Return the words that occur at least `min_count` times."""
    kept_words = []
    kept_counts = []
    for part in slices(words, _SLICE_BYTES):
        text, counts = pack({word: count for word, count in part if count >= min_count})
        kept_words.append(text)
        kept_counts.append(counts)
    return WordCounts(b"".join(kept_words), b"".join(kept_counts))


def slices(words: WordCounts, size: int) -> Iterator[WordCounts]:
    """Yield the words in order, in parts of about `size` bytes."""
    text, counts = packed(words)
    text_start = 0
    counts_start = 0
    while text_start < len(text):
        line_feed = text.find(b"\n", text_start + size)
        text_end = line_feed + 1 if line_feed >= 0 else len(text)
        counts_end = counts_start + COUNT_BYTES * text.count(b"\n", text_start, text_end)
        yield WordCounts(text[text_start:text_end], counts[counts_start:counts_end])
        text_start = text_end
        counts_start = counts_end


def containing(words: WordCounts, text: str) -> Iterator[tuple[int, str]]:
    """Yield the index and text of each word that holds `text`. A final LF matches a word's end."""
    haystack = words._words
    needle = text.encode(errors="replace")
    start = 0  # where the search goes on
    index = 0  # of the word that starts there
    while start < len(haystack) and (found := haystack.find(needle, start)) >= 0:
        index += haystack.count(b"\n", start, found)
        word_start = haystack.rfind(b"\n", 0, found) + 1
        word_end = haystack.index(b"\n", found)
        yield index, haystack[word_start:word_end].decode()
        start = word_end + 1
        index += 1


def ending_with(words: WordCounts, end: str) -> Iterator[int]:
    """Iterate over the indexes of the words that end with `end`."""
    # Each stretch is some whole words that don't match, and then the start of one that does.
    stretches = words._words.split(f"{end}\n".encode())[:-1]
    words_so_far = accumulate(stretch.count(b"\n") + 1 for stretch in stretches)
    return (number - 1 for number in words_so_far)


def looks_unspaced(words: WordCounts) -> bool:
    """Whether most of the text is in "words" as long as sentences."""
    sample = next(slices(words, _SAMPLE_BYTES), WordCounts())
    lengths = [(len(word), count) for word, count in sample]
    in_all_words = sum(length * count for length, count in lengths)
    in_long_words = sum(
        length * count for length, count in lengths if length >= _SENTENCE_CHARACTERS
    )
    return 2 * in_long_words > in_all_words
