"""A few lines of text whose spans can be clicked."""

from collections.abc import Mapping, Sequence

from textual import events
from textual.strip import Strip
from textual.widget import Widget
from typing_extensions import override

from bpelab_tui.widgets.sizes import set_height
from bpelab_tui.widgets.spans import Line, LinesForWidth, to_strip, width_of


class TextBlock(Widget):
    """A few lines of text. With `grows`, its height follows their number."""

    def __init__(self, *, id: str | None = None, grows: bool = False) -> None:
        super().__init__(id=id)
        self._grows = grows
        self._layout: LinesForWidth = lambda width: []
        self._actions: Mapping[str, str] = {}
        self.lines: Sequence[Line] = []

    def show(self, layout: LinesForWidth, actions: Mapping[str, str] | None = None) -> None:
        """Show the lines that `layout` gives for a width.

        `actions` maps the text of a span to the action that a click on it runs.
        """
        self._layout = layout
        self._actions = actions or {}
        self.on_resize()

    def show_line(self, line: Line) -> None:
        """Show one line that is the same at any width."""
        self.show(lambda width: [line])

    def on_resize(self) -> None:
        """Lay the lines out for the present width."""
        lines = self._layout(self.size.width or self.app.size.width)
        if self._grows:
            set_height(self, len(lines))
        if lines != self.lines:
            self.lines = lines
            self.refresh()

    @override
    def render_line(self, y: int) -> Strip:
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
