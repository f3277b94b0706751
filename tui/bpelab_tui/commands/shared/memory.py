"""Fitting the command's process into a memory limit. A library must leave these to its host."""

import os
import threading
from contextlib import suppress

from bpelab.errors import BpeError
from bpelab.io.stream import Progress
from bpelab.support.limits import memory_limit, memory_limit_note

_WORKBENCH_MIB = 160  # Textual, NumPy and the threads, with a small corpus
_STACK_BYTES = 2 << 20
_M_ARENA_MAX = -8  # from glibc's malloc.h
_BYTES_BETWEEN_TRIMS = 32 << 20  # of input
_BYTES_BEFORE_FIRST_TRIM = 1 << 20  # which gives back what reading a tokeniser has left


def require_room_for_workbench() -> None:
    """Refuse a limit under which NumPy would end the process, with the terminal still taken."""
    limit = memory_limit()
    if limit is not None and limit < _WORKBENCH_MIB << 20:
        raise BpeError(f"the workbench needs {_WORKBENCH_MIB} MiB of memory{memory_limit_note()}")


def economise() -> None:
    """Reserve less address space, which `ulimit -v` counts whether it is used or not."""
    # NumPy's BLAS takes a thread and a buffer for every core as it loads. Nothing here calls it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if memory_limit() is None:
        return
    # By default each thread reserves 8 MiB for its stack, and glibc 64 MiB for its heap.
    threading.stack_size(_STACK_BYTES)
    with suppress(ImportError, OSError, AttributeError):  # another C library has no such setting
        import ctypes

        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def trimming(progress: Progress | None) -> Progress:
    """Pass progress on, and now and then give freed memory back to the system.

    Large blocks of changing sizes leave holes in glibc's heap, which grow over a long stream.
    """
    trimmed_at = _BYTES_BEFORE_FIRST_TRIM - _BYTES_BETWEEN_TRIMS

    def report(done: int, total: int | None) -> None:
        nonlocal trimmed_at
        if progress:
            progress(done, total)
        if done - trimmed_at >= _BYTES_BETWEEN_TRIMS:
            trimmed_at = done
            with suppress(ImportError, OSError, AttributeError):  # only glibc has this
                import ctypes

                ctypes.CDLL(None).malloc_trim(0)

    return report
