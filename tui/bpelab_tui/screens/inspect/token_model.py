"""What Inspect asks about a tokeniser with ids. It runs on threads."""

from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache

from bpelab.analysis.token_search import TokenIndex
from bpelab.codes import Codes, Pair
from bpelab.encoding.ids.dropped_text import DropFinder
from bpelab.encoding.ids.explanation import ExplainedToken, Explainer
from bpelab.encoding.ids.token_trees import TokenTrees
from bpelab.errors import BpeError
from bpelab.kernels.python.ids import Symbol
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.token_text import TokenTexts
from bpelab.support.display import text_width
from bpelab.support.memo import Memo
from bpelab_tui.widgets.token_flow import Tile
from bpelab_tui.wording.tokens import shown_text

WORD_EDGE = "│"  # where the text was cut before merging
MERGE_EDGE = "┊"  # where merging stopped
_CACHED_TOKENS = 1 << 15


@dataclass(frozen=True)
class TriedText:
    """A text with its tokens, or with the reason why it has none."""

    text: str
    tokens: list[ExplainedToken]
    tiles: list[Tile]
    error: str = ""
    dropped: Counter[str] = field(default_factory=Counter)  # characters that no token stands for


class TextTrier:
    """Runs one pipeline on test texts."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.texts = TokenTexts(pipeline)
        self._explainer = Explainer(pipeline)
        self._drops = DropFinder(pipeline)
        self._tile = lru_cache(_CACHED_TOKENS)(self._make_tile)

    def _make_tile(self, number: int, spelling: str, edge: str) -> Tile:
        text = self.texts.text(spelling)
        shown = shown_text(text)
        label = str(number)
        return Tile(edge, shown, label, max(text_width(shown), len(label)), text.endswith("\n"))

    def run(self, text: str) -> TriedText:
        """Encode a text. A character that isn't Unicode becomes `?`."""
        text = text.encode(errors="replace").decode()
        try:
            tokens = self._explainer.explain(text)
        except BpeError as error:
            return TriedText(text, [], [], error.reason)
        tiles = [
            self._tile(
                token.id, token.spelling, MERGE_EDGE if token.boundary == "merges" else WORD_EDGE
            )
            for token in tokens
        ]
        return TriedText(text, tokens, tiles, dropped=self._drops.dropped(text, tokens))


@dataclass(frozen=True)
class TokenDetail:
    """One token: the merges that make it, and those that build on it."""

    id: int
    symbol: Symbol | None  # None if merging never makes it
    users: list[tuple[Pair, int]]  # each with the id of its result


class TokenTable:
    """A pipeline's tokens, with the merge behind each."""

    def __init__(self, pipeline: Pipeline, codes: Codes) -> None:
        self.index = TokenIndex(pipeline)
        self._codes = codes
        self._trees = Memo(lambda: TokenTrees(pipeline.model))
        self._symbol = lru_cache(_CACHED_TOKENS)(self._find_symbol)

    def _find_symbol(self, number: int) -> Symbol | None:
        return self._trees().of(self.index.spellings[number])

    def prepare(self) -> None:
        """Build what finds the tokens' merges."""
        self._trees()

    def last_merge(self, number: int) -> Pair | None:
        """The pair that makes a token; None if there is none, or until `prepare` has run."""
        symbol = self._symbol(number) if self._trees.known() else None
        return (symbol.parts[0].text, symbol.parts[1].text) if symbol and symbol.parts else None

    def detail(self, number: int, symbol: Symbol | None = None) -> TokenDetail:
        """Look one token up. `symbol` is how it came about in a text, if it is from one."""
        users = self.index.builds_on(number, self._codes)
        return TokenDetail(number, symbol or self._symbol(number), users)
