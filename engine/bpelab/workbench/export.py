"""Writing a workspace's setting out as files."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from bpelab.errors import BpeError, warn
from bpelab.formats.codes_writer import render_codes
from bpelab.formats.vocabularies import dictionaries
from bpelab.formats.vocabularies.vocabulary import render_vocabulary
from bpelab.io.atomic import Write, writing
from bpelab.io.overwrite import refuse_overwriting
from bpelab.words import packed
from bpelab.workbench.corpus_places import corpus_clash, new_file_notes
from bpelab.workbench.export_paths import FILTER_FORMAT, ExportPaths, export_paths
from bpelab.workspace.model import ExportPlan, Workspace
from bpelab.workspace.open_tokenizer import Exported

if TYPE_CHECKING:
    from distributed import Client

# It is called with a file's name, the bytes that are done, and their total if that is known.
NamedProgress = Callable[[str, int, int | None], None]


def check_paths(workspace: Workspace, paths: ExportPaths) -> None:
    """Refuse an export that would replace an input, or one of its own files.

    The codes may take the place of the file that they came from: the workspace has all of that.
    """
    if len(set(map(os.path.realpath, paths.all))) < len(paths.all):
        raise BpeError("the codes would go to the same file as another part of the export")
    inputs = workspace.input_paths
    refuse_overwriting([paths.codes], [path for path in inputs if path != workspace.active.path])
    refuse_overwriting(paths.all[1:], inputs)


def _write_language(
    workspace: Workspace,
    index: int,
    plan: ExportPlan,
    paths: ExportPaths,
    writers: dict[str, Write],
    progress: NamedProgress,
    client: "Client | None",
) -> None:
    # These bring numpy, which the codes alone don't need.
    from bpelab.workbench.segmented_text import counting_for_marian, segment_corpus
    from bpelab.workbench.tuners import Tuners

    language, name = workspace.languages[index], workspace.language_names[index]
    progress(name, 0, None)
    tuner = Tuners().tuner(workspace, index)
    curve = tuner.at(workspace.active.cursor)
    format = plan.vocabulary_format if index in paths.vocabularies else None
    write = writers[paths.texts[index]] if index in paths.texts else None
    marian = None
    if language.training and language.training.is_rereadable:
        if format == dictionaries.MARIAN:  # its tokens can be told only from the running text
            marian, write = counting_for_marian(write)
        if write:
            advance = partial(progress, name)
            segment_corpus(language.training, curve, language.threshold, write, advance, client)
    if format is None:
        return
    path = paths.vocabularies[index]
    # The filter reads the units from before it; a model sees those from after it.
    if format == FILTER_FORMAT:
        text = render_vocabulary(tuner.vocabulary_at(workspace.active.cursor))
    else:
        types = curve.output_vocabulary(language.threshold).counts
        tokens = dictionaries.tokens_of(marian.finish() if marian else types, format)
        if note := dictionaries.size_note(os.path.basename(path), format, len(tokens), len(types)):
            warn(note)
        text = dictionaries.render_dictionary(tokens, format)
    writers[path](text.encode())


def export(
    workspace: Workspace, plan: ExportPlan, progress: NamedProgress, client: "Client | None" = None
) -> Exported:
    """Write the plan's files, and say where they are. None is replaced until all are whole."""
    paths = export_paths(workspace, plan)
    check_paths(workspace, paths)
    notes = list(new_file_notes(workspace))  # before the export adds files of its own
    codes = workspace.active.codes.cut(workspace.active.cursor)
    characters = ""
    if plan.codes_format == "huggingface":
        texts = (packed(words)[0].decode() for words in workspace.training_words)
        characters = "".join(texts).replace("\n", "")
    with ExitStack() as stack:
        writers = {path: stack.enter_context(writing(path)) for path in paths.all}
        writers[paths.codes](render_codes(codes, plan.codes_format, characters).encode())
        for index in sorted({*paths.vocabularies, *paths.texts}):
            _write_language(workspace, index, plan, paths, writers, progress, client)
        progress("", 1, 1)  # the last moment at which the export can be cancelled
    for note in notes:
        warn(note)
    if clash := corpus_clash(workspace, paths.all):
        warn(f"{clash}: move it away")
    filters = paths.vocabularies.values() if plan.vocabulary_format == FILTER_FORMAT else ()
    return Exported(len(codes), os.path.abspath(paths.codes), tuple(map(os.path.abspath, filters)))
