"""A dict, a list and a set that report when they are changed in place.

A kernel works on its own copy of a table, so `bpe.vocab.add(unit)` must tell it to start again.
"""

from collections.abc import Callable
from typing import Any, TypeVar

_Container = TypeVar("_Container")

_CHANGING_METHODS = (
    *("__setitem__", "__delitem__", "clear", "pop", "popitem", "setdefault", "update"),
    *("append", "extend", "insert", "remove", "reverse", "sort", "__iadd__", "__imul__"),
    *("add", "discard", "difference_update", "intersection_update", "symmetric_difference_update"),
    *("__ior__", "__iand__", "__isub__", "__ixor__"),
)


def _reporting(method: Callable[..., Any]) -> Callable[..., Any]:
    def change(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return method(self, *arguments, **keywords)
        finally:
            self._on_change()

    return change


def _watched_type(plain: type) -> type:
    members: dict[str, Any] = {
        name: _reporting(getattr(plain, name)) for name in _CHANGING_METHODS if hasattr(plain, name)
    }
    # An instance that other code makes with `type(container)(...)` has no watcher.
    members["_on_change"] = staticmethod(lambda: None)
    # It prints, copies and pickles as the plain type.
    members["__repr__"] = lambda self: repr(plain(self))
    members["__reduce__"] = lambda self: (plain, (plain(self),))
    return type(f"Watched{plain.__name__.title()}", (plain,), members)


_WATCHED_TYPES: dict[type, type] = {plain: _watched_type(plain) for plain in (dict, list, set)}
_WATCHED_TYPES |= {watched: watched for watched in _WATCHED_TYPES.values()}


def watched(container: _Container, on_change: Callable[[], None]) -> _Container:
    """Copy a dict, list or set into one that calls `on_change` after each change.

    Anything else is returned as it is.
    """
    if type(container) not in _WATCHED_TYPES:
        return container
    copy: _Container = _WATCHED_TYPES[type(container)](container)
    vars(copy)["_on_change"] = on_change
    return copy
