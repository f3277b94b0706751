"""What the lower panes show of the chosen cell. Each is worked out on a thread."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from bpelab.analysis.compare.costly_words import CostlyWord, WordCosts
from bpelab.analysis.compare.cutters import Cutter, Token
from bpelab.analysis.compare.shared_tokens import SharedTokens
from bpelab.errors import BpeError
from bpelab.io.inputs import PLAIN
from bpelab.support.memo import are_same
from bpelab.workbench.compared_texts import Row
from bpelab.workbench.export import NamedProgress
from bpelab_tui.screens.compare.model import Table
from bpelab_tui.wording.lined_up import LONGEST_TEXT, LinedUp

MOST_WORDS = 200


class Choice(NamedTuple):
    """A cell of a table that has columns. `row` is None if it has no corpus."""

    table: Table
    column: int
    row: Row | None

    @property
    def rivals_key(self) -> tuple[object, ...]:
        """What `rivals` depends on, for `are_same`."""
        columns = self.table.columns
        language = self.row.language if self.row else 0
        is_by_language = any(column.has_own_filters for column in columns)
        names = [column.name for column in columns]
        return *self.table.counters, *names, language if is_by_language else 0

    def rivals(self, progress: NamedProgress) -> dict[str, Cutter]:
        """The cutter of each column that can be run, for the row's language."""
        found = {}
        for column, counter in zip(self.table.columns, self.table.counters, strict=True):
            with suppress(BpeError):  # its cells say why
                found[column.name] = counter.cutter(self.row.language if self.row else 0, progress)
        return found

    def place_among(self, rivals: dict[str, Cutter]) -> int:
        """The chosen column's place among the `rivals`."""
        name = self.table.columns[self.column].name
        if name not in rivals:
            raise BpeError(f"{name} can't be run; d says why")
        return list(rivals).index(name)


class Cuts(NamedTuple):
    """One text, as each tokeniser cuts it."""

    source: str  # where the text is from, in a few words
    line: int  # its number in the corpus; 0 for the test text
    lengths: dict[str, int]  # in tokens, by the tokeniser's name
    lined_up: LinedUp
    lossy: Sequence[str] = ()  # the tokenisers that drop or don't know some of it


def cuts_of(choice: Choice, line: int, test_text: str, progress: NamedProgress) -> Cuts:
    """Cut a line of the chosen corpus; or the test text, if `line` is 0 or it has no lines."""
    number = 0
    if line and choice.row and choice.row.corpus.words:
        watched = choice.row.text().watched_by(lambda done: progress("", done, None))
        number, text = watched.document(line)
        unit = "line" if choice.row.corpus.text_field in (None, PLAIN) else "record"
        source = f"{unit.title()} {number:,} of {choice.row.name}"
    if not number:
        source = "Test text"
        text = test_text.encode(errors="replace").decode()
    if len(text) > LONGEST_TEXT:
        text = text[:LONGEST_TEXT]
        source += f", its first {LONGEST_TEXT:,} characters"
    rivals = choice.rivals(progress)
    cuts = {name: cutter.cut(text) for name, cutter in rivals.items()}
    lossy = [name for name, cutter in rivals.items() if cutter.loses_text(text)]
    lengths = {name: len(tokens) for name, tokens in cuts.items()}
    return Cuts(source, number, lengths, LinedUp(text, list(cuts.values())), lossy)


class CutWord(NamedTuple):
    """A costly word, with its tokens and those of the rival that does best."""

    cost: CostlyWord
    tokens: Sequence[Token]
    rival: str  # empty if there is none
    rival_tokens: Sequence[Token]


class Words(NamedTuple):
    """The words of a corpus that cost one of several tokenisers most."""

    names: Sequence[str]
    chosen: int
    corpus: str
    words: Sequence[CutWord]


class Overlap(NamedTuple):
    """The tokens that several tokenisers share, and a list of one's own or of the common ones."""

    names: Sequence[str]
    chosen: int
    shared: SharedTokens
    listed: Sequence[str]


class Lists:
    """Finds the costly words and the shared tokens, and keeps what a next search can use."""

    def __init__(self) -> None:
        self._costs: tuple[tuple[object, ...], WordCosts] | None = None
        self._shared: tuple[tuple[object, ...], SharedTokens] | None = None

    def words(self, choice: Choice, search: str, progress: NamedProgress) -> Words:
        """List the chosen cell's costliest words that hold `search`."""
        if choice.row is None or choice.row.corpus.words is None:
            raise BpeError("costly words need a corpus")
        rivals = choice.rivals(progress)
        chosen = choice.place_among(rivals)
        names, cutters = list(rivals), list(rivals.values())
        key = choice.row.corpus.words, *cutters
        kept = self._costs
        if kept is None or not are_same(kept[0], key):
            costs = WordCosts(choice.row.corpus.words, cutters, lambda _: progress("", 0, None))
            kept = self._costs = key, costs
        others = [place for place in range(len(cutters)) if place != chosen]

        def cut(cost: CostlyWord) -> CutWord:
            tokens = cutters[chosen].cut_word(cost.word)
            if not others:
                return CutWord(cost, tokens, "", [])
            best = min(others, key=lambda place: (cost.are_lossy[place], cost.lengths[place]))
            return CutWord(cost, tokens, names[best], cutters[best].cut_word(cost.word))

        costliest = kept[1].costliest(chosen, MOST_WORDS, search)
        return Words(names, chosen, choice.row.name, list(map(cut, costliest)))

    def overlap(
        self, choice: Choice, lists_common: bool, search: str, progress: NamedProgress
    ) -> Overlap:
        """Count the shared tokens, and list those that hold `search`."""
        rivals = choice.rivals(progress)
        chosen = choice.place_among(rivals)
        if len(rivals) < 2:
            raise BpeError("shared tokens need two tokenisers; a adds one, and p pins the setting")
        key = tuple(rivals.values())
        kept = self._shared
        if kept is None or not are_same(kept[0], key):
            kept = self._shared = key, SharedTokens(key)
        shared = kept[1]
        tokens = shared.common(chosen) if lists_common else shared.own[chosen]
        texts = (token.decode(errors="surrogateescape") for token in tokens)
        return Overlap(list(rivals), chosen, shared, [text for text in texts if search in text])
