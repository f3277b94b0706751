"""All that Inspect adds for a tokeniser with ids. It is loaded only when one is open."""

from collections.abc import Callable
from functools import partial

from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.support.display import plural
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.inspect import token_rows
from bpelab_tui.screens.inspect.links import Details, LinkedLine, unlinked
from bpelab_tui.screens.inspect.text_tester import TextTester
from bpelab_tui.screens.inspect.token_list import TokenList
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import paragraph
from bpelab_tui.widgets.token_box import TokenBox
from bpelab_tui.wording.audit import TOKEN_GROUPS
from bpelab_tui.wording.tokens import shown_token


class TokenPanes:
    """The list of tokens and the test box. It calls `changed` when either shows something new."""

    def __init__(
        self,
        screen: WorkbenchScreen,
        rows: Rows,
        box: TokenBox,
        pipeline: Pipeline,
        changed: Callable[[], None],
    ) -> None:
        self.pipeline = pipeline
        self.listing = TokenList(screen, rows, pipeline, changed)
        self.tester = TextTester(screen, box, pipeline, self._text_shown)
        self.is_drawn = False  # the test text's tokens have been shown
        self._box = box
        self._screen = screen
        self._changed = changed

    def _text_shown(self) -> None:
        if not self.is_drawn:
            self.is_drawn = True
            self._screen.call_after_refresh(self.listing.begin_work)
            self._screen.updater.request()
        self._changed()

    def update(self) -> None:
        """Bring both up to date soon."""
        self.listing.update()
        self.tester.update()

    def state(self) -> str:
        """The number of tokens, for the header."""
        table = self.listing.table
        return plural(len(table.index.ids), "token") if table else "listing"

    @property
    def found(self) -> tuple[object, ...]:
        """What `summary_rows` depends on, for `are_same`."""
        return self.listing.table, self.listing.facts, self.listing.failure

    def summary_rows(self, width: int) -> list[LinkedLine]:
        """Lay out what is known of all the tokens so far."""
        listing = self.listing
        if listing.failure:
            return unlinked(paragraph(listing.failure, width, "bad"))
        if listing.table is None:
            return []
        return token_rows.summary_rows(listing.table.index, listing.facts, width)

    def group_names(self) -> dict[str, str]:
        """The groups that the list can be narrowed to, by their words."""
        groups = self.listing.facts.groups
        words = {str(kind): text for kind, text in TOKEN_GROUPS.items()}
        return {words.get(name, name): name for name in groups.ids} if groups else {}

    def copied(self, of_text: bool) -> str:
        """The ids of the test text, or else the selected token as its file spells it."""
        if of_text:
            return " ".join(str(token.id) for token in self.tester.tried.tokens)
        selected = self.listing.selected
        return "" if selected is None else self.pipeline.spellings[selected]

    async def open(self, of_text: bool) -> Details:
        """Look up the test text's chosen token, or else the one that is selected in the list."""
        table = self.listing.table
        tried = self.tester.tried
        place = self._box.flow.index
        token = tried.tokens[place] if of_text and place < len(tried.tokens) else None
        number = token.id if token else self.listing.selected
        if table is None or number is None:
            return Details("Token")
        symbol = token.symbol if token else None
        detail = await self._screen.app.tasks.in_thread(partial(table.detail, number, symbol))
        index = table.index
        facts = self.listing.facts

        def layout(width: int) -> list[LinkedLine]:
            lines = token_rows.place_lines(tried, place, index.texts, width) if token else []
            return unlinked(lines) + token_rows.detail_rows(detail, index, facts, width)

        shown = shown_token(index.texts, index.spellings[number])
        return Details(f"Token {number} · {shown}", layout)
