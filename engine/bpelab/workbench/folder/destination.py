"""What an export would do to the files that are in its folder already."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from bpelab.errors import BpeError, os_errors
from bpelab.io.overwrite import refuse_overwriting
from bpelab.io.shell import short_path
from bpelab.io.stamps import stamp_of
from bpelab.workbench.corpus_places import corpus_clash
from bpelab.workbench.folder.digests import digest_of
from bpelab.workbench.folder.layout import DICTIONARY_PREFIX, RECIPE, TEXT_SUFFIX, Layout
from bpelab.workbench.folder.recipe import exported_digests, exported_inputs
from bpelab.workspace.languages import Corpus
from bpelab.workspace.model import Workspace


@dataclass(frozen=True)
class Destination:
    """The folder's present files that bear on an export, by name."""

    folder: str
    replaced: tuple[str, ...]
    foreign: tuple[str, ...]  # those of `replaced` that no export wrote
    edited: tuple[str, ...]  # those of `replaced` that have changed since an export wrote them
    stale: dict[str, str]  # an earlier export's files that this one lacks, with their digests
    lookalikes: tuple[str, ...]  # the user's own `*.bpe` and `dict*`, which stay

    def require_stale_unchanged(self) -> None:
        """Refuse to go on if a file that is to be removed holds someone's changes."""
        for name, digest in self.stale.items():
            path = os.path.join(self.folder, name)
            if os.path.islink(path) or not os.path.isfile(path) or digest_of(path) != digest:
                raise BpeError(
                    "this file is left from an earlier export, and has changed since, so it "
                    "isn't removed: move it away, or choose another folder",
                    path,
                )


def _require_replaceable(path: str) -> None:
    if os.path.exists(path) and not os.path.isfile(path):
        raise BpeError("the export has a file of this name, but this is no ordinary file", path)
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise BpeError("cannot write: permission denied", path)


def _require_nothing_lost(workspace: Workspace, folder: str, stale: Sequence[str]) -> None:
    """Refuse to remove a segmented text while a corpus has gone: it may be the last copy."""
    texts = [name for name in stale if name.endswith(TEXT_SUFFIX)]
    if not texts:
        return
    gone = [text.name for text in workspace.sources if isinstance(text, Corpus) and text.is_gone]
    earlier_inputs = exported_inputs(os.path.join(folder, RECIPE))
    gone += [short_path(path) for path in earlier_inputs if not os.path.isfile(path)]
    if gone:
        raise BpeError(
            f"this file of an earlier export can't be made again while {gone[0]} can't be "
            "read, so it isn't removed: move it away, or choose another folder",
            os.path.join(folder, texts[0]),
        )


def _is_edited(folder: str, name: str, digest: str) -> bool:
    """Whether an exported file has changed. One that is older than the recipe isn't read."""
    path = os.path.join(folder, name)
    stamp, recipe = stamp_of(path), stamp_of(os.path.join(folder, RECIPE))
    if stamp is None or recipe is None or stamp.mtime < recipe.mtime:
        return False
    return digest_of(path) != digest


def examine(
    workspace: Workspace, layout: Layout, folder: str, other_inputs: Sequence[str] = ()
) -> Destination:
    """Look at the folder. Raises BpeError if the export must not go there."""
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise BpeError("this is a file, and the export needs a folder", folder)
    with os_errors("read", folder):
        present = set(os.listdir(folder)) if os.path.isdir(folder) else set()
    names = layout.names
    paths = [os.path.join(folder, name) for name in names]
    earlier = exported_digests(os.path.join(folder, RECIPE))
    ours = set() if earlier is None else {*earlier, RECIPE}
    others = sorted(present.difference(names))
    stale = {name: earlier[name] for name in others if earlier and name in earlier}

    stale_paths = [os.path.join(folder, name) for name in stale]
    refuse_overwriting([*paths, *stale_paths], [*workspace.input_paths, *other_inputs])
    if clash := corpus_clash(workspace, paths):
        raise BpeError(f"{clash}: choose another folder")
    for path in paths:
        _require_replaceable(path)
    _require_nothing_lost(workspace, folder, list(stale))

    replaced = tuple(name for name in names if name in present)
    lookalikes = [
        name
        for name in others
        if name not in stale and (name.endswith(TEXT_SUFFIX) or name.startswith(DICTIONARY_PREFIX))
    ]
    foreign = tuple(name for name in replaced if name not in ours)
    edited = tuple(
        name
        for name in replaced
        if earlier and name in earlier and _is_edited(folder, name, earlier[name])
    )
    return Destination(folder, replaced, foreign, edited, stale, tuple(lookalikes))
