"""Counting the words of a corpus."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bpelab import kernels
from bpelab.corpus.blocks import BadBlock, Block, blocks
from bpelab.corpus.restoring import restore_block
from bpelab.corpus.threads import ThreadPool, thread_count
from bpelab.io.inputs import Inputs, measured
from bpelab.io.stream import Progress, Span, Stream, open_stream
from bpelab.support.arguments import check_reading
from bpelab.words import WordCounts

if TYPE_CHECKING:
    from distributed import Client

TAB_WARNING = "the input holds tabs, which count as letters; --columns makes them part fields"
MAX_HEADS = 20
_HEAD_BYTES = 1 << 15


@dataclass(frozen=True)
class ReadOptions:
    """How a corpus is read. With `restore`, that separator's cuts are undone first."""

    encoding: str | None = None
    columns: bool = False
    restore: str | None = None


class Head(NamedTuple):
    """The first bytes of a file, as UTF-8, from which its kind can be told."""

    file: str
    data: bytes


@dataclass(frozen=True)
class CorpusCounts:
    """A corpus's word counts and number of lines, with the heads of its first MAX_HEADS files."""

    words: WordCounts
    lines: int
    heads: tuple[Head, ...] = field(default=(), repr=False, compare=False)


def _count_block(
    offset: int, restore: str | None, counter: kernels.Counter, block: Block
) -> tuple[int, Block]:
    try:
        data = restore_block(block.data, restore)[0] if restore else block.data
        return counter.add(data, offset + block.position), block
    except ValueError as error:
        raise BadBlock(block) from error


def count_streams(
    streams: Iterable[Stream],
    reading: ReadOptions,
    workers: int | None,
    advance: Callable[[int], None],
) -> CorpusCounts:
    """`advance` hears how many stored bytes have been read."""
    new_counter = partial(kernels.active().Counter, reading.columns)
    lines = stored = offset = 0
    heads: list[Head] = []
    with ThreadPool(thread_count(workers), new_counter) as pool:
        for stream in streams:
            line_feeds, last = 0, Block(b"\n", 0, False, False)
            head = b""
            work = partial(_count_block, offset, reading.restore)
            try:
                for found, block in pool.map(
                    work, blocks(stream, reading.columns, reading.restore)
                ):
                    line_feeds, last = line_feeds + found, block
                    head += block.data[: _HEAD_BYTES - len(head)]
                    advance(stored + stream.position)
            except BadBlock as bad:
                raise bad.explain(stream, line_feeds) from None
            is_file_start = not (stream.span and stream.span.start)
            if is_file_start and len(heads) < MAX_HEADS:
                heads.append(Head(stream.name, head))
            lines += line_feeds + (not last.data.endswith(b"\n"))
            stored += stream.position
            offset += last.position + len(last.data)
    counter = pool.states.pop() if pool.states else new_counter()
    while pool.states:
        counter.absorb(pool.states.pop())
    return CorpusCounts(WordCounts(*counter.result()), lines, tuple(heads))


def open_each(sources: Iterable[str | Span], encoding: str | None) -> Iterable[Stream]:
    for source in sources:
        with open_stream(source, encoding) as stream:
            yield stream


def count_corpus(
    inputs: Inputs,
    reading: ReadOptions,
    workers: int | None = None,
    client: "Client | None" = None,
    progress: Progress | None = None,
) -> CorpusCounts:
    files, advance = measured(inputs, progress)
    if client is not None:
        from bpelab.corpus.dask import count_on

        return count_on(client, files, reading, advance)
    return count_streams(open_each(files, reading.encoding), reading, workers, advance)


def count_words(
    inputs: Inputs,
    *,
    encoding: str | None = None,
    workers: int | None = None,
    client: "Client | None" = None,
) -> WordCounts:
    """Count the words of files, folders or globs; "-" is standard input.

    The result doesn't depend on `workers` (threads; all allowed cores by default), or on
    `client`, a Dask client whose workers can read the same paths.
    """
    check_reading(encoding, workers, client)
    return count_corpus(inputs, ReadOptions(encoding), workers, client).words
