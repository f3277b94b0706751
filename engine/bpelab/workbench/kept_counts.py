"""What a `TextCounter` keeps in memory."""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bpelab.io.stamps import Stamps
from bpelab.io.stream import Progress

if TYPE_CHECKING:
    from bpelab.corpus.text_counts import TextCounts
    from bpelab.support.memo import Memo

_WAIT_SECONDS = 0.05  # between chances to cancel, while another thread counts the same corpus


@dataclass
class Slot:
    """The latest counts of a corpus under a reading, and the state of its files at the time."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    stamps: Stamps = ()
    counts: "TextCounts | None" = None
    progress: tuple[int, int | None] = (0, None)  # of the count that is under way

    @contextmanager
    def held(self, progress: Progress) -> Iterator[None]:
        """Wait for any count on another thread, and pass on how far that has come."""
        while not self.lock.acquire(timeout=_WAIT_SECONDS):
            progress(*self.progress)
        try:
            yield
        finally:
            self.lock.release()


@dataclass
class KeptCounts:
    """What has been counted so far: single corpora, and the sums of several."""

    slots: dict[Hashable, Slot] = field(default_factory=dict)
    sums: dict[Hashable, "Memo[TextCounts]"] = field(default_factory=dict)
