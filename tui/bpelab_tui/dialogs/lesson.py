"""The string-compression lesson."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding

from bpelab.support.display import plural, text_width
from bpelab.training.string_compression import compress
from bpelab_tui.dialogs.dialog import Dialog
from bpelab_tui.widgets.inputs import Field
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line, fit, paragraph, wrap
from bpelab_tui.widgets.text_block import TextBlock
from bpelab_tui.wording.compression import compression_rows

_ABOUT = (
    "Byte-pair encoding began as compression: replace the commonest pair by a fresh letter, "
    "again and again. The table, read backwards, undoes it. Type any string."
)
_GAP = "  "
_FEWEST_STEPS = 8  # rows, so that the frame stays still while a short string is typed


def _step_lines(rows: Sequence[tuple[str, str]], width: int) -> list[Line]:
    """Set each string beside its note or, if they don't all fit so, under it."""
    margin = max(text_width(text) for text, _ in rows)
    if all(margin + len(_GAP) + text_width(note) <= width for _, note in rows):
        return [[*fit([(text, "bold")], margin), (_GAP + note, "dim")] for text, note in rows]
    lines = []
    for text, note in rows:
        lines += paragraph(note, width, "dim")
        if text:
            lines += wrap([[(text, "bold")]], width)
    return lines


class Lesson(Dialog[None]):
    """A dialog that compresses what is typed, step by step."""

    BINDINGS = [
        Binding("down", "scroll_steps(1)", show=False),
        Binding("up", "scroll_steps(-1)", show=False),
    ]
    AUTO_FOCUS = "Field"

    def __init__(self) -> None:
        super().__init__("Compressing a string")
        self._field = Field("aabaadaab")
        self._steps = Rows(classes="", selects=False)
        self._result = TextBlock(grows=True)

    def body(self) -> ComposeResult:
        """Yield the explanation, the field, the steps and their result."""
        about = TextBlock(grows=True)
        yield about
        about.show(lambda width: [*paragraph(_ABOUT, width, "dim"), []])
        yield self._field
        yield self._steps
        yield self._result
        self.stretch(self._steps, lambda: max(_FEWEST_STEPS, self._steps.count))

    def on_input_changed(self) -> None:
        """Compress the new text."""
        text = self._field.value
        steps = compress(text)
        rows = compression_rows(text, steps)
        self._steps.show_lines(partial(_step_lines, rows))
        shortest = len(steps[-1].text if steps else text)
        result = f"{plural(len(text), 'character')} → {shortest:,}"
        result += f", and a table of {plural(len(steps), 'pair')}"
        self._result.show(lambda width: [[], *paragraph(result, width, "good bold")])
        self.fit()

    def action_scroll_steps(self, rows: int) -> None:
        """Scroll the steps, while the field keeps the focus."""
        self._steps.action_move(rows)
