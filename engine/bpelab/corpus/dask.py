"""Connecting to a Dask cluster, or starting one on this machine."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any
from warnings import catch_warnings, simplefilter

from bpelab.corpus.threads import wanted_workers
from bpelab.errors import BpeError

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 5
_LOOPBACK = "127.0.0.1"


def _local_cluster(dask: Any, workers: int | None, dashboard: bool) -> Any:
    """Start worker processes that listen on the loopback address only."""
    try:
        # Without a host, Dask finds its own address by aiming a socket at an outside one.
        return dask.LocalCluster(
            n_workers=wanted_workers(workers),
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
    """Connect to `target`, which the user named `address`, or say in one line why that failed."""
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
    """Give a client for a running scheduler, or for "local" workers that end with the block."""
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
