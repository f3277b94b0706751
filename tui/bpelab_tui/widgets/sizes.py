"""Setting a widget's size without needless work."""

from textual.widget import Widget


def set_height(widget: Widget, rows: int) -> None:
    """Set the height only if it changes: every assignment lays the screen out again."""
    if widget.styles.height is None or widget.styles.height.value != rows:
        widget.styles.height = rows
