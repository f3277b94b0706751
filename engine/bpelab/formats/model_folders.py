"""Finding the file that holds a tokeniser: in a model's folder, on the Hub, or beside another."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape, glob

from bpelab.errors import BpeError, os_errors
from bpelab.io.stamps import Stamps, stamps_of
from bpelab.io.stream import Path, Stream, open_stream

HUB_PREFIX = "hf:"

# The end of the name of a list of merges, and that of its vocabulary's.
PAIRED_NAMES = {"merges.txt": "vocab.json", "vocab.bpe": "encoder.json"}
# The names of a folder's tokeniser. An earlier one says more about the steps around the merges.
TOKENIZER_NAMES = (
    "tokenizer.json",
    "tekken.json",
    "tokenizer.model",
    "tokenizer.model.v*",
    "spiece.model",
    "sentencepiece.bpe.model",
    "tiktoken.model",
    "*.tiktoken",
    *PAIRED_NAMES,
)
SETTINGS_NAMES = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
# What is fetched from the Hub: the first group whose first file the model has, or else the last.
_DOWNLOADS = (
    ("tokenizer.json", *SETTINGS_NAMES),
    (*TOKENIZER_NAMES, *PAIRED_NAMES.values(), *SETTINGS_NAMES, "config.json"),
)


def _beside(path: str, endings: dict[str, str]) -> str | None:
    for ending, other_ending in endings.items():
        other = path.removesuffix(ending) + other_ending
        if path.endswith(ending) and os.path.isfile(other):
            return other
    return None


def vocabulary_beside(merges_path: str) -> str | None:
    """Return the `vocab.json` that goes with a `merges.txt`, if there is one."""
    return _beside(merges_path, PAIRED_NAMES)


def merges_beside(vocabulary_path: str) -> str | None:
    """Return the `merges.txt` that goes with a `vocab.json`, if there is one."""
    return _beside(vocabulary_path, {vocab: merges for merges, vocab in PAIRED_NAMES.items()})


def files_read_with(source: str) -> list[str]:
    """The source, and for one of a pair of files, its other half and the settings beside them."""
    other = vocabulary_beside(source) or merges_beside(source)
    if other is None:
        return [source]
    names = (*SETTINGS_NAMES, "config.json")
    return [source, other, *(os.path.join(os.path.dirname(source), name) for name in names)]


def table_stamps(path: str) -> Stamps:
    """The stamps of the files that a table is read from: a model's folder, a pair, or one."""
    if os.path.isdir(path):
        return stamps_of(sorted(glob(os.path.join(escape(path), "*"))))
    return stamps_of(files_read_with(path))


def _tokenizer_files(folder: str) -> list[str]:
    """The folder's files that have the earliest of TOKENIZER_NAMES."""
    from fnmatch import fnmatchcase

    with os_errors("read", folder):
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    for wanted in TOKENIZER_NAMES:
        paths = [os.path.join(folder, name) for name in names if fnmatchcase(name, wanted)]
        if wanted in PAIRED_NAMES:
            paths = list(filter(vocabulary_beside, paths))
        if paths:
            return paths
    return []


def is_hub_name(source: Path) -> bool:
    """Whether the source is `hf:owner/name`. A file that is called so is still a file."""
    name = os.fspath(source)
    return isinstance(name, str) and name.startswith(HUB_PREFIX) and not os.path.lexists(name)


def names_model(source: Path) -> bool:
    """Whether the source is `hf:owner/name`, or a folder that holds a tokeniser."""
    if os.path.isdir(source):
        return bool(_tokenizer_files(os.fspath(source)))
    return is_hub_name(source)


def _tokenizer_file(folder: str, name: str) -> str:
    paths = _tokenizer_files(folder)
    if not paths:
        raise BpeError(
            "this folder holds no tokenizer.json, tekken.json, tokenizer.model, *.tiktoken, "
            "or vocab.json with merges.txt",
            name,
        )
    if len(paths) > 1:
        first, second = map(os.path.basename, paths[:2])
        raise BpeError(f"this folder holds both {first} and {second}: name one of them", name)
    return paths[0]


@contextmanager
def open_table(source: Path) -> Iterator[Stream]:
    """Open a file, or the tokeniser of a model's folder or of `hf:owner/name`."""
    name = os.fspath(source)
    folder = None
    if is_hub_name(name):
        from bpelab.formats.hub import download

        folder = download(name, name.removeprefix(HUB_PREFIX), _DOWNLOADS)
    elif os.path.isdir(name):
        folder = name
    with open_stream(source if folder is None else _tokenizer_file(folder, name)) as stream:
        stream.model_folder = folder
        yield stream
