"""Counting the words of a corpus."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from bpelab import kernels
from bpelab.arguments import check_reading
from bpelab.formats.corpus import BadBlock, Block, blocks
from bpelab.formats.inputs import Inputs, measured
from bpelab.formats.stream import Progress, Span, Stream, open_stream
from bpelab.parallel import Crew, thread_count
from bpelab.restoring import restore_block
from bpelab.words import WordCounts

if TYPE_CHECKING:
    from distributed import Client

TAB_WARNING = "the input holds tabs, which count as letters; --columns makes them part fields"
MAX_HEADS = 20
_HEAD_BYTES = 1 << 15


@dataclass(frozen=True)
class Reading:
    """How a corpus is read. With `restore`, that separator's cuts are undone first."""

    encoding: str | None = None
    columns: bool = False
    restore: str | None = None


class Head(NamedTuple):
    """The first bytes of a file, as UTF-8, from which its kind can be told."""

    file: str
    data: bytes


@dataclass(frozen=True)
class Census:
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
    streams: Iterable[Stream], reading: Reading, workers: int | None, advance: Callable[[int], None]
) -> Census:
    """`advance` hears how many stored bytes have been read."""
    new_counter = partial(kernels.active().Counter, reading.columns)
    lines = stored = offset = 0
    heads: list[Head] = []
    with Crew(thread_count(workers), new_counter) as crew:
        for stream in streams:
            line_feeds, last = 0, Block(b"\n", 0, False, False)
            head = b""
            work = partial(_count_block, offset, reading.restore)
            try:
                for found, block in crew.map(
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
    counter = crew.states.pop() if crew.states else new_counter()
    while crew.states:
        counter.absorb(crew.states.pop())
    return Census(WordCounts(*counter.result()), lines, tuple(heads))


def open_each(sources: Iterable[str | Span], encoding: str | None) -> Iterable[Stream]:
    for source in sources:
        with open_stream(source, encoding) as stream:
            yield stream


def take_census(
    inputs: Inputs,
    reading: Reading,
    workers: int | None = None,
    client: "Client | None" = None,
    progress: Progress | None = None,
) -> Census:
    files, advance = measured(inputs, progress)
    if client is not None:
        from bpelab.cluster import count_on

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
    return take_census(inputs, Reading(encoding), workers, client).words
