"""The test box of a tokeniser with ids: it follows the workspace's test text."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.support.display import plural
from bpelab.support.memo import Memo, are_same
from bpelab.tokenizer import Tokenizer
from bpelab.workspace.model import Workspace
from bpelab_tui.screens import trace_rows
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.inspect.token_model import MERGE_EDGE, WORD_EDGE, TextTrier, TriedText
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.spans import Line, fit, paragraph, wrap
from bpelab_tui.widgets.token_box import TokenBox
from bpelab_tui.wording.tokens import shown_text, shown_token

_LEGEND = f"{WORD_EDGE} cut before merging · {MERGE_EDGE} no merge"
_WORKING = "Test text · working…"
_LONG_TEXT = 2000  # characters; a longer text's tokens take a noticeable time
_TYPING_PAUSE_SECONDS = 0.25  # a long text is encoded only when typing rests this long
_MOST_DROPPED = 12  # distinct characters that are named
_TITLE_MARGINS = 4
_COMPARED_LINES = 3
_COMPARED_TOKENS = 500  # more than those lines can hold


def _first_difference(old: TriedText, new: TriedText) -> int:
    """The place of the first token that an edit has changed, or else of the last."""
    pairs = enumerate(zip(old.tokens, new.tokens, strict=False))
    common = min(len(old.tokens), max(0, len(new.tokens) - 1))
    return next((place for place, (one, other) in pairs if one.id != other.id), common)


def _setting_notes(workspace: Workspace, trier: TextTrier) -> list[str]:
    """What the tokens that are shown leave out of account."""
    notes = []
    pipeline = trier.pipeline
    if workspace.active.cursor < len(workspace.active.codes) and not workspace.active.training:
        notes.append(
            f"These are the whole file's tokens, though only {workspace.active.cursor:,} "
            "of its merges are in force."
        )
    if workspace.id_rule and workspace.is_tuned:
        notes.append("These are the whole table's tokens, without Tune's setting.")
    added = []
    for ids, where in ((pipeline.template.before, "before"), (pipeline.template.after, "after")):
        names = (shown_token(trier.texts, pipeline.spellings.get(each, str(each))) for each in ids)
        if ids:
            added.append(f"{' '.join(names)} {where}")
    if added:
        notes.append(f"Not counted: the template's {' and '.join(added)}.")
    return notes


def _dropped_note(tried: TriedText) -> str:
    names = list(map(shown_text, tried.dropped))
    if len(names) > _MOST_DROPPED:
        names[_MOST_DROPPED:] = ["…"]
    return f"It drops {plural(tried.dropped.total(), 'character')}: {' '.join(names)}"


def _compared_lines(other: Tokenizer, text: str, tried: TriedText | None, width: int) -> list[Line]:
    """Lay out the start of the text as the compared tokeniser cuts it."""
    if tried is None:
        traces = trace_rows.traces_of(text, other, len(other.codes))
        groups = [[("B ", "dim")], [(trace_rows.segmented_text(traces, other), "second")]]
    elif tried.error:
        return paragraph(f"B can't encode this text: {tried.error}.", width, "bad")
    else:
        groups = [[(f"B · {plural(len(tried.tokens), 'token')} ", "dim")]]
        tiles = tried.tiles[:_COMPARED_TOKENS]
        groups += [[(tile.edge, "dim"), (tile.text, "second")] for tile in tiles]
    lines = wrap(groups, width, gap="")
    if len(lines) > _COMPARED_LINES:
        lines = lines[:_COMPARED_LINES]
        lines[-1] = fit([*lines[-1], ("…" * width, "dim")], width)
    return lines if tried else lines + trace_rows.approximation_lines(other, width)


class TextTester:
    """Keeps the box's tokens those of the test text. `shown` is called whenever they are new."""

    def __init__(
        self, screen: WorkbenchScreen, box: TokenBox, pipeline: Pipeline, shown: Callable[[], None]
    ) -> None:
        self.tried = TriedText("", [], [])
        self._screen = screen
        self._box = box
        self._shown = shown
        self._inputs: tuple[object, ...] = ()  # of what is shown
        self._pipeline = pipeline
        self._trier = Memo(partial(TextTrier, pipeline))
        self._other_trier = Memo(TextTrier)
        self._runner = Latest(screen.app.tasks, self._run)
        box.label(_WORKING)
        box.show([], 0, lambda width: [])

    def _wanted_inputs(self) -> tuple[object, ...]:
        workspace = self._screen.workspace
        return workspace.active, workspace.is_tuned, workspace.compared, workspace.place.test_text

    @property
    def is_current(self) -> bool:
        """Whether `tried` is of the workspace as it is now."""
        return are_same(self._inputs, self._wanted_inputs())

    @property
    def is_about_to_show(self) -> bool:
        """Whether the tokens of a short text are on their way, for which keys may wait."""
        is_short = len(self._screen.workspace.place.test_text) <= _LONG_TEXT
        return is_short and not self.is_current

    def update(self) -> None:
        """Bring the box up to date soon."""
        self._box.editor.show_text(self._screen.workspace.place.test_text)
        self._runner.request()

    def keep_choice(self) -> None:
        """Put the chosen token in the workspace."""
        place = self._screen.workspace.place
        inspect = replace(place.inspect, chosen_token=self._box.flow.index)
        self._screen.move_to(replace(place, inspect=inspect))

    def _try(self, text: str, other: Pipeline | None) -> tuple[TriedText, TriedText | None]:
        return self._trier().run(text), self._other_trier(other).run(text) if other else None

    async def _run(self) -> None:
        workspace = self._screen.workspace
        if workspace.tokenizer.pipeline is not self._pipeline:
            return
        if self.is_current:  # an edit was taken back before it was encoded
            self._show_heading()
            return
        inputs = self._wanted_inputs()
        text = workspace.place.test_text
        other = workspace.compared_tokenizer
        if len(text) > _LONG_TEXT:
            self._box.label(_WORKING)
            await asyncio.sleep(_TYPING_PAUSE_SECONDS)
            if not are_same(inputs, self._wanted_inputs()):  # the next run is for the newer text
                return
        work = partial(self._try, text, other.pipeline if other else None)
        tried, others = await self._screen.app.tasks.in_thread(work)
        if self._screen.workspace.tokenizer.pipeline is not self._pipeline:
            return
        chosen = self._screen.workspace.place.inspect.chosen_token
        if self._inputs and tried.text != self.tried.text:
            chosen = _first_difference(self.tried, tried)
        self.tried = tried
        self._inputs = inputs
        self._show(workspace, self._trier(), others, chosen)
        self.keep_choice()
        self._shown()

    def _show(
        self, workspace: Workspace, trier: TextTrier, others: TriedText | None, chosen: int
    ) -> None:
        tried = self.tried
        other = workspace.compared_tokenizer

        def notes(width: int) -> list[Line]:
            room = width - 1
            lines = []
            if tried.error:
                lines += paragraph(f"This text can't be encoded: {tried.error}.", room, "bad")
            if tried.dropped:
                lines += paragraph(_dropped_note(tried), room, "warn")
            for note in _setting_notes(workspace, trier):
                lines += paragraph(note, room, "dim")
            if other and tried.text:
                lines += _compared_lines(other, tried.text, others, room)
            return [[(" ", ""), *line] for line in lines]

        self._box.show(tried.tiles, chosen, notes)
        self._show_heading()

    def _show_heading(self) -> None:
        tried = self.tried
        heading = ["Test text"]
        if not tried.error:
            heading.append(plural(len(tried.tokens), "token"))
        heading.append(plural(len(tried.text.encode()), "byte"))
        if len(" · ".join(heading)) > self._box.size.width - _TITLE_MARGINS > 0:
            heading[0] = "Text"
        self._box.label(" · ".join(heading), _LEGEND if tried.tokens else "")
