"""Writing the folder for a training run: the model's files, a report, and the recipe for both."""

import os
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from bpelab.analysis.joint import JointTuner
from bpelab.errors import BpeError, warn
from bpelab.io.staged_folder import StagedFolder, staging
from bpelab.io.stamps import stamps_of
from bpelab.support.display import enumerated, plural
from bpelab.workbench.corpus_places import new_file_notes
from bpelab.workbench.export import NamedProgress
from bpelab.workbench.folder.codes_steps import CodesOrigin
from bpelab.workbench.folder.destination import Destination, examine
from bpelab.workbench.folder.digests import InputFile, Role, digest_of, input_file
from bpelab.workbench.folder.layout import RECIPE, REPORT_FILES, Layout, layout_of
from bpelab.workbench.folder.model_files import ModelFiles, Running
from bpelab.workbench.folder.recipe import Recipe
from bpelab.workbench.shell_command import CodesFile, holds_vocabulary
from bpelab.workbench.tuners import Tuners
from bpelab.workspace.languages import Corpus, Source
from bpelab.workspace.model import FolderPlan, Workspace
from bpelab.workspace.open_tokenizer import Pin

_MOST_WARNINGS = 5  # there can be one for each language


@dataclass(frozen=True)
class Contents:
    """What was written, for the report. Nothing here depends on the time or on the folder."""

    workspace: Workspace
    plan: FolderPlan
    layout: Layout
    joint: JointTuner  # of the layout's languages
    inputs: tuple[InputFile, ...]
    codes_origin: CodesOrigin
    dictionary_sizes: Mapping[str, int]
    embedded: tuple[str, ...]  # the model's files that the recipe holds whole
    notes: tuple[str, ...]

    def narrowed(self, setting: Pin) -> Pin:
        """Return a setting of the workspace with only the exported languages' thresholds."""
        thresholds = (setting.thresholds[files.index] for files in self.layout.languages)
        return Pin(setting.merges, tuple(thresholds))


@dataclass(frozen=True)
class ExportedFolder:
    """A finished export, and what it did to the folder."""

    contents: Contents
    destination: Destination


# Gives the text of each of REPORT_FILES. It calls its second argument often, which may cancel it.
Reporter = Callable[[Contents, Callable[[], None]], Mapping[str, str]]


def _is_on_disk(source: Source) -> bool:
    """Whether the source's files still hold what the figures were made from."""
    if isinstance(source, Corpus):
        return source.words is not None and not source.is_gone
    units = source.units
    if source.path is None or units is None:
        return False
    return holds_vocabulary(source.path, lambda: units.counts)


def _inputs(workspace: Workspace, layout: Layout, progress: NamedProgress) -> Iterator[InputFile]:
    for files in layout.languages:
        language = files.language
        sources: list[tuple[Role, Source | None]] = [
            ("training", language.training),
            ("vocabulary", language.vocabulary),
        ]
        sources += [("held-out", text) for text in language.held_out.texts]
        for role, source in sources:
            if source is None or not _is_on_disk(source):
                continue
            if stamps_of(source.paths) != source.stamps:
                raise BpeError("it has changed since it was read; try again", source.name)
            advance = partial(progress, f"the digest of {source.name}")
            for path in source.paths:
                yield input_file(role, files.name, path, advance)
    active = workspace.active
    if active.path and CodesFile(active.path, active.read_as).holds(active.codes, active.cursor):
        yield input_file("codes", "", active.path)


def _write_model_files(
    files: ModelFiles, workspace: Workspace, plan: FolderPlan, layout: Layout, running: Running
) -> Contents:
    inputs = tuple(_inputs(workspace, layout, running.progress))
    codes_origin = files.write_codes()
    tuners = []
    for language in layout.languages:
        running.progress(language.name, 0, None)
        tuners.append(Tuners().tuner(workspace, language.index))
        files.write_language(language, tuners[-1])
    for dictionary in layout.dictionaries:
        running.progress(dictionary.name, 0, None)
        files.write_dictionary(dictionary)
    if layout.has_tokenizer_json:
        files.write_tokenizer_json(layout)
    return Contents(
        workspace=workspace,
        plan=plan,
        layout=layout,
        joint=JointTuner(tuners),
        inputs=inputs,
        codes_origin=codes_origin,
        dictionary_sizes=files.dictionary_sizes,
        embedded=tuple(name for name in layout.names if name in files.recipe.embedded),
        notes=(*layout.omissions, *new_file_notes(workspace), *files.notes),
    )


def _write_recipe(
    folder: StagedFolder, recipe: Recipe, contents: Contents, progress: NamedProgress
) -> None:
    needs_codes_file = contents.codes_origin == "converted"
    inputs = {
        file.path: file.digest
        for file in contents.inputs
        if file.role != "codes" or needs_codes_file
    }
    advance = partial(progress, RECIPE)
    outputs = {name: digest_of(folder.path(name), advance) for name in folder.names}
    folder.write_text(RECIPE, recipe.render(inputs, outputs))
    with suppress(PermissionError):  # some shared disks have no modes
        os.chmod(folder.path(RECIPE), os.stat(folder.path(RECIPE)).st_mode | stat.S_IXUSR)


def _warn_about(contents: Contents, destination: Destination) -> None:
    for note in contents.notes[:_MOST_WARNINGS]:
        warn(note)
    if others := contents.notes[_MOST_WARNINGS:]:
        warn(f"report.md has {plural(len(others), 'more warning')}.")
    if contents.embedded:
        warn(
            f"No command makes {enumerated(contents.embedded)} from the inputs, "
            f"so {RECIPE} holds a copy."
        )
    if destination.lookalikes:
        warn(
            f"The folder also holds {enumerated(destination.lookalikes)}, which this export "
            "didn't write and has left alone."
        )


def export_folder(
    workspace: Workspace,
    plan: FolderPlan,
    reporter: Reporter,
    running: Running,
    other_inputs: Sequence[str] = (),
) -> ExportedFolder:
    """Write the plan's folder. Nothing in it is replaced or removed until every file is whole.

    `other_inputs` are files besides the workspace's that must not be replaced.
    """
    layout = layout_of(workspace, plan)
    examine(workspace, layout, plan.folder, other_inputs).require_stale_unchanged()
    stamps = {path: stamps_of([path]) for path in workspace.input_paths}
    with staging(plan.folder) as folder:
        files = ModelFiles(workspace, plan, folder, running)
        contents = _write_model_files(files, workspace, plan, layout, running)
        report = reporter(contents, partial(running.progress, "the report", 0, None))
        files.recipe.heading("The report, which holds for the inputs that were checked above")
        for name in REPORT_FILES:
            folder.write_text(name, report[name])
            files.recipe.embed(name, report[name])
        _write_recipe(folder, files.recipe, contents, running.progress)

        # All this took time, in which the inputs and the folder may have changed.
        for file in contents.inputs:
            if stamps_of([file.path]) != stamps[file.path]:
                raise BpeError("it changed during the export; try again", file.path)
        destination = examine(workspace, layout, plan.folder, other_inputs)
        destination.require_stale_unchanged()
        running.progress("", 1, 1)  # the last moment at which the export can be cancelled
        folder.commit(removing=destination.stale)
    _warn_about(contents, destination)
    return ExportedFolder(contents, destination)
