"""A dialog of labelled one-row controls."""

from collections.abc import Mapping
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from bpelab.errors import BpeError
from bpelab_tui.dialogs.dialog import Dialog
from bpelab_tui.widgets.inputs import Choice, Field
from bpelab_tui.widgets.spans import paragraph
from bpelab_tui.widgets.text_block import TextBlock

T = TypeVar("T")


class Form(Dialog[T]):
    """A dialog with a labelled control in each row, and a note below them."""

    BINDINGS = [
        Binding("enter", "submit", show=False, priority=True),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]
    BUTTONS = (("Enter ok", "submit"), ("Esc cancel", "cancel"))
    AUTO_FOCUS = "Field, Choice"

    def __init__(self, heading: str, controls: Mapping[str, "Field | Choice[Any]"]) -> None:
        super().__init__(heading)
        self._rows = [(label, TextBlock(), control) for label, control in controls.items()]
        self._note = TextBlock(grows=True)

    def answer(self) -> T:
        """Return what is filled in. Raises BpeError if that won't do."""
        raise NotImplementedError

    def note(self) -> str:
        """Return the hint to show below the controls."""
        raise NotImplementedError

    def body(self) -> ComposeResult:
        """Yield the rows and the note."""
        for _, label, control in self._rows:
            yield Horizontal(label, control, classes="form-row")
        yield self._note

    def _tell(self, text: str, role: str) -> None:
        self._note.show(lambda width: [[], *paragraph(text, width, role)])

    def on_descendant_focus(self) -> None:
        """Mark the label of the row that has the focus."""
        for text, label, control in self._rows:
            if control is self.focused:
                label.show_line([(f"▸{text}", "accent bold")])
            else:
                label.show_line([(f" {text}", "dim")])
        self.on_choice_changed()

    def on_choice_changed(self) -> None:
        """Bring the note up to date."""
        self._tell(self.note(), "dim")

    def on_input_changed(self) -> None:
        """Bring the note up to date."""
        self.on_choice_changed()

    def action_submit(self) -> None:
        """Close with the answer, or show what is wrong with it."""
        try:
            self.close(self.answer())
        except BpeError as error:
            self._tell(str(error), "bad")
