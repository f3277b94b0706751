"""The form for an export."""

import os

from typing_extensions import override

from bpelab.formats.codes_writer import TABLE_FORMATS
from bpelab.formats.vocabularies.vocabulary import VOCABULARY_FORMATS
from bpelab.io.shell import short_path
from bpelab.schemes.base import Task
from bpelab.support.display import plural
from bpelab.workbench.export import check_paths
from bpelab.workbench.export_paths import default_codes_path, export_paths
from bpelab.workspace.model import ExportPlan, Workspace
from bpelab_tui.dialogs.form import Form
from bpelab_tui.widgets.inputs import Choice
from bpelab_tui.widgets.path_field import PathField


class ExportForm(Form[ExportPlan]):
    """Asks where the codes go, and what is written beside them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        can_filter = bool(workspace.languages) and workspace.tokenizer.can(Task.FILTER)
        has_text = any(
            language.training and language.training.is_rereadable
            for language in workspace.languages
        )
        self._suggested = default_codes_path(workspace)
        self._path = PathField(self._suggested)
        self._format = Choice({"as learn-bpe writes": None, **{f: f for f in TABLE_FORMATS}})
        self._vocabulary = Choice(
            {"none": None, **{f: f for f in VOCABULARY_FORMATS if can_filter}},
            "vocab" if workspace.place.screen == "tune" else None,
        )
        choices = {"no": False, "yes": True} if has_text else {"needs a corpus in a file": False}
        self._segmented = Choice(choices)
        super().__init__(
            f"Export {plural(workspace.active.cursor, 'merge')}",
            {
                "codes": self._path,
                "format": self._format,
                "vocabularies": self._vocabulary,
                "segmented text": self._segmented,
            },
        )

    def _plan(self) -> ExportPlan:
        path = os.path.abspath(self._path.path)
        return ExportPlan(path, self._format.value, self._vocabulary.value, self._segmented.value)

    @override
    def note(self) -> str:
        suggested = default_codes_path(self._workspace, self._format.value)
        if self._path.value == self._suggested != suggested:
            self._path.value = self._suggested = suggested
        paths = export_paths(self._workspace, self._plan()).all
        return f"Writes {', '.join(map(short_path, paths))}"

    @override
    def answer(self) -> ExportPlan:
        plan = self._plan()
        self._path.output_file()  # which refuses a place that can't take it
        check_paths(self._workspace, export_paths(self._workspace, plan))
        return plan
