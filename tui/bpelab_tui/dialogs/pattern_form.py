"""The form that asks how a file of ranks splits text."""

from typing_extensions import override

from bpelab.schemes.patterns import NAMED_PATTERNS
from bpelab.schemes.patterns.choice import chosen_pattern
from bpelab.support.display import enumerated
from bpelab_tui.dialogs.form import Form
from bpelab_tui.widgets.inputs import Field


class PatternForm(Form[str]):
    """Asks for a pattern's name, or a regular expression."""

    BUTTONS = (("Enter ok", "submit"), ("Esc only the merges", "cancel"))

    def __init__(self, file: str) -> None:
        self._file = file
        self._pattern = Field(placeholder="a name or a regular expression")
        super().__init__("Which pattern?", {"pattern": self._pattern})

    @override
    def note(self) -> str:
        return (
            f"{self._file} is not a well-known file, and ranks don't say how text is split. "
            f"Its ids depend on that. The names are {enumerated(list(NAMED_PATTERNS))}."
        )

    @override
    def answer(self) -> str:
        chosen_pattern(self._pattern.value)  # which refuses a wrong one
        return self._pattern.value
