"""The frame that every dialog has."""

from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen

from bpelab_tui.widgets.spans import title, wrap
from bpelab_tui.widgets.text_block import TextBlock

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """A framed dialog. Esc answers None.

    `BUTTONS` holds the label and the action of each key that ends it, which can be clicked too.
    """

    CSS_PATH = "dialog.tcss"
    BINDINGS = [Binding("escape", "cancel", show=False)]
    BUTTONS: tuple[tuple[str, str], ...] = (("Esc close", "cancel"),)

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._heading = heading

    def body(self) -> ComposeResult:
        """Yield the widgets above the buttons."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        """Frame the body and the buttons."""
        buttons = TextBlock(grows=True)
        labels = [[(f" {label} ", "accent reverse")] for label, _ in self.BUTTONS]
        actions = {f" {label} ": action for label, action in self.BUTTONS}
        with VerticalScroll(id="frame", can_focus=False) as frame:
            frame.border_title = title(self._heading)
            yield from self.body()
            yield buttons
        buttons.show(lambda width: [[], *wrap(labels, width, "  ")], actions)

    def close(self, answer: T | None) -> None:
        """Close with an answer, unless the dialog is closed already or lies under another."""
        if self.is_active:
            self.dismiss(answer)

    def action_cancel(self) -> None:
        """Close without an answer."""
        self.close(None)
