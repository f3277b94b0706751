"""A list of keys and what they do, in which each key's rows are a button."""

from collections.abc import Callable, Sequence

from textual import events
from typing_extensions import override

from bpelab_tui.keys import Key
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line, paragraph

Entry = Key | tuple[str, str]  # a key, or a text and its role

_KEY_WIDTH = 10


def _lines_of(entry: Entry, width: int) -> list[Line]:
    if not isinstance(entry, Key):
        text, role = entry
        return paragraph(text, width, role)
    first, *others = paragraph(entry.title, width - _KEY_WIDTH)
    lines = [[(entry.shown.ljust(_KEY_WIDTH), "accent bold"), *first]]
    return lines + [[(" " * _KEY_WIDTH, ""), *line] for line in others]


class KeyList(Rows):
    """Keys, with any texts between them. `run` gets the action of a key that is chosen."""

    def __init__(self, run: Callable[[str], None], selects: bool) -> None:
        super().__init__(classes="", selects=selects)
        self._run = run
        self._actions: list[str] = []  # row by row; empty where a row runs nothing

    def show_keys(self, entries: Sequence[Entry], empty: str = "") -> None:
        """Show these entries, from the first."""

        def layout(width: int) -> list[Line]:
            rows = [(entry, line) for entry in entries for line in _lines_of(entry, width)]
            self._actions = [entry.action if isinstance(entry, Key) else "" for entry, _ in rows]
            return [line for _, line in rows]

        self.show_lines(layout, empty)
        self.select(0)

    def _run_row(self, row: int) -> None:
        if row < len(self._actions) and self._actions[row]:
            self._run(self._actions[row])

    @override
    def action_choose(self) -> None:
        if self.selects:
            self._run_row(self.index)

    @override
    def on_click(self, event: events.Click) -> None:
        """Run the key that was clicked. A click on the scroll bar is left to the base class."""
        at = event.get_content_offset(self)
        if at is not None and at.x < self.size.width - 1:
            event.prevent_default()
            self._run_row(self.top + at.y)
