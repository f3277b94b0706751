"""Segmenting files: streaming, on several threads, in bounded memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from bpelab import kernels
from bpelab.corpus.blocks import BadBlock, Block, blocks, closed
from bpelab.corpus.counting import TAB_WARNING, ReadOptions, open_each
from bpelab.corpus.restoring import restore_block
from bpelab.corpus.threads import ThreadPool, thread_count
from bpelab.errors import warn
from bpelab.io.atomic import Write, writing
from bpelab.io.inputs import Inputs, listed, measured
from bpelab.io.overwrite import is_in_place, refuse_overwriting
from bpelab.io.stream import Path, Progress, Stream
from bpelab.kernels.rules import is_dropout_refusal
from bpelab.segmenter import CACHE_WORDS, Segmenter, check_dropout, config_of, kernel_of
from bpelab.support.arguments import check_reading, check_text, check_type, file_name, whole_number

if TYPE_CHECKING:
    from distributed import Client

_SEPARATOR_WARNING = (
    "the input already has words that end in the separator {!r}, so restoring will change it; "
    "--separator picks another"
)


@dataclass(frozen=True)
class SegmentingJob:
    """What is done to each input. Without a seed, dropout differs from run to run."""

    segmenter: Segmenter
    reading: ReadOptions = ReadOptions()  # noqa: RUF009 (frozen)
    dropout: float = 0.0
    seed: int | str | None = None
    workers: int | None = None


def _segment_block(
    job: SegmentingJob, draw: kernels.Draw | None, kernel: kernels.Segmenter, block: Block
) -> tuple[bytes, int, set[str]]:
    recipe = config_of(job.segmenter)
    data = block.data
    try:
        if job.reading.restore:
            data = restore_block(data, job.reading.restore)[0]
        data = closed(block._replace(data=data), recipe.layout == "columns")
        output, line_feeds = kernel.segment_block(data, job.dropout, draw)
    except ValueError as error:
        raise BadBlock(block, is_dropout_refusal(error)) from error
    warnings = {TAB_WARNING} if kernel.saw_tab else set()
    if kernel.saw_separator:
        warnings.add(_SEPARATOR_WARNING.format(recipe.separator))
    return output, line_feeds, warnings


def segment_streams(
    job: SegmentingJob, streams: Iterable[Stream], write: Write, advance: Callable[[int], None]
) -> None:
    """Write the streams' segmented text, one after another; `advance` hears the bytes read."""
    recipe = config_of(job.segmenter)
    check_dropout(job.dropout, recipe.codes)
    draw = None
    if job.dropout and job.seed is not None:
        from random import Random

        draw = Random(job.seed).random
    # One random stream is serial, and threads that call Python only queue for the GIL.
    threads = 1 if draw or recipe.calls_python else thread_count(job.workers)
    cache_words = CACHE_WORDS if threads <= 2 else CACHE_WORDS // threads
    warned: set[str] = set()
    stored, is_line_open = 0, False
    with ThreadPool(threads, partial(kernel_of(job.segmenter).sibling, cache_words)) as pool:
        for stream in streams:
            if is_line_open:
                write(b"\n")
            lines, is_line_open = 0, False
            parts = blocks(stream, recipe.layout == "columns", job.reading.restore)
            try:
                for output, found, warnings in pool.map(partial(_segment_block, job, draw), parts):
                    for warning in sorted(warnings - warned):
                        warn(warning)
                    warned |= warnings
                    write(output)
                    lines, is_line_open = lines + found, not output.endswith(b"\n")
                    advance(stored + stream.position)
            except BadBlock as bad:
                raise bad.explain(stream, lines) from None
            stored += stream.position


def run_job(
    job: SegmentingJob,
    inputs: Inputs,
    write: Write,
    client: "Client | None" = None,
    progress: Progress | None = None,
) -> None:
    files, advance = measured(inputs, progress)
    if client is None:
        segment_streams(job, open_each(files, job.reading.encoding), write, advance)
    else:
        from bpelab.corpus.dask import segment_on

        segment_on(client, job, files, write, advance)


def segment_files(
    segmenter: Segmenter,
    inputs: Inputs,
    output: Path | None = None,
    *,
    output_dir: Path | None = None,
    encoding: str | None = None,
    dropout: float = 0.0,
    seed: int | None = None,
    workers: int | None = None,
    client: "Client | None" = None,
) -> None:
    """Segment files, folders or globs into one `output`, or one file each in `output_dir`.

    Outputs are replaced atomically. One that is an input is refused, unless `output` is the only
    input. In `output_dir`, files that an earlier call finished with the same input and settings
    are skipped. `workers` and `client` are as for `count_words`.
    """
    check_type(segmenter, Segmenter, "segmenter")
    check_reading(encoding, workers, client)
    check_dropout(dropout, config_of(segmenter).codes)
    if isinstance(seed, str):
        check_text(seed, "the seed")
    elif seed is not None and not isinstance(seed, bytes | float):
        seed = whole_number(seed, "seed")
    job = SegmentingJob(segmenter, ReadOptions(encoding), float(dropout), seed, workers)
    paths = listed(inputs)
    if output is not None and output_dir is None:
        output = file_name(output, "output")
        if not is_in_place(output, paths):
            refuse_overwriting([output], paths)
        with writing(output) as write:
            run_job(job, paths, write, client)
    elif output_dir is not None and output is None:
        from bpelab.corpus.shards import segment_shards

        segment_shards(job, paths, file_name(output_dir, "output_dir"), client)
    else:
        raise TypeError("give either output or output_dir")
