"""The runner for this machine, and the choice between it and a cluster."""

from functools import partial
from typing import TYPE_CHECKING

from bpelab.corpus.protocols import Runner, SummingPass, Total, WritingPass
from bpelab.io.atomic import Write
from bpelab.io.inputs import total_size
from bpelab.io.stream import Advance, open_each

if TYPE_CHECKING:
    from distributed import Client

    from bpelab.corpus.receipts import Shard


def choose_runner(workers: int | None, client: "Client | None") -> Runner:
    """Return the runner for the cluster of `client`, or else for `workers` threads here."""
    if client is None:
        return ThreadRunner(workers)
    from bpelab.corpus.dask_runner import DaskRunner  # start-up is part of every run

    return DaskRunner(client)


def _counting_from(start: int, advance: Advance) -> Advance:
    """Return an `advance` for work that begins when `start` bytes are already done."""
    return lambda done: advance(start + done)


class ThreadRunner:
    """Runs passes in this process: one file after another, each on up to `workers` threads."""

    def __init__(self, workers: int | None) -> None:
        self.workers = workers

    def sum(self, job: SummingPass[Total], files: list[str], advance: Advance) -> Total:
        """Return the pass's value for all the files, taken in order."""
        return job.run(open_each(files, job.encoding), self.workers, advance)

    def write(self, job: WritingPass, files: list[str], write: Write, advance: Advance) -> None:
        """Write the pass's output for all the files, in order."""
        job.run(open_each(files, job.encoding), write, self.workers, advance)

    def make_shards(self, job: WritingPass, shards: list["Shard"], advance: Advance) -> None:
        """Make each shard's output from its source, one after another."""
        done = 0
        for shard in shards:
            files = [shard.source]
            shard.make(partial(self.write, job, files, advance=_counting_from(done, advance)))
            done += total_size(files) or 0
