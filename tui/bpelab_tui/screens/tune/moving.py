"""Moving the Tune screen's sliders, even before their ranges are known."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from bpelab.workspace.model import Workspace
from bpelab.workspace.places import SliderName
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.tune import sliders
from bpelab_tui.screens.tune.state import TuneState

_PATIENCE_SECONDS = 5.0  # that later keys wait for an early arrow to act


class _Move(NamedTuple):
    """An arrow key, with the slider that was chosen then."""

    slider: SliderName
    steps: int
    is_leap: bool
    workspace: Workspace


class SliderMover:
    """Changes the setting. Arrows that come before the first figures act when those are there."""

    def __init__(self, screen: WorkbenchScreen, shown: Callable[[], TuneState | None]) -> None:
        self._screen = screen
        self._shown = shown
        self._expects_figures = True
        self._early: list[_Move] = []
        self._keys_wait_until = 0.0

    @property
    def holds_keys(self) -> bool:
        """Whether later keys must wait, so that they follow an early arrow."""
        return bool(self._early) and time.monotonic() < self._keys_wait_until

    def state_in_view(self) -> TuneState | None:
        """The state that is shown, unless a key has just turned to another table or rule."""
        now = self._shown()
        return (
            now if now and sliders.has_same_table(now.workspace, self._screen.workspace) else None
        )

    def set(self, slider: SliderName, value: int | None) -> None:
        """Choose a slider, and move it. A threshold of None or 0 is off."""
        self._early = []
        screen = self._screen
        place = screen.workspace.place
        screen.move_to(replace(place, tune=replace(place.tune, slider=slider)))
        now = self.state_in_view()
        if now and screen.workspace.id_rule and slider != "threshold":
            is_whole = value is None or value >= now.sliders()[slider].scale.high
            value = None if is_whole else value
        if screen.workspace.languages and not screen.session.is_learning:
            screen.session.change(sliders.moved(screen.workspace, slider, value))

    def step(self, steps: int) -> None:
        """Move the chosen slider by so many steps."""
        workspace = self._screen.workspace
        self._make(_Move(sliders.chosen(workspace), steps, False, workspace))

    def leap(self, direction: int) -> None:
        """Move the chosen slider by a large step."""
        workspace = self._screen.workspace
        self._make(_Move(sliders.chosen(workspace), direction, True, workspace))

    def _make(self, move: _Move) -> None:
        now, workspace = self.state_in_view(), self._screen.workspace
        if not workspace.languages:
            return
        if now is None:
            self._put_off(move)
        elif slider := now.sliders().get(move.slider):
            scale, value = slider.scale, now.slider_value(workspace, move.slider)
            steps = sliders.leap(scale, value, move.steps) if move.is_leap else move.steps
            self.set(move.slider, int(max(scale.low, min(value + steps, scale.high))))

    def _put_off(self, move: _Move) -> None:
        if self._expects_figures:
            if not self._early:
                self._keys_wait_until = time.monotonic() + _PATIENCE_SECONDS
            self._early.append(move)

    def expect_figures(self) -> None:
        """Note that figures are on their way."""
        self._expects_figures = True

    def expect_no_figures(self) -> None:
        """Note that there is nothing to move, now or soon."""
        self._expects_figures = False
        self._early = []

    def catch_up(self) -> None:
        """Make the early moves that were meant for the table and the language now in view."""
        if self.state_in_view() is None:
            return
        early, self._early = self._early, []
        for move in early:
            workspace = self._screen.workspace
            is_same_language = move.workspace.place.language == workspace.place.language
            if is_same_language and sliders.has_same_table(move.workspace, workspace):
                self._make(move)
