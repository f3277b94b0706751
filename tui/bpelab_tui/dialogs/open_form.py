"""The form for opening something."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from textual.widget import Widget
from typing_extensions import override

from bpelab.errors import BpeError
from bpelab.io.shell import short_path
from bpelab.workbench.roles import Role
from bpelab.workbench.samples import SAMPLES
from bpelab_tui.dialogs.form import Control, Form
from bpelab_tui.widgets.inputs import Choice, Field
from bpelab_tui.widgets.path_field import PathField
from bpelab_tui.widgets.path_list import PathList

_FEWEST_LISTED = 4  # rows of paths
_SHARE_LISTED = 4  # one of the terminal's rows in this many


def _as_typed(path: str) -> str:
    """Spell an absolute path briefly: from the working folder, or else from `~`."""
    shown = short_path(path)
    home = os.path.join(os.path.expanduser("~"), "")
    if shown.startswith("~"):
        shown = f"./{shown}"
    elif shown.startswith(home):
        shown = f"~/{shown.removeprefix(home)}"
    return os.path.join(shown, "") if os.path.isdir(path) else shown


@dataclass(frozen=True)
class Opened:
    """What to open, and whether to add it to what is open."""

    item: tuple[Role, str]
    encoding: str | None
    adds: bool
    field: str | None = None


class OpenForm(Form[Opened]):
    """Asks for a file, a sample or some words."""

    def __init__(self, adds: bool, recent: Callable[[], list[str]]) -> None:
        """`recent` gives the absolute paths of the files that were opened lately."""
        roles: dict[str, Role] = {
            "whatever it holds": "auto",
            "running text": "corpus",
            "word counts": "counts",
            "codes": "codes",
            "a vocabulary": "vocabulary",
            "held-out text": "held-out",
        }
        self._path = PathField(
            placeholder="a file, a folder or a glob",
            is_output=False,
            recent=lambda: [_as_typed(path) for path in recent()],
        )
        self._list = PathList(self._path)
        self._role = Choice(roles)
        self._encoding = Field(placeholder="UTF-8")
        self._field = Field(placeholder="of a file of records; by default the obvious one")
        self._field.can_focus = False
        self._sample = Choice({"none": "", **{name: name for name in SAMPLES}})
        self._words = Field(placeholder="low low lower newest")
        self._adds = Choice({"replace what is open": False, "add to what is open": True}, adds)
        controls: dict[str, Field | Choice[Any]] = {
            "file": self._path,
            "read it as": self._role,
            "encoding": self._encoding,
            "field": self._field,
            "or a sample": self._sample,
            "or type words": self._words,
            "and": self._adds,
        }
        super().__init__("Open", controls)
        self._list.styles.height = max(_FEWEST_LISTED, self.app.size.height // _SHARE_LISTED)

    @override
    def under(self, control: Control) -> Widget | None:
        return self._list if control is self._path else None

    def on_path_field_offered(self) -> None:
        """List the paths on offer."""
        self._list.update()

    def on_rows_chosen(self) -> None:
        """Open the file that was double-clicked."""
        self.action_submit()

    @override
    def on_input_changed(self) -> None:
        """Let the focus skip the field until there is a file. The base class is called too."""
        self._field.can_focus = bool(self._path.value)

    @property
    def _is_always_added(self) -> bool:
        return self._role.value in ("vocabulary", "held-out")

    @override
    def hidden_controls(self) -> Collection[Control]:
        return [self._adds] if self._is_always_added else []

    @override
    def note(self) -> str:
        if self.focused is self._path:
            return "Tab completes; PgDn, PgUp or a click picks a path; ↓ goes on."
        if self.focused is self._sample and self._sample.value:
            return f"{self._sample.value}: {SAMPLES[self._sample.value].description}."
        if self.focused is self._field:
            return "The JSONL key, table column or TMX language that holds the text."
        if self.focused is self._words:
            return "They open before their first merge. </w> marks each word's end; s changes that."
        if self.focused is self._role and self._is_always_added:
            return "This kind of file is added to what is open."
        if self.focused is self._adds:
            return "Add a table to compare, another language, or a vocabulary."
        return "↑ ↓ move between the rows; ← → change a choice."

    @override
    def answer(self) -> Opened:
        items: list[tuple[Role, str]] = [
            (self._role.value, self._path.path),
            ("sample", self._sample.value),
            ("typed", self._words.value.strip()),
        ]
        given = [(role, text) for role, text in items if text]
        if len(given) != 1 or given[0][1] == "-":
            raise BpeError("Give one of the three: a file, a sample or words.")
        role, text = given[0]
        adds = self._adds.value or role in ("vocabulary", "held-out")
        field = self._field.value.strip() or None
        return Opened((role, text), self._encoding.value.strip() or None, adds, field)
