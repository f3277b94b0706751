"""The Learn screen: the corpus, its pairs and the growing table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.geometry import Size
from textual.widget import Widget
from typing_extensions import override

from bpelab.analysis.subwords import merge_behind
from bpelab.engine import Moment, pairs_and_words
from bpelab.training.balance import NO_BALANCE
from bpelab.workbench.course import Course
from bpelab.workspace import history
from bpelab.workspace.model import Workspace
from bpelab.workspace.open_tokenizer import OpenTokenizer
from bpelab.workspace.places import LearnPlace, PanesPlace
from bpelab_tui.keys import Key, bindings
from bpelab_tui.screens.learn import guide
from bpelab_tui.screens.learn import rows as learn_rows
from bpelab_tui.screens.learn.languages import LanguageRows
from bpelab_tui.screens.learn.model import Viewport, query_for, showing
from bpelab_tui.screens.learn.panes import Panes
from bpelab_tui.screens.learn.word_tester import WordTester
from bpelab_tui.screens.place_keeping import PlaceKeepingScreen
from bpelab_tui.state.session import EngineState, learning_obstacle
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.sizes import set_height
from bpelab_tui.widgets.text_block import TextBlock
from bpelab_tui.widgets.word_box import WordBox
from bpelab_tui.wording.learning import no_command, short_names, trained_names

if TYPE_CHECKING:
    from bpelab_tui.screens.learn.command_bar import CommandBar

_ROOM_FOR_COMMAND = 30  # lines of the terminal
_MOST_LANGUAGE_ROWS = 8  # that the lower panes grow to hold
_BORDERS = 2
_BOX_FRAME = 3  # rows: the borders and the field
_FEWEST_STEP_ROWS = 4
_MOST_FOR_BOX = 0.4  # of the terminal's height


class _View(NamedTuple):
    """All that the three panes depend on, besides the tokeniser."""

    place: LearnPlace
    selected_pair: int
    top_word: int
    corpus_size: Size
    pairs_size: Size
    undo_steps: int
    redo_steps: int
    language: int
    stopped: str | None


class _Drawn(NamedTuple):
    """What the panes show, and what that was drawn from."""

    moment: Moment
    listed: Sequence[int]  # the merges or subwords, row by row
    course: Course
    active: OpenTokenizer  # the session replaces it as learning goes on
    view: _View


class LearnScreen(PlaceKeepingScreen):
    """Shows learning merge by merge, and lets the user steer it."""

    NAME = "learn"
    ABOUT = (
        "Byte-pair encoding starts from single characters. Each step finds the commonest pair of "
        "neighbours and merges it into a new symbol.\n"
        "Enter on a pair merges it out of turn (marked *); Enter on a merge goes there. The test "
        "word shows its merges one to a row, with the pair that joins in brackets.\n"
        "</w> marks a word's end, and @@ says that the word goes on. In a tokeniser with ids, ␣ is "
        "a space, and \\xe4 is a byte that is only part of a character."
    )
    KEYS = (
        Key("space", "space", "play", "Play or pause", "play"),
        Key("right", "→", "step(1)", "Make one merge", "step", "←→"),
        Key("left", "←", "step(-1)", "Take one merge back"),
        Key("plus,equals_sign", "+", "pace(1)", "Speed up: play faster"),
        Key("minus", "-", "pace(-1)", "Lower the speed: play slower"),
        Key("g", "g", "go", "Go to a merge by number"),
        Key("", "Enter", "choose", "Merge the selected pair now, out of turn"),
        Key("u", "u", "undo", "Undo a choice of pair or a change of settings", "undo"),
        Key("U", "U", "redo", "Redo what was undone"),
        Key("r", "r", "toggle_text", "Show the running text, or the distinct words"),
        Key("v", "v", "toggle_subwords", "Show the subword vocabulary, or the merges"),
        Key("right_square_bracket", "]", "language(1)", "Go to the next language's word and text"),
        Key("left_square_bracket", "[", "language(-1)", "Go to the previous language's"),
        Key("s", "s", "settings", "Set the scheme, its size and options, and the balance", "setup"),
        Key("c", "c", "copy_command", "Show and copy the learn-bpe command that gives the same"),
    )
    BINDINGS = bindings(KEYS)
    MOVE_KEYS = ("left", "right")

    def __init__(self) -> None:
        super().__init__(WordBox(selects=True))
        self._tester = WordTester(self, self._steps_shown)
        self._tested: str | None = None  # the text whose merges the box shows
        self._marked: frozenset[int] = frozenset()  # the ranks that stand out in the table
        self._upper = Panes(self, self._tester)
        self.corpus = self._upper.corpus
        self.pairs = self._upper.pairs
        self.merges = self._upper.merges
        self.languages = Rows(id="languages", selects=False)
        self._below = Horizontal(self.test_box, self.languages, id="below", classes="part")
        self._guide = TextBlock(id="guide")
        self._status = TextBlock()
        self._command = TextBlock(id="command")
        self._command.display = self.languages.display = False
        self._language_count = 0  # that there is room for
        self._command_bar: CommandBar | None = None
        self._drawn: _Drawn | None = None

    @property
    def place(self) -> LearnPlace:
        """The user's place on this screen."""
        return self.workspace.place.learn

    def _move(self, place: LearnPlace) -> None:
        self.move_to(replace(self.workspace.place, learn=place))

    @override
    def body(self) -> ComposeResult:
        yield Horizontal(self.corpus, self.pairs, self.merges, id="upper", classes="part")
        yield self._below
        yield self._guide
        yield self._status
        yield self._command

    @override
    def panes(self) -> list[Widget]:
        languages = [self.languages] if self._has_languages else []
        return [self.pairs, self.merges, self.test_box.rows, *languages, self.corpus]

    @property
    def _has_languages(self) -> bool:
        return len(self.workspace.trained_languages) > 1

    @override
    def hidden_parts(self) -> set[Widget]:
        return set() if self._has_languages else {self.languages}

    @override
    def state(self) -> str:
        session = self.session
        if learning_obstacle(self.workspace):
            return "no learning" if self.workspace.title else "opening"
        if session.state is EngineState.FAILED:
            return "failed"
        if session.state is not EngineState.READY:
            if session.counted_share is not None:
                return f"counting {session.counted_share:.0%}"
            return f"preparing {session.engine.snapshot.loading or 0:.0%}"
        merge = f"merge {self.workspace.active.learned_cursor:,}"
        if session.is_learning:
            return f"{merge} · playing"
        if self.workspace.id_rule and self.workspace.is_tuned:
            return f"{merge} · e exports Tune's setting"
        return f"{merge} · done" if session.stopped else f"{merge} · paused"

    # ---- Updating ----

    @override
    async def update(self) -> None:
        session = self.session
        workspace = self.workspace
        if workspace.place.screen != self.NAME:  # a file has opened on another screen meanwhile
            return
        self._fit_panes()
        self._tester.update()
        name = workspace.language_names[workspace.place.language] if self._has_languages else ""
        self.test_box.label(
            f"Test word · {name}" if name else "Test word", "[ ] language" if name else ""
        )
        if obstacle := learning_obstacle(workspace):
            self._show_nothing(obstacle if workspace.title else "")
            return
        session.wake_engine()
        course = session.course
        drawn = self._drawn if self._drawn and self._drawn.course is course else None
        if session.state is EngineState.FAILED:
            self._show_nothing(
                f"{session.failure} Press s for the settings, or o to open something else."
            )
        elif session.state is not EngineState.READY or course is None:
            if drawn is None:
                self._show_nothing("Preparing…")
        # During play, a fresh look at every key press would repaint all the panes.
        elif drawn is None or drawn.active is not workspace.active or drawn.view != self._view():
            await self._show_panes(course, drawn)

    def _fit_panes(self) -> None:
        """Make room for the languages, and for the command of any job but plain codes."""
        workspace = self.workspace
        count = min(len(workspace.trained_languages), _MOST_LANGUAGE_ROWS)
        if count != self._language_count:
            self._language_count = count
            if self.pane not in self.panes():
                self.go_to(self.pairs)
            self.show_fitting_panes()
        self._fit_box()
        is_plain = not workspace.active.has_trainer and workspace.balance_of_trained == NO_BALANCE
        has_room = self.app.size.height >= _ROOM_FOR_COMMAND
        self._command.display = has_room and not is_plain and not learning_obstacle(workspace)
        if self._command.display:
            from bpelab_tui.screens.learn.command_bar import CommandBar

            self._command_bar = self._command_bar or CommandBar(self, self._command)
            self._command_bar.update()

    def _fit_box(self) -> None:
        """Make the lower panes as high as the test text will need, once it has been typed."""
        if self.focused is self.test_box.field:
            return
        most = int(self.app.size.height * _MOST_FOR_BOX)
        rows = min(max(self._tester.most_rows, _FEWEST_STEP_ROWS) + _BOX_FRAME, most)
        if self._has_languages:
            note_rows = 1 if self.workspace.balance_of_trained.parity else 0
            language_rows = self._language_count + note_rows + _BORDERS
            set_height(self.languages, language_rows)
            rows = max(rows, language_rows)
        set_height(self._below, rows)
        is_guided = guide.has_room(self.workspace, self.app.size.height - rows)
        if is_guided != self.has_class("-guided"):
            self.set_class(is_guided, "-guided")
            self._guide.show(guide.lines)

    def on_descendant_blur(self) -> None:
        """Fit the box to a text that has been typed."""
        self._fit_box()

    def _view(self) -> _View:
        workspace = self.workspace
        return _View(
            place=replace(self.place, panes=PanesPlace()),
            selected_pair=self.pairs.index,
            top_word=self.corpus.top,
            corpus_size=self.corpus.size,
            pairs_size=self.pairs.size,
            undo_steps=len(workspace.undo_stack),
            redo_steps=len(workspace.redo_stack),
            language=workspace.place.language,
            stopped=self.session.stopped,
        )

    async def _show_panes(self, course: Course, drawn: _Drawn | None) -> None:
        # These are read before the engine is asked, as they may change while it answers.
        view = self._view()
        place = view.place
        active = self.workspace.active
        cursor = drawn.moment.now.cursor if drawn else None
        viewport = Viewport(self.pairs.index, self.corpus.top, self.corpus.page)
        names = short_names(trained_names(self.workspace))
        query = query_for(place, viewport, cursor, course.alphabet)
        moment = await pairs_and_words(self.session.engine, query)
        if self.session.course is not course:  # the answer may be about other words
            return
        now = moment.now
        self._upper.tokenizer = showing(course.alphabet, now.codes)
        has_moved = now.cursor != cursor
        self.show_alone(None)
        if place.shows_text:
            await self._upper.show_text(moment, place)
        else:
            self._upper.show_words(moment, place)
        self._upper.show_pairs(moment, place, has_moved, learn_rows.pairs_note(now, course, names))
        is_other_list = drawn is None or drawn.view.place.shows_subwords != place.shows_subwords
        listed = self._upper.show_merges(now, course, names, place, has_moved or is_other_list)
        if now.lengths:
            languages = LanguageRows(now, names, course.measures_held_out)
            self.languages.label(languages.heading, languages.footing)
            self.languages.show(len(languages), languages.row)
        self._status.show(lambda width: [learn_rows.status_line(now, course, place.pace, width)])
        self._drawn = _Drawn(moment, listed, course, active, view)
        if self.pairs.is_held and self._view() != view:  # a resumed place, now that it has rows
            self.updater.request()

    def _show_nothing(self, reason: str) -> None:
        self._drawn = None
        self.show_alone(self.corpus)
        self.corpus.label("Learn")
        self.corpus.show_lines(lambda width: [], reason)
        self._status.show(lambda width: [])

    def _steps_shown(self) -> None:
        """Fit the box to its text, and have the merge table follow a text that is new."""
        text = self.workspace.place.test_text
        ranks = self._tester.ranks
        is_new = self._tested is not None and text != self._tested
        self._tested = text
        if is_new and ranks and not self.session.is_learning:
            self._follow(max(ranks))
        self._fit_box()
        if ranks != self._marked:
            self._marked = ranks
            self.merges.refresh()

    def _follow(self, rank: int | None) -> None:
        """Select a merge in the table, if that lists it."""
        drawn = self._drawn
        if (
            rank is not None
            and drawn
            and not drawn.view.place.shows_subwords
            and rank in drawn.listed
        ):
            self.merges.centre_on(drawn.listed.index(rank))

    @on(Rows.Moved, "#trace")
    def _step_selected(self) -> None:
        if self.test_box.rows.has_focus:
            self._follow(self.test_box.selected_rank)

    @on(Rows.Chosen, "#trace")
    def _go_to_step(self) -> None:
        if (rank := self.test_box.selected_rank) is not None:
            self.session.seek(rank + 1)

    @on(Rows.Moved, "#pairs, #corpus")
    def _moved(self, event: Rows.Moved) -> None:
        if event.rows is self.pairs and not self.place.shows_text:
            self.corpus.select(0)
        self.updater.request()

    # ---- Actions ----

    @override
    def search(self) -> tuple[str, str, Callable[[str], None]]:
        if self.pane is self.pairs:
            return "in the pairs", self.place.pairs_search, self._search_pairs
        if self.pane is self.merges:
            return "in the merges", self.place.merges_search, self._search_merges
        return "in the corpus", self.place.corpus_search, self._search_corpus

    def _search_pairs(self, text: str) -> None:
        self.pairs.select(0)
        self._move(replace(self.place, pairs_search=text))

    def _search_merges(self, text: str) -> None:
        self.merges.select(0)
        self._move(replace(self.place, merges_search=text))

    def _search_corpus(self, text: str) -> None:
        self.corpus.select(0)
        self._move(replace(self.place, corpus_search=text))

    @override
    def copied(self) -> str:
        return self._tester.segmented()

    def action_play(self) -> None:
        """Play or pause; if learning is done, say so."""
        if self.session.is_learning:
            self.session.pause()
        elif stopped := self.session.stopped:
            self.app.tell(
                f"Learning is done: {stopped}. g 0 goes to the start; s has the settings."
            )
        else:
            self.session.play()

    def action_step(self, merges: int) -> None:
        """Make merges, or with a negative number take some back."""
        self.session.step(merges)

    def action_pace(self, steps: int) -> None:
        """Play faster, or with a negative number slower."""
        self.session.change_pace(steps)

    def action_go(self) -> None:
        """Ask for a merge's number, and go there."""
        self.ask_number("go to merge", self.workspace.active.learned_cursor, self.session.seek)

    @on(Rows.Chosen, "#pairs")
    def action_choose(self) -> None:
        """Merge the selected pair now, out of turn."""
        pairs = self._drawn.moment.pairs if self._drawn else []
        if pairs:
            left, right, _ = pairs[min(self.pairs.index, len(pairs) - 1)]
            self._move(replace(self.place, pairs_search=""))
            self.session.choose((left, right))

    @on(Rows.Chosen, "#merges")
    def _go_to_merge(self) -> None:
        drawn = self._drawn
        if drawn is None or self.merges.index >= len(drawn.listed):
            return
        rank: int | None = drawn.listed[self.merges.index]
        if drawn.view.place.shows_subwords:
            rank = merge_behind(drawn.moment.now, drawn.listed[self.merges.index])
        self.session.seek(0 if rank is None else rank + 1)

    def action_undo(self) -> None:
        """Undo the last choice of a pair or change of settings."""

        def undo(workspace: Workspace) -> Workspace:
            if not workspace.undo_stack:
                self.app.tell("There is nothing to undo.")
                return workspace
            return history.undo(workspace)

        self.session.edit(undo)

    def action_redo(self) -> None:
        """Redo what was undone."""

        def redo(workspace: Workspace) -> Workspace:
            if not workspace.redo_stack:
                self.app.tell("There is nothing to redo.")
                return workspace
            return history.redo(workspace)

        self.session.edit(redo)

    def action_language(self, steps: int) -> None:
        """Choose the next or the previous language, for its test word and its running text."""
        workspace = self.workspace
        if len(workspace.languages) > 1:
            language = (workspace.place.language + steps) % len(workspace.languages)
            self.session.change(workspace.with_language(language))
            self.corpus.select(0)

    def action_toggle_text(self) -> None:
        """Show the running text, or the distinct words."""
        self.corpus.select(0)
        self._move(replace(self.place, shows_text=not self.place.shows_text))

    def action_toggle_subwords(self) -> None:
        """Show the subwords, or the merges."""
        self._move(replace(self.place, shows_subwords=not self.place.shows_subwords))

    def action_copy_command(self) -> None:
        """Show and copy the command that writes the merges in force, or say why none does."""
        from bpelab.workbench.learn_command import Unreproducible
        from bpelab_tui.screens.learn.command_bar import command_for

        async def copy() -> None:
            await self.session.paused()
            command = await self.app.tasks.in_thread(partial(command_for, self.workspace))
            if isinstance(command, Unreproducible):
                self.app.tell(no_command(command), False)
            else:
                self.app.copy_to_clipboard(str(command))
                self.app.tell(f"Copied: {command}")

        self.app.tasks.spawn(copy())

    def action_settings(self) -> None:
        """Ask for the settings of learning."""
        from bpelab_tui.flows.settings import ask_for_settings

        self.app.tasks.spawn(ask_for_settings(self.app))
