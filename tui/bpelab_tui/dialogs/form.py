"""A dialog of labelled one-row controls."""

import os
import time
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from typing_extensions import override

from bpelab.errors import BpeError
from bpelab.io.shell import short_path
from bpelab_tui.dialogs.dialog import Dialog
from bpelab_tui.widgets.inputs import Choice, Field
from bpelab_tui.widgets.path_field import PathField
from bpelab_tui.widgets.spans import paragraph
from bpelab_tui.widgets.text_block import TextBlock

T = TypeVar("T")
Control = Field | Choice[Any]

_LONGEST_HOLD_SECONDS = 2.0  # of keys, while an answer is being carried out


class Form(Dialog[T]):
    """A dialog with a labelled control in each row, and a note below them."""

    BINDINGS = [
        Binding("enter", "submit", show=False, priority=True),
        Binding("tab", "complete_or_move", show=False, priority=True),
        Binding("down", "move(1)", show=False, priority=True),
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
        self._note = TextBlock(id="note", grows=True)
        self._problem = ""  # with the last answer; it shows until something is changed
        self._hand_over: Callable[[T], None] | None = None
        self._handed_over_at: float | None = None

    def answer(self) -> T:
        """Return what is filled in. Raises BpeError if that won't do."""
        raise NotImplementedError

    def note(self) -> str:
        """Return the hint to show below the controls."""
        raise NotImplementedError

    def hidden_controls(self) -> Collection[Control]:
        """Return the controls whose rows mean nothing with what is chosen in the others."""
        return ()

    def under(self, control: Control) -> Widget | None:
        """Return a widget to set under a control's row, if any. Its style must give its height."""
        return None

    def body(self) -> ComposeResult:
        """Yield the rows, which scroll if they would push the note out of view, and the note."""
        hidden = self.hidden_controls()
        more_rows = 0
        with VerticalScroll(id="rows", can_focus=False) as rows:
            for _, label, control in self._rows:
                with Horizontal(classes="form-row") as row:
                    row.display = control not in hidden
                    yield label
                    yield control
                if (widget := self.under(control)) and widget.styles.height:
                    more_rows += int(widget.styles.height.value)
                    yield widget
        yield self._note
        self.stretch(rows, lambda: len(self._shown_controls()) + more_rows)

    def _shown_controls(self) -> list[Control]:
        hidden = self.hidden_controls()
        return [control for _, _, control in self._rows if control not in hidden]

    def on_click(self, event: events.Click) -> None:
        """Go to the row whose label was clicked."""
        for _, label, control in self._rows:
            if event.widget is label and control.focusable:
                self.set_focus(control)

    def _show_note(self) -> None:
        text, role = (self._problem, "bad") if self._problem else (self.note(), "dim")
        self._note.show(lambda width: [[], *paragraph(text, width, role)])

    def on_descendant_focus(self) -> None:
        """Mark the label of the row that has the focus."""
        for text, label, control in self._rows:
            if control is self.focused:
                label.show_line([(f"▸{text}", "accent bold")])
            else:
                label.show_line([(f" {text}", "dim")])
        self._show_rows()
        self._show_note()

    def _show_rows(self) -> None:
        hidden = self.hidden_controls()
        for row, (_, _, control) in zip(self.query(".form-row"), self._rows, strict=False):
            row.display = control not in hidden
        self.fit()

    def action_move(self, rows: int) -> None:
        """Go to a later or an earlier row.

        Textual's own order is by place on the screen, which a row that has just appeared lacks.
        """
        self._problem = ""
        self._show_rows()
        shown = [control for control in self._shown_controls() if control.focusable]
        now = next((place for place, each in enumerate(shown) if each is self.focused), -1)
        control = shown[(now + rows) % len(shown)]
        self.set_focus(control, scroll_visible=False)
        self.call_after_refresh(control.scroll_visible, animate=False)

    def action_complete_or_move(self) -> None:
        """Complete a path if there is something to add, and else go to the next row."""
        if not (isinstance(self.focused, PathField) and self.focused.complete()):
            self.action_move(1)

    @override
    def holds_back(self, key: str) -> bool:
        field = self.focused
        return isinstance(field, PathField) and key in field.COMPLETING_KEYS and field.is_listing

    def on_choice_changed(self) -> None:
        """Bring the rows and the note up to date."""
        self._problem = ""
        self._show_rows()
        self._show_note()

    def on_input_changed(self) -> None:
        """Bring the note up to date."""
        self.on_choice_changed()

    def keep_open(self, hand_over: Callable[[T], None]) -> None:
        """Give each answer to `hand_over` and stay open, until `close` or `take_back`."""
        self._hand_over = hand_over

    def _without_flags(self, problem: str) -> str:
        """Name this form's row where advice names the flag for it, as `try --encoding` does."""
        for label, _, _ in self._rows:
            problem = problem.replace(f"try --{label} ", f"set {label} to ")
        return problem

    def take_back(self, error: Exception | None = None) -> None:
        """Go on with the form as it was filled in, and show why its answer won't do."""
        self._handed_over_at = None
        if isinstance(error, BpeError) and error.file and os.path.isabs(error.file):
            error = BpeError(error.reason, short_path(error.file), error.line)
        self._problem = "" if error is None else self._without_flags(str(error))
        self._show_note()

    @property
    @override
    def is_acting(self) -> bool:
        since = self._handed_over_at
        return since is not None and time.monotonic() < since + _LONGEST_HOLD_SECONDS

    def action_submit(self) -> None:
        """Close with the answer or hand it over, or show what is wrong with it."""
        if self._handed_over_at is not None:
            return
        try:
            answer = self.answer()
        except BpeError as error:
            self.take_back(error)
            return
        if self._hand_over:
            self._handed_over_at = time.monotonic()
            self._hand_over(answer)
        else:
            self.close(answer)
