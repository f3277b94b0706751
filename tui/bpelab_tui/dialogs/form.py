"""A dialog of labelled one-row controls."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll

from bpelab.errors import BpeError
from bpelab_tui.dialogs.dialog import Dialog
from bpelab_tui.widgets.inputs import Choice, Field
from bpelab_tui.widgets.spans import paragraph
from bpelab_tui.widgets.text_block import TextBlock

T = TypeVar("T")
Control = Field | Choice[Any]


class Form(Dialog[T]):
    """A dialog with a labelled control in each row, and a note below them."""

    BINDINGS = [
        Binding("enter", "submit", show=False, priority=True),
        Binding("down,tab", "move(1)", show=False, priority=True),
        Binding("up,shift+tab", "move(-1)", show=False, priority=True),
    ]
    BUTTONS = (("Enter ok", "submit"), ("Esc cancel", "cancel"))
    AUTO_FOCUS = "Field, Choice"

    def __init__(
        self, heading: str, controls: Mapping[str, Control], *more: tuple[str, Control]
    ) -> None:
        super().__init__(heading)
        labelled = [*controls.items(), *more]  # of which several may have the same label
        self._rows = [(label, TextBlock(), control) for label, control in labelled]
        self._note = TextBlock(grows=True)

    def answer(self) -> T:
        """Return what is filled in. Raises BpeError if that won't do."""
        raise NotImplementedError

    def note(self) -> str:
        """Return the hint to show below the controls."""
        raise NotImplementedError

    def hidden_controls(self) -> Collection[Control]:
        """Return the controls whose rows mean nothing with what is chosen in the others."""
        return ()

    def body(self) -> ComposeResult:
        """Yield the rows, which scroll if they would push the note out of view, and the note."""
        hidden = self.hidden_controls()
        with VerticalScroll(id="rows", can_focus=False) as rows:
            for _, label, control in self._rows:
                with Horizontal(classes="form-row") as row:
                    row.display = control not in hidden
                    yield label
                    yield control
        yield self._note
        self.stretch(rows, lambda: len(self._shown_controls()))

    def _shown_controls(self) -> list[Control]:
        hidden = self.hidden_controls()
        return [control for _, _, control in self._rows if control not in hidden]

    def on_click(self, event: events.Click) -> None:
        """Go to the row whose label was clicked."""
        for _, label, control in self._rows:
            if event.widget is label and control.focusable:
                self.set_focus(control)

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

    def _show_rows(self) -> None:
        hidden = self.hidden_controls()
        for row, (_, _, control) in zip(self.query(".form-row"), self._rows, strict=False):
            row.display = control not in hidden
        self.fit()

    def action_move(self, rows: int) -> None:
        """Go to a later or an earlier row.

        Textual's own order is by place on the screen, which a row that has just appeared lacks.
        """
        self._show_rows()
        shown = [control for control in self._shown_controls() if control.focusable]
        now = next((place for place, each in enumerate(shown) if each is self.focused), -1)
        control = shown[(now + rows) % len(shown)]
        self.set_focus(control, scroll_visible=False)
        self.call_after_refresh(control.scroll_visible, animate=False)

    def on_choice_changed(self) -> None:
        """Bring the rows and the note up to date."""
        self._show_rows()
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
