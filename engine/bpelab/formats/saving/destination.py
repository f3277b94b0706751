"""Where a tokeniser's files may go, what they displace, and putting them there."""

import errno
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from bpelab.errors import BpeError, os_errors, warn
from bpelab.formats.model_folders import PAIRED_NAMES, SETTINGS_NAMES, TOKENIZER_NAMES
from bpelab.formats.saving.forms import Form, names_folder
from bpelab.formats.saving.model_configs import without_ids
from bpelab.formats.saving.original import CHAT_TEMPLATE_NAMES, CONFIG_NAMES
from bpelab.formats.tokenizers.model_settings import read_object
from bpelab.io.atomic import inherited_descriptor
from bpelab.io.staged_folder import staging
from bpelab.support.display import enumerated

# What extending and pruning write beside a tokeniser in its folder.
PARTS_IN_FOLDER = "token_parts.json"
ID_MAP_NAME = "id_map.json"

# The files that a reader of the folder would prefer to the new ones, or would apply to them.
_RIVALS: dict[Form, tuple[str, ...]] = {
    "transformers": ("tekken.json",),
    "vocab-merges": (*(n for n in TOKENIZER_NAMES if n not in PAIRED_NAMES), *SETTINGS_NAMES),
}
_MISLEADING = (
    *TOKENIZER_NAMES,
    *PAIRED_NAMES.values(),
    *CONFIG_NAMES,
    *CHAT_TEMPLATE_NAMES,
    "additional_chat_templates",
    PARTS_IN_FOLDER,
    ID_MAP_NAME,
)
_COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz", ".zst", ".zip")


def _require_access(path: str, destination: str) -> None:
    with os_errors("write", destination):
        os.stat(path)
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


def check_file(destination: str, form: Form) -> None:
    """Refuse a destination at which no file can be written."""
    if inherited_descriptor(destination) is not None:
        return
    if names_folder(destination):
        raise BpeError(f"this is a folder, and the form {form} is one file: name it", destination)
    if destination.lower().endswith(_COMPRESSED_ENDINGS):
        raise BpeError("a tokenizer is not written compressed: give it another name", destination)
    if os.path.exists(destination):
        _require_access(destination, destination)
    if os.path.isfile(destination) or not os.path.exists(destination):
        _require_access(os.path.dirname(os.path.realpath(destination)) + os.sep, destination)


def check_folder(destination: str, form: Form) -> None:
    """Refuse a destination that is no folder, and can't become one."""
    if inherited_descriptor(destination) is not None:
        raise BpeError(f"the form {form} has several files: give -o a folder")
    nearest = os.path.abspath(destination)
    while not os.path.lexists(nearest):
        nearest = os.path.dirname(nearest)
    if not os.path.isdir(nearest):
        raise BpeError(f"this is a file, and the form {form} needs a folder", nearest)
    _require_access(nearest, destination)


def _is_same_model(path: str, data: bytes) -> bool:
    """Whether a model's configuration differs from a new one only in its ids, if at all."""
    configs = [read_object(path), json.loads(data)]
    old, new = (without_ids(config) | {"tokenizer_class": None} for config in configs)
    return bool(old == new)


def _refuse_destroying(folder: str, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        path = os.path.join(folder, name)
        if os.path.isdir(path):
            raise BpeError("this is a folder, and a file of that name is to be written", path)
        if name in CONFIG_NAMES and os.path.exists(path) and not _is_same_model(path, data):
            raise BpeError(
                "this is another model's, and would be replaced: choose another folder", path
            )


def _matching(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]


def displaced_files(folder: str, form: Form, files: Mapping[str, bytes]) -> list[str]:
    """The names of an older tokeniser's settings in the folder, which must go when it is replaced.

    Refuse a folder with a file that would be lost, or would be read in the place of the new ones.
    Warn of others that may mislead.
    """
    if not os.path.isdir(folder):
        return []
    _refuse_destroying(folder, files)
    with os_errors("read", folder):
        names = sorted(name for name in os.listdir(folder) if name not in files)
    others = [name for name in names if os.path.isfile(os.path.join(folder, name))]
    if rivals := _matching(others, _RIVALS[form]):
        reason = f"its {rivals[0]} would overrule the new files: move it, or choose another folder"
        raise BpeError(reason, folder)
    if stale := _matching(others, SETTINGS_NAMES):
        warn(f"removed the old tokenizer's {enumerated(stale)}")
    if left := _matching(names, _MISLEADING):
        warn(f"these are left in the folder, and may not fit the tokenizer: {enumerated(left)}")
    return stale


def write_folder(folder: str, files: Mapping[str, bytes], removing: Iterable[str]) -> None:
    """Write all of the files, or none."""
    with staging(folder) as staged:
        for name, data in files.items():
            with staged.writing(name) as write:
                write(data)
        staged.commit(removing)
