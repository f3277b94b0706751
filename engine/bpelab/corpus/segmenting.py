"""Segmenting files: streaming, on several threads, in bounded memory."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, Self

from bpelab import kernels
from bpelab.corpus.block_loop import JoinedOutput, run_blocks
from bpelab.corpus.blocks import Block, as_text, blocks, text_to_segment
from bpelab.corpus.counting import TAB_WARNING, Head, ReadOptions, records_warning
from bpelab.corpus.restoring import restore_block
from bpelab.corpus.runners import choose_runner
from bpelab.corpus.threads import ThreadPool, thread_count
from bpelab.errors import DistinctWarnings
from bpelab.io.atomic import Write
from bpelab.io.inputs import Inputs, expand, reporting_to
from bpelab.io.stream import Advance, Progress, Stream
from bpelab.segmenter import CACHE_WORDS, Segmenter, check_dropout, config_of, kernel_of

if TYPE_CHECKING:
    from distributed import Client

_SEPARATOR_WARNING = (
    "the input already has words that end in the separator {!r}, so restoring will change it; "
    "--separator picks another"
)


class SegmentingJob(NamedTuple):
    """Segmenting as a `WritingPass`. Without a seed, dropout differs from run to run."""

    segmenter: Segmenter
    reading: ReadOptions = ReadOptions()
    dropout: float = 0.0
    seed: int | str | None = None
    workers: int | None = None  # the threads to use when there is no cluster

    @property
    def encoding(self) -> str | None:
        """The encoding of the inputs, if the user named one."""
        return self.reading.encoding

    @property
    def field(self) -> str | None:
        """The field that holds the text, if the user named one."""
        return self.reading.field

    @property
    def reads_records(self) -> bool:
        """Whether a text file is taken for records."""
        return self.field is not None

    @property
    def is_sequential(self) -> bool:
        """Whether dropout follows one seeded stream of random numbers through the text."""
        return bool(self.dropout) and self.seed is not None

    @property
    def writes_lines(self) -> bool:
        """Yes: the output is text."""
        return True

    def for_part(self, index: int) -> Self:
        """Return the job for one part of the input. Each part gets a seed of its own."""
        if self.seed is None or index == 0:
            return self
        return self._replace(seed=f"{self.seed}:{index}")

    def run(
        self, streams: Iterable[Stream], write: Write, workers: int | None, advance: Advance
    ) -> None:
        """Write the streams' segmented text, one after another, using up to `workers` threads."""
        config = config_of(self.segmenter)
        check_dropout(self.dropout, config.codes)
        # Threads that call Python would only queue for the GIL.
        threads = 1 if self.is_sequential or config.calls_python else thread_count(workers)
        kernel = kernel_of(self.segmenter).sibling(CACHE_WORDS)
        with ThreadPool(threads, kernel.partner) as pool:
            run_blocks(_SegmentingHandler(self, write), as_text(streams, self.field), pool, advance)


class _SegmentedBlock(NamedTuple):
    """A block's output, and the warnings about all that its kernel has seen."""

    text: bytes
    warnings: list[str]


class _SegmentingHandler:
    """Segments each block, and writes the results in order."""

    def __init__(self, job: SegmentingJob, write: Write) -> None:
        config = config_of(job.segmenter)
        self._separator = config.separator
        self._columns = config.layout == "columns"
        self._restore = job.reading.restore
        self._dropout = job.dropout
        self._draw: kernels.Draw | None = None
        if job.is_sequential:
            from random import Random

            self._draw = Random(job.seed).random
        self._output = JoinedOutput(write)
        self._warnings = DistinctWarnings()
        self._checks_for_records = job.field is None  # in the first input alone

    def start_stream(self, stream: Stream) -> Iterator[Block]:
        self._output.start_input()
        if self._checks_for_records and stream.is_file_start:
            self._checks_for_records = False
            if warning := records_warning(Head(stream.name, stream.peek_ready(1))):
                self._warnings.give([warning])
        return blocks(stream, self._columns, self._restore)

    def process(self, kernel: kernels.Segmenter, block: Block) -> tuple[_SegmentedBlock, int]:
        if self._restore:
            restored, _ = restore_block(block.data, self._restore)
            block = block._replace(data=restored)
        text = text_to_segment(block, self._columns)
        segmented, line_feeds = kernel.segment_block(text, self._dropout, self._draw)
        warnings = []
        if kernel.saw_separator:
            warnings.append(_SEPARATOR_WARNING.format(self._separator))
        if kernel.saw_tab:
            warnings.append(TAB_WARNING)
        return _SegmentedBlock(segmented, warnings), line_feeds

    def take(self, block: Block, result: _SegmentedBlock) -> None:
        self._warnings.give(result.warnings)
        self._output.write(result.text)


def run_job(
    job: SegmentingJob,
    inputs: Inputs,
    write: Write,
    client: "Client | None" = None,
    progress: Progress | None = None,
) -> None:
    """Segment files, folders or globs into one output, on threads or on a cluster."""
    files = expand(inputs)
    advance = reporting_to(progress, files)
    choose_runner(job.workers, client).write(job, files, write, advance)
