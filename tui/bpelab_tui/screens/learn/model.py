"""What the Learn screen asks of the engine and of the corpus."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from bpelab.codes import Pair
from bpelab.corpus.blocks import read_lines
from bpelab.corpus.restoring import restore
from bpelab.engine import Engine, Snapshot, look
from bpelab.kernels import CountedPair
from bpelab.training.stepper import Stepper, WordsPage
from bpelab.workspace.languages import Corpus
from bpelab.workspace.places import LearnPlace

_PAIRS_AHEAD = 200  # rows that are fetched beyond the selected pair
_WORDS_AROUND = 40  # and on either side of the words in view
_MOST_LINES = 100_000
_SEARCHED_LINES = 20_000
_PAGES_AHEAD = 10
_LINE_BYTES = 1500


@dataclass(frozen=True)
class Viewport:
    """The rows of the pairs and of the corpus that are in view."""

    selected_pair: int
    top_word: int
    word_rows: int


@dataclass(frozen=True)
class Moment:
    """The engine's state, with its pairs and words at that same moment."""

    now: Snapshot
    pairs: list[CountedPair]
    selected: CountedPair | None
    words: WordsPage
    first_word: int  # the row at which `words` begins

    @property
    def marked(self) -> Pair | None:
        """The pair that stands out in the corpus."""
        return self.selected[:2] if self.selected else None


async def moment_of(
    engine: Engine, place: LearnPlace, viewport: Viewport, selected_at: int | None
) -> Moment:
    """Ask the engine. The selection holds if it is still at the cursor `selected_at`."""
    first_word = max(0, viewport.top_word - _WORDS_AROUND)

    def ask(stepper: Stepper) -> tuple[list[CountedPair], CountedPair | None, WordsPage]:
        index = viewport.selected_pair if stepper.cursor == selected_at else 0
        pairs = stepper.top((index // _PAIRS_AHEAD + 2) * _PAIRS_AHEAD, place.pairs_search)
        selected = pairs[min(index, len(pairs) - 1)] if pairs else None
        count = viewport.word_rows + 2 * _WORDS_AROUND
        words = stepper.page(first_word, count, selected and selected[:2], place.corpus_search)
        return pairs, selected, words

    now, (pairs, selected, words) = await look(engine, ask)
    return Moment(now, pairs, selected, words, first_word)


class TextPager:
    """A corpus's first lines, read as far as someone has scrolled."""

    def __init__(self, corpus: Corpus, separator: str) -> None:
        self._separator = separator if corpus.was_segmented else None
        self._lines: list[str] = []
        self._source: Iterator[str] = iter(corpus.first_lines)
        if corpus.is_rereadable:
            self._source = read_lines(corpus.paths, corpus.encoding, _LINE_BYTES)

    def page(self, top: int, height: int, search: str) -> tuple[int, list[str]]:
        """How many lines hold `search` so far, and those of them that are in view."""
        wanted = _SEARCHED_LINES if search else top + _PAGES_AHEAD * height
        self._lines += islice(self._source, max(0, min(wanted, _MOST_LINES) - len(self._lines)))
        found = [line for line in self._lines if search in line] if search else self._lines
        shown = found[top : top + height]
        if self._separator:
            shown = [restore(line, self._separator) for line in shown]
        return len(found), shown
