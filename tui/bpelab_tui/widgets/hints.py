"""A line of keys and what they do, each of them a button."""

from collections.abc import Sequence

from bpelab_tui.keys import Key
from bpelab_tui.widgets.spans import Line, apart, width_of
from bpelab_tui.widgets.text_block import TextBlock

_ALWAYS_HINTED = 2  # the last two, such as help and quit


def _label(key: Key) -> str:
    return f" {key.hint}  "


def _hint(key: Key) -> Line:
    """Draw a hint. Each key of a pair has its own span, and so is its own button."""
    shown = list(key.hinted_as) or [key.shown]
    return [*((text, "accent bold") for text in shown), (_label(key), "dim")]


def _last_label(key: Key) -> str:
    return _label(key).rstrip()


def hint_line(keys: Sequence[Key], width: int) -> Line:
    """Lay out as many of the keys' hints as fit whole. The last two are the last to go."""
    hinted = [key for key in keys if key.hint]
    while hinted:
        line = [(" ", ""), *(span for key in hinted for span in _hint(key))]
        line[-1] = _last_label(hinted[-1]), "dim"
        if width_of(line) <= width:
            return line
        del hinted[-_ALWAYS_HINTED - 1 if len(hinted) > _ALWAYS_HINTED else -1]
    return []


class Hints(TextBlock):
    """The hints of some keys. A click on a key or on its label runs the key's action."""

    def show_keys(self, keys: Sequence[Key], note: str = "") -> None:
        """Show the hints that fit, and a note at the right if there is room for that too."""

        def layout(width: int) -> list[Line]:
            line = hint_line(keys, width)
            end = [(f"  {note} ", "dim")]
            has_room = note and width_of(line) + width_of(end) <= width
            return [apart(line, end, width) if has_room else line]

        actions = {}
        for key in reversed(keys):  # of two with the same key, the first is in force
            actions[key.shown] = key.action
            if key.hint:
                actions[_label(key)] = actions[_last_label(key)] = key.action
        self.show(layout, actions)
