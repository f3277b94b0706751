"""What the Learn screen asks of the engine and of the corpus."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from bpelab.codes import Codes
from bpelab.corpus.blocks import read_lines
from bpelab.corpus.restoring import restore
from bpelab.engine import MomentQuery
from bpelab.schemes.alphabet import Alphabet
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.languages import Corpus
from bpelab.workspace.places import LearnPlace

_WORDS_AROUND = 40  # rows that are fetched on either side of the words in view
_MOST_LINES = 100_000
_SEARCHED_LINES = 20_000
_PAGES_AHEAD = 10
_LINE_BYTES = 1500


class Viewport(NamedTuple):
    """The rows of the pairs and of the corpus that are in view."""

    selected_pair: int
    top_word: int
    word_rows: int


def query_for(
    place: LearnPlace, viewport: Viewport, selected_at: int | None, alphabet: Alphabet
) -> MomentQuery:
    """Say what the engine must list to fill the view. The pair was selected at `selected_at`."""
    return MomentQuery(
        selected_row=viewport.selected_pair,
        selected_at=selected_at,
        first_word=max(0, viewport.top_word - _WORDS_AROUND),
        word_count=viewport.word_rows + 2 * _WORDS_AROUND,
        pairs_containing=alphabet.sought(place.pairs_search),
        words_containing=alphabet.sought(place.corpus_search),
    )


def showing(alphabet: Alphabet, codes: Codes) -> Tokenizer:
    """Return a tokeniser that only draws, with symbols as this alphabet shows them."""
    tokenizer = Tokenizer.of(codes)
    return tokenizer._replace(scheme=tokenizer.scheme._replace(alphabet=alphabet))


class TextPager:
    """A corpus's first lines, read as far as someone has scrolled."""

    def __init__(self, corpus: Corpus, separator: str) -> None:
        self._separator = separator if corpus.was_segmented else None
        self._lines: list[str] = []
        self._source: Iterator[str] = iter(corpus.first_lines)
        if corpus.is_rereadable:
            self._source = read_lines(corpus.paths, corpus.encoding, _LINE_BYTES, corpus.text_field)

    def page(self, top: int, height: int, search: str) -> tuple[int, list[str]]:
        """Return how many lines hold `search` so far, and those of them that are in view."""
        wanted = _SEARCHED_LINES if search else top + _PAGES_AHEAD * height
        unread = min(wanted, _MOST_LINES) - len(self._lines)
        self._lines += islice(self._source, max(0, unread))
        found = [line for line in self._lines if search in line] if search else self._lines
        shown = found[top : top + height]
        if self._separator:
            shown = [restore(line, self._separator) for line in shown]
        return len(found), shown
