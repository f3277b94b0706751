"""Counting the tokens that a tokeniser with ids gives a corpus."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bpelab.corpus.documents import Batch, Part, documents_ended_by
from bpelab.corpus.encoded_batches import BatchJob
from bpelab.corpus.line_blocks import Lines
from bpelab.encoding.ids.encoder import Encoded
from bpelab.io.stream import Advance, Stream


class TokenCounts(NamedTuple):
    """How often each id occurs in a corpus, and the size of its documents without line ends."""

    ids: Counter[int]
    documents: int = 0
    bytes: int = 0
    characters: int = 0


class _BatchCounts(NamedTuple):
    """A batch's distinct ids with their counts, and its documents, bytes and characters."""

    ids: NDArray[np.uint32]
    counts: NDArray[np.intp]
    sizes: tuple[int, int, int]


def bytes_and_characters(content: Lines | list[str] | Part) -> tuple[int, int]:
    """The size of a batch's documents, without their line ends."""
    if isinstance(content, Lines):
        line_ends = content.data.count(b"\n") + content.data.count(b"\r\n")
        return len(content.data) - line_ends, len(content.data.decode()) - line_ends
    text = content.text if isinstance(content, Part) else "".join(content)
    return len(text.encode()), len(text)


def _count_batch(batch: Batch, encoded: Encoded) -> _BatchCounts:
    ids, counts = np.unique(np.asarray(encoded.ids), return_counts=True)
    sizes = documents_ended_by(batch.content), *bytes_and_characters(batch.content)
    return _BatchCounts(ids, counts, sizes)


@dataclass(frozen=True)
class TokenCountingJob(BatchJob):
    """Counting tokens as a `SummingPass`."""

    def can_divide(self, file: str) -> bool:
        """Whether a file can be done in runs of lines. Under dropout each would start alike."""
        return super().can_divide(file) and not self.options.dropout

    def run(self, streams: Iterable[Stream], workers: int | None, advance: Advance) -> TokenCounts:
        """Count the streams' tokens, using up to `workers` threads."""
        pipeline = self.encoder.pipeline
        # Ids may lie far apart, so each is counted at its place among them.
        known = np.unique(
            np.array([*pipeline.spellings, *self.options.before, *self.options.after])
        )
        totals = np.zeros(len(known), np.int64)
        sizes = np.zeros(3, np.int64)
        batches = self.encoder.map(
            _count_batch, streams, self.reading, self.options, workers, advance
        )
        with closing(batches):
            for batch in batches:
                totals[np.searchsorted(known, batch.ids)] += batch.counts
                sizes += batch.sizes
        used = dict(zip(known[totals > 0].tolist(), totals[totals > 0].tolist(), strict=True))
        return TokenCounts(Counter(used), *sizes.tolist())

    def combine(self, *totals: TokenCounts) -> TokenCounts:
        """Add up the counts of several parts of a corpus."""
        return TokenCounts(
            sum((total.ids for total in totals), Counter()),
            sum(total.documents for total in totals),
            sum(total.bytes for total in totals),
            sum(total.characters for total in totals),
        )
