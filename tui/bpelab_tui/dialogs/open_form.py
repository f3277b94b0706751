"""The form for opening something."""

import glob
import os
from dataclasses import dataclass
from typing import Any

from textual.suggester import Suggester
from typing_extensions import override

from bpelab.errors import BpeError
from bpelab.workbench.roles import Role
from bpelab.workbench.samples import SAMPLES
from bpelab_tui.dialogs.form import Form
from bpelab_tui.widgets.inputs import Choice, Field


class _Paths(Suggester):
    """Completes a path to the first file that begins with it."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    @override
    async def get_suggestion(self, value: str) -> str | None:
        typed = os.path.expanduser(value)
        found = sorted(glob.glob(f"{glob.escape(typed)}*")) if "\0" not in typed else []
        return value + found[0].removeprefix(typed) if found else None


@dataclass(frozen=True)
class Opened:
    """What to open, and whether to add it to what is open."""

    item: tuple[Role, str]
    encoding: str | None
    adds: bool
    field: str | None = None


class OpenForm(Form[Opened]):
    """Asks for a file, a sample or some words."""

    def __init__(self, adds: bool = False) -> None:
        roles: dict[str, Role] = {
            "whatever it holds": "auto",
            "running text": "corpus",
            "word counts": "counts",
            "codes": "codes",
            "a vocabulary": "vocabulary",
            "held-out text": "held-out",
        }
        self._path = Field(placeholder="a path; → completes it", suggester=_Paths())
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

    @override
    def on_input_changed(self) -> None:
        """Let the focus skip the field until there is a file. The base class is called too."""
        self._field.can_focus = bool(self._path.value)

    @override
    def note(self) -> str:
        if self.focused is self._sample and self._sample.value:
            return f"{self._sample.value}: {SAMPLES[self._sample.value].description}."
        if self.focused is self._field:
            return "The JSONL key, table column or TMX language that holds the text."
        if self.focused is self._adds:
            return "Add a table to compare, another language, or a vocabulary."
        return "↑ ↓ move between the rows; ← → change a choice."

    @override
    def answer(self) -> Opened:
        path = os.path.expanduser(self._path.value.strip())
        items: list[tuple[Role, str]] = [
            (self._role.value, path),
            ("sample", self._sample.value),
            ("typed", self._words.value.strip()),
        ]
        given = [(role, text) for role, text in items if text]
        if len(given) != 1 or given[0][1] == "-" or "\0" in path:
            raise BpeError("Give one of the three: a file, a sample or words.")
        role, text = given[0]
        adds = self._adds.value or role in ("vocabulary", "held-out")
        field = self._field.value.strip() or None
        return Opened((role, text), self._encoding.value.strip() or None, adds, field)
