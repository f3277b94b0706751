"""The question of which field of a file holds the text."""

from collections.abc import Sequence

from textual.app import ComposeResult
from typing_extensions import override

from bpelab.formats.records import PLAIN, Field
from bpelab.support.display import text_width, visible
from bpelab_tui.dialogs.dialog import Dialog
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line, fit, paragraph
from bpelab_tui.widgets.text_block import TextBlock

_WIDEST_NAME = 28
_AS_PLAIN = Field(PLAIN, "no field: read the file as plain text")


class FieldChooser(Dialog[str]):
    """Lists fields, each with an example, and answers with the name of the chosen one."""

    BUTTONS = (("Enter read it", "choose"), ("Esc cancel", "cancel"))
    AUTO_FOCUS = "Rows"

    def __init__(self, problem: str, fields: Sequence[Field], may_be_plain: bool) -> None:
        super().__init__("Which field holds the text?")
        self._problem = problem
        self._fields = [*fields, _AS_PLAIN] if may_be_plain else list(fields)
        widths = (text_width(visible(field.name)) for field in self._fields)
        self._name_width = min(max(widths), _WIDEST_NAME)
        self._rows = Rows(classes="")

    @override
    def body(self) -> ComposeResult:
        text = TextBlock(grows=True)
        yield text
        yield self._rows
        text.show(lambda width: [*paragraph(self._problem, width), []])
        self.stretch(self._rows, lambda: len(self._fields))
        self._rows.show(len(self._fields), self._draw_row)

    def _draw_row(self, index: int, width: int) -> Line:
        name, example = self._fields[index]
        return [*fit([(visible(name), "bold")], self._name_width), (f"  {visible(example)}", "dim")]

    def on_rows_chosen(self) -> None:
        """Answer with the row that was chosen."""
        self.action_choose()

    def action_choose(self) -> None:
        """Answer with the selected field."""
        self.close(self._fields[self._rows.index].name)
