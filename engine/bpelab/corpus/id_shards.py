"""Encoding or decoding many files into a folder, so that a rerun does only what is left."""

from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from hashlib import sha256

import msgspec

from bpelab.corpus.decoding import DecodingJob
from bpelab.corpus.encoding import EncodingJob
from bpelab.corpus.protocols import Runner
from bpelab.corpus.receipts import Shard
from bpelab.corpus.shards import ShardCounts, shards_with
from bpelab.formats import npy
from bpelab.io.atomic import Write
from bpelab.io.inputs import Inputs, reporting_to
from bpelab.io.overwrite import refuse_overwriting
from bpelab.io.stream import Path, Progress


@dataclass(frozen=True)
class _ArrayShard(Shard):
    """A shard whose output is an array, with a header before the ids that its pass writes."""

    item_bytes: int

    def make(self, write_output: Callable[[Write], None]) -> None:
        def write_array(write: Write) -> None:
            with npy.writing_array(write, self.item_bytes) as write_ids:
                write_output(write_ids)

        super().make(write_array)


def _digest(*settings: object) -> str:
    return sha256(msgspec.msgpack.encode(settings)).hexdigest()


def _plan(job: EncodingJob | DecodingJob, inputs: Inputs, folder: Path) -> list[Shard]:
    if isinstance(job, DecodingJob):
        return shards_with(_digest("decode", job.pipeline, job.form), inputs, folder)
    pipeline = job.encoder.pipeline
    options = job.options if job.is_sequential else job.options._replace(seed=0)
    settings = _digest("encode", pipeline, ascii(astuple(job.reading)), options, job.form)
    if job.form != "npy":
        return shards_with(settings, inputs, folder)
    shards = shards_with(settings, inputs, folder, suffix=".npy")
    item_bytes = npy.item_bytes(pipeline.vocab_size)
    return [_ArrayShard(s.source, s.output, s.receipt, s.settings, item_bytes) for s in shards]


def make_id_shards(
    job: EncodingJob | DecodingJob,
    inputs: Inputs,
    folder: Path,
    protected: Iterable[Path],
    runner: Runner,
    progress: Progress | None,
) -> ShardCounts:
    """Make each input's output in `folder`, unless that is done already.

    No output may replace an input, or one of the `protected` files.
    """
    shards = _plan(job, inputs, folder)
    refuse_overwriting([shard.output for shard in shards], protected)
    unfinished = [shard for shard in shards if shard.finished_with() != shard.settings]
    advance = reporting_to(progress, [shard.source for shard in unfinished])
    runner.make_shards(job, unfinished, advance)
    return ShardCounts(made=len(unfinished), skipped=len(shards) - len(unfinished))
