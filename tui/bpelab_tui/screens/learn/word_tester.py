"""The Learn screen's test box, for every scheme."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from bpelab.codes import Codes, inherit_ranks
from bpelab.encoding.trace import Trace
from bpelab.support.memo import are_same
from bpelab.training.balance import NO_BALANCE
from bpelab_tui.screens import trace_rows
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.word_steps import WordSteps
from bpelab_tui.widgets.word_box import NO_STEPS, StepsForWidth

if TYPE_CHECKING:
    from bpelab_tui.screens.learn.trained_text import TrainedText

_NO_TEXT = "The word's merges will show here, one to a row."


class WordTester:
    """Keeps the box showing the test text's merges, and calls `shown` when they are new."""

    def __init__(self, screen: WorkbenchScreen, shown: Callable[[], None]) -> None:
        self.trained: TrainedText | None = None  # if what is learned has ids
        self.ranks: frozenset[int] = frozenset()  # of the merges that fire
        self.most_rows = 0  # that the text's merges and result take, however many are learned
        self._screen = screen
        self._shown = shown
        self._codes = Codes()
        self._traced: tuple[object, ...] = ()

    def _traces(self) -> list[Trace]:
        workspace = self._screen.workspace
        text = workspace.place.test_text
        return trace_rows.traces_of(text, workspace.tokenizer, workspace.active.cursor)

    def _show(self, words: Sequence[WordSteps], layout: StepsForWidth, problem: str = "") -> None:
        joins = (join for word in words for join in word.joins)
        self.ranks = frozenset(join.rank for join in joins if join.rank is not None)
        self.most_rows = sum(len(word.start) for word in words) + (1 if len(words) > 1 else 0)
        self._screen.test_box.show_steps(layout, problem or _NO_TEXT)
        self._shown()

    def _update_codes(self) -> None:
        workspace = self._screen.workspace
        tokenizer = workspace.tokenizer
        is_balanced = workspace.balance_of_trained != NO_BALANCE
        inputs = workspace.active, workspace.separator, workspace.place.test_text, is_balanced
        if are_same(inputs, self._traced):
            return
        self._traced = inputs
        inherit_ranks(tokenizer.codes, self._codes)  # as learning goes on, each table is new
        self._codes = tokenizer.codes
        traces = self._traces()
        layout = partial(trace_rows.trace_steps, traces, tokenizer, is_balanced=is_balanced)
        self._show([trace_rows.word_steps(found) for found in traces], layout)

    def update(self) -> None:
        """Bring the box up to date: now for codes, and soon for a tokeniser with ids."""
        screen = self._screen
        course = screen.session.course
        if not screen.workspace.active.has_trainer:
            self.trained = None
            self._update_codes()
            return
        self._traced = ()
        if self.trained is None or self.trained.course is not course:
            from bpelab_tui.screens.learn.trained_text import TrainedText

            self.ranks = frozenset()
            screen.test_box.show_steps(lambda width: NO_STEPS)
            self.trained = None
            if course and course.training:
                self.trained = TrainedText(screen, course, self._show)
        if self.trained:
            self.trained.update()

    def segmented(self) -> str:
        """Return the test text as it is cut now."""
        workspace = self._screen.workspace
        if workspace.active.has_trainer:
            words = self.trained.words if self.trained else []
            return " ".join(token for word in words for token in word.tokens)
        return " ".join(workspace.tokenizer.notation.join(found.units) for found in self._traces())
