"""Messages to the user, on rows of their own so that they cover nothing."""

from collections.abc import Sequence

from textual.notifications import Notification

from bpelab_tui.widgets.spans import Line, paragraph
from bpelab_tui.widgets.text_block import TextBlock

_ROLES = {"information": "good", "warning": "warn", "error": "bad"}
_MARKS = {"information": " • ", "warning": " ! ", "error": " ! "}
_MARGINS = 4  # the mark, and a cell at the right
_USUAL_SHARE = 6  # older messages show if all take no more than one row in this many
_FEWEST_ROWS = 3


def _lines_of(notice: Notification, width: int) -> list[Line]:
    role = _ROLES[notice.severity]
    first, *others = paragraph(notice.message, width - _MARGINS, role)
    mark = _MARKS[notice.severity]
    return [[(mark, f"{role} bold"), *first], *([(" " * len(mark), ""), *line] for line in others)]


def _without_middle(lines: list[Line], height: int) -> list[Line]:
    """Shorten a message that would fill the screen. Its end often holds the reason."""
    if len(lines) <= height:
        return lines
    head = height // 2
    return [*lines[:head], [("   …", "dim")], *lines[head + 1 - height :]]


class Notices(TextBlock):
    """The newest messages. It takes no room while there are none, and a click clears them."""

    def __init__(self) -> None:
        super().__init__(grows=True)
        self.display = False

    def show_notices(self, notices: Sequence[Notification]) -> None:
        """Show the last of these messages, and as many before it as there is room for."""

        def layout(width: int) -> list[Line]:
            height = self.app.size.height
            lines: list[Line] = []
            for notice in reversed(notices):
                more = _lines_of(notice, width)
                if lines and len(lines) + len(more) > max(_FEWEST_ROWS, height // _USUAL_SHARE):
                    break
                lines = more + lines
            return _without_middle(lines, max(_FEWEST_ROWS, height // 2))

        self.display = bool(notices)
        self.show(layout)

    def on_mouse_up(self) -> None:
        """Clear the messages."""
        self.app.clear_notifications()
