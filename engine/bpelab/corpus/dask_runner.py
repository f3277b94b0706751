"""The runner for a Dask cluster whose workers see the same files.

Every pass imports this module, so what only a cluster needs is imported late.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from bpelab.corpus.block_loop import JoinedOutput
from bpelab.corpus.dask_versions import check_cluster, own_version, run_checked
from bpelab.corpus.protocols import DocumentPass, RecordPass, SummingPass, Total, WritingPass
from bpelab.errors import BpeError, DistinctWarnings, warn, warnings_to
from bpelab.io.atomic import Write
from bpelab.io.inputs import is_container, require_files, spans
from bpelab.io.stream import Advance, Span, ignore_progress, open_each

if TYPE_CHECKING:
    from distributed import Client

    from bpelab.corpus.receipts import Shard

Part = str | Span  # a whole file, or some lines of a large one
_Future = Any  # Dask's futures and most of its client's methods have no types

SPAN_BYTES = 32 << 20  # the size of the parts of a large file
_TOTALS_PER_COMBINE = 8
_PARTS_AHEAD_PER_THREAD = 2  # their outputs wait in the cluster's memory until they are written
_LEAST_PARTS_AHEAD = 4


def _is_large_and_whole(part: Part, job: SummingPass[Any] | WritingPass) -> bool:
    """Whether the part is a large file that can only be read from its start."""
    if isinstance(part, Span) or os.path.getsize(part) <= SPAN_BYTES:
        return False
    if is_container(part) or (isinstance(job, DocumentPass) and not job.can_divide(part)):
        return True
    if not isinstance(job, RecordPass) or not job.reads_records:
        return False
    from bpelab.formats.records.reading import has_record_per_line

    return not has_record_per_line(part, job.encoding, job.field)


def _parts_of(files: list[str], job: SummingPass[Any] | WritingPass) -> list[Part]:
    """Divide the files into the parts that workers take."""
    parts: list[Part] = []
    for file in require_files(files, "a cluster"):
        is_whole = _is_large_and_whole(file, job)
        parts += [file] if is_whole else spans(file, SPAN_BYTES, job.encoding)
    return parts


def _size_of(part: Part) -> int:
    return part.end - part.start if isinstance(part, Span) else os.path.getsize(part)


def _label_of(part: Part) -> str:
    """Return the name of the part's task on Dask's dashboard."""
    return os.path.basename(part.path if isinstance(part, Span) else part)


# These five run on the workers, on one thread each. They return their warnings to the client.


def _sum_part(part: Part, job: SummingPass[Total]) -> tuple[Total, list[str]]:
    warnings: list[str] = []
    with warnings_to(warnings.append):
        return job.run(open_each([part], job.encoding), 1, ignore_progress), warnings


def _combine(job: SummingPass[Total], *sums: tuple[Total, list[str]]) -> tuple[Total, list[str]]:
    total = job.combine(*(total for total, _ in sums))
    return total, [warning for _, warnings in sums for warning in warnings]


def _write_part(job: WritingPass, part: Part, write: Write) -> None:
    job.run(open_each([part], job.encoding), write, 1, ignore_progress)


def _output_of_part(part: Part, index: int, job: WritingPass) -> tuple[list[bytes], list[str]]:
    output: list[bytes] = []
    warnings: list[str] = []
    with warnings_to(warnings.append):
        _write_part(job.for_part(index), part, output.append)
    return output, warnings


def _make_shard(shard: "Shard", job: WritingPass) -> list[str]:
    warnings: list[str] = []
    with warnings_to(warnings.append):
        shard.make(partial(_write_part, job, shard.source))
    return warnings


class DaskRunner:
    """Runs passes on the workers of a Dask cluster, each of which takes a part at a time."""

    def __init__(self, client: "Client") -> None:
        self._client: Any = client

    def sum(self, job: SummingPass[Total], files: list[str], advance: Advance) -> Total:
        """Return the pass's value for all the files. Only neighbours are combined, in order."""
        parts = _parts_of(files, job)
        if not parts:
            return job.combine()
        with self._checked_cluster():
            shared_job = self._share(job)
            totals = [
                self._submit(_label_of(part), partial(_sum_part, part), shared_job)
                for part in parts
            ]
            sizes = dict(zip(totals, map(_size_of, parts), strict=True))
            while len(totals) > 1:
                totals = [
                    self._submit(
                        "merge", _combine, shared_job, *totals[at : at + _TOTALS_PER_COMBINE]
                    )
                    for at in range(0, len(totals), _TOTALS_PER_COMBINE)
                ]
            deque(self._as_finished(sizes, advance), maxlen=0)  # waits, and keeps no future
            total: Total
            total, warnings = totals[0].result()
            DistinctWarnings().give(warnings)
            return total

    def write(self, job: WritingPass, files: list[str], write: Write, advance: Advance) -> None:
        """Write the pass's output for all the files, which goes through this process."""
        parts = _parts_of(files, job)
        output = JoinedOutput(write)
        warnings = DistinctWarnings()
        done = 0
        with self._checked_cluster():
            futures = self._submit_ahead(job, parts)
            for index, (part, future) in enumerate(zip(parts, futures, strict=True)):
                if job.writes_lines:
                    output.start_input()
                if future is None:
                    warn(f"{part} can't be divided, so it is done here; --output-dir avoids that")
                    streams = open_each([part], job.encoding)
                    job.for_part(index).run(streams, output.write, None, ignore_progress)
                else:
                    blocks, messages = future.result()
                    warnings.give(messages)
                    for block in blocks:
                        output.write(block)
                done += _size_of(part)
                advance(done)

    def make_shards(self, job: WritingPass, shards: list["Shard"], advance: Advance) -> None:
        """Have a worker write each shard, unless there are so few that dividing them is faster."""
        with self._checked_cluster():
            divided = []
            if len(shards) < self._thread_count() and not job.is_sequential:
                divided = [s for s in shards if len(_parts_of([s.source], job)) > 1]
            shared_job = self._share(job)
            whole = [shard for shard in shards if shard not in divided]
            sizes = {}
            for shard in whole:
                task = partial(_make_shard, shard)
                future = self._submit(_label_of(shard.source), task, shared_job)
                sizes[future] = _size_of(shard.source)
            for shard in divided:
                shard.make(partial(self.write, job, [shard.source], advance=advance))
            warnings = DistinctWarnings()
            for future in self._as_finished(sizes, advance):
                warnings.give(future.result())

    @contextmanager
    def _checked_cluster(self) -> Iterator[None]:
        """Check the cluster, and turn its failures during the block into our errors."""
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            check_cluster(self._client)
            if not self._thread_count():
                warn("the scheduler has no workers yet; waiting for them")
                # A task, since an adaptive cluster starts no worker until it has one.
                self._client.submit(os.getpid, pure=False).result()
                check_cluster(self._client)
            yield
        except KilledWorker as error:
            reason = "workers kept dying on one task, perhaps for lack of memory"
            raise BpeError(f"{reason} ({error.task})") from error
        except BrokenPipeError:
            raise
        except (CancelledError, OSError) as error:
            raise BpeError(f"the connection to the cluster was lost: {error}") from error

    def _thread_count(self) -> int:
        """Return the number of threads that all the workers have together."""
        return sum(self._client.nthreads().values())

    def _submit(self, label: str, task: Callable[..., object], *arguments: object) -> _Future:
        """Start a task. An argument that is a future reaches it as that future's result."""
        key = f"bpelab-{label}-{os.urandom(8).hex()}"
        return self._client.submit(partial(run_checked, own_version(), task), *arguments, key=key)

    def _share(self, job: SummingPass[Any] | WritingPass) -> _Future:
        """Send the pass to the cluster once.

        It becomes a task's result, which, unlike scattered data, outlives the worker that holds it.
        """
        import pickle

        return self._submit("job", pickle.loads, pickle.dumps(job))

    def _submit_ahead(self, job: WritingPass, parts: Iterable[Part]) -> Iterator[_Future]:
        """Yield the future of each part's output in order, with only a few under way at a time.

        A part whose output might not fit in a worker's memory has None.
        """
        shared_job = self._share(job)
        most_pending = max(_LEAST_PARTS_AHEAD, _PARTS_AHEAD_PER_THREAD * self._thread_count())
        pending: deque[_Future] = deque()
        for index, part in enumerate(parts):
            task = partial(_output_of_part, part, index)
            if _is_large_and_whole(part, job):
                pending.append(None)
            else:
                pending.append(self._submit(_label_of(part), task, shared_job))
            if len(pending) == most_pending:
                yield pending.popleft()
        while pending:
            yield pending.popleft()

    def _as_finished(self, sizes: dict[_Future, int], advance: Advance) -> Iterator[_Future]:
        """Yield each future of `sizes` as it finishes, and raise the first failure at once.

        `sizes` is emptied, since a future that is still referred to keeps its result in memory.
        """
        from distributed import as_completed

        done = 0
        for future in as_completed(list(sizes), loop=self._client.loop):  # type: ignore[no-untyped-call]
            if future.status != "finished":
                future.result()
            done += sizes.pop(future)
            advance(done)
            yield future
