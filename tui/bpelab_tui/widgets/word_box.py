"""The box in which a word or a sentence is tried."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Size
from textual.reactive import Reactive
from textual.widgets import Input

from bpelab_tui.widgets.inputs import Field, one_row
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line, title


class StepRow(NamedTuple):
    """A row of the box, and the rank of the merge that it is about."""

    line: Line
    rank: int | None


class Steps(NamedTuple):
    """The rows of the box."""

    rows: Sequence[StepRow]
    result_row: int


StepsForWidth = Callable[[int], Steps]

NO_STEPS = Steps((), 0)


class _TestField(Field):
    """A field that doesn't have the whole screen laid out again at each key."""

    virtual_size = Reactive(Size(0, 0), layout=False)


class WordBox(Vertical):
    """A field for a text, above a list that shows how it is segmented."""

    def __init__(self, selects: bool = False) -> None:
        super().__init__(id="test", classes="pane")
        self._labels = ("", "")
        self.label("Test word")
        self.field: Field = _TestField(
            placeholder="press w, and type a word or a sentence", id="test-text"
        )
        self.rows = Rows(id="trace", classes="", selects=selects)
        self.rows.styles.height = "1fr"
        self._steps = NO_STEPS
        self._page = 0  # the rows that were in view when the steps came

    def compose(self) -> ComposeResult:
        """Set the field above the list."""
        yield self.field
        yield self.rows

    def label(self, heading: str, footing: str = "") -> None:
        """Set the texts in the top and bottom borders."""
        if (heading, footing) != self._labels:
            self._labels = heading, footing
            self.border_title = title(heading)
            self.border_subtitle = title(footing)

    def show_text(self, text: str) -> None:
        """Put a text in the field, unless someone is typing there and so is ahead of it."""
        if not self.field.has_focus and self.field.value != one_row(text):
            with self.field.prevent(Input.Changed):
                self.field.value = one_row(text)

    @property
    def selected_rank(self) -> int | None:
        """The rank of the merge in the selected row of `show_steps`."""
        rows = self._steps.rows
        return rows[self.rows.index].rank if self.rows.index < len(rows) else None

    def show_steps(self, layout: StepsForWidth, empty: str = "") -> None:
        """Show a text's merges. When they change, the result comes into view."""

        def lines(width: int) -> list[Line]:
            steps = layout(width)
            if (steps, self.rows.page) != (self._steps, self._page):
                self._steps = steps
                self._page = self.rows.page
                self.rows.top = 0
                self.rows.index = steps.result_row
                if not self.rows.selects:
                    self.rows.index -= self._page - 1  # which is the first row in view
            return [row.line for row in steps.rows]

        self.rows.show_lines(lines, empty)
