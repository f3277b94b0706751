"""The form for saving the workspace under a name."""

from typing_extensions import override

from bpelab_tui.dialogs.form import Form
from bpelab_tui.widgets.path_field import PathField


class SaveForm(Form[str]):
    """Asks for a file, and answers with its absolute path."""

    def __init__(self) -> None:
        self._path = PathField("workspace.bpelab")
        super().__init__("Save the workspace", {"file": self._path})

    @override
    def note(self) -> str:
        return "It holds the merges, the settings and your place. Give it to bpelab to carry on."

    @override
    def answer(self) -> str:
        return self._path.output_file()
