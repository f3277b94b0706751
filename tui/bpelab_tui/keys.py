"""Keys as data: the bindings, the hint line, the help and the palette all come from these."""

from collections.abc import Iterable
from dataclasses import dataclass

from textual.binding import Binding, BindingType


@dataclass(frozen=True)
class Key:
    """`keys` may be empty, for an action in the palette alone. A `hint` shows on the last line."""

    keys: str
    shown: str
    action: str
    title: str
    hint: str = ""
    hinted_as: str = ""  # where the hint stands for a pair of keys


def bindings(keys: Iterable[Key]) -> list[BindingType]:
    return [Binding(key.keys, key.action, key.title, show=False) for key in keys if key.keys]
