"""Counting and applying on a Dask cluster whose workers see the same files."""

import logging
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from warnings import catch_warnings, simplefilter

from bpelab import __version__
from bpelab.corpus.counting import MAX_HEADS, CorpusCounts, ReadOptions, count_streams, open_each
from bpelab.corpus.dask_versions import check_cluster, run_checked
from bpelab.corpus.segmenting import SegmentingJob, segment_streams
from bpelab.corpus.shards import Shard
from bpelab.corpus.threads import allowed_cores
from bpelab.errors import BpeError, warn, warnings_to
from bpelab.io.atomic import Write
from bpelab.io.inputs import require_files, spans
from bpelab.io.stream import Span
from bpelab.words import combine

if TYPE_CHECKING:
    from distributed import Client

Part = str | Span

SPAN_BYTES = 32 << 20
CONNECT_SECONDS = 5
_FAN_IN = 8
_LOOPBACK = "127.0.0.1"


def _local_cluster(dask: Any, workers: int | None, dashboard: bool) -> Any:
    try:
        # Without a host, Dask finds its own address by aiming a socket at an outside one.
        return dask.LocalCluster(
            n_workers=workers if workers and workers > 0 else allowed_cores(),
            threads_per_worker=1,
            host=_LOOPBACK,
            protocol="tcp://",
            scheduler_port=0,
            dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": dashboard},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        )
    except (OSError, RuntimeError) as error:
        raise BpeError(f"cannot start a local cluster: {_first_line(error)}") from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _client(dask: Any, target: object, address: str) -> Any:
    # Made in two steps so that one that fails to connect can be closed. Left to its finaliser, it
    # would hold up the exit for ten seconds and then print a traceback.
    client = dask.Client.__new__(dask.Client)
    try:
        with catch_warnings():
            # It is a table of many lines, and `check_cluster` refuses the mismatches that matter.
            simplefilter("ignore", dask.versions.VersionMismatchWarning)
            client.__init__(target, timeout=CONNECT_SECONDS, set_as_default=False)
            return client
    except Exception as error:  # a scheduler of another version can make Dask raise anything
        with suppress(Exception):
            client.close()
        cause = _first_line(error)
        if "ssl_context" in cause:
            reason = f"{address} needs certificates: name them in Dask's distributed.comm.tls"
        elif isinstance(error, OSError | ValueError):
            reason = f"cannot reach a Dask scheduler at {address}: {cause}"
        else:
            reason = (
                f"cannot talk to the Dask scheduler at {address}, which may not have this "
                f"machine's version of Dask, {dask.__version__}: {cause}"
            )
        raise BpeError(reason) from error


@contextmanager
def connect(
    address: str, workers: int | None = None, dashboard: bool = False
) -> Iterator["Client"]:
    """A client for a running scheduler, or for "local" workers that last as long as the block."""
    try:
        import distributed
    except ModuleNotFoundError as error:
        raise BpeError('--cluster needs Dask: in the checkout, pip install ".[cluster]"') from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its faults become our errors
    with ExitStack() as stack:
        target: object = address
        if address == "local":
            target = stack.enter_context(_local_cluster(distributed, workers, dashboard))
        yield stack.enter_context(_client(distributed, target, address))


@contextmanager
def _running(client: Any) -> Iterator[None]:
    """Check the cluster, and turn its failures during the block into our errors."""
    from distributed import KilledWorker

    try:
        check_cluster(client)
        if not client.nthreads():
            warn("the scheduler has no workers yet; waiting for them")
            # A task, since an adaptive cluster starts no worker until it has one.
            client.submit(os.getpid, pure=False).result()
            check_cluster(client)
        yield
    except KilledWorker as error:
        reason = "workers kept dying on one task, perhaps for lack of memory"
        raise BpeError(f"{reason} ({error.task})") from error
    except BrokenPipeError:
        raise
    except (CancelledError, OSError) as error:
        raise BpeError(f"the connection to the cluster was lost: {error}") from error


def _submit(client: Any, label: str, task: Callable[..., object], *arguments: object) -> Any:
    key = f"bpelab-{label}-{os.urandom(8).hex()}"
    return client.submit(partial(run_checked, __version__, task), *arguments, key=key)


def _parts(files: list[str], encoding: str | None) -> list[Part]:
    files = require_files(files, "a cluster")
    return [part for file in files for part in spans(file, SPAN_BYTES, encoding)]


def _size(part: Part) -> int:
    return part.end - part.start if isinstance(part, Span) else os.path.getsize(part)


def _label(part: Part) -> str:
    return os.path.basename(part.path if isinstance(part, Span) else part)


def _watch(client: Any, sizes: dict[Any, int], advance: Callable[[int], None]) -> Iterator[Any]:
    """Each future as it finishes; the first failure is raised at once. `sizes` is emptied, since
    a future that is still referred to keeps its result in the cluster's memory."""
    from distributed import as_completed

    done = 0
    for future in as_completed(list(sizes), loop=client.loop):  # type: ignore[no-untyped-call]
        if future.status != "finished":
            future.result()
        advance(done := done + sizes.pop(future))
        yield future


def _count_part(part: Part, reading: ReadOptions) -> CorpusCounts:
    return count_streams(open_each([part], reading.encoding), reading, 1, lambda _: None)


def _merge(*parts: CorpusCounts) -> CorpusCounts:
    words = combine(part.words for part in parts)
    heads = tuple(head for part in parts for head in part.heads)
    return CorpusCounts(words, sum(part.lines for part in parts), heads[:MAX_HEADS])


def count_on(
    client: "Client", files: list[str], reading: ReadOptions, advance: Callable[[int], None]
) -> CorpusCounts:
    """Neighbours are merged, in order, so that words keep their order of first occurrence."""
    parts = _parts(files, reading.encoding)
    if not parts:
        return _merge()
    with _running(client):
        level = [_submit(client, _label(p), partial(_count_part, p, reading)) for p in parts]
        sizes = dict(zip(level, map(_size, parts), strict=True))
        while len(level) > 1:
            groups = range(0, len(level), _FAN_IN)
            level = [_submit(client, "merge", _merge, *level[at : at + _FAN_IN]) for at in groups]
        deque(_watch(client, sizes, advance), maxlen=0)
        census: CorpusCounts = level[0].result()
        return census


def _with_warnings(work: Callable[[], object]) -> list[str]:
    warnings: list[str] = []
    with warnings_to(warnings.append):
        work()
    return warnings


def _segment(job: SegmentingJob, part: Part, write: Write) -> None:
    streams = open_each([part], job.reading.encoding)
    segment_streams(replace(job, workers=1), streams, write, lambda _: None)


def _segment_part(part: Part, place: int, job: SegmentingJob) -> tuple[list[bytes], list[str]]:
    if job.seed is not None and place:
        job = replace(job, seed=f"{job.seed}:{place}")
    output: list[bytes] = []
    return output, _with_warnings(lambda: _segment(job, part, output.append))


def _make_shard(shard: Shard, job: SegmentingJob) -> list[str]:
    return _with_warnings(lambda: shard.make(partial(_segment, job, shard.source)))


def _share(client: "Client", job: SegmentingJob) -> Any:
    """The job as a task's result: unlike scattered data, it outlives the worker that holds it."""
    return _submit(client, "job", pickle.loads, pickle.dumps(job))


def _warn_once(warnings: Iterable[str], seen: set[str]) -> None:
    for warning in warnings:
        if warning not in seen:
            seen.add(warning)
            warn(warning)


def segment_on(
    client: "Client",
    job: SegmentingJob,
    files: list[str],
    write: Write,
    advance: Callable[[int], None],
) -> None:
    """One output, which passes through this process; only a few parts are under way at a time."""
    parts, seen = _parts(files, job.reading.encoding), set[str]()
    with _running(client):
        shared, pending = _share(client, job), deque[Any]()
        window = 2 * max(2, sum(client.nthreads().values()))  # type: ignore[no-untyped-call]
        done, is_line_open = 0, False
        for place, part in enumerate(parts):
            for ahead in range(place + len(pending), min(place + window, len(parts))):
                task = partial(_segment_part, parts[ahead], ahead)
                pending.append(_submit(client, _label(parts[ahead]), task, shared))
            output, warnings = pending.popleft().result()
            _warn_once(warnings, seen)
            for data in [b"\n", *output] if is_line_open else output:
                write(data)
                is_line_open = not data.endswith(b"\n")
            advance(done := done + _size(part))


def make_shards_on(
    client: "Client", job: SegmentingJob, shards: list[Shard], advance: Callable[[int], None]
) -> None:
    """A worker writes a whole shard, unless there are so few that splitting them is faster."""
    with _running(client):
        is_serial = job.dropout and job.seed is not None  # one random stream for each shard
        if len(shards) < sum(client.nthreads().values()) and not is_serial:  # type: ignore[no-untyped-call]
            large = [s for s in shards if len(_parts([s.source], job.reading.encoding)) > 1]
        else:
            large = []
        shared, seen = _share(client, job), set[str]()
        sizes = {
            _submit(client, _label(s.source), partial(_make_shard, s), shared): _size(s.source)
            for s in shards
            if s not in large
        }
        for shard in large:
            shard.make(lambda write: segment_on(client, job, [shard.source], write, advance))  # noqa: B023
        for future in _watch(client, sizes, advance):
            _warn_once(future.result(), seen)
