"""Saving a tokeniser in steps, so that a fault is found before long work, and before any change.

output = plan_output("small/", base, source="gpt2/")    # refuses what can't be done
draft = output.draft(pruned, id_map)                    # makes the files and reads them back
check(draft.pipeline)
written = draft.write()
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from bpelab.errors import BpeError, warnings_to
from bpelab.formats.saving.destination import (
    check_file,
    check_folder,
    displaced_files,
    write_folder,
)
from bpelab.formats.saving.forms import FOLDER_FORMS, Form, implied_form
from bpelab.formats.saving.original import Original, read_original, with_settings
from bpelab.formats.saving.ranks import usage
from bpelab.formats.saving.rendering import read_back, render
from bpelab.io.atomic import STDOUT, writing
from bpelab.io.overwrite import refuse_overwriting
from bpelab.io.stream import Path
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import PieceModel, RankModel


class Written(NamedTuple):
    """What was saved, and what to tell the user."""

    paths: tuple[str, ...]
    notes: tuple[str, ...]  # sentences
    usage: tuple[str, ...]  # lines to copy, which may be long: what tiktoken must be told


@dataclass(frozen=True)
class Output:
    """A destination and a form that are known to suit a tokeniser."""

    destination: str
    form: Form
    original: Original | None
    inputs: tuple[Path, ...]  # which must not be replaced
    notes: tuple[str, ...]

    @property
    def is_folder(self) -> bool:
        """Whether the destination is a folder of files."""
        return self.form in FOLDER_FORMS

    def places(self, files: Mapping[str, bytes]) -> tuple[tuple[str, ...], list[str]]:
        """Where the files go, and the names of those that they displace. No input may be either."""
        if not self.is_folder:
            if self.destination != STDOUT:  # which was opened, and checked, before we began
                refuse_overwriting([self.destination], self.inputs)
            return (self.destination,), []
        paths = tuple(os.path.join(self.destination, name) for name in files)
        refuse_overwriting(paths, self.inputs)
        stale = displaced_files(self.destination, self.form, files)
        refuse_overwriting([os.path.join(self.destination, name) for name in stale], self.inputs)
        return paths, stale

    def draft(self, pipeline: Pipeline, id_map: Mapping[int, int] | None = None) -> "Draft":
        """Make the files in memory, and check that they give `pipeline` when they are read.

        `id_map` has the new id of each token that stays, by its old id. Without one, tokens are
        matched by their spelling.
        """
        notes = list(self.notes)
        with warnings_to(notes.append):
            rendered = render(self.form, pipeline, self.original, self._id_map(pipeline, id_map))
            found = read_back(rendered, pipeline)
        lines = tuple(usage(rendered.ranks)) if rendered.ranks else ()
        return Draft(self, found, rendered.files, tuple(dict.fromkeys(notes)), lines)

    def _id_map(self, pipeline: Pipeline, given: Mapping[int, int] | None) -> Mapping[int, int]:
        if self.original is None:
            return given or {}
        old_ids, ids = self.original.pipeline.ids, pipeline.ids
        found = {old: ids[token] for token, old in old_ids.items() if token in ids}
        if given is not None and any(given.get(old) != new for old, new in found.items()):
            raise BpeError("the map of ids doesn't lead from the source's tokens to the new ones")
        return found


@dataclass(frozen=True)
class Draft:
    """A tokeniser's files, which have been read back but not yet written."""

    output: Output
    pipeline: Pipeline  # as it was read back, with any steps that the form can't hold put back
    files: Mapping[str, bytes]  # by name; a single file has its form's usual name
    notes: tuple[str, ...]
    usage: tuple[str, ...]

    def write(self, beside: Mapping[str, bytes] | None = None) -> Written:
        """Write all of the files, or none. A folder also gets those of `beside`, by name."""
        output = self.output
        files = {**self.files, **(beside or {})}
        notes = list(self.notes)
        with warnings_to(notes.append):
            paths, stale = output.places(files)
        if output.is_folder:
            write_folder(output.destination, files, stale)
        else:
            (data,) = files.values()
            with writing(output.destination) as write:
                write(data)
        return Written(paths, tuple(notes), self.usage)


def _native_form(pipeline: Pipeline) -> Form:
    """The form of file that holds the pipeline's kind of model."""
    if isinstance(pipeline.model, PieceModel):
        return "sentencepiece"
    if isinstance(pipeline.model, RankModel):
        return "tiktoken" if all(t.matches_text for t in pipeline.added_tokens) else "tekken"
    return "huggingface"


def plan_output(
    destination: Path,
    base: Pipeline,
    *,
    source: Path | None = None,
    form: Form | None = None,
    inputs: Iterable[Path] = (),
    may_replace_source: bool = False,
) -> Output:
    """Choose the form, and refuse a destination or a form that can't work. Nothing is written.

    `base` is the tokeniser before the work: what `source` gave, or for a new one its steps and
    special tokens with no merges. `inputs` are other files, folders or globs that must survive.
    """
    path = os.fspath(destination)
    notes: list[str] = []
    with warnings_to(notes.append):
        original = None if source is None else read_original(source, base)
    own = (original and original.form) or _native_form(base)
    is_from_folder = bool(original and original.folder)
    form = form or implied_form(path, own, is_from_folder, base.is_byte_level)
    if form in FOLDER_FORMS:
        check_folder(path, form)
    else:
        check_file(path, form)
    if original and form == "transformers":
        with warnings_to(notes.append):
            original = with_settings(original)
    protected = list(inputs)
    if source is not None and not may_replace_source:
        if os.path.isdir(source) and os.path.isdir(path) and os.path.samefile(source, path):
            raise BpeError("this folder is the source, so the output must go elsewhere", path)
        protected += original.paths if original else [source]
    output = Output(path, form, original, tuple(protected), tuple(notes))
    with warnings_to(lambda message: None):  # the draft gives them
        is_possible = form == _native_form(base)
        same_ids = {number: number for number in base.spellings}
        output.places({} if is_possible else render(form, base, original, same_ids).files)
    return output
