"""Telling which new files would be counted as part of a corpus, the next time that is opened.

A corpus keeps its files, and the last part of the folder or glob that was named for it. That is
enough to find where the folder is, or where the glob was matched.
"""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import NamedTuple

from bpelab.errors import BpeError
from bpelab.io.folders import files_under
from bpelab.io.shell import short_path
from bpelab.support.display import plural
from bpelab.workspace.languages import Corpus
from bpelab.workspace.model import Workspace


class _Catchment(NamedTuple):
    """The entries of `folder` that match `pattern`, and all that lies under them."""

    folder: str
    pattern: str

    def takes(self, path: str) -> bool:
        """Whether a file at this path, whose links are resolved, would be listed."""
        if not PurePath(path).parent.is_relative_to(self.folder):
            return False
        parts = PurePath(path).relative_to(self.folder).parts
        is_hidden = any(part.startswith(".") for part in parts[1:])
        return not is_hidden and _matches(parts[0], self.pattern)

    def files(self) -> list[str]:
        """The files that it takes now; none if they can't be listed."""
        try:
            names = [name for name in os.listdir(self.folder) if _matches(name, self.pattern)]
            return [file for name in names for file in files_under(os.path.join(self.folder, name))]
        except (OSError, BpeError):
            return []


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or (fnmatchcase(name, pattern) and not name.startswith("."))


def _catchments(corpus: Corpus) -> set[_Catchment]:
    """Return where the corpus's folder or glob looks for files. A single file has no such place."""
    pattern = os.path.basename(corpus.name)  # a name such as `news/*` keeps its folder
    if all(os.path.basename(path) == pattern for path in corpus.paths):
        return set()
    if pattern in (os.curdir, os.pardir):
        common = os.path.commonpath([os.path.dirname(path) for path in corpus.paths])
        return {_Catchment(os.path.realpath(common), "*")}
    matched = set()
    for path in map(PurePath, corpus.paths):
        entries = (entry for entry in (path, *path.parents) if _matches(entry.name, pattern))
        if entry := next(entries, None):
            matched.add(entry)
    parents = {entry.parent for entry in matched}
    catchments = {_Catchment(os.path.realpath(parent), pattern) for parent in parents}
    # A matched folder may be a link to somewhere else.
    folders = (entry for entry in matched if os.path.isdir(entry))
    return catchments | {_Catchment(os.path.realpath(folder), "*") for folder in folders}


def new_file_notes(workspace: Workspace) -> Iterator[str]:
    """Yield a sentence for each corpus whose folder or glob has gained files since its opening."""
    known = set(map(os.path.realpath, workspace.input_paths))
    for corpus in workspace.sources:
        if not isinstance(corpus, Corpus):
            continue
        present = (file for catchment in _catchments(corpus) for file in catchment.files())
        if new := set(map(os.path.realpath, present)) - known:
            yield (
                f"{corpus.name} has gained {plural(len(new), 'file')} since it was opened, such as "
                f"{os.path.basename(min(new))}. New files are left out until it is opened anew."
            )


def corpus_clash(workspace: Workspace, outputs: Iterable[str]) -> str | None:
    """Say which output would be taken for a part of which corpus, if any would."""
    resolved = {
        output: os.path.join(os.path.realpath(os.path.dirname(output)), os.path.basename(output))
        for output in outputs
    }
    for corpus in workspace.sources:
        if not isinstance(corpus, Corpus):
            continue
        for catchment in _catchments(corpus):
            for output, path in resolved.items():
                if catchment.takes(path):
                    return (
                        f"{short_path(output)} would be counted as part of the corpus "
                        f"{corpus.name} the next time that is opened"
                    )
    return None
