"""The test box of a table without ids: the test word's merges, one to a row."""

from functools import partial

from bpelab.support.memo import are_same
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.model import Workspace
from bpelab_tui.screens import trace_rows
from bpelab_tui.screens.word_steps import MARGIN
from bpelab_tui.widgets.sizes import set_height
from bpelab_tui.widgets.spans import Line, paragraph, wrap
from bpelab_tui.widgets.word_box import NO_STEPS, StepRow, Steps, WordBox

_FRAME_ROWS = 3  # the borders and the field


def _result_lines(name: str, text: str, tokenizer: Tokenizer, width: int) -> list[Line]:
    """Lay out a text as one of two compared tables cuts it."""
    traces = trace_rows.traces_of(text, tokenizer, len(tokenizer.codes))
    segmented = trace_rows.segmented_text(traces, tokenizer)
    lines = wrap([[(name, "dim")], [(segmented, "accent bold")]], width)
    return lines + trace_rows.approximation_lines(tokenizer, width)


def _steps(workspace: Workspace, width: int) -> Steps:
    """Lay out the test word's merges and its result, under both tables if two are compared."""
    text, tokenizer = workspace.place.test_text, workspace.tokenizer
    traces = trace_rows.traces_of(text, tokenizer, len(tokenizer.codes))
    if not traces:
        return NO_STEPS
    room = width - MARGIN
    first: list[Line] = []
    if other := workspace.compared_tokenizer:
        first = _result_lines("A", text, tokenizer, room) + _result_lines("B", text, other, room)
        steps = Steps(trace_rows.step_rows(traces, tokenizer, width), 0)
    else:
        steps = trace_rows.trace_steps(traces, tokenizer, width)
    if tokenizer.refusal:
        first += paragraph(f"It gives no ids here: {tokenizer.refusal}.", room, "warn")
    rows = [StepRow([(" " * MARGIN, ""), *line], None) for line in first]
    return Steps([*rows, *steps.rows], 0 if other else len(rows) + steps.result_row)


class WordTester:
    """Keeps the box's rows those of the test word, and the box as high as they need."""

    def __init__(self, box: WordBox) -> None:
        self._box = box
        self._inputs: tuple[object, ...] = ()  # of what is shown

    def update(self, workspace: Workspace) -> None:
        """Bring the box up to date."""
        tables = workspace.active, workspace.compared, workspace.is_learning
        inputs = *tables, workspace.separator, workspace.place.test_text
        if not are_same(inputs, self._inputs):
            self._inputs = inputs
            self._box.show_steps(partial(_steps, workspace))
        self.fit()

    def fit(self) -> None:
        """Give the box the rows that it needs. While a word is typed, it only grows."""
        box = self._box
        needed = _FRAME_ROWS + max(1, box.rows.count)
        if not box.field.has_focus or needed > box.outer_size.height:
            set_height(box, needed)
