"""Meeting a typed vocabulary size: the search, and the move of the slider that it ends in."""

import time
from collections.abc import Callable
from dataclasses import replace

from bpelab.errors import BpeError
from bpelab.workspace.model import Workspace
from bpelab.workspace.places import SliderName
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.screens.tune import sliders
from bpelab_tui.screens.tune.model import TuneModel
from bpelab_tui.screens.tune.state import Met

_PATIENCE_SECONDS = 10.0  # that later keys wait for a search


def _is_for_all(workspace: Workspace, slider: SliderName) -> bool:
    """Whether the size is that of the whole vocabulary, and not of one language among several."""
    if slider == "merges" or workspace.id_rule:
        return True
    return workspace.place.tune.moves_all or len(workspace.languages) < 2


def question(workspace: Workspace, slider: SliderName) -> str:
    """What the prompt for a size asks."""
    if workspace.id_rule == "prune":
        return f"at most how many tokens in the vocabulary, by {slider}"
    types = "shared types" if len(workspace.languages) > 1 else "types"
    if not _is_for_all(workspace, slider):
        types = f"types in {workspace.language_names[workspace.place.language]}"
    return f"at most how many {types}, by {slider}"


class SizeSearch:
    """Searches on a thread for the slider's value that meets a size, and hands it to `move`."""

    def __init__(
        self,
        screen: WorkbenchScreen,
        model: TuneModel,
        move: Callable[[SliderName, int | None], None],
    ) -> None:
        self._screen = screen
        self._model = model
        self._move = move
        self._keys_wait_until = 0.0
        self.activity = ""  # for the header, while it searches

    @property
    def holds_keys(self) -> bool:
        """Whether later keys must wait, so that they act on the setting that is found."""
        return time.monotonic() < self._keys_wait_until

    def start(self, size: int, slider: SliderName) -> None:
        """Begin a search."""
        self._keys_wait_until = time.monotonic() + _PATIENCE_SECONDS
        self.activity = f"searching for a size of {size:,}"
        self._screen.redraw_header()
        self._screen.app.tasks.spawn(self._meet(size, slider))

    def _search(self, workspace: Workspace, size: int, slider: SliderName) -> Met:
        return self._model.state(workspace).meeting(size, slider)

    async def _meet(self, size: int, slider: SliderName) -> None:
        screen, workspace = self._screen, self._screen.workspace
        try:
            met = await screen.app.tasks.in_thread(lambda: self._search(workspace, size, slider))
        finally:
            self.activity = ""
            self._keys_wait_until = 0.0
            screen.redraw_header()
        if not sliders.has_same_figures(screen.workspace, workspace):
            raise BpeError("The setting changed during the search. Press n again.")
        if workspace.id_rule == "split":  # the threshold that was found is for every language
            place = screen.workspace.place
            screen.move_to(replace(place, tune=replace(place.tune, moves_all=True)))
        if _is_for_all(workspace, slider) and workspace.id_rule != "prune":
            screen.session.change(replace(screen.workspace, budget=size))
        self._move(slider, met.value)
        if met.remark and not _is_for_all(workspace, slider):
            screen.app.tell(f"{workspace.language_names[workspace.place.language]}: {met.remark}")
        elif met.remark:
            screen.app.tell(met.remark)
