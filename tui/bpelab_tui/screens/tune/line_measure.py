"""Measuring the lengths of a language's lines, which takes a pass over its corpus."""

from dataclasses import replace
from functools import partial

from bpelab.errors import BpeError
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.tune.state import Lengths, TuneState

_PROGRESS_SECONDS = 0.3
_FIRST_LIMIT = 100  # tokens


class LineMeasure:
    """Measures on a thread, and keeps the newest result."""

    def __init__(self, screen: WorkbenchScreen) -> None:
        self._screen = screen
        self.result: Lengths | None = None
        self.activity = ""  # for the header, while it measures

    @property
    def limit(self) -> int:
        """The limit to offer: the last one that was used."""
        limit = self._screen.workspace.place.tune.line_limit
        return _FIRST_LIMIT if limit is None else limit

    def start(self, now: TuneState | None, limit: int) -> None:
        """Begin to measure the chosen language's lines against a limit."""
        if now is None or self.activity:
            raise BpeError("The figures aren't ready. Press l again when they are.")
        place = self._screen.workspace.place
        self._screen.move_to(replace(place, tune=replace(place.tune, line_limit=limit)))
        self._note_progress(0, None)
        self._screen.app.tasks.spawn(self._measure(now, limit))

    def _note_progress(self, done: int, total: int | None) -> None:
        self.activity = f"measuring lines {done / (total or done or 1):.0%}"

    async def _measure(self, now: TuneState, limit: int) -> None:
        screen = self._screen
        measure = partial(now.line_lengths, self._note_progress)
        ticker = screen.set_interval(_PROGRESS_SECONDS, screen.redraw_header)
        try:
            before, after = await screen.app.tasks.in_thread(measure)
            self.result = Lengths(now.lengths_key, limit, before, after)
        finally:
            ticker.stop()
            self.activity = ""
            screen.redraw()
