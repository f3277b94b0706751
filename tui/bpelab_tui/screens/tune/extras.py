"""What the Tune screen fills in a moment after the figures: plots, examples, advice and sizes."""

import asyncio
from contextlib import suppress
from functools import partial

from bpelab.errors import Cancelled
from bpelab_tui.screens.tune import sliders
from bpelab_tui.screens.tune.panes import Panes
from bpelab_tui.screens.tune.state import Charts, TuneState
from bpelab_tui.state.app import SessionApp
from bpelab_tui.tasks import Latest
from bpelab_tui.widgets.spans import LinesForWidth

_FRAME_SECONDS = 0.03  # left to the figures' frame, which work on a thread would hold up


class Extras:
    """Works these out on threads, keeps the newest of each, and gives way to the next move."""

    def __init__(self, app: SessionApp, panes: Panes) -> None:
        self.examples: list[str] = []  # for the selected unit
        self._tasks = tasks = app.tasks
        self._leaving = app.leaving
        self._panes = panes
        self._runner = Latest(tasks, self._run)
        self._measurer = Latest(tasks, self._measure)
        self._now: TuneState | None = None
        # Each after the key of the state that it is for.
        self._charts: tuple[object, Charts] | None = None
        self._advice: tuple[object, LinesForWidth] | None = None

    def show(self, now: TuneState | None) -> None:
        """Show what is at hand for this state, and begin on the rest."""
        self._now = now
        if now is not None:
            self._panes.show_advice(now, self._ready_advice(now))
            self._panes.show_units(now, self.examples)
            self._panes.show_plots(now, self._ready_charts(now))
            self.request()
            if now.lacks_measures:
                self._measurer.request()

    def request(self) -> None:
        """Bring them up to date soon."""
        self._runner.request()

    def _ready_charts(self, now: TuneState) -> Charts | None:
        return self._charts[1] if self._charts and self._charts[0] == now.charts_key else None

    def _ready_advice(self, now: TuneState) -> LinesForWidth | None:
        return self._advice[1] if self._advice and self._advice[0] == now.advice_key else None

    def _needs_charts(self, now: TuneState) -> bool:
        """Whether there are no charts for this state, or the threshold has run off their end."""
        charts = self._ready_charts(now)
        if charts is None:
            return True
        if sliders.chosen(now.workspace) != "threshold":
            # The units' frequencies go with the merge count, which the other charts run along.
            return charts.frequencies_at != now.slider_value(now.workspace, "merges")
        slider = now.sliders()["threshold"]
        return min(slider.value, slider.scale.high) > charts.charts[0].x.scale.high

    async def _measure(self) -> None:
        def stop_if_unwanted() -> None:
            if self._now is None or self._leaving.is_set():
                raise Cancelled

        await asyncio.sleep(_FRAME_SECONDS)
        if self._now is not None:
            with suppress(Cancelled):
                await self._tasks.in_thread(partial(self._now.measure_texts, stop_if_unwanted))
        if self._now is not None:
            self._panes.label_effect(self._now)

    async def _run(self) -> None:
        await asyncio.sleep(_FRAME_SECONDS)
        now, panes, in_thread = self._now, self._panes, self._tasks.in_thread
        if now is None:
            return

        def stop_if_past() -> None:
            if self._now is None or self._now.charts_key != now.charts_key:
                raise Cancelled

        if self._needs_charts(now):
            with suppress(Cancelled):
                self._charts = now.charts_key, await in_thread(partial(now.charts, stop_if_past))
        if self._now is not now:
            return
        panes.show_plots(now, self._ready_charts(now))
        examples = await in_thread(partial(now.example_words, panes.units.index))
        if self._now is now:
            self.examples = examples
            panes.show_units(now, examples)
        if self._now is now and self._ready_advice(now) is None:
            self._advice = now.advice_key, await in_thread(now.advice)
            if self._now is not None:
                panes.show_advice(self._now, self._ready_advice(self._now))
