"""A corpus reduced to its distinct words and their counts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain

from bpelab import kernels
from bpelab.errors import BpeError
from bpelab.kernels.rules import MAX_WORD_BYTES, pack, unpack
from bpelab.support.arguments import whole_number, wrong_type

MAX_COUNT = 2**63 - 1


def _byte_length(word: str) -> int:
    return len(word.encode(errors="surrogatepass"))


def _check_size(counts: Iterable[tuple[str, int]]) -> None:
    """Every sum that a kernel takes is at most the text's length, so that must fit in 63 bits."""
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
        """From a mapping, such as `{"low": 2, "lowest": 4}`."""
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
            if len(word) > MAX_WORD_BYTES // 4 and _byte_length(word) > MAX_WORD_BYTES:
                raise BpeError("a word is longer than 1 MiB")
        _check_size(counts.items())
        try:
            return cls(*pack(counts))
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise BpeError(f"a word is not valid text: it holds {character!r}") from error

    def __len__(self) -> int:
        return len(self._counts) // 8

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
    """The words, each followed by LF, and their counts as native 64-bit integers."""
    return words._words, words._counts


def counts_of(words: WordCounts) -> memoryview:
    return memoryview(words._counts).cast("q")


def ranked(words: WordCounts) -> WordCounts:
    """By falling count; ties keep their order."""
    return words._ranked


def combine(parts: Iterable[WordCounts]) -> WordCounts:
    """The counts of the parts' texts, one after another."""
    parts = list(parts)
    if len(parts) == 1:
        return parts[0]
    if sum(part.total for part in parts) * MAX_WORD_BYTES > MAX_COUNT:  # else no need to look
        _check_size(chain.from_iterable(parts))
    counter, position = kernels.active().Counter(False), 0
    for part in parts:
        counter.add_counts(*packed(part), position)
        position += len(part)
    return WordCounts(*counter.result())


def frequent(words: WordCounts, min_count: int) -> WordCounts:
    kept = [pack({w: n for w, n in part if n >= min_count}) for part in slices(words, 1 << 20)]
    return WordCounts(b"".join(text for text, _ in kept), b"".join(counts for _, counts in kept))


def slices(words: WordCounts, size: int) -> Iterator[WordCounts]:
    """The words in parts of about `size` bytes."""
    text, counts = packed(words)
    start = first = 0
    while start < len(text):
        end = text.find(b"\n", start + size) + 1 or len(text)
        last = first + text.count(b"\n", start, end)
        yield WordCounts(text[start:end], counts[8 * first : 8 * last])
        start, first = end, last


def containing(words: WordCounts, text: str) -> Iterator[tuple[int, str]]:
    """The place and text of each word that holds `text`; a final LF asks for a word's end."""
    haystack, needle = words._words, text.encode(errors="replace")
    index = start = 0
    while start < len(haystack) and (found := haystack.find(needle, start)) >= 0:
        index += haystack.count(b"\n", start, found)
        start = haystack.index(b"\n", found) + 1
        yield index, haystack[haystack.rfind(b"\n", 0, found) + 1 : start - 1].decode()
        index += 1


def ending_with(words: WordCounts, end: str) -> Iterator[int]:
    """The places of the words that end with `end`."""
    parts = words._words.split(f"{end}\n".encode())[:-1]
    return (after - 1 for after in accumulate(part.count(b"\n") + 1 for part in parts))


def looks_unspaced(words: WordCounts) -> bool:
    """Whether most of the text is in "words" as long as sentences."""
    head = next(slices(words, 1 << 16), WordCounts())
    sizes = [(len(word), count) for word, count in head]
    long = sum(size * count for size, count in sizes if size >= 25)
    return 2 * long > sum(size * count for size, count in sizes)
