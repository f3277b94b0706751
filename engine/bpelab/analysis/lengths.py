"""The lengths of segmented lines, in tokens."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

import numpy as np


class LineLengths:
    """Takes segmented text through `write`, in parts of any size that end between words."""

    def __init__(self) -> None:
        self._closed: Counter[int] = Counter()
        self._open: int | None = None  # tokens on a last line that has no end yet

    def write(self, data: bytes) -> None:
        """Take the next piece of segmented text, which may end inside a line."""
        text = np.frombuffer(data, np.uint8)
        is_gap = (text == 32) | (text == 10) | (text == 13)
        starts = np.flatnonzero(~is_gap & np.append(True, is_gap)[:-1])
        before = np.searchsorted(starts, np.flatnonzero(text == 10))
        *closed, rest = np.diff(before, prepend=-(self._open or 0), append=len(starts)).tolist()
        self._closed.update(closed)
        if data:
            self._open = None if data.endswith(b"\n") else rest

    def add(self, lengths: Iterable[int]) -> None:
        """Take the lengths of whole lines, where those are known without the text."""
        self._closed.update(lengths)

    def _histogram(self) -> list[tuple[int, int]]:
        last = Counter([] if self._open is None else [self._open])
        return sorted((self._closed + last).items())

    def percentile(self, percent: int) -> int:
        """The least length that this share of the lines doesn't pass."""
        histogram = self._histogram()
        lines = sum(count for _, count in histogram)
        running = zip(histogram, accumulate(count for _, count in histogram), strict=True)
        return next((size for (size, _), seen in running if 100 * seen >= percent * lines), 0)

    def share_over(self, limit: int) -> float:
        """The share of the lines that have more tokens than this."""
        histogram = self._histogram()
        lines = sum(count for _, count in histogram)
        return sum(count for size, count in histogram if size > limit) / max(lines, 1)
