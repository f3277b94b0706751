"""The frame that every dialog has."""

from collections.abc import Callable
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget

from bpelab_tui.terminal.textual_private import ScreenBase
from bpelab_tui.widgets.notices import Notices
from bpelab_tui.widgets.spans import Line, paragraph, title, wrap
from bpelab_tui.widgets.text_block import TextBlock

T = TypeVar("T")

_BORDERS = 2
_HEADING_WIDTH = 70  # cells of the top border; a longer heading goes on below it
_SHARE_ABOVE = 6  # one row in this many is above the frame
_FEWEST_STRETCHED_ROWS = 3


class Dialog(ScreenBase[T | None], ModalScreen[T | None]):
    """A framed dialog. Esc answers None.

    `BUTTONS` holds the label and the action of each key that ends it, which can be clicked too.
    """

    CSS_PATH = "dialog.tcss"
    BINDINGS = [Binding("escape", "cancel", show=False)]
    BUTTONS: tuple[tuple[str, str], ...] = (("Esc close", "cancel"),)

    def __init__(self, heading: str) -> None:
        super().__init__()
        self._frame = VerticalScroll(id="frame", can_focus=False)
        first, *others = paragraph(heading, _HEADING_WIDTH)
        self._frame.border_title = title("".join(text for text, _ in first))
        self._heading_rest = " ".join("".join(text for text, _ in line) for line in others)
        self._notices = Notices()
        self._stretched: tuple[Widget, Callable[[], int]] | None = None

    def body(self) -> ComposeResult:
        """Yield the widgets above the buttons."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        """Frame the body and the buttons."""
        buttons = TextBlock(id="buttons", grows=True)
        with self._frame:
            if self._heading_rest:
                rest = TextBlock(grows=True)
                yield rest
                rest.show(lambda width: paragraph(self._heading_rest, width, "accent bold"))
            yield from self.body()
            yield buttons
        yield self._notices
        actions = {f" {label} ": action for label, action in self.BUTTONS}
        buttons.show(self._button_lines, actions)
        self.screen_layout_refresh_signal.subscribe(self, lambda _: self.fit(), immediate=True)

    def _button_lines(self, width: int) -> list[Line]:
        """Draw the buttons, with the first and usual one in the accent colour."""
        first, *others = (f" {label} " for label, _ in self.BUTTONS)
        buttons = [[(first, "accent reverse")], *([(text, "dim reverse")] for text in others)]
        return [[], *wrap(buttons, width, "  ")]

    def stretch(self, widget: Widget, wanted_rows: Callable[[], int]) -> None:
        """Name the widget that scrolls if the screen is too low for all of the dialog."""
        self._stretched = widget, wanted_rows
        widget.styles.height = max(1, wanted_rows())

    def fit(self) -> None:
        """Size the widget that scrolls, and place the frame.

        The top stays where it is for as long as there is room, so that rows don't move under the
        mouse when a note below them grows.
        """
        widget, wanted_rows = self._stretched or (None, None)
        others = [child for child in self._frame.displayed_children if child is not widget]
        room = self.size.height - _BORDERS - sum(child.outer_size.height for child in others)
        if self._notices.display:
            room -= len(self._notices.lines) + self._notices.styles.margin.height
        if widget is not None and wanted_rows is not None:
            rows = max(1, min(wanted_rows(), max(_FEWEST_STRETCHED_ROWS, room)))
            widget.styles.height = rows
            room -= rows
        top = max(0, min(self.size.height // _SHARE_ABOVE, room))
        self._frame.styles.offset = 0, self.size.height if self.has_class("-covered") else top

    def on_screen_suspend(self) -> None:
        """Move out of sight while another dialog is on top. Hiding would lose the focus."""
        self.set_class(self in self.app.screen_stack[:-1], "-covered")
        self.fit()

    def on_screen_resume(self) -> None:
        """Come back into sight."""
        self.remove_class("-covered")
        if self.size:
            self.fit()

    def close(self, answer: T | None) -> None:
        """Close with an answer, unless the dialog is closed already or lies under another."""
        if self.is_active:
            self.dismiss(answer)

    def action_cancel(self) -> None:
        """Close without an answer."""
        self.close(None)
