"""The Learn screen's three upper panes, and what goes into each."""

from collections.abc import Sequence
from functools import lru_cache, partial

from bpelab.analysis.subwords import find_merges, find_subwords, subword_count
from bpelab.codes import Codes
from bpelab.engine import Moment, PlanSnapshot
from bpelab.errors import BpeError
from bpelab.support.display import plural
from bpelab.support.memo import Memo
from bpelab.tokenizer import Tokenizer
from bpelab.workbench.course import Course
from bpelab.workspace.places import LearnPlace
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.learn import rows as learn_rows
from bpelab_tui.screens.learn.model import TextPager
from bpelab_tui.screens.learn.word_tester import WordTester
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line

_FOOTING_MARGINS = 4  # cells of a pane's bottom border that its text can't use


class Panes:
    """The corpus, its pairs and the merges."""

    def __init__(self, screen: WorkbenchScreen, tester: WordTester) -> None:
        self.corpus = Rows(id="corpus", selects=False)
        self.pairs = Rows(id="pairs")
        self.merges = Rows(id="merges")
        self.merges.footing_actions = {learn_rows.UNDO_HINT: "undo", learn_rows.REDO_HINT: "redo"}
        self.tokenizer = Tokenizer.of(Codes())  # the one that they are drawn with
        self._screen = screen
        self._tester = tester
        self._pager = Memo(TextPager)

    def show_words(self, moment: Moment, place: LearnPlace) -> None:
        """Show the distinct words."""
        page = moment.words
        tokenizer = self.tokenizer

        def row(index: int, width: int) -> Line:
            at = index - moment.first_word
            if not 0 <= at < len(page.rows):
                return []
            top = max(0, self.corpus.top - moment.first_word)
            in_view = [page.rows[at], *page.rows[top : top + self.corpus.page]]
            count_width = len(f"{max(count for count, _ in in_view):,}")
            return learn_rows.word_row(
                page, at, count_width, tokenizer, moment.selected_pair, width
            )

        size = plural(page.total, "word")
        if len(f"╭─ Corpus · {size}") >= self.corpus.size.width:
            size = f"{page.total:,}"
        footing = "by language" if self._screen.workspace.balance_of_trained.parity else ""
        self.corpus.label(learn_rows.heading("Corpus", place.corpus_search, size), footing)
        self.corpus.show(page.total, row, empty="No word holds that.")

    async def show_text(self, moment: Moment, place: LearnPlace) -> None:
        """Show the running text."""
        workspace = self._screen.workspace
        rows = self.corpus
        candidates = filter(None, (workspace.language, *workspace.languages))
        corpus = next((each.training for each in candidates if each.words), None)
        if corpus is None:
            return
        pager = self._pager(corpus, workspace.separator)
        tokenizer = self.tokenizer
        trained = self._tester.trained
        top, width, height = rows.top, rows.row_width, rows.page
        empty = "No line holds that."
        if corpus.is_word_list:
            empty = "A word-count list has no running text."

        def lay_out() -> tuple[int, list[Line]]:
            total, shown = pager.page(top, height, place.corpus_search)
            if trained:
                return total, trained.running_text(shown, moment, width, height)
            return total, learn_rows.running_text(
                shown, moment.now, tokenizer, moment.selected_pair, width, height
            )

        try:
            total, lines = await self._screen.app.tasks.in_thread(lay_out)
        except BpeError as error:
            total, lines = 0, []
            empty = str(error)

        def row(index: int, width: int) -> Line:
            at = index - top
            return lines[at] if 0 <= at < len(lines) else []

        heading = learn_rows.heading("Text", place.corpus_search, f"line {top + 1:,}")
        rows.label(heading, "" if corpus.paths else "first lines")
        # A line of text may take many rows, so the last one can be scrolled up to the top.
        rows.show(total + height - 1 if total else 0, row, empty=empty)

    def show_pairs(self, moment: Moment, place: LearnPlace, has_moved: bool, note: str) -> None:
        """Show the pairs. After a move, the commonest is selected."""
        rows = self.pairs
        pairs = moment.pairs
        tokenizer = self.tokenizer
        empty = (
            "No pair is left that may merge."
            if self._tester.trained
            else "Every word is one symbol."
        )
        spelled = ""
        if moment.selected:
            spelled = learn_rows.sum_text(
                moment.selected, moment.words, tokenizer, rows.size.width - _FOOTING_MARGINS
            )
        rows.label(learn_rows.heading("Pairs", place.pairs_search, note), spelled)

        @lru_cache(1)
        def widest(top: int, page: int) -> int:
            return learn_rows.widest_pair(pairs[top : top + page], tokenizer)

        def row(at: int, width: int) -> Line:
            return learn_rows.pair_row(pairs, tokenizer, widest(rows.top, rows.page), at, width)

        rows.show(
            len(pairs),
            row,
            empty="No pair holds that." if place.pairs_search else empty,
        )
        if has_moved:
            rows.select(0)

    def show_merges(
        self, now: PlanSnapshot, course: Course, names: list[str], place: LearnPlace, follows: bool
    ) -> Sequence[int]:
        """Show the merges or the subwords, and return the list. `follows` selects the newest."""
        rows = self.merges
        search = place.merges_search
        if place.shows_subwords:
            name = "Subwords"
            unmerged = "at the start" if course.training else "letter"
            row = partial(learn_rows.subword_row, now, self.tokenizer, unmerged)
            size = in_force = subword_count(now)
            listed = find_subwords(now, course.alphabet.sought(search))
        else:
            name = "New merges" if course.training and course.training.base else "Merges"
            row = partial(self._merge_row, now, names)
            size = len(now.codes)
            in_force = now.cursor
            listed = find_merges(now, course.alphabet.sought(search))
        footing = learn_rows.history_hint(
            now, self._screen.workspace, rows.size.width - _FOOTING_MARGINS
        )
        rows.label(learn_rows.heading(name, search, f"{size:,}"), footing)
        empty = "None." if now.stopped else "None yet. Press → for one, or space to play."
        if search:
            empty = "Nothing holds that."
        rows.show(len(listed), lambda at, width: row(listed[at], width), empty=empty)
        if follows and not search:
            rows.select(in_force - 1)
        return listed

    def _merge_row(self, now: PlanSnapshot, names: list[str], rank: int, width: int) -> Line:
        is_tested = rank in self._tester.ranks
        return learn_rows.merge_row(now, self.tokenizer, names, rank, width, is_tested)
