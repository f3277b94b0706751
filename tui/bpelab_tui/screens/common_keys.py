"""The keys that work on every screen."""

from bpelab_tui.keys import Key
from bpelab_tui.screens import SCREENS

PALETTE = "app.command_palette"
EVERYWHERE = (
    *(
        Key(str(number), str(number), f"app.show('{name}')", f"{name.title()}: {purpose}")
        for number, (name, purpose) in enumerate(SCREENS, 1)
    ),
    Key(
        "e",
        "e",
        "app.export",
        "Export the tokeniser, or codes, vocabularies and text",
        "export",
    ),
    Key("E", "E", "app.export_folder", "Export a folder for a training run"),
    Key("w", "w", "test", "Type a test word or sentence", "word"),
    Key("o", "o", "app.open", "Open a file, a sample or typed words", "open"),
    Key("slash", "/", "find", "Find in this pane", "find"),
    Key("y", "y", "copy", "Copy to your own machine's clipboard"),
    Key("tab", "Tab", "pane(1)", "Go to the next pane"),
    Key("shift+tab", "Shift+Tab", "pane(-1)", "Go to the previous pane"),
    Key("z", "z", "zoom", "Zoom the pane, or show all again"),
    Key("escape", "Esc", "leave", "Leave an input, or clear the search"),
    Key("S", "S", "save_as", "Save the workspace under a name"),
    Key("R", "R", "app.resume", "Resume the work that was open before"),
    Key("T", "T", "app.switch_theme", "Switch between the dark and light themes"),
    Key("M", "M", "app.toggle_mouse", "Free the mouse for selecting text, or take it back"),
    Key("", "", "app.lesson", "Lesson: compress a string by byte-pair encoding"),
    Key("ctrl+l", "Ctrl+L", "app.repaint", "Redraw the screen"),
    Key("", "Ctrl+Z", "app.suspend_process", "Suspend to the shell"),
    Key("", "Ctrl+P", PALETTE, "Search every action in the palette; also ≡", "actions"),
    Key("question_mark", "?", "help", "Help", "help"),
    Key("q", "q", "app.quit", "Quit; the workspace is kept", "quit"),
)
