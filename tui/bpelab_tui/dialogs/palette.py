"""Textual's command palette, in the look of the other dialogs."""

from textual.await_complete import AwaitComplete
from textual.command import CommandList, CommandPalette
from typing_extensions import override


class Palette(CommandPalette):
    """A searchable list of the screen's actions."""

    CSS_PATH = "palette.tcss"

    @override
    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """Turn paging off until the list is laid out: before that, it crashes Textual."""
        if action == "command_list" and parameters in (("page_up",), ("page_down",)):
            return bool(self.query_one(CommandList).scrollable_content_region)
        return True

    @override
    def dismiss(self, result: None = None) -> AwaitComplete:
        """Close the palette if it is on top. Textual would close whichever screen is."""
        if not self.is_active:
            return AwaitComplete()
        return super().dismiss(result)
