"""The hot loops (count, learn, segment, encode), each in Python and in C++, and the choice of one.

`protocols` is their contract. `python` is their definition, and the place to start reading.
"""

import os
from functools import cache
from typing import Literal

from bpelab.errors import BpeError
from bpelab.kernels.protocols import (
    CountedPair,
    Counter,
    Draw,
    Isolate,
    Kernels,
    Layout,
    Learner,
    Pair,
    Resplits,
    Segmenter,
    UnitTally,
)

__all__ = [
    "CountedPair",
    "Counter",
    "Draw",
    "Isolate",
    "Kernels",
    "Layout",
    "Learner",
    "Pair",
    "Resplits",
    "Segmenter",
    "UnitTally",
    "active",
    "active_name",
]


# The return types of these two functions make mypy check each module against the contract.
@cache
def _load_native() -> Kernels | ImportError:
    """Import the native kernels once; return the error if they aren't built."""
    try:
        import bpelab.kernels._native as native
    except ImportError as error:
        return error
    return native


@cache
def _load_python() -> Kernels:
    """Import the Python kernels once."""
    from bpelab.kernels import python

    return python


def _chosen_native() -> Kernels | None:
    """Return the native kernels if they are to be used."""
    wanted = os.environ.get("BPELAB_KERNELS", "")
    if wanted not in ("", "native", "python"):
        raise BpeError(f"BPELAB_KERNELS is {wanted!r}; it can be 'native' or 'python'")
    if wanted == "python":
        return None
    native = _load_native()
    if not isinstance(native, ImportError):
        return native
    if wanted == "native":
        raise BpeError(f"the native kernels are not built here ({native})") from native
    return None


def active() -> Kernels:
    """Return the kernels in use: native wherever they were built, unless BPELAB_KERNELS says."""
    return _chosen_native() or _load_python()


def active_name() -> Literal["native", "python"]:
    """Return the name of the kernels in use."""
    return "native" if _chosen_native() else "python"
