"""A file that is saved together with a tokeniser, such as its map of ids or its new tokens' parts.

with SideFile(path, output) as side_file:     # refuses a place that can't be written
    written = side_file.write_with(draft, data)
"""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Self

from bpelab.errors import BpeError
from bpelab.formats.saving.output import Draft, Output, Written
from bpelab.io.atomic import Write, inherited_descriptor, writing

_CLASH = "two outputs would be written here: this is one of the tokenizer's own files"


def name_in_folder(path: str, output: Output) -> str | None:
    """Return the file's name in the folder that is being written, if it lies or leads there."""
    if not output.is_folder or inherited_descriptor(path) is not None:
        return None
    for folder, name in (os.path.split(path), os.path.split(os.path.realpath(path))):
        if os.path.realpath(folder) == os.path.realpath(output.destination):
            return name
    return None


class SideFile(ExitStack):
    """The file at `path`, if there is a path. It takes its place only if the tokeniser has."""

    def __init__(self, path: str | None, output: Output) -> None:
        super().__init__()
        self._path = path
        self._name_in_folder = name_in_folder(path, output) if path else None
        self._write_apart: Write | None = None

    def __enter__(self) -> Self:
        if self._path and not self._name_in_folder:
            self._write_apart = self.enter_context(writing(self._path))
        return self

    def write_with(
        self, draft: Draft, data: bytes, beside: Mapping[str, bytes] | None = None
    ) -> Written:
        """Write `data` and the draft. A folder also gets the files of `beside`, by name."""
        if name := self._name_in_folder:
            if name in draft.files:
                raise BpeError(_CLASH, self._path)
            return draft.write({**(beside or {}), name: data})
        if not (self._path and self._write_apart):
            return draft.write(beside)
        self._write_apart(data)  # first, so that a full disk stops us before anything is replaced
        written = draft.write(beside)
        return written._replace(paths=(*written.paths, self._path))
