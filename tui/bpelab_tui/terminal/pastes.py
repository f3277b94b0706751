"""Tells pasted text from keys in what the terminal sends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

PASTE_START = "\x1b[200~"
PASTE_END = "\x1b[201~"
_STRAY_BYTE = re.compile("[\udc80-\udcff]")  # from a terminal that isn't in UTF-8


class Pasted(NamedTuple):
    """The text of one whole paste."""

    text: str


class PasteFinder:
    """Takes the text of each bracketed paste out of the input, however that is cut into reads.

    The brackets stay among the keys. A byte that isn't UTF-8 becomes U+FFFD in a paste, and is
    dropped elsewhere.
    """

    def __init__(self) -> None:
        self._tail = ""  # the end of the earlier reads, where a bracket may have begun
        self._parts: list[str] | None = None  # of the paste that is under way

    def _end_of(self, bracket: str, data: str) -> int | None:
        """Return the place in `data` where the first such bracket ends."""
        joined = self._tail + data
        start = joined.find(bracket)
        if start < 0:
            self._tail = joined[1 - len(bracket) :]
            return None
        end = start + len(bracket) - len(self._tail)
        self._tail = ""
        return end

    def divide(self, data: str) -> Iterator[str | Pasted]:
        """Yield the keys of one read, and each paste that ends in it, in order."""
        while data:
            end = self._end_of(PASTE_START if self._parts is None else PASTE_END, data)
            part = data[:end]
            data = data[len(part) :]
            if self._parts is None:
                if keys := _STRAY_BYTE.sub("", part):
                    yield keys
                if end is not None:
                    self._parts = []
                continue
            self._parts.append(part)
            if end is not None:
                text = "".join(self._parts).removesuffix(PASTE_END)
                self._parts = None
                yield PASTE_END
                yield Pasted(_STRAY_BYTE.sub("\ufffd", text).replace("\0", ""))
