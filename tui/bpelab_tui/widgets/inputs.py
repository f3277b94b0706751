"""One-row controls."""

import math
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.geometry import Size
from textual.message import Message
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input
from typing_extensions import override

from bpelab.errors import BpeError
from bpelab_tui.keys import Key
from bpelab_tui.widgets.hints import Hints
from bpelab_tui.widgets.spans import to_strip, width_of
from bpelab_tui.widgets.text_block import TextBlock

T = TypeVar("T")

_MOST_DIGITS = 18  # any such number fits in 64 bits
_LONGEST_INPUT = 2000
_BACK = "‹ "
_PROMPT_KEYS = (
    Key("", "Enter", "submit_prompt", "", "ok"),
    Key("", "Esc", "leave", "", "leave"),
)
_PROMPT_HINTS_WIDTH = 21
_NARROWEST_ANSWER = 16  # cells; the prompt's hints give way to these


def whole_number(text: str) -> int:
    """Read a number as people type it: `32000`, `32,000` or `32k`."""
    digits = text.strip().lower().replace(",", "").replace("_", "")
    if digits.endswith("k") and len(digits) > 1:
        digits = f"{digits[:-1]}000"
    if not (digits.isascii() and digits.isdigit()):
        raise BpeError(f"'{text}' is not a whole number")
    if len(digits) > _MOST_DIGITS:
        raise BpeError(f"'{text}' is too large")
    return int(digits)


def real_number(text: str) -> float:
    """Read a number that may have decimals."""
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise BpeError(f"'{text}' is not a number")


def one_row(text: str) -> str:
    """As much of a text as a field can hold, with spaces for its line ends."""
    return text[:_LONGEST_INPUT].replace("\r", " ").replace("\n", " ")


class Field(Input):
    """A one-row text input. Its cursor does not blink, since each blink would be traffic."""

    # A field's size doesn't follow its text, so a key need not have the screen laid out again.
    virtual_size = Reactive(Size(0, 0), layout=False)

    def __init__(self, value: str = "", placeholder: str = "", **settings: Any) -> None:
        super().__init__(value, placeholder, max_length=_LONGEST_INPUT, **settings)
        self.cursor_blink = False

    @override
    def replace(self, text: str, start: int, end: int) -> None:
        """Put in as much of a text as fits, with a bell if that is not all of it."""
        room = max(0, _LONGEST_INPUT - len(self.value) + abs(end - start))
        if len(text) > room:
            self.restricted()
        super().replace(text[:room], start, end)


class Choice(Widget, Generic[T], can_focus=True):
    """A control that turns through a few labelled values."""

    BINDINGS = [
        Binding("right,space", "turn(1)", show=False),
        Binding("left", "turn(-1)", show=False),
    ]

    class Changed(Message):
        """Another value was chosen."""

    def __init__(self, options: Mapping[str, T], value: T | None = None) -> None:
        super().__init__()
        self._options = list(options.items())
        values: list[T | None] = list(options.values())
        self._place = values.index(value) if value in values else 0

    @property
    def value(self) -> T:
        """The chosen value."""
        return self._options[self._place][1]

    def choose(self, value: T) -> None:
        """Choose this value, without a message."""
        self._place = [each for _, each in self._options].index(value)
        self.refresh()

    def action_turn(self, steps: int) -> None:
        """Choose a later or an earlier value, going round at the ends."""
        self._place = (self._place + steps) % len(self._options)
        self.refresh()
        self.post_message(self.Changed())

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Choose the previous value at a press on `‹`, and the next one at any other.

        By the release, the row may have moved: the focus brings another note into its form.
        """
        self.action_turn(-1 if event.x < len(_BACK) else 1)

    def render_line(self, y: int) -> Strip:
        """Draw the chosen label between arrows."""
        role = "accent" if self.has_focus else "dim"
        line = [(_BACK, role), (self._options[self._place][0], ""), (" ›", role)]
        return to_strip(line, self.size.width, self.app.theme, self.has_focus)


class Prompt(Horizontal):
    """A question on the screen's last line."""

    class Closed(Message):
        """The prompt was answered or left."""

    def __init__(self) -> None:
        super().__init__()
        self._label = TextBlock()
        self.field = Field()
        self._hints = Hints()
        self._hints.styles.width = _PROMPT_HINTS_WIDTH
        self._submitted: Callable[[str], None] | None = None
        self._changed: Callable[[str], None] | None = None

    def compose(self) -> ComposeResult:
        """Set the label before the field, and the hints after it."""
        yield self._label
        yield self.field
        yield self._hints

    def ask(
        self,
        label: str,
        value: str,
        submitted: Callable[[str], None] | None,
        changed: Callable[[str], None] | None = None,
    ) -> None:
        """Open the prompt. `submitted` is called on Enter, and `changed` after each edit."""
        line = [(f" {label} ", "accent bold")]
        self._label.styles.width = width_of(line)
        self._label.show_line(line)
        room = self.app.size.width - width_of(line) - _NARROWEST_ANSWER
        self._hints.display = room >= _PROMPT_HINTS_WIDTH
        self._hints.show_keys(_PROMPT_KEYS)
        self._submitted = submitted
        self._changed = changed
        with self.prevent(Input.Changed):
            self.field.value = value
        self.field.select_all()
        self.display = True
        self.screen.set_focus(self.field)

    def on_input_changed(self, event: Input.Changed) -> None:
        """Pass an edit on."""
        event.stop()
        if self._changed:
            self._changed(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Close, and pass the answer on."""
        event.stop()
        self.post_message(self.Closed())
        if self._submitted:
            self._submitted(event.value)

    def on_input_blurred(self, event: Input.Blurred) -> None:
        """Close without an answer."""
        event.stop()
        self.post_message(self.Closed())
