"""Counting the words of a corpus."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bpelab import kernels
from bpelab.corpus.block_loop import run_blocks
from bpelab.corpus.blocks import Block, as_text, blocks
from bpelab.corpus.restoring import restore_block
from bpelab.corpus.runners import choose_runner
from bpelab.corpus.threads import ThreadPool, thread_count
from bpelab.io.inputs import Inputs, expand, may_hold_records, reporting_to
from bpelab.io.stream import Advance, Progress, Stream
from bpelab.support.arguments import check_reading
from bpelab.words import WordCounts, combine

if TYPE_CHECKING:
    from distributed import Client

TAB_WARNING = "the input holds tabs, which count as letters; with --columns they separate fields"
_MAX_HEADS = 20
_HEAD_BYTES = 1 << 15


class ReadOptions(NamedTuple):
    """How a corpus is read. With `restore`, that separator's cuts are undone first."""

    encoding: str | None = None
    columns: bool = False
    restore: str | None = None
    field: str | None = None  # that holds the text, if the corpus is made of records

    def fingerprint(self) -> tuple[str | bool | None, ...]:
        """Return every option as a plain value, for the keys of results that are kept on disk."""
        plain = (self.encoding, self.columns, self.restore)
        return plain if self.field is None else (*plain, self.field)  # older keys stay valid


class Head(NamedTuple):
    """The first bytes of a file, as UTF-8, from which its kind can be told."""

    file: str
    data: bytes


def records_warning(head: Head) -> str | None:
    """Return the warning for a file that is read as plain text, if it seems to hold records."""
    if not may_hold_records(head.file, head.data):
        return None
    from bpelab.corpus.kind import RECORD_KINDS, corpus_kind

    kind = corpus_kind(head.data)
    return kind.warning(head.file) if kind in RECORD_KINDS else None


@dataclass(frozen=True)
class CorpusCounts:
    """A corpus's word counts and number of lines, with the heads of its first few files."""

    words: WordCounts
    lines: int
    heads: tuple[Head, ...] = field(default=(), repr=False, compare=False)


class _CountingHandler:
    """Adds each block to a thread's counter, and keeps the heads of the files."""

    def __init__(self, options: ReadOptions) -> None:
        self.heads: list[Head] = []
        self._options = options
        self._keeps_head = False  # of the present stream
        self._stream_start = 0  # where the present stream starts in the whole input
        self._bytes_taken = 0

    def start_stream(self, stream: Stream) -> Iterator[Block]:
        self._stream_start = self._bytes_taken
        self._keeps_head = stream.is_file_start and len(self.heads) < _MAX_HEADS
        if self._keeps_head:
            self.heads.append(Head(stream.name, b""))
        return blocks(stream, self._options.columns, self._options.restore)

    def process(self, counter: kernels.Counter, block: Block) -> tuple[None, int]:
        data = block.data
        if self._options.restore:
            data, _ = restore_block(data, self._options.restore)
        line_feeds = counter.add(data, self._stream_start + block.position)
        return None, line_feeds

    def take(self, block: Block, result: None) -> None:
        self._bytes_taken += len(block.data)
        if self._keeps_head and block.position < _HEAD_BYTES:
            file, data = self.heads[-1]
            self.heads[-1] = Head(file, data + block.data[: _HEAD_BYTES - block.position])


def count_streams(
    streams: Iterable[Stream], options: ReadOptions, workers: int | None, advance: Advance
) -> CorpusCounts:
    """Count the words of streams of plain text, on up to `workers` threads of this process."""
    new_counter = partial(kernels.active().Counter, options.columns)
    handler = _CountingHandler(options)
    with ThreadPool(thread_count(workers), new_counter) as pool:
        lines = run_blocks(handler, streams, pool, advance)
    counters = pool.idle_kernels
    total = counters.pop() if counters else new_counter()
    while counters:
        total.absorb(counters.pop())
    return CorpusCounts(WordCounts(*total.result()), lines, tuple(handler.heads))


class _CountingJob:
    """Counting as a `SummingPass`, for a runner."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.encoding = options.encoding
        self.field = options.field
        self.reads_records = options.field is not None

    def run(self, streams: Iterable[Stream], workers: int | None, advance: Advance) -> CorpusCounts:
        return count_streams(as_text(streams, self.options.field), self.options, workers, advance)

    def combine(self, *parts: CorpusCounts) -> CorpusCounts:
        words = combine(part.words for part in parts)
        lines = sum(part.lines for part in parts)
        heads = tuple(head for part in parts for head in part.heads)
        return CorpusCounts(words, lines, heads[:_MAX_HEADS])


def count_corpus(
    inputs: Inputs,
    options: ReadOptions,
    workers: int | None = None,
    client: "Client | None" = None,
    progress: Progress | None = None,
) -> CorpusCounts:
    """Count the words and lines of files, folders or globs, on threads or on a cluster."""
    files = expand(inputs)
    advance = reporting_to(progress, files)
    return choose_runner(workers, client).sum(_CountingJob(options), files, advance)


def count_words(
    inputs: Inputs,
    *,
    encoding: str | None = None,
    field: str | None = None,
    workers: int | None = None,
    client: "Client | None" = None,
) -> WordCounts:
    """Count the words of files, folders or globs; "-" is standard input.

    `field` picks the text of records, such as a key of JSON Lines.

    The result doesn't depend on `workers` (threads; all allowed cores by default), or on
    `client`, a Dask client whose workers can read the same paths.
    """
    check_reading(encoding, workers, client, field)
    return count_corpus(inputs, ReadOptions(encoding, field=field), workers, client).words
