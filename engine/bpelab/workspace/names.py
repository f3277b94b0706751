"""Short names for files that tell them apart."""

import os
from collections.abc import Sequence
from pathlib import PurePath


def _folders(name: str, paths: Sequence[str]) -> tuple[str, ...]:
    """The folders that lead to the file, folder or glob called `name`."""
    if not paths:
        return ()
    parts = PurePath(os.path.commonpath(paths)).parts
    if name not in parts:
        return parts
    last_place = len(parts) - 1 - parts[::-1].index(name)
    return parts[:last_place]


def last_name(path: str) -> str:
    """A path's last part. A glob that ends in nothing but wildcards keeps its folder: `news/*`."""
    parts = PurePath(path).parts
    kept = 1
    while kept < len(parts) and not parts[-kept].strip("*?.") and parts[-kept] != "..":
        kept += 1
    return os.path.join(*parts[-kept:]) if parts else path


def distinct_names(files: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
    """A name of its own for each (name, absolute paths).

    Equal names get the folders in which they differ: `/data/en/train` and `/data/zh/train` are
    `en/train` and `zh/train`. Those that are equal even so are numbered.
    """
    names = []
    for name, paths in files:
        namesakes = [_folders(other, found) for other, found in files if other == name and found]
        if len(namesakes) > 1 and paths:
            shared = len(PurePath(os.path.commonpath([PurePath(*f) for f in namesakes])).parts)
            name = os.path.join(*_folders(name, paths)[shared:], name)
        names.append(name)
    return numbered_apart(names, "{name} ({number})")


def numbered_apart(names: Sequence[str], template: str) -> list[str]:
    """The names, with a number added to each one that repeats an earlier one, in any case."""
    taken: set[str] = set()
    result = []
    for name in names:
        candidate, number = name, 1
        while candidate.casefold() in taken:
            number += 1
            candidate = template.format(name=name, number=number)
        taken.add(candidate.casefold())
        result.append(candidate)
    return result
