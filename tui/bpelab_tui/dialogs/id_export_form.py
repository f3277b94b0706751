"""The form for exporting a tokeniser with ids at its setting."""

import os
from contextlib import suppress
from dataclasses import replace

from typing_extensions import override

from bpelab.errors import BpeError
from bpelab.formats.saving.destination import check_file
from bpelab.formats.saving.forms import FOLDER_FORMS, Form, implied_form
from bpelab.io.overwrite import refuse_overwriting
from bpelab.io.shell import short_path
from bpelab.schemes.pipeline.models import PieceModel
from bpelab.workbench.current import current_label, has_own_filters
from bpelab.workbench.id_export import (
    default_form,
    default_path,
    form_of,
    id_map_path,
    parts_path,
    paths_beside,
)
from bpelab.workbench.learn_command import Unreproducible, with_output
from bpelab.workbench.shell_command import ShellCommand
from bpelab.workspace.model import ExportPlan, Workspace
from bpelab_tui.dialogs import form
from bpelab_tui.widgets.inputs import Choice
from bpelab_tui.widgets.path_field import PathField
from bpelab_tui.wording.learning import no_command

_LONGEST_COMMAND = 500  # characters that the form has room for
_FOR_TRANSLATION = (
    'For fairseq, Marian or Sockeye, choose the form "SentencePiece model". The commands '
    "that then write its pieces and its dictionary are in docs/translation.md."
)
_FORMS: dict[str, Form] = {
    "tokenizer.json": "huggingface",
    "a folder for transformers": "transformers",
    "SentencePiece model": "sentencepiece",
    "tiktoken ranks": "tiktoken",
    "tekken.json": "tekken",
    "a folder with vocab.json and merges.txt": "vocab-merges",
}


def _heading(workspace: Workspace) -> str:
    if not has_own_filters(workspace) or len(workspace.languages) < 2:
        return f"Export the tokeniser, {current_label(workspace)}"
    language, setting = workspace.place.language, workspace.setting
    label = current_label(workspace, replace(setting, thresholds=(setting.thresholds[language],)))
    return f"Export the tokeniser, {label}, for {workspace.language_names[language]}"


class IdExportForm(form.Form[ExportPlan]):
    """Asks where the tokeniser goes. The form follows the name, and an untouched name the form."""

    def __init__(
        self, workspace: Workspace, as_folder: bool, command: ShellCommand | Unreproducible | None
    ) -> None:
        """`command` is the one that learns it, if it was learned here and isn't tuned."""
        self._command = command
        self._workspace = workspace
        first = "transformers" if as_folder else default_form(workspace)
        self._suggested = default_path(workspace, first)
        self._path = PathField(self._suggested)
        self._form = Choice(_FORMS, first)
        super().__init__(_heading(workspace), {"tokeniser": self._path, "form": self._form})

    def _typed(self) -> str:
        return self._path.path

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
        notes = self._files_note(plan), self._translation_note(plan), self._command_note(plan)
        return " ".join(filter(None, notes))

    def _translation_note(self, plan: ExportPlan) -> str:
        """With codes, a folder holds all that a translation run needs. Say that this one won't."""
        pipeline = self._workspace.tokenizer.pipeline
        has_pieces = pipeline is not None and isinstance(pipeline.model, PieceModel)
        return _FOR_TRANSLATION if has_pieces and form_of(plan) in FOLDER_FORMS else ""

    def _command_note(self, plan: ExportPlan) -> str:
        if self._command is None:
            return ""
        if isinstance(self._command, Unreproducible):
            return no_command(self._command)
        command = str(with_output(self._command, plan.path, plan.codes_format))
        if len(command) > _LONGEST_COMMAND:
            return "learn-bpe writes the same bytes: c on Learn copies its command."
        return f"The same bytes as: {command}"

    def _files_note(self, plan: ExportPlan) -> str:
        if form_of(plan) in FOLDER_FORMS:
            return f"Writes into the folder {short_path(plan.path)}."
        if path := id_map_path(self._workspace, plan):
            return (
                f"Writes {short_path(plan.path)}, and each old id's new one to {short_path(path)}"
            )
        if path := parts_path(self._workspace, plan):
            return (
                f"Writes {short_path(plan.path)}, and the new tokens' parts to {short_path(path)}."
            )
        return f"Writes {short_path(plan.path)}. The ids stay as they are."

    @override
    def answer(self) -> ExportPlan:
        plan = self._plan()
        if not self._typed():
            raise BpeError("Name a file or a folder.")
        if form_of(plan) not in FOLDER_FORMS:
            check_file(self._typed(), form_of(plan))
            paths = [plan.path, *paths_beside(self._workspace, plan)]
            refuse_overwriting(paths, self._workspace.input_paths)
        return plan
