"""Keys as data: the bindings, the hint line, the help and the palette all come from these."""

from collections.abc import Iterable
from typing import NamedTuple

from textual.binding import Binding, BindingType


class Key(NamedTuple):
    """An action, and the keys that run it."""

    keys: str  # Textual's names; empty for an action that only the palette or a widget runs
    shown: str  # the keys as the user sees them
    action: str
    title: str
    hint: str = ""  # for the screen's last line
    hinted_as: str = ""  # where the hint stands for a pair of keys


def bindings(keys: Iterable[Key]) -> list[BindingType]:
    """Turn keys into Textual's bindings."""
    return [Binding(key.keys, key.action, key.title, show=False) for key in keys if key.keys]
