"""The form for exporting a tokeniser with ids at its setting."""

import os
from contextlib import suppress

from typing_extensions import override

from bpelab.errors import BpeError
from bpelab.formats.saving.destination import check_file
from bpelab.formats.saving.forms import FOLDER_FORMS, Form, implied_form
from bpelab.io.overwrite import refuse_overwriting
from bpelab.io.shell import short_path
from bpelab.workbench.current import current_label, has_own_filters
from bpelab.workbench.id_export import default_form, default_path, form_of, id_map_path
from bpelab.workspace.model import ExportPlan, Workspace
from bpelab_tui.dialogs import form
from bpelab_tui.widgets.inputs import Choice, Field

_FORMS: dict[str, Form] = {
    "tokenizer.json": "huggingface",
    "a folder for transformers": "transformers",
    "SentencePiece model": "sentencepiece",
    "tiktoken ranks": "tiktoken",
    "tekken.json": "tekken",
    "a folder with vocab.json and merges.txt": "vocab-merges",
}


def _heading(workspace: Workspace) -> str:
    heading = f"Export the tokeniser, {current_label(workspace)}"
    if has_own_filters(workspace) and len(workspace.languages) > 1:
        heading += f", for {workspace.language_names[workspace.place.language]}"
    return heading


class IdExportForm(form.Form[ExportPlan]):
    """Asks where the tokeniser goes. The form follows the name, and an untouched name the form."""

    def __init__(self, workspace: Workspace, as_folder: bool) -> None:
        self._workspace = workspace
        first = "transformers" if as_folder else default_form(workspace)
        self._suggested = default_path(workspace, first)
        self._path = Field(self._suggested)
        self._form = Choice(_FORMS, first)
        super().__init__(_heading(workspace), {"tokeniser": self._path, "form": self._form})

    def _typed(self) -> str:
        return os.path.expanduser(self._path.value.strip().replace("\0", ""))

    def _plan(self) -> ExportPlan:
        return ExportPlan(os.path.abspath(self._typed()), self._form.value)

    @override
    def on_input_changed(self) -> None:
        if self._path.value != self._suggested:
            pipeline = self._workspace.tokenizer.pipeline
            is_byte_level = pipeline is not None and pipeline.is_byte_level
            with suppress(BpeError):
                self._form.choose(
                    implied_form(self._typed(), self._form.value, False, is_byte_level)
                )
        super().on_input_changed()

    @override
    def note(self) -> str:
        suggested = default_path(self._workspace, self._form.value)
        if self._path.value == self._suggested != suggested:
            self._path.value = self._suggested = suggested
        plan = self._plan()
        if form_of(plan) in FOLDER_FORMS:
            return f"Writes into the folder {short_path(plan.path)}"
        if path := id_map_path(self._workspace, plan):
            return (
                f"Writes {short_path(plan.path)}, and each old id's new one to {short_path(path)}"
            )
        return f"Writes {short_path(plan.path)}. The ids stay as they are."

    @override
    def answer(self) -> ExportPlan:
        plan = self._plan()
        if not self._typed():
            raise BpeError("Name a file or a folder.")
        if form_of(plan) not in FOLDER_FORMS:
            check_file(self._typed(), form_of(plan))
            paths = filter(None, [plan.path, id_map_path(self._workspace, plan)])
            refuse_overwriting(paths, self._workspace.input_paths)
        return plan
