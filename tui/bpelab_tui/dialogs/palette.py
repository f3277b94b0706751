"""The palette: a screen's actions, to search and to run."""

from collections.abc import Sequence

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from typing_extensions import override

from bpelab_tui.dialogs.dialog import Dialog
from bpelab_tui.dialogs.key_list import KeyList
from bpelab_tui.keys import Key
from bpelab_tui.widgets.inputs import Field
from bpelab_tui.widgets.text_block import TextBlock


def _has_letters_in_order(text: str, letters: str) -> bool:
    rest = iter(text)
    return all(letter in rest for letter in letters)


def matching(keys: Sequence[Key], search: str) -> list[Key]:
    """Find the keys whose titles hold every word searched for, or else its letters in order.

    A title that starts with the search comes first.
    """
    search = search.strip().lower()
    titles = {key: f"{key.title} {key.hint} {key.shown}".lower() for key in keys}
    found = [key for key in keys if all(word in titles[key] for word in search.split())]
    found = found or [key for key in keys if _has_letters_in_order(titles[key], search)]
    return sorted(found, key=lambda key: not titles[key].startswith(search))


class Palette(Dialog[str]):
    """Lists the actions that match what is typed, and answers with the chosen one."""

    BINDINGS = [
        Binding("enter", "run", show=False, priority=True),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "page(1)", show=False, priority=True),
        Binding("pageup", "page(-1)", show=False, priority=True),
    ]
    BUTTONS = (("Enter run", "run"), ("Esc close", "cancel"))
    AUTO_FOCUS = "Field"

    def __init__(self, keys: Sequence[Key]) -> None:
        super().__init__("Actions")
        self._keys = keys
        self._field = Field(placeholder="Search for an action")
        self._list = KeyList(self.close, selects=True)
        self._list.can_focus = False
        self._list.set_reactive(KeyList.has_focus, True)  # so that it marks the selected row

    @override
    def body(self) -> ComposeResult:
        yield self._field
        yield TextBlock()  # a gap, since the selected row has the field's colour
        yield self._list
        self._list.show_keys(self._keys)
        self.stretch(self._list, lambda: min(self._list.count, self.app.size.height // 2))

    def on_input_changed(self) -> None:
        """List the actions that match."""
        self._list.show_keys(matching(self._keys, self._field.value), "No action matches.")
        self.fit()

    def on_click(self, event: events.Click) -> None:
        """Close at a click outside the frame."""
        if event.widget is self:
            self.close(None)

    def action_move(self, rows: int) -> None:
        """Select a later or an earlier action."""
        self._list.action_move(rows)

    def action_page(self, pages: int) -> None:
        """Select an action some pages on or back."""
        self._list.action_page(pages)

    def action_run(self) -> None:
        """Answer with the selected action, if there is one."""
        self._list.action_choose()
