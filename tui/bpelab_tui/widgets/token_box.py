"""The box in which a text is tried with a tokeniser that has ids."""

from collections.abc import Sequence

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical

from bpelab_tui.widgets.sizes import set_height
from bpelab_tui.widgets.spans import LinesForWidth, title
from bpelab_tui.widgets.text_block import TextBlock
from bpelab_tui.widgets.text_editor import TextEditor
from bpelab_tui.widgets.token_flow import Tile, TokenFlow

_BORDER_ROWS = 2
_FEWEST_TOKEN_LINES = 2
_SCREEN_ROWS_PER_EDITOR_ROW = 8
_ZOOMED_ROWS_PER_EDITOR_ROW = 3


class TokenBox(Vertical):
    """An editor, its text's tokens, and notes. It grows with them, up to its style's limit."""

    def __init__(self) -> None:
        super().__init__(id="token-test", classes="pane")
        self.editor = TextEditor("press w, and type or paste a text")
        self.flow = TokenFlow()
        self._notes = TextBlock(grows=True)
        self._labels = ("", "")

    def compose(self) -> ComposeResult:
        """Set the three parts one above the other."""
        yield self.editor
        yield self.flow
        yield self._notes

    def label(self, heading: str, footing: str = "") -> None:
        """Set the texts in the top and bottom borders."""
        if (heading, footing) != self._labels:
            self._labels = heading, footing
            self.border_title = title(heading)
            self.border_subtitle = title(footing)

    def show(self, tiles: Sequence[Tile], chosen: int, notes: LinesForWidth) -> None:
        """Show the tokens of the editor's text, and notes below them."""
        self.flow.show(tiles, chosen)
        self._notes.show(notes)
        self._fit_height()

    @on(TokenFlow.Reflowed)
    @on(TextEditor.Changed)
    def _fit_height(self) -> None:
        most_rows = max(1, self.app.size.height // _SCREEN_ROWS_PER_EDITOR_ROW)
        if self.screen.has_class("-single"):
            most_rows = max(1, self.size.height // _ZOOMED_ROWS_PER_EDITOR_ROW)
        editor_rows = min(self.editor.row_count, most_rows)
        token_lines = max(self.flow.line_count, _FEWEST_TOKEN_LINES)
        height = _BORDER_ROWS + editor_rows + token_lines + len(self._notes.lines)
        set_height(self.editor, editor_rows)
        set_height(self, height)
