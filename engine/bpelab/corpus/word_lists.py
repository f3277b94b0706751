"""Reading a list of word counts as a tokeniser with ids would read the text that it came from.

The text is gone, so each word is taken as it stands in mid-sentence. It is read beside a
*neighbour*, as in `a word`, whose own words are then taken off again.
"""

from collections import Counter, defaultdict
from collections.abc import Callable

from bpelab.corpus.text_counts import TextCounts, count_documents
from bpelab.errors import BpeError
from bpelab.schemes.pipeline.word_reading import WordReading
from bpelab.words import MAX_COUNT, WordCounts

_NEIGHBOUR = "a"
_FRAMES = (f"{_NEIGHBOUR} {{}}", f"{{}} {_NEIGHBOUR}")  # the second is for spaces that end words
_GROUP_WORDS = 20_000  # that are read between two chances to cancel


class _Tally:
    """Adds up the words and added tokens that a reading finds in listed words."""

    def __init__(self, reading: WordReading) -> None:
        self.words: Counter[str] = Counter()
        self.added: Counter[int] = Counter()
        self._reading = reading
        self._neighbour = count_documents([_NEIGHBOUR], reading)
        # If neither frame leaves the neighbour whole, the reading doesn't cut at spaces.
        self._frame = next((frame for frame in _FRAMES if self._framed(frame, ["b"])), None)

    def _framed(self, frame: str, words: list[str]) -> tuple[Counter[str], Counter[int]] | None:
        """What the words give in a frame, less the neighbour; None if they change the neighbour."""
        counts = count_documents(map(frame.format, words), self._reading)
        found = Counter(dict(counts.words))
        found.subtract({word: count * len(words) for word, count in self._neighbour.words})
        added = counts.added
        added.subtract({key: count * len(words) for key, count in self._neighbour.added.items()})
        if min([*found.values(), *added.values()], default=0) < 0:
            return None
        return +found, +added

    def add(self, words: list[str], times: int) -> None:
        """Add words that each occur so many times. One that fits no frame is read by itself."""
        read = self._framed(self._frame, words) if self._frame else None
        if read is None and self._frame and len(words) > 1:
            self.add(words[: len(words) // 2], times)
            self.add(words[len(words) // 2 :], times)
            return
        if read is None:
            alone = count_documents(words, self._reading)
            read = Counter(dict(alone.words)), alone.added
        found, added = read
        self.words.update({word: count * times for word, count in found.items()})
        self.added.update({number: count * times for number, count in added.items()})


def count_word_list(
    words: WordCounts, reading: WordReading, check: Callable[[], None] = lambda: None
) -> TextCounts:
    """Count listed words under a reading. `check` is called often, and may raise Cancelled.

    The size is that of the words with a space each, and there are no documents.
    """
    by_count: defaultdict[int, list[str]] = defaultdict(list)
    for word, count in words:
        if count:
            by_count[count].append(word)
    tally = _Tally(reading)
    size = characters = 0
    for count, group in by_count.items():
        for start in range(0, len(group), _GROUP_WORDS):
            check()
            tally.add(group[start : start + _GROUP_WORDS], count)
        text = " ".join(group) + " "
        size += count * len(text.encode())
        characters += count * len(text)
    if size > MAX_COUNT:
        raise BpeError("the counts are too large: the text would pass 2^63 bytes")
    return TextCounts(WordCounts.of(tally.words), tally.added, 0, size, characters)
