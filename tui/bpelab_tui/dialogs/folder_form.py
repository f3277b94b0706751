"""The form for the export of a folder for a training run."""

import os

from bpelab.errors import BpeError
from bpelab.formats.vocabularies.dictionaries import TOOLKIT_NAMES
from bpelab.io.shell import short_path
from bpelab.support.display import plural
from bpelab.workbench.folder.destination import examine
from bpelab.workbench.folder.layout import (
    CODES,
    RECIPE,
    TOKENIZER_JSON,
    layout_of,
    tokenizer_json_obstacle,
)
from bpelab.workspace.model import FolderPlan, Workspace
from bpelab_tui.dialogs.form import Form
from bpelab_tui.widgets.inputs import Choice
from bpelab_tui.widgets.path_field import PathField

_FIRST_FOLDER = "export"
_NO_OR_YES = {"no": False, "yes": True}
_MOST_NAMED = 2  # files of one kind; more are only counted
_LONGEST_NAME = 30


def _named(names: list[str], pattern: str) -> list[str]:
    """Return a few files' names, or else how many match the pattern."""
    if len(names) > _MOST_NAMED or any(len(name) > _LONGEST_NAME for name in names):
        return [f"{len(names)} × {pattern}"]
    return names


class FolderForm(Form[FolderPlan]):
    """Asks where the folder goes, and which dictionary and tokenizer it gets."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        last = workspace.folder_plan
        self._folder = PathField(short_path(last.folder) if last.folder else _FIRST_FOLDER)
        formats = {name: format for format, name in TOOLKIT_NAMES.items()}
        self._format = Choice({**formats, "none": None}, last.dictionary_format)
        self._is_joint = Choice({"each language": False, "all, jointly": True}, last.is_joint)
        characters = {"as they occur": False, "every one, in both forms": True}
        self._characters = Choice(characters, last.has_every_character)
        self._tokenizer_json = Choice(_NO_OR_YES, last.has_tokenizer_json)
        super().__init__(
            f"Export {plural(workspace.active.cursor, 'merge')} for a training run",
            {
                "folder": self._folder,
                "dictionary": self._format,
                "  one for": self._is_joint,
                "  characters": self._characters,
                TOKENIZER_JSON: self._tokenizer_json,
            },
        )

    def _plan(self) -> FolderPlan:
        return FolderPlan(
            os.path.abspath(self._folder.path),
            self._format.value,
            self._is_joint.value,
            self._characters.value,
            self._tokenizer_json.value,
        )

    def note(self) -> str:
        """Say which files will be written, and which can't be."""
        plan = self._plan()
        if plan.has_tokenizer_json and (obstacle := tokenizer_json_obstacle(self._workspace)):
            return f"{obstacle}."
        layout = layout_of(self._workspace, plan)
        names = [
            CODES,
            *_named([language.vocabulary for language in layout.languages], "*.vcb"),
            *_named([text.name for text in layout.texts], "*.bpe"),
            *_named([dictionary.name for dictionary in layout.dictionaries], "dict*"),
        ]
        if layout.has_tokenizer_json:
            names.append(TOKENIZER_JSON)
        note = f"Writes {', '.join(names)}, {RECIPE}, and report.md with its tables and curves."
        return " ".join([note, *layout.omissions])

    def answer(self) -> FolderPlan:
        """Return the plan, if its folder can take the export."""
        if not self._folder.path:
            raise BpeError("Name a folder.")
        plan = self._plan()
        examine(self._workspace, layout_of(self._workspace, plan), plan.folder)
        return plan
