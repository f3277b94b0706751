"""Segmenting many files into a folder, so that a rerun does only what is left."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import TYPE_CHECKING

from bpelab.codes import dialect_of
from bpelab.corpus.segmenting import SegmentingJob, run_job
from bpelab.errors import BpeError, os_errors
from bpelab.io.atomic import Write, write_text, writing
from bpelab.io.inputs import Inputs, expand, require_files, total_size
from bpelab.io.overwrite import refuse_overwriting, refuse_shared_outputs
from bpelab.io.stream import Path, Progress
from bpelab.segmenter import config_of

if TYPE_CHECKING:
    from distributed import Client


def _facts(path: str) -> list[int]:
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _settings_digest(job: SegmentingJob) -> str:
    recipe = config_of(job.segmenter)
    codes = recipe.codes
    settings = (
        (codes.merges, codes.convention.value, dialect_of(codes)),
        (recipe.separator, sorted(recipe.kept), recipe.glossaries, sorted(recipe.protect)),
        (recipe.layout, job.reading, job.dropout, job.seed if job.dropout else None),
    )
    return sha256(ascii(settings).encode()).hexdigest()


@dataclass(frozen=True)
class Shard:
    """A receipt, written after the output, says from what and how that very file was made."""

    source: str
    output: str
    receipt: str
    settings: str

    def _record(self, source_facts: list[int]) -> dict[str, object]:
        made = {"settings": self.settings, "output": _facts(self.output)[:2]}
        return {"version": 1, "source": [self.source, *source_facts], **made}

    def is_finished(self) -> bool:
        with suppress(OSError, ValueError, RecursionError), open(self.receipt, "rb") as file:
            return bool(json.load(file) == self._record(_facts(self.source)))
        return False

    def make(self, segment: Callable[[Write], None]) -> None:
        with os_errors("read", self.source):
            before = _facts(self.source)
        with os_errors("write", self.output):
            for path in (self.output, self.receipt):
                os.makedirs(os.path.dirname(path), exist_ok=True)
            with writing(self.output) as write:
                segment(write)
            write_text(self.receipt, json.dumps(self._record(before)))


def shard_outputs(inputs: Inputs, folder: Path) -> dict[str, str]:
    """Each input file's output, which keeps its name and layout, less any suffix of compression."""
    files = require_files(expand(inputs), "--output-dir")
    if not files:
        return {}
    folder = os.path.abspath(folder)
    inside = os.path.join(os.path.realpath(folder), "")
    root = os.path.commonpath([os.path.dirname(file) for file in files])
    sources: dict[str, str] = {}
    for file in dict.fromkeys(files):
        name = re.sub(r"(?<=[^/])\.(gz|bz2|xz|zst)$", "", os.path.relpath(file, root))
        output = os.path.join(folder, name)
        if os.path.realpath(output) == os.path.realpath(file) or (
            os.path.realpath(file).startswith(inside) and not (root + "/").startswith(inside)
        ):
            raise BpeError("this input is in the output folder; choose one that is apart", file)
        if output in sources:
            reason = f"its output would have the same name as that of {sources[output]}"
            raise BpeError(reason, file)
        sources[output] = file
    return {file: output for output, file in sources.items()}


def plan_shards(job: SegmentingJob, inputs: Inputs, folder: Path) -> list[Shard]:
    """A shard for each input file. A plan that would write over any input is refused."""
    folder = os.path.abspath(folder)
    settings = _settings_digest(job)
    shards = []
    for source, output in shard_outputs(inputs, folder).items():
        receipt = os.path.join(folder, ".bpelab", f"{os.path.relpath(output, folder)}.json")
        shards.append(Shard(source, output, receipt, settings))
    written = [path for shard in shards for path in (shard.output, shard.receipt)]
    refuse_overwriting(written, (shard.source for shard in shards))
    refuse_shared_outputs(written)
    return shards


def segment_shards(
    job: SegmentingJob,
    inputs: Inputs,
    folder: Path,
    client: "Client | None" = None,
    progress: Progress | None = None,
) -> tuple[int, int]:
    """Returns how many shards were made, and how many were already finished."""
    shards = plan_shards(job, inputs, folder)
    due = [shard for shard in shards if not shard.is_finished()]
    total, done = total_size(shard.source for shard in due), 0

    def advance(more: int, _: int | None = None) -> None:
        if progress:
            progress(done + more, total)

    if client is not None:
        from bpelab.corpus.dask import make_shards_on

        make_shards_on(client, job, due, advance)
        return len(due), len(shards) - len(due)
    for shard in due:
        shard.make(lambda write: run_job(job, [shard.source], write, None, advance))  # noqa: B023
        done += total_size([shard.source]) or 0
    return len(due), len(shards) - len(due)
