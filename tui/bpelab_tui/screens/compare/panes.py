"""The panes below Compare's table. Each has its work done only while it is in view."""

from collections.abc import Callable
from functools import partial

from textual.widget import Widget

from bpelab.analysis.queries import MeasureName
from bpelab.support.display import plural
from bpelab.support.memo import Memo
from bpelab.workspace.places import ComparePlace, Place
from bpelab_tui.screens.compare import lower_rows, rows
from bpelab_tui.screens.compare.background import Finding
from bpelab_tui.screens.compare.findings import Choice, Cuts, Lists, Overlap, Words, cuts_of
from bpelab_tui.screens.compare.names import fitted_title, widest
from bpelab_tui.state.app import SessionApp
from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import title
from bpelab_tui.widgets.word_box import WordBox

_AFTER_THE_TABLE = "This waits for the table."


def _is_in_view(widget: Widget) -> bool:
    return all(each.display for each in widget.ancestors_with_self if isinstance(each, Widget))


def _sentence(problem: str) -> str:
    return f"Not available: {problem}."


class LowerPanes:
    """The cut text, and the chosen cell's figures, costly words and shared tokens."""

    def __init__(self, app: SessionApp, text: WordBox, changed: Callable[[], None]) -> None:
        self.text = text
        self.figures = Rows(id="figures", selects=False)
        self.words = Rows(id="words")
        self.shared = Rows(id="shared", selects=False)
        self.lists = Lists()
        self.cuts: Finding[Cuts] = Finding(app, changed)
        self.costly: Finding[Words] = Finding(app, changed)
        self._overlap: Finding[Overlap] = Finding(app, changed)
        self._word_lines = Memo(lower_rows.WordLines)
        self._shown: dict[Rows, object] = {}  # what each list was last drawn from

    def show(self, choice: Choice, row: int, place: Place) -> None:
        """Bring the panes up to date with the chosen cell, which is in this row of the table."""
        self._show_text(choice, place)
        self._show_figures(choice, row, place.compare.measure)
        self._show_words(choice, place.compare.search)
        self._show_shared(choice, place.compare)

    def _start_at_top(self, pane: Rows, content: object) -> None:
        """Scroll a pane back if its content is new."""
        if content is not self._shown.get(pane):
            self._shown[pane] = content
            pane.select(0)

    def _is_due(self, pane: Rows, choice: Choice) -> bool:
        """Whether a list is to be worked out now. The table comes first, unless it is in use."""
        return _is_in_view(pane) and (pane.has_focus or not choice.table.missing)

    def _show_text(self, choice: Choice, place: Place) -> None:
        line, box = place.compare.line, self.text
        corpus = choice.row.corpus if choice.row and line else None
        work = partial(cuts_of, choice, line, place.test_text)
        key = *choice.rivals_key, corpus, line, place.test_text
        self.cuts.want(key, work if _is_in_view(box) else None)
        cuts = self.cuts.value
        box.field.display = box.field.has_focus or not line or bool(cuts and not cuts.line)
        box.border_title = title(cuts.source if cuts else "Text")
        self._start_at_top(box.rows, cuts)
        if cuts is None:
            box.rows.show_lines(lambda width: [], self.cuts.problem or "Cutting…")
            return
        name = choice.table.columns[choice.column].name
        box.rows.show_lines(
            partial(lower_rows.cut_lines, cuts, name), "It has no tokens." if cuts.line else ""
        )

    def _show_figures(self, choice: Choice, row: int, measure: MeasureName) -> None:
        table = choice.table
        name = table.columns[choice.column].name
        if not table.rows:
            self.figures.label(name)
            self.figures.show_lines(lambda width: [], _sentence("figures need a corpus"))
        elif _is_in_view(self.figures):
            corpus = table.rows[row].name if row < len(table.rows) else "all corpora"
            self.figures.label(fitted_title("{} on {}", self.figures.label_width, name, corpus))
            lines = partial(rows.figure_lines, table, choice.column, row, measure)
            self.figures.show_lines(lines, "Counting…")

    def _show_words(self, choice: Choice, search: str) -> None:
        pane, is_due = self.words, self._is_due(self.words, choice)
        key = *choice.rivals_key, choice.column, choice.row and choice.row.corpus, search
        self.costly.want(key, partial(self.lists.words, choice, search) if is_due else None)
        found = self.costly.value if self.costly.is_current else None
        name = choice.table.columns[choice.column].name
        heading = "Words that cost {} most in {}" if choice.row else "Words that cost {} most"
        names = [name, choice.row.name] if choice.row else [name]
        pane.label(
            fitted_title(heading, pane.label_width, *names), f"with '{search}'" if search else ""
        )
        if found is None:
            waiting = "Measuring the words…" if is_due else _AFTER_THE_TABLE
            empty = _sentence(self.costly.problem) if self.costly.is_current else waiting
            pane.show_lines(lambda width: [], empty)
            return
        self._start_at_top(pane, found)
        lines = self._word_lines(found)
        pane.show(
            len(found.words),
            lines.line,
            lines.header,
            "No such word costs it extra tokens." if search else "No word costs it extra tokens.",
        )

    def _show_shared(self, choice: Choice, place: ComparePlace) -> None:
        pane, is_due = self.shared, self._is_due(self.shared, choice)
        key = *choice.rivals_key, choice.column, place.lists_common, place.search
        work = partial(self.lists.overlap, choice, place.lists_common, place.search)
        self._overlap.want(key, work if is_due else None)
        found = self._overlap.value if self._overlap.is_current else None
        column = choice.table.columns[choice.column]
        if found is None:
            pane.label(fitted_title("Tokens of {}", pane.label_width, column.name))
            waiting = "Matching the tokens…" if is_due else _AFTER_THE_TABLE
            empty = _sentence(self._overlap.problem) if self._overlap.is_current else waiting
            pane.show_lines(lambda width: [], empty)
            return
        size = plural(found.shared.pairs[found.chosen][found.chosen], "ordinary token")
        is_by_language = any(each.has_own_filters for each in choice.table.columns)
        filters = f"filtered as for {choice.row.name}" if choice.row and is_by_language else ""
        if widest([f"{column.name}: {size}"]) <= pane.label_width:
            pane.label(f"{column.name}: {size}", filters)
        else:
            named = fitted_title("Tokens of {}", pane.label_width, column.name)
            pane.label(named, " · ".join(filter(None, [size, filters])))
        which = "in all" if place.lists_common else "in no other"
        holding = f" with '{place.search}'" if place.search else ""
        heading = f"{len(found.listed):,} {which}{holding} (v turns):"
        lines = lower_rows.OverlapLines(found, heading, pane.row_width)
        pane.show(len(lines), lines.line)
        self._start_at_top(pane, found)
