"""The shell command that gives the figures of a workspace's setting.

The command names a file only after reading it and finding what the figures were made from. So it
is right whatever has happened to the workspace or on the disk since the file was written.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count
from operator import ne
from typing import NamedTuple, TypeVar, cast

from bpelab.codes import SEPARATOR, Codes
from bpelab.errors import BpeError, warnings_to
from bpelab.formats.codes_files import read_table
from bpelab.formats.model_folders import table_stamps
from bpelab.formats.vocabularies.vocabulary import read_vocabulary
from bpelab.io.shell import quote, quote_path, short_path
from bpelab.io.stamps import Stamp, Stamps, stamp_of, stamps_of
from bpelab.support.memo import Memo
from bpelab.workbench.export_paths import (
    FILTER_FORMAT,
    default_codes_path,
    export_paths,
    first_free,
)
from bpelab.workspace.languages import Corpus
from bpelab.workspace.model import ExportPlan, Workspace

T = TypeVar("T")


@dataclass(frozen=True)
class ShellCommand:
    """Shell words in groups that belong on one line, such as an option and its value."""

    groups: tuple[str, ...]
    needs_export: bool = False  # it names files that an export with its defaults will write

    def __str__(self) -> str:
        return " ".join(self.groups)


@dataclass(frozen=True)
class NoCommand:
    """There is no command that would give the figures, because of this file or reason."""

    path: str = ""
    is_input: bool = False  # it is an input that has changed, not a stale file in an export's way
    reason: str = ""


@lru_cache(8)
def _read_stamped(
    read: Callable[..., object], path: str, stamp: Stamp | Stamps, **options: str | None
) -> object:
    try:
        with warnings_to(lambda _: None):
            return read(path, **options)
    except BpeError:
        return None


def _content(read: Callable[..., T], path: str, **options: str | None) -> T | None:
    """What the file holds, or None if `read` refuses it. It is read again only if it changes."""
    stamp = stamp_of(path)
    if stamp is None or not os.path.isfile(path):
        return None
    return cast("T | None", _read_stamped(read, path, stamp, **options))


@Memo
def _common_merges(one: Codes, other: Codes) -> int:
    """How many merges two tables have in common at their start. Each move of a slider asks."""
    differences = compress(count(), map(ne, one.merges, other.merges))
    return next(differences, min(len(one), len(other)))


class CodesFile(NamedTuple):
    """A file of merges, and its format if that is not to be guessed."""

    path: str
    format: str | None = None
    pattern: str | None = None

    def read(self) -> Codes | None:
        """Its merges, or None if it can't be read. It may be a model's folder."""
        options = {"format": self.format, "pattern": self.pattern}
        if not os.path.isdir(self.path):
            return _content(read_table, self.path, **options)
        stamps = table_stamps(self.path)
        return cast("Codes | None", _read_stamped(read_table, self.path, stamps, **options))

    def holds(self, codes: Codes, merges: int | None = None) -> bool:
        """Whether it begins with the first `merges` of these merges, by default all."""
        found = self.read()
        if found is None:
            return False
        wanted = len(codes) if merges is None else min(merges, len(codes))
        return found.cut(0) == codes.cut(0) and _common_merges(found, codes) >= wanted

    def options(self, merges: int) -> list[str]:
        """The options of `apply-bpe` that use its first `merges` merges."""
        options = [f"-c {quote_path(self.path)}"]
        if self.format:
            options.append(f"--codes-format {self.format}")
        found = self.read()
        if found and len(found) > merges:
            options.append(f"-m {merges}")
        return options


def holds_vocabulary(path: str, counts: Callable[[], Mapping[str, int]]) -> bool:
    """Whether the file is a vocabulary with these counts."""
    found = _content(read_vocabulary, path)
    return found is not None and found.has_counts and found.counts == counts()


def _first(paths: Iterable[str | None], is_right: Callable[[str], bool]) -> str | None:
    return next((path for path in paths if path and is_right(path)), None)


def reading_options(text: Corpus) -> list[str]:
    """The options that say how a text's files are read."""
    options = [f"--encoding {quote(text.encoding)}"] if text.encoding else []
    if text.text_field is not None:
        joiner = "=" if text.text_field.startswith("-") else " "
        options.append(f"--field{joiner}{quote(text.text_field)}")
    return options


def applying(codes_options: list[str], text: Corpus | None, separator: str) -> list[str]:
    """The groups of an `apply-bpe` command. Without a text, it reads standard input."""
    separator_option = [] if separator == SEPARATOR else [f"--separator={quote(separator)}"]
    apply = ["bpelab apply-bpe", *codes_options, *separator_option]
    if text is None:
        return apply
    source = [f"-i {quote_path(text.paths[0])}", *map(quote_path, text.paths[1:])]
    source += reading_options(text)
    if text.was_segmented:
        return ["bpelab restore", *separator_option, *source, "|", *apply]
    return apply + source


def _codes_file(workspace: Workspace, planned: str) -> CodesFile | None:
    """A file that begins with the merges in force."""
    active = workspace.active
    candidates = [CodesFile(active.exported.codes_path)] if active.exported else []
    if active.path:
        candidates.append(CodesFile(active.path, active.read_as))
    candidates.append(CodesFile(planned))
    return next((file for file in candidates if file.holds(active.codes, active.cursor)), None)


def reproducing_command(
    workspace: Workspace, filter_counts: Callable[[], Mapping[str, int]], is_given: bool
) -> ShellCommand | NoCommand:
    """The command for the chosen language.

    `filter_counts` gives the vocabulary that the figures were filtered by, and `is_given` says
    that it was opened. One that is the corpus's own is made by the command, if no file holds it.
    """
    active, index = workspace.active, workspace.place.language
    language = workspace.languages[index]
    text = language.training if language.training and language.training.is_rereadable else None
    if text and stamps_of(text.paths) != text.stamps:
        return NoCommand(text.name, is_input=True)

    plan = ExportPlan(default_codes_path(workspace), vocabulary_format=FILTER_FORMAT)
    planned = export_paths(workspace, plan)
    to_export = []
    codes = _codes_file(workspace, planned.codes)
    if codes is None:
        codes = CodesFile(planned.codes)
        to_export.append(planned.codes)
    apply = applying(codes.options(active.cursor), text, workspace.separator)

    groups = apply
    if language.threshold is not None:
        candidates = [
            language.vocabulary.path if language.vocabulary else None,
            *(active.exported.vocabulary_paths if active.exported else ()),
            planned.vocabularies[index],
        ]
        vocabulary = _first(candidates, lambda path: holds_vocabulary(path, filter_counts))
        if vocabulary is None and text and not is_given and not to_export:
            base = planned.vocabularies[index].removesuffix(".vcb")
            vocabulary = first_free(base, "vcb", os.path.lexists)
            groups = [*apply, "|", "bpelab get-vocab", f"-o {quote_path(vocabulary)} &&", *apply]
        elif vocabulary is None:
            vocabulary = planned.vocabularies[index]
            to_export.append(vocabulary)
        groups = [
            *groups,
            f"--vocabulary {quote_path(vocabulary)}",
            f"--vocabulary-threshold {language.threshold}",
        ]

    # Run too early, the command must fail for want of a file, not read a stale one.
    if stale := _first(to_export, os.path.lexists):
        return NoCommand(short_path(stale), is_input=False)
    return ShellCommand(tuple(groups), needs_export=bool(to_export))
