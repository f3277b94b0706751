"""The paths that a field offers, as a list to click on."""

import os

from textual import events
from typing_extensions import override

from bpelab.support.display import text_width, visible
from bpelab_tui.widgets.path_field import PathField
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line, apart

_RECENT = "  recent"
_LONGEST_SHOWN = 200  # characters; more can't fit, and need not be measured


def _end_of(path: str, width: int) -> str:
    """Cut a path's start until it fits in `width` cells."""
    shown = visible(path[-_LONGEST_SHOWN:])
    while len(shown) > 1 and text_width(shown) > width:
        shown = f"…{shown[2:]}"
    return shown


class PathList(Rows, can_focus=False):
    """Lists a field's paths. A click picks a file or enters a folder; a double click submits."""

    def __init__(self, field: PathField) -> None:
        super().__init__(id="paths", classes="", selects=False)
        self._field = field
        self._has_picked_file = False  # with the last click

    def update(self) -> None:
        """Show what the field offers now."""
        field = self._field
        paths, _, remark = field.offered
        recent_count = field.recent_count
        picked = field.picked

        def row(index: int, width: int) -> Line:
            if index == len(paths):
                return [(remark, "dim")]
            path = paths[index]
            role = "second" if path.endswith("/") else ""
            if index == picked:
                role = "accent reverse"
            if index < recent_count:
                name = _end_of(path, width - len(_RECENT))
                return apart([(name, role)], [(_RECENT, "dim")], width)
            folder = os.path.dirname(path.rstrip("/"))
            return [(_end_of(path.removeprefix(folder).lstrip("/"), width), role)]

        self.show(len(paths) + bool(remark and not recent_count), row)
        self.select(max(0, (picked or 0) - self.page // 2) if self._is_hidden(picked) else self.top)

    def _is_hidden(self, index: int | None) -> bool:
        return index is None or not self.top <= index < self.top + self.page

    @override
    def on_click(self, event: events.Click) -> None:
        """Pick the path that was clicked. A click on the scroll bar is left to the base class."""
        if event.x >= self.size.width - 1:
            return
        event.prevent_default()
        index = self.top + event.y
        if event.chain > 1:
            if self._has_picked_file:
                self.post_message(self.Chosen(self))
        elif index < len(self._field.offered.paths):
            self.screen.set_focus(self._field)
            self._field.pick(index, enters_folder=True)
            self._has_picked_file = self._field.picked is not None
