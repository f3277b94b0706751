"""An editor of a few rows, which keeps any text exactly.

Textual's `TextArea` won't do: it turns CR, form feed and the like into one kind of line end.
"""

from bisect import bisect_right
from functools import lru_cache
from itertools import groupby

from textual import events
from textual.binding import Binding
from textual.geometry import Offset
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget
from typing_extensions import override

from bpelab.support.display import is_invisible, text_width, visible
from bpelab_tui.widgets.spans import Line, scroll_mark, to_strip

LONGEST_TEXT = 100_000  # characters
_LINE_END_MARK = "↵"
_MARGINS = 3  # a space at the left, a cell for a line end or the cursor, and the scroll bar
_WHEEL_ROWS = 3


def pasted_text(text: str) -> str:
    """The text that was copied, given what the terminal sent.

    Most terminals send each line end as a CR. One that sends any LF has left the text as it was.
    """
    return text if "\n" in text else text.replace("\r", "\n")


@lru_cache(8192)
def _cells(char: str) -> int:
    return text_width(visible(char))


def _row_starts(line: str, width: int) -> list[int]:
    """Where each row of a line starts, when it is wrapped to `width` cells."""
    if line.isascii() and line.isprintable():
        return list(range(0, len(line) or 1, width))
    starts = [0]
    used = 0
    for place, cells in enumerate(map(_cells, line)):
        if used and used + cells > width:
            starts.append(place)
            used = 0
        used += cells
    return starts


class TextEditor(Widget, can_focus=True):
    """A wrapped, scrolling text with a cursor. All of it can be selected, to be typed over."""

    BINDINGS = [
        Binding("left", "step(-1)", show=False),
        Binding("right", "step(1)", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home,ctrl+a", "home", show=False),
        Binding("end,ctrl+e", "end", show=False),
        Binding("backspace", "delete_left", show=False),
        Binding("delete,ctrl+d", "delete_right", show=False),
        Binding("ctrl+w", "delete_word", show=False),
        Binding("ctrl+u", "delete_to_home", show=False),
        Binding("ctrl+k", "delete_to_end", show=False),
        Binding("ctrl+j,shift+enter,alt+enter", r"insert('\n')", show=False),
        Binding("ctrl+t", r"insert('\t')", show=False),
        Binding("ctrl+v", "paste_copied", show=False),
        Binding("enter", "screen.leave", show=False),
    ]

    class Changed(Message):
        """The text was edited. With `is_cut`, not all of what was put in had room."""

        def __init__(self, value: str, is_cut: bool) -> None:
            super().__init__()
            self.value = value
            self.is_cut = is_cut

    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self.value = ""
        self._placeholder = placeholder
        self._cursor = 0
        self._is_selected = False
        self._top = 0  # the first row in view
        self._starts = [0]  # of the rows
        self._wrapped: dict[tuple[str, int], list[int]] = {}  # by line and width

    @property
    def row_count(self) -> int:
        """The rows that the whole text takes."""
        return len(self._starts)

    def show_text(self, text: str) -> None:
        """Show a text from its start, unless someone is typing and so is ahead of it."""
        if not self.has_focus and text != self.value:
            self.value = text
            self._cursor = 0
            self._lay_out()

    def select_all(self) -> None:
        """Have the next edit replace the whole text."""
        self._is_selected = True
        self.refresh()

    # ---- Rows ----

    def _lay_out(self) -> None:
        """Wrap the text. Only the lines that have changed are measured."""
        width = max(1, (self.size.width or self.app.size.width) - _MARGINS)
        known = self._wrapped
        self._wrapped = {}
        self._starts = []
        line_start = 0
        for line in self.value.split("\n"):
            starts = known.get((line, width)) or _row_starts(line, width)
            self._wrapped[line, width] = starts
            self._starts += [line_start + start for start in starts]
            line_start += len(line) + 1
        self._show_cursor()

    def on_resize(self) -> None:
        """Wrap the text for the new width."""
        self._lay_out()

    @property
    def _cursor_row(self) -> int:
        return bisect_right(self._starts, self._cursor) - 1

    @property
    def _cursor_column(self) -> int:
        return sum(map(_cells, self.value[self._starts[self._cursor_row] : self._cursor]))

    def _row_end(self, row: int) -> int:
        """Where the next row starts, or one past the text's end."""
        return self._starts[row + 1] if row + 1 < self.row_count else len(self.value) + 1

    def _show_from(self, top: int) -> None:
        self._top = max(0, min(top, self.row_count - self.size.height))
        self.refresh()

    def _show_cursor(self) -> None:
        row = self._cursor_row
        self._show_from(min(max(self._top, row - max(1, self.size.height) + 1), row))
        if self.has_focus:  # an input method opens its window at the terminal's cursor
            within = Offset(1 + self._cursor_column, row - self._top)
            self.app.cursor_position = self.content_region.offset + within

    def _spans(self, start: int, end: int, role: str) -> Line:
        """Draw a part of the text. What stands for an invisible character has its own colour."""
        line = []
        for is_hidden, chars in groupby(self.value[start:end], is_invisible):
            text = "".join(chars).replace("\n", _LINE_END_MARK)
            line.append((text, f"second {role}" if is_hidden else role))
        return line

    def _row(self, row: int) -> Line:
        start = self._starts[row]
        end = self._row_end(row)
        if self.has_focus and self._is_selected and self.value:
            return self._spans(start, end, "reverse")
        if not self.has_focus or row != self._cursor_row:
            return self._spans(start, end, "")
        after = self._next_place(1)
        cursor = self._spans(self._cursor, after, "reverse")
        if after == self._cursor:
            cursor = [(" ", "reverse")]
        return [*self._spans(start, self._cursor, ""), *cursor, *self._spans(after, end, "")]

    @override
    def render_line(self, y: int) -> Strip:
        row = self._top + y
        line = self._row(row) if row < self.row_count else []
        if not self.value and y == 0:
            line.append((self._placeholder, "dim"))
        theme = self.app.theme
        mark = scroll_mark(y, self._top, self.size.height, self.row_count)
        text = to_strip([(" ", ""), *line], max(0, self.size.width - 1), theme, is_selected=True)
        return text + to_strip([(mark, "dim")], 1, theme, is_selected=True)

    # ---- Moving ----

    def _move_to(self, place: int) -> None:
        self._cursor = place
        self._is_selected = False
        self._show_cursor()

    def _next_place(self, direction: int) -> int:
        """The place beside the cursor. A combining mark stays with its base."""
        text = self.value
        place = max(0, min(self._cursor + direction, len(text)))
        while 0 < place < len(text) and not _cells(text[place]) and text[place - 1] != "\n":
            place += direction
        return place

    def _place_at(self, row: int, column: int) -> int:
        row = max(0, min(row, self.row_count - 1))
        last = self._row_end(row) - 1
        for place in range(self._starts[row], last):
            column -= _cells(self.value[place])
            if column < 0:
                return place
        return last

    @property
    def _line_start(self) -> int:
        return self.value.rfind("\n", 0, self._cursor) + 1

    @property
    def _line_end(self) -> int:
        end = self.value.find("\n", self._cursor)
        return len(self.value) if end < 0 else end

    def action_step(self, direction: int) -> None:
        """Move by a character, or to that end of the selected text."""
        if self._is_selected:
            self._move_to(0 if direction < 0 else len(self.value))
        else:
            self._move_to(self._next_place(direction))

    def action_move(self, rows: int) -> None:
        """Move down by this many rows, or up if it is negative."""
        self._move_to(self._place_at(self._cursor_row + rows, self._cursor_column))

    def action_page(self, pages: int) -> None:
        """Move down by this many pages, or up if it is negative."""
        self.action_move(pages * self.size.height)

    def action_home(self) -> None:
        """Move to the start of the line, or of the selected text."""
        self._move_to(0 if self._is_selected else self._line_start)

    def action_end(self) -> None:
        """Move to the end of the line, or of the selected text."""
        self._move_to(len(self.value) if self._is_selected else self._line_end)

    def on_click(self, event: events.Click) -> None:
        """Put the cursor where the click is."""
        self._move_to(self._place_at(self._top + event.y, event.x - 1))

    def on_mouse_scroll_down(self) -> None:
        """Follow the wheel down."""
        self._show_from(self._top + _WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        """Follow the wheel up."""
        self._show_from(self._top - _WHEEL_ROWS)

    def on_blur(self) -> None:
        """Drop the selection."""
        self._is_selected = False

    # ---- Editing ----

    def _replace(self, start: int, end: int, text: str = "") -> None:
        """Put as much of `text` as fits in the place of a span, or of the selected text."""
        if self._is_selected:
            start = 0
            end = len(self.value)
        room = max(0, LONGEST_TEXT - len(self.value) + end - start)
        fitting = text[:room]
        self.value = self.value[:start] + fitting + self.value[end:]
        self._cursor = start + len(fitting)
        self._is_selected = False
        self._lay_out()
        self.post_message(self.Changed(self.value, is_cut=fitting != text))

    def replace_all(self, text: str) -> None:
        """Put a text in the place of the whole, and show it from its start."""
        self._replace(0, len(self.value), text)
        self._move_to(0)

    def action_insert(self, text: str) -> None:
        """Put a text in at the cursor."""
        self._replace(self._cursor, self._cursor, text)

    def action_paste_copied(self) -> None:
        """Put in what was last copied in the app."""
        self.action_insert(self.app.clipboard)

    def action_delete_left(self) -> None:
        """Delete the character before the cursor."""
        self._replace(max(0, self._cursor - 1), self._cursor)

    def action_delete_right(self) -> None:
        """Delete the character under the cursor."""
        self._replace(self._cursor, self._next_place(1))

    def action_delete_word(self) -> None:
        """Delete the word before the cursor."""
        before = self.value[: self._cursor].rstrip()
        start = max(before.rfind(space) for space in " \t\n") + 1
        self._replace(start, self._cursor)

    def action_delete_to_home(self) -> None:
        """Delete from the start of the line."""
        self._replace(self._line_start, self._cursor)

    def action_delete_to_end(self) -> None:
        """Delete to the end of the line."""
        self._replace(self._cursor, self._line_end)

    @override
    def check_consume_key(self, key: str, character: str | None) -> bool:
        return character is not None and character.isprintable()

    def on_key(self, event: events.Key) -> None:
        """Type a character."""
        if event.is_printable and event.character:
            event.stop()
            event.prevent_default()
            self.action_insert(event.character)

    def on_paste(self, event: events.Paste) -> None:
        """Put in a pasted text, with all its lines."""
        event.stop()
        self.action_insert(pasted_text(event.text))
