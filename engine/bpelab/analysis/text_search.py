"""Finding a text in many short rows, quickly enough to follow typing."""

from collections.abc import Sequence
from itertools import compress, repeat
from operator import contains

_KEPT_SEARCHES = 32


class TextSearch:
    """Searches one list of rows. A text that extends an earlier one is sought in its matches."""

    def __init__(self, rows: Sequence[str]) -> None:
        self._rows = rows
        self._found: dict[str, list[int]] = {}  # by text; the newest is last

    def find(self, text: str) -> list[int]:
        """List the places of the rows that hold a text. The list must not be changed."""
        rows, found = self._rows, self._found
        if text in found:
            return found[text]
        if wider := [places for earlier, places in found.items() if earlier in text]:
            places = [place for place in min(wider, key=len) if text in rows[place]]
        else:
            places = list(compress(range(len(rows)), map(contains, rows, repeat(text))))
        self._found = dict([*found.items(), (text, places)][-_KEPT_SEARCHES:])
        return places
