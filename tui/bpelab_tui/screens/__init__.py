"""The workbench's screens. To add one, give it a folder here and a row in `SCREENS`."""

from typing import NamedTuple

from bpelab.workspace.places import ScreenName


class ScreenEntry(NamedTuple):
    """A screen's name, and what it is for. Its key is its place in the list, from 1."""

    name: ScreenName
    purpose: str


SCREENS = (
    ScreenEntry("learn", "watch merges being learned"),
    ScreenEntry("tune", "choose the threshold and the merge count"),
    ScreenEntry("inspect", "search, check and compare tables"),
    ScreenEntry("compare", "set tokenisers side by side"),
)
