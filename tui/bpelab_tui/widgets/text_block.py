"""A few lines of text whose parts can be clicked."""

from collections.abc import Callable, Mapping, Sequence

from textual import events
from textual.strip import Strip
from textual.widget import Widget

from bpelab_tui.widgets.spans import Line, to_strip, width_of

Draw = Callable[[int], Sequence[Line]]


class TextBlock(Widget):
    """A few lines of text. With `grows`, its height follows their number."""

    def __init__(self, *, id: str | None = None, grows: bool = False) -> None:
        super().__init__(id=id)
        self._grows = grows
        self._draw: Draw = lambda width: []
        self._actions: Mapping[str, str] = {}
        self.lines: Sequence[Line] = []

    def show(self, draw: Draw, actions: Mapping[str, str] | None = None) -> None:
        """Show the lines that `draw` gives for a width.

        `actions` maps the text of a span to the action that a click on it runs.
        """
        self._draw = draw
        self._actions = actions or {}
        self.on_resize()

    def on_resize(self) -> None:
        """Lay the lines out for the present width."""
        lines = self._draw(self.size.width or self.app.size.width)
        if self._grows and (self.styles.height is None or self.styles.height.value != len(lines)):
            self.styles.height = len(lines)
        if lines != self.lines:
            self.lines = lines
            self.refresh()

    def render_line(self, y: int) -> Strip:
        """Draw one line."""
        return to_strip(
            self.lines[y] if y < len(self.lines) else [], self.size.width, self.app.theme
        )

    async def on_click(self, event: events.Click) -> None:
        """Run the action of the span that was clicked."""
        if not 0 <= event.y < len(self.lines):
            return
        end = 0
        for text, role in self.lines[event.y]:
            end += width_of([(text, role)])
            if event.x < end:
                if action := self._actions.get(text):
                    await self.app.run_action(action, self.screen)
                return
