"""Sliders, one to a row, of which one is chosen."""

from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from bpelab_tui.widgets.spans import fit, right, to_strip
from bpelab_tui.wording.scales import Scale

_LABEL_WIDTH = 12
_VALUE_WIDTH = 12
_NOTE_WIDTH = 22
_WIDTH_FOR_NOTES = 60


@dataclass(frozen=True)
class Slider:
    """What one slider shows."""

    label: str
    scale: Scale
    value: int
    text: str  # the value as it is shown
    note: str = ""


class Sliders(Widget):
    """Sliders that can be clicked and dragged. Their owner moves them, through `show`."""

    class Set(Message):
        """A slider was chosen, and with a `value`, dragged there."""

        def __init__(self, row: int, value: int | None) -> None:
            super().__init__()
            self.row = row
            self.value = value

    def __init__(self) -> None:
        super().__init__()
        self._sliders: list[Slider] = []
        self._chosen = 0
        self.display = False
        self._dragged: int | None = None

    def show(self, sliders: list[Slider], chosen: int) -> None:
        """Show these sliders, with the one at index `chosen` marked."""
        if (sliders, chosen) != (self._sliders, self._chosen):
            self._sliders = sliders
            self._chosen = chosen
            self.display = bool(sliders)
            self.refresh()

    @property
    def _track(self) -> int:
        return max(2, self.size.width - _LABEL_WIDTH - _VALUE_WIDTH - self._note_width - 1)

    @property
    def _note_width(self) -> int:
        has_notes = any(slider.note for slider in self._sliders)
        return _NOTE_WIDTH if has_notes and self.size.width >= _WIDTH_FOR_NOTES else 0

    def _drag(self, row: int, x: int) -> None:
        value = self._sliders[row].scale.value((x - _LABEL_WIDTH) / (self._track - 1))
        self.post_message(self.Set(row, value))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Choose a slider, and start a drag if the click is on its track."""
        if not 0 <= event.y < len(self._sliders):
            return
        if _LABEL_WIDTH <= event.x < _LABEL_WIDTH + self._track:
            self._dragged = event.y
            self.capture_mouse()
            self._drag(event.y, event.x)
        else:
            self.post_message(self.Set(event.y, None))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        """Follow a drag."""
        if self._dragged is not None and self._dragged < len(self._sliders):
            self._drag(self._dragged, event.x)

    def on_mouse_up(self) -> None:
        """End a drag."""
        self._dragged = None
        self.release_mouse()

    def on_mouse_release(self) -> None:
        """End a drag from which the mouse was taken away."""
        self._dragged = None

    def render_line(self, y: int) -> Strip:
        """Draw one slider."""
        line = []
        if y < len(self._sliders):
            slider, is_chosen = self._sliders[y], y == self._chosen
            knob = round(slider.scale.share(slider.value) * (self._track - 1))
            role = "accent" if is_chosen else "dim"
            line = [
                (f"{'▸' if is_chosen else ' '}{slider.label}".ljust(_LABEL_WIDTH), f"{role} bold"),
                ("━" * knob + "●", role),
                ("─" * (self._track - knob - 1), "line"),
                right(slider.text, _VALUE_WIDTH, "bold" if is_chosen else ""),
                *fit([(f"  {slider.note}", "dim")], self._note_width),
            ]
        return to_strip(line, self.size.width, self.app.theme)
