"""Segmenting many files into a folder, so that a rerun does only what is left."""

import os
import re
from typing import TYPE_CHECKING, NamedTuple

from bpelab.corpus.receipts import Shard
from bpelab.corpus.runners import choose_runner
from bpelab.corpus.segmenting import SegmentingJob
from bpelab.errors import BpeError
from bpelab.io.inputs import Inputs, expand, reporting_to, require_files
from bpelab.io.overwrite import refuse_overwriting, refuse_shared_outputs
from bpelab.io.stream import Path, Progress
from bpelab.segmenter import Segmenter, config_of

if TYPE_CHECKING:
    from distributed import Client

_RECEIPTS_FOLDER = ".bpelab"
_COMPRESSION_SUFFIX = r"(?<=[^/])\.(gz|bz2|xz|zst)$"


class ShardCounts(NamedTuple):
    """How many shards a run made, and how many it found finished."""

    made: int
    skipped: int


def _fingerprint(segmenter: Segmenter) -> dict[str, object]:
    """Return all that decides a segmenter's output, as plain values."""
    config = config_of(segmenter)
    dialect = config.codes._dialect
    return {
        "merges": config.codes.merges,
        "convention": config.codes.convention.value,
        "alphabet": dialect.alphabet,
        "start_marker": dialect.start_marker,
        "lowercase": dialect.lowercase,
        "separator": config.separator,
        "kept": sorted(config.kept),
        "glossaries": config.glossaries,
        "protect": sorted(config.protect),
        "layout": config.layout,
    }


def _settings(job: SegmentingJob) -> dict[str, object]:
    """Return all that decides a job's output, as plain values.

    Receipts hold a digest of these keys and values, so a change to either redoes every shard.
    """
    encoding, columns, restore, *field = job.reading.fingerprint()
    return {
        **({"field": field} if field else {}),
        **_fingerprint(job.segmenter),
        "encoding": encoding,
        "columns": columns,
        "restore": restore,
        "dropout": job.dropout,
        "seed": job.seed if job.dropout else None,
    }


# The text whose digest is in the receipts of release 0.1. It must stay just as it is.
_SETTINGS_IN_RELEASE_0_1 = (
    "(({merges!a}, {convention!a}, "
    "Dialect(alphabet={alphabet!a}, start_marker={start_marker!a}, lowercase={lowercase!a})), "
    "({separator!a}, {kept!a}, {glossaries!a}, {protect!a}), "
    "({layout!a}, Reading(encoding={encoding!a}, columns={columns!a}, restore={restore!a}), "
    "{dropout!a}, {seed!a}))"
)


def _digest(text: str) -> str:
    from hashlib import sha256  # slow to import, and not needed for a single output

    return sha256(text.encode()).hexdigest()


def shard_outputs(inputs: Inputs, folder: Path) -> dict[str, str]:
    """Map each input file to its output in `folder`.

    The outputs keep the inputs' names and subfolders, less any suffix of compression.
    """
    files = require_files(expand(inputs), "--output-dir")
    if not files:
        return {}
    folder = os.path.abspath(folder)
    folder_prefix = os.path.join(os.path.realpath(folder), "")
    input_root = os.path.commonpath([os.path.dirname(file) for file in files])
    # Inputs that are all inside the folder can't be the outputs of an earlier run over them.
    are_all_inside = f"{input_root}/".startswith(folder_prefix)
    sources: dict[str, str] = {}
    for file in dict.fromkeys(files):
        name = re.sub(_COMPRESSION_SUFFIX, "", os.path.relpath(file, input_root))
        output = os.path.join(folder, name)
        is_own_output = os.path.realpath(output) == os.path.realpath(file)
        is_inside = os.path.realpath(file).startswith(folder_prefix)
        if is_own_output or (is_inside and not are_all_inside):
            raise BpeError("this input is in the output folder; choose one that is apart", file)
        if output in sources:
            reason = f"its output would have the same name as that of {sources[output]}"
            raise BpeError(reason, file)
        sources[output] = file
    return {file: output for output, file in sources.items()}


def plan_shards(job: SegmentingJob, inputs: Inputs, folder: Path) -> list[Shard]:
    """Return a shard for each input file. A plan that would write over any input is refused."""
    return shards_with(_digest(ascii(sorted(_settings(job).items()))), inputs, folder)


def shards_with(settings: str, inputs: Inputs, folder: Path, suffix: str = "") -> list[Shard]:
    """Plan the shards of any pass, from a digest of its settings. Each output ends in `suffix`."""
    folder = os.path.abspath(folder)
    shards = []
    for source, name in shard_outputs(inputs, folder).items():
        output = name + suffix
        receipt = os.path.join(folder, _RECEIPTS_FOLDER, f"{os.path.relpath(output, folder)}.json")
        shards.append(Shard(source, output, receipt, settings))
    written = [path for shard in shards for path in (shard.output, shard.receipt)]
    refuse_overwriting(written, (shard.source for shard in shards))
    refuse_shared_outputs(written)
    return shards


def _unfinished(job: SegmentingJob, shards: list[Shard]) -> list[Shard]:
    """Return the shards that no release has finished with this job's settings."""
    digest_in_0_1 = None  # worked out only if it is needed, since a large table takes a while
    unfinished = []
    for shard in shards:
        digest = shard.finished_with()
        if digest == shard.settings:
            continue
        if digest is not None and job.field is None:  # that release had no fields
            if digest_in_0_1 is None:
                digest_in_0_1 = _digest(_SETTINGS_IN_RELEASE_0_1.format_map(_settings(job)))
            if digest == digest_in_0_1:
                continue
        unfinished.append(shard)
    return unfinished


def segment_shards(
    job: SegmentingJob,
    inputs: Inputs,
    folder: Path,
    client: "Client | None" = None,
    progress: Progress | None = None,
) -> ShardCounts:
    """Segment each input file into a file of its own in `folder`, unless that is done already."""
    shards = plan_shards(job, inputs, folder)
    unfinished = _unfinished(job, shards)
    advance = reporting_to(progress, [shard.source for shard in unfinished])
    choose_runner(job.workers, client).make_shards(job, unfinished, advance)
    return ShardCounts(made=len(unfinished), skipped=len(shards) - len(unfinished))
