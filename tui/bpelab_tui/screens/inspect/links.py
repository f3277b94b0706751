"""Rows that lead somewhere: Enter follows a row's link."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bpelab_tui.widgets.rows import Rows
from bpelab_tui.widgets.spans import Line


class Link(NamedTuple):
    """Where Enter on a row leads: to a merge or a token, to a group of them, or to a word."""

    rank: int | None = None
    group: str = ""  # of merges to list
    swaps: bool = False  # whether that group is the other table's
    word: str = ""  # to try
    token: int | None = None  # an id
    token_group: str = ""  # of tokens to list


class LinkedLine(NamedTuple):
    """A row, and where it leads."""

    line: Line
    link: Link | None = None


LinkedLayout = Callable[[int], list[LinkedLine]]  # from the width


def unlinked(lines: Sequence[Line]) -> list[LinkedLine]:
    """Make rows that lead nowhere."""
    return [LinkedLine(line) for line in lines]


class Details(NamedTuple):
    """What the pane of details shows for a merge or a token."""

    heading: str
    layout: LinkedLayout = lambda width: []


class Wanted(NamedTuple):
    """A merge or a token to select."""

    number: int  # its rank or its id
    top: int | None = None  # the first row to have in view; None puts it in the middle

    def select(self, rows: Rows, listed: Sequence[int]) -> bool:
        """Select it in the rows that list these numbers. Return whether it is among them."""
        if self.number not in listed:
            return False
        rows.release()
        if self.top is None:
            rows.centre_on(listed.index(self.number))
        else:
            rows.top = self.top
            rows.select(listed.index(self.number))
        return True


class Links:
    """Shows linked rows in panes, and knows where each of them leads."""

    def __init__(self) -> None:
        self._links: dict[Rows, list[Link | None]] = {}

    def show(self, rows: Rows, layout: LinkedLayout, empty: str = "") -> None:
        """Show rows in a pane; with none, show the text `empty`."""

        def lines(width: int) -> list[Line]:
            linked = layout(width)
            self._links[rows] = [link for _, link in linked]
            return [line for line, _ in linked]

        rows.show_lines(lines, empty)

    def at(self, rows: Rows, index: int) -> Link | None:
        """Return where a row leads."""
        links = self._links.get(rows, [])
        return links[index] if index < len(links) else None
