"""The `Timeline`: how often each token occurs in a text, at every step of a schedule."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bpelab import kernels
from bpelab.analysis.pruning.table import TokenTable
from bpelab.analysis.unit_graph import Ints
from bpelab.corpus.text_counts import TextCounts
from bpelab.corpus.threads import ThreadPool, thread_count
from bpelab.io.stream import Progress
from bpelab.kernels.protocols import Recounter
from bpelab.kernels.schedule import Schedule
from bpelab.words import WordCounts, packed, slices

# The words that a kernel is given at a time: a few tenths of a second, at most, of its work.
_SLICE_BYTES = {"native": 512 << 10, "python": 8 << 10}


class Changes(NamedTuple):
    """From `steps[i]` on, the token in `rows[i]` occurs `amounts[i]` times more. Steps ascend."""

    steps: Ints
    rows: Ints
    amounts: Ints


class Timeline:
    """A text's counts at every step. Threads can share one."""

    def __init__(self, added: Ints, changes: Sequence[Changes]) -> None:
        """`added` counts the added tokens, which never change."""
        self._added = added
        self._changes = changes
        self._latest = -1, added

    def counts_at(self, step: int) -> Ints:
        """The count of each row. It costs the changes between this step and the last one asked."""
        latest_step, latest = self._latest
        counts = latest.copy()
        apply = np.add.at if step > latest_step else np.subtract.at
        for steps, rows, amounts in self._changes:
            start, end = np.searchsorted(steps, sorted([latest_step, step]), "right")
            apply(counts, rows[start:end], amounts[start:end])
        self._latest = step, counts
        return counts

    def all_changes(self) -> list[Changes]:
        """The changes that lead from no tokens to the counts of each step."""
        rows = np.flatnonzero(self._added)
        return [Changes(np.zeros_like(rows), rows, self._added[rows]), *self._changes]


class _Slice(NamedTuple):
    text: int
    words: WordCounts
    more_ready: bool = True


def _added_counts(table: TokenTable, text: TextCounts) -> Ints:
    counts = np.zeros(table.size, np.int64)
    for number, count in text.added.items():
        counts[table.row(number)] = count
    return counts


def follow(
    table: TokenTable,
    texts: Sequence[tuple[TextCounts, Schedule]],
    progress: Progress | None = None,
    workers: int | None = None,
) -> list[Timeline]:
    """Follow each text through its schedule. `progress` is told of distinct words."""

    def all_slices() -> Iterator[_Slice]:
        for number, (text, _) in enumerate(texts):
            for words in slices(text.words, _SLICE_BYTES[kernels.active_name()]):
                yield _Slice(number, words)

    def recount(kernel: Recounter, part: _Slice) -> tuple[_Slice, Changes]:
        _, schedule = texts[part.text]
        rows = np.frombuffer(kernel.recount(*packed(part.words), schedule), np.int64)
        return part, Changes(*rows.reshape(-1, len(Changes._fields)).T.copy())

    changes: list[list[Changes]] = [[] for _ in texts]
    done, total = 0, sum(len(text.words) for text, _ in texts)
    with ThreadPool(thread_count(workers), lambda: table.kernel) as pool:
        for part, found in pool.map(recount, all_slices()):
            changes[part.text].append(found)
            done += len(part.words)
            if progress:
                progress(done, total)
    added = (_added_counts(table, text) for text, _ in texts)
    return list(map(Timeline, added, changes))
