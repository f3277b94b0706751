"""Checks on the arguments of public functions.

A wrong type is a TypeError that names the argument, and a wrong value is a BpeError. They are
raised here, before a kernel is reached, because the two kernels would fail in different ways.
"""

import math
import operator
import os
import sys
from collections.abc import Collection
from typing import Any

from bpelab.errors import BpeError


def wrong_type(name: str, wanted: str, value: object) -> TypeError:
    """Make the error for an argument that is not what `wanted` describes."""
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def check_type(value: object, kind: type, name: str) -> None:
    """Raise TypeError unless `value` is a `kind`."""
    if not isinstance(value, kind):
        raise wrong_type(name, f"a {kind.__name__}", value)


def check_text(value: str, name: str) -> None:
    """Require a string that UTF-8 can hold, which rules out lone surrogates."""
    check_type(value, str, name)
    try:
        value.encode()
    except UnicodeError as error:
        raise BpeError(f"{name} is not valid text: {error}") from error


def whole_number(value: Any, name: str) -> int:
    """Return `value` as an int.

    NumPy's integers and floats such as 1e4 will do. Infinity, for no limit, becomes the largest.
    """
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, float) and value == math.inf:
        return sys.maxsize
    try:
        return operator.index(value)
    except TypeError:
        raise wrong_type(name, "a whole number", value) from None


def quantity(value: Any, name: str) -> int:
    """Return `value` as an int from 0 up to the most that a kernel can take."""
    number = whole_number(value, name)
    if number < 0:
        raise BpeError(f"{name} cannot be negative")
    return min(number, sys.maxsize)


def real_number(value: Any, name: str) -> float:
    """Return `value` as a float. A string is refused, even one that `float` could read."""
    if not hasattr(type(value), "__float__"):
        raise wrong_type(name, "a number", value)
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def file_name(path: object, name: str = "a path") -> str:
    """Return `path` as a string that the system can take as the name of a file."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str):
        raise wrong_type(name, "a str or os.PathLike", text)
    try:
        is_valid = b"\0" not in os.fsencode(text)
    except UnicodeError:
        is_valid = False
    if not is_valid:
        raise BpeError(f"{text!r} cannot be the name of a file")
    return text


# A table can have 300,000 merges, so the next two checks are a few passes that run in C.


def check_texts(texts: Collection[str], noun: str) -> None:
    """Refuse anything but non-empty strings that UTF-8 can spell."""
    try:
        "".join(texts).encode()
    except TypeError:
        wrong: object = next(text for text in texts if not isinstance(text, str))
        raise TypeError(f"a {noun} must be a string, not {type(wrong).__name__}") from None
    except UnicodeEncodeError as error:
        surrogate = ord(error.object[error.start])
        reason = f"a {noun} holds the lone surrogate U+{surrogate:04X}, which is not valid text"
        raise BpeError(reason) from None
    if not all(texts):
        raise BpeError(f"a {noun} cannot be empty")


def check_counts(counts: Collection[float], noun: str) -> None:
    """Refuse anything but numbers of 0 or more. NumPy's will do, and so will weighted counts."""
    for kind in set(map(type, counts)):
        if not hasattr(kind, "__float__"):
            raise TypeError(f"a {noun} must be a number, not {kind.__name__}")
    if (lowest := min(counts, default=0)) < 0:
        raise BpeError(f"a {noun} cannot be negative, as {lowest} is")


def check_reading(encoding: object, workers: object, client: object, field: object) -> None:
    """Check the arguments that `count_words` and `segment_files` share."""
    if encoding is not None:
        check_type(encoding, str, "encoding")
    if field is not None:
        check_type(field, str, "field")
    if workers is not None:
        whole_number(workers, "workers")
    if client is not None and not hasattr(client, "nthreads"):
        raise wrong_type("client", "a distributed.Client", client)
