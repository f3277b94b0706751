"""What the Learn screen shows of texts, for a tokeniser with ids."""

from collections.abc import Callable, Sequence
from functools import partial

from bpelab.codes import Codes
from bpelab.engine import Moment
from bpelab.errors import BpeError
from bpelab.schemes.trainers.symbol_alphabet import SymbolAlphabet
from bpelab.support.memo import Memo, are_same
from bpelab.training.balance import NO_BALANCE
from bpelab.workbench.course import Course
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.learn import token_rows
from bpelab_tui.screens.learn.cutter import Cutter, CutWord
from bpelab_tui.screens.learn.model import showing
from bpelab_tui.screens.word_steps import WordSteps
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.spans import Line
from bpelab_tui.widgets.word_box import StepsForWidth

# Takes the words, their layout, and what to say if there are none.
ShowSteps = Callable[[Sequence[WordSteps], StepsForWidth, str], None]


class TrainedText:
    """Cuts the test text and the running text with the merges in force, on threads."""

    def __init__(self, screen: WorkbenchScreen, course: Course, show: ShowSteps) -> None:
        assert isinstance(course.alphabet, SymbolAlphabet) and course.plan.start is not None
        self.course = course
        self.words: list[CutWord] = []  # of the test text
        self._tracer = Latest(screen.app.tasks, self._trace)
        self._screen = screen
        self._show = show
        self._tokenizer = showing(course.alphabet.of_tokens(), Codes())
        is_extension = bool(course.training and course.training.base)
        self._cutter = Memo(partial(Cutter, course.plan.start, is_extension))
        self._traced: tuple[object, ...] = ()

    def update(self) -> None:
        """Bring the test box up to date soon."""
        self._tracer.request()

    def _inputs(self) -> tuple[Codes, int, str] | None:
        """The merges, the cursor and the test text, unless learning has taken another course."""
        session = self._screen.session
        workspace = session.workspace
        if session.course is not self.course or not self.course.fits(workspace):
            return None
        subject = self.course.subject_in(workspace)
        return subject.codes, subject.cursor, workspace.place.test_text

    async def _trace(self) -> None:
        inputs = self._inputs()
        if inputs is None or are_same(inputs, self._traced):
            return
        codes, cursor, text = inputs
        problem = ""
        try:
            words = await self._screen.app.tasks.in_thread(
                lambda: self._cutter(codes, cursor).words(text) if text else []
            )
        except BpeError as error:
            words = []
            problem = f"It can't be encoded: {error}."
        if self._inputs() is not None:
            self._traced = inputs
            self.words = words
            is_balanced = self._screen.workspace.balance_of_trained != NO_BALANCE
            layout = partial(token_rows.traced_steps, words, self._tokenizer, is_balanced)
            self._show([word.steps for word in words], layout, problem)

    def running_text(
        self, lines: Sequence[str], moment: Moment, width: int, height: int
    ) -> list[Line]:
        """Lay out lines of the corpus. It takes a while, and so is for a thread."""
        cutter = self._cutter(moment.now.codes, moment.now.cursor)
        marked = moment.selected_pair
        return token_rows.running_text(lines, cutter, self._tokenizer, marked, width, height)
