"""Textual's command palette, in the look of the other dialogs."""

from textual.await_complete import AwaitComplete
from textual.command import CommandPalette
from typing_extensions import override


class Palette(CommandPalette):
    """A searchable list of the screen's actions."""

    CSS_PATH = "palette.tcss"

    @override
    def dismiss(self, result: None = None) -> AwaitComplete:
        """Close the palette if it is on top. Textual would close whichever screen is."""
        if not self.is_active:
            return AwaitComplete()
        return super().dismiss(result)
