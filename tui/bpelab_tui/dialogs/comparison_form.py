"""The form for the export of a comparison."""

import os
from collections.abc import Callable
from typing import Literal, NamedTuple

from typing_extensions import override

from bpelab.io.overwrite import refuse_overwriting
from bpelab_tui.dialogs.form import Form
from bpelab_tui.widgets.inputs import Choice
from bpelab_tui.widgets.path_field import PathField
from bpelab_tui.wording.measures import SUFFIXES, Format, format_of_name

Content = Literal["measure", "measures", "words", "shared"]

_FORMATS: dict[str, Format] = {
    "Markdown": "markdown",
    "CSV": "csv",
    "LaTeX": "latex",
    "JSON": "json",
}
_CONTENTS: dict[str, Content] = {
    "the measure in view": "measure",
    "every measure": "measures",
    "the chosen cell's costly words": "words",
    "the numbers of shared tokens": "shared",
}


class Plan(NamedTuple):
    """What to write, and where."""

    path: str
    format: Format
    content: Content


class ComparisonForm(Form[Plan]):
    """Asks what to write, and where. `require_table` raises BpeError while cells are missing."""

    def __init__(self, require_table: Callable[[], None], inputs: tuple[str, ...]) -> None:
        self._require_table = require_table
        self._inputs = inputs
        self._path = PathField("comparison.md")
        self._format = Choice(_FORMATS)
        self._content = Choice(_CONTENTS)
        self._chosen_format: Format = "markdown"
        super().__init__(
            "Export the comparison",
            {"file": self._path, "format": self._format, "content": self._content},
        )

    def _format_in_force(self) -> Format:
        """The format that the file's suffix names, or else the chosen one."""
        return format_of_name(self._path.value.strip()) or self._format.value

    @override
    def note(self) -> str:
        stem, suffix = os.path.splitext(self._path.value.strip())
        if self._format.value != self._chosen_format and suffix.lower() in SUFFIXES.values():
            self._path.value = stem + SUFFIXES[self._format.value]
        self._chosen_format = self._format_in_force()
        self._format.choose(self._chosen_format)
        if self._chosen_format in ("csv", "json") and self._content.value == "measure":
            return "CSV and JSON have every measure, in one record for each cell."
        return "↑ ↓ move between the rows; ← → change a choice."

    @override
    def answer(self) -> Plan:
        self.note()  # which brings the file and the format into step
        path = self._path.output_file()
        refuse_overwriting([path], self._inputs)
        if self._content.value in ("measure", "measures"):
            self._require_table()
        return Plan(path, self._format.value, self._content.value)
