"""The box in which a word or a sentence is tried."""

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from bpelab_tui.widgets.inputs import Field, one_row
from bpelab_tui.widgets.rows import Rows


class WordBox(Vertical):
    """A field for a text, above a list that shows how it is segmented."""

    def __init__(self, selects: bool = False) -> None:
        super().__init__(id="test", classes="pane")
        self.border_title = "Test word"
        self.field = Field(placeholder="press w, and type a word or a sentence", id="test-text")
        self.rows = Rows(id="trace", classes="", selects=selects)
        self.rows.styles.height = "1fr"

    def compose(self) -> ComposeResult:
        """Set the field above the list."""
        yield self.field
        yield self.rows

    def show_text(self, text: str) -> None:
        """Put a text in the field, unless someone is typing there and so is ahead of it."""
        if not self.field.has_focus and self.field.value != one_row(text):
            with self.field.prevent(Input.Changed):
                self.field.value = one_row(text)
