"""A screen whose pane in use and whose lists are kept in the workspace, and put back from it."""

from dataclasses import replace

from textual import events, on
from textual.widget import Widget
from typing_extensions import override

from bpelab.workspace.places import ListPlace, PanesPlace
from bpelab_tui.screens.base import WorkbenchScreen
from bpelab_tui.widgets.rows import Rows


def _name_of(widget: Widget) -> str:
    return widget.id or type(widget).__name__


class PlaceKeepingScreen(WorkbenchScreen):
    """Keeps the pane in use, the zoom, and each list's selection and scroll.

    A resumed screen fills in piece by piece. So what is put back is held, whatever the screen
    selects or focuses meanwhile, until the user does something.
    """

    _kept: PanesPlace | None = None  # what was last put back or written
    _resumed = PanesPlace()  # what was last put back
    _settled: PanesPlace | None = None  # how that was shown when the user first did something
    _held_focus = ""
    _is_keeping = False  # a write is on its way

    def kept_lists(self) -> list[Rows]:
        """Return the lists to keep. One that follows a setting can be left out."""
        return list(self.query(Rows))

    @property
    def _saved(self) -> PanesPlace:
        saved: PanesPlace = getattr(self.workspace.place, self.NAME).panes
        return saved

    # ---- Putting back ----

    @override
    def redraw(self) -> None:
        if self._saved is not self._kept and self.workspace.place.screen == self.NAME:
            self._put_back(self._saved)
        super().redraw()

    def _put_back(self, saved: PanesPlace) -> None:
        self._kept = self._resumed = saved
        self._settled = None
        places = {each.name: each for each in saved.lists}
        # Lists that grow as merges are learned must be free to follow them.
        holds = saved != PanesPlace() and not self.session.is_learning
        for rows in self.kept_lists():
            place = places.get(_name_of(rows), ListPlace(""))
            rows.watcher = self._keep_soon
            rows.hold(place.row, place.top)
            if not holds:
                rows.release()
        self._is_zoomed = saved.is_zoomed
        self._held_focus = saved.focus
        self.go_to(self.panes()[0])

    @override
    def go_to(self, pane: Widget) -> None:
        held = (each for each in self.panes() if _name_of(each) == self._held_focus)
        super().go_to(next(held, pane))
        self._keep_soon()

    @on(events.Key)
    @on(events.Paste)
    @on(events.MouseDown)
    @on(events.MouseScrollDown)
    @on(events.MouseScrollUp)
    @on(events.ScreenSuspend)
    def release_place(self) -> None:
        """Let the panes move again. A list that is still to be filled stays held."""
        self._held_focus = ""
        for rows in self.kept_lists():
            if rows.is_held and rows.count:
                rows.release()
        if self._settled is None:
            self._settled = self._shown_panes_place()

    # ---- Keeping ----

    def _shown_panes_place(self) -> PanesPlace:
        focus = "" if self.pane is self.panes()[0] else _name_of(self.pane)
        lists = tuple(
            ListPlace(_name_of(rows), *rows.place) for rows in self.kept_lists() if any(rows.place)
        )
        return PanesPlace(focus, self._is_zoomed, lists)

    @override
    def action_zoom(self) -> None:
        super().action_zoom()
        self._keep_soon()

    @on(events.DescendantFocus)
    def _keep_soon(self) -> None:
        """What a screen selects by itself isn't written: a glance at the example is not work."""
        if self._settled is not None and not self._is_keeping:
            self._is_keeping = self.call_later(self._keep)

    def _keep(self) -> None:
        self._is_keeping = False
        place = self.workspace.place
        if self._settled is None or self._saved is not self._kept or place.screen != self.NAME:
            return
        shown = self._shown_panes_place()
        panes = self._resumed if shown == self._settled else shown
        if panes != self._kept:
            self._kept = panes
            own = replace(getattr(place, self.NAME), panes=panes)
            self.app.keep_place(replace(place, **{self.NAME: own}))
