"""Checking that a Dask cluster runs the same software as this process.

A worker that can't unpickle a task dies, and the scheduler then waits for another for ever. So the
checks send nothing but functions of the standard library.
"""

from collections.abc import Callable
from typing import Any

from bpelab.errors import BpeError

_VERSION = "bpelab:__version__"


def own_version() -> str:
    """Return this process's version of bpelab, looked up just as a worker's is."""
    from pkgutil import resolve_name

    return str(resolve_name(_VERSION))


def _require_bpelab(who: str, found: object, wanted: str) -> None:
    """Raise BpeError unless `who` has the wanted bpelab. `found` is a version or an error."""
    if found == wanted:
        return
    fault = f"has bpelab {found}" if isinstance(found, str) else f"cannot import bpelab ({found})"
    raise BpeError(f"{who} {fault}; install bpelab {wanted} there")


def _require_dask(who: str, theirs: dict[str, Any], ours: dict[str, Any]) -> None:
    """Raise BpeError unless `who` has the same Dask packages as this machine."""
    for package in ("distributed", "dask"):
        found, wanted = theirs["packages"].get(package), ours["packages"].get(package)
        if found != wanted:
            raise BpeError(
                f"{who} has {package} {found} and this machine has {wanted}; they must be the same"
            )


def check_cluster(client: Any) -> None:
    """Raise BpeError unless the scheduler and its present workers have our Dask and our bpelab."""
    from pkgutil import resolve_name

    versions = client.get_versions()
    _require_dask("the Dask scheduler", versions["scheduler"], versions["client"])
    for address, theirs in versions["workers"].items():
        _require_dask(f"the Dask worker at {address}", theirs, versions["client"])
    try:
        found = client.run_on_scheduler(resolve_name, _VERSION)
    except (ImportError, AttributeError) as error:
        found = error
    _require_bpelab("the Dask scheduler", found, own_version())
    for address, found in client.run(resolve_name, _VERSION, on_error="return").items():
        if not isinstance(found, OSError):  # a worker that has just left is no fault
            _require_bpelab(f"the Dask worker at {address}", found, own_version())


def run_checked(version: str, task: Callable[..., object], *arguments: object) -> object:
    """Run a task on a worker, which may have joined after `check_cluster`, if it has `version`."""
    _require_bpelab("a Dask worker", own_version(), version)
    return task(*arguments)
