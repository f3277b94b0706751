"""The public way to segment files: into one output, or into a folder."""

from typing import TYPE_CHECKING

from bpelab.corpus.counting import ReadOptions
from bpelab.corpus.segmenting import SegmentingJob, run_job
from bpelab.corpus.shards import segment_shards
from bpelab.io.atomic import writing
from bpelab.io.inputs import PLAIN, Inputs, listed
from bpelab.io.overwrite import is_in_place, refuse_overwriting
from bpelab.io.stream import Path
from bpelab.segmenter import Segmenter, check_dropout, config_of
from bpelab.support.arguments import check_reading, check_text, check_type, file_name, whole_number

if TYPE_CHECKING:
    from distributed import Client


def segment_files(
    segmenter: Segmenter,
    inputs: Inputs,
    output: Path | None = None,
    *,
    output_dir: Path | None = None,
    encoding: str | None = None,
    field: str | None = None,
    dropout: float = 0.0,
    seed: int | None = None,
    workers: int | None = None,
    client: "Client | None" = None,
) -> None:
    """Segment files, folders or globs into one `output`, or one file each in `output_dir`.

    Outputs are replaced atomically. One that is an input is refused, unless `output` is the only
    input and plain text. In `output_dir`, files that an earlier call finished with the same input
    and settings are skipped. `field`, `workers` and `client` are as for `count_words`.
    """
    check_type(segmenter, Segmenter, "segmenter")
    check_reading(encoding, workers, client, field)
    check_dropout(dropout, config_of(segmenter).codes)
    if isinstance(seed, str):
        check_text(seed, "the seed")
    elif seed is not None and not isinstance(seed, bytes | float):
        seed = whole_number(seed, "seed")
    job = SegmentingJob(
        segmenter, ReadOptions(encoding, field=field), float(dropout), seed, workers
    )
    paths = listed(inputs)
    if output is not None and output_dir is None:
        output = file_name(output, "output")
        if field not in (None, PLAIN) or not is_in_place(output, paths):
            refuse_overwriting([output], paths)
        with writing(output) as write:
            run_job(job, paths, write, client)
    elif output_dir is not None and output is None:
        segment_shards(job, paths, file_name(output_dir, "output_dir"), client)
    else:
        raise TypeError("give either output or output_dir")
