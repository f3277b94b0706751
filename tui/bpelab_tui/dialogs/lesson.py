"""The string-compression lesson."""

from textual.app import ComposeResult

from bpelab.training.string_compression import compress
from bpelab_tui.dialogs.dialog import Dialog
from bpelab_tui.widgets.inputs import Field
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line, fit, paragraph, width_of
from bpelab_tui.widgets.text_block import TextBlock
from bpelab_tui.wording.compression import compression_rows

_ABOUT = (
    "Byte-pair encoding began as compression: replace the commonest pair by a fresh letter, "
    "again and again. The table, read backwards, undoes it. Type any string."
)
_FEWEST_STEPS = 3
_MOST_STEPS = 12
_OTHER_ROWS = 11  # the frame, the text above, the field and the button


class Lesson(Dialog[None]):
    """A dialog that compresses what is typed, step by step."""

    AUTO_FOCUS = "Field"

    def __init__(self) -> None:
        super().__init__("Compressing a string")
        self._field = Field("aabaadaab")
        self._steps = Rows(classes="", selects=False)

    def body(self) -> ComposeResult:
        """Yield the explanation, the field and the steps."""
        about = TextBlock(grows=True)
        yield about
        about.show(lambda width: [*paragraph(_ABOUT, width, "dim"), []])
        yield self._field
        yield self._steps

    def on_resize(self) -> None:
        """Give the steps the rows that are left."""
        self._steps.styles.height = max(
            _FEWEST_STEPS, min(_MOST_STEPS, self.size.height - _OTHER_ROWS)
        )

    def on_input_changed(self) -> None:
        """Compress the new text."""
        rows = compression_rows(self._field.value, compress(self._field.value))

        def layout(width: int) -> list[Line]:
            margin = min(max(width_of([(text, "")]) for text, _ in rows), width // 2)
            return [[*fit([(text, "bold")], margin), (f"  {note}", "dim")] for text, note in rows]

        self._steps.show_lines(layout)
