"""The limits that shared servers put on a process's memory and threads with `ulimit`."""

import resource
import threading

from bpelab.errors import BpeError


def memory_limit() -> int | None:
    """Return the most bytes that this process may map, or None if there is no limit."""
    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min((limit for limit in limits if limit != resource.RLIM_INFINITY), default=None)


def memory_limit_note() -> str:
    """Return words that name the memory limit, to follow a message; empty if there is none."""
    limit = memory_limit()
    return "" if limit is None else f" (ulimit allows this process {limit >> 20:,} MiB)"


def no_thread_error() -> BpeError:
    """Make the error for work that can't go on without another thread."""
    reason = "cannot start a thread: the limit on memory or on processes is reached"
    return BpeError(reason + memory_limit_note())


def start_thread(thread: threading.Thread) -> None:
    """Start `thread`, or raise BpeError if the system allows no more."""
    try:
        thread.start()
    except RuntimeError as error:
        raise no_thread_error() from error


def explain_shortage(error: BaseException) -> str | None:
    """Explain in one line an error that comes of too little memory or too few threads.

    Any other error gives None.
    """
    if isinstance(error, MemoryError):
        hint = "for learning, --min-word-count drops rare words"
        return f"out of memory{memory_limit_note()}; {hint}"
    if isinstance(error, RuntimeError) and "can't start new thread" in str(error):
        return str(no_thread_error())
    if memory_limit() is None:
        return None
    # The loader can't map a library, or an extension fails to allocate and doesn't say so.
    is_unloadable = isinstance(error, ImportError) and not isinstance(error, ModuleNotFoundError)
    if is_unloadable or isinstance(error, SystemError):
        return f"too little memory to load a library{memory_limit_note()}"
    return None
