"""Write the folder for a training run from a saved workspace, as the workbench's E does.

It holds the codes, the filter vocabularies, the segmented texts, the model's dictionary, a report,
and recipe.sh, which makes them all again. An option that isn't given is as the workspace has it.
"""

import argparse
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from bpelab.errors import warn
from bpelab.formats.sniff import Kind, sniff, wrong_kind
from bpelab.formats.vocabularies.dictionaries import DICTIONARY_FORMATS
from bpelab.io.atomic import STDOUT
from bpelab.io.stream import Progress, open_stream
from bpelab.support.display import enumerated, plural, visible
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import meter, say, show_json

if TYPE_CHECKING:
    from bpelab.workbench.export import NamedProgress
    from bpelab.workbench.folder.writer import ExportedFolder
    from bpelab.workspace.model import FolderPlan, Workspace

EXAMPLE = """\
bpelab export workspace.bpelab -o data
bpelab export workspace.bpelab -o data --dictionary marian --joint"""
_NO_DICTIONARY = "none"


def add_arguments(parser: Parser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    switch = argparse.BooleanOptionalAction
    add("workspace", metavar=flags.PATH, help="a workspace that the workbench saved")
    flags.add_output(parser, "the folder, which is made if need be", required=True)
    add(
        "--dictionary",
        choices=(*DICTIONARY_FORMATS, _NO_DICTIONARY),
        help="the toolkit that the dictionary is for (at first: fairseq)",
    )
    add("--joint", action=switch, help="one dictionary for all languages, not one for each")
    add("--every-character", action=switch, help="list each training character in both forms")
    add("--tokenizer-json", action=switch, help="write a tokenizer.json; the filter must be off")
    add("--num-workers", type=int, metavar="N", help="threads (default: all allowed cores)")
    add("--progress", action="store_true", help="log progress as plain lines")
    flags.add_cluster(parser)
    flags.add_json(parser)


def _read_workspace(path: str) -> "Workspace":
    from bpelab.storage.workspace_file import read_workspace

    with open_stream(path) as stream:
        if (kind := sniff(stream)) is not Kind.WORKSPACE:
            raise wrong_kind(kind, "a saved workspace", stream.name)
        return read_workspace(stream)


def _plan(saved: "FolderPlan", options: argparse.Namespace) -> "FolderPlan":
    """Return the workspace's plan, with what the flags override."""
    plan = replace(saved, folder=os.path.abspath(options.output))
    if options.dictionary is not None:
        is_wanted = options.dictionary != _NO_DICTIONARY
        plan = replace(plan, dictionary_format=options.dictionary if is_wanted else None)
    if options.joint is not None:
        plan = replace(plan, is_joint=options.joint)
    if options.every_character is not None:
        plan = replace(plan, has_every_character=options.every_character)
    if options.tokenizer_json is not None:
        plan = replace(plan, has_tokenizer_json=options.tokenizer_json)
    if plan.dictionary_format is None and (options.joint or options.every_character):
        raise argparse.ArgumentTypeError("--joint and --every-character need a --dictionary")
    return plan


@contextmanager
def _meters(as_lines: bool) -> Iterator["NamedProgress"]:
    """Give a progress function that starts a new meter for each new name."""
    current_name = None
    current: Progress | None = None
    with ExitStack() as stack:

        def progress(name: str, done: int, total: int | None) -> None:
            nonlocal current_name, current
            if name != current_name:
                stack.close()
                current_name = name
                # A bar's label is a template with markup, so no file's name goes there.
                label = visible(name) if as_lines else "exporting"
                unit = "merges" if name == "codes" else "MB"
                current = stack.enter_context(meter(label, unit, as_lines)) if name else None
                if as_lines and name and not total:
                    say(f"{name}: begun")
            if current and total:
                current(done, total)

        yield progress


def _report(exported: "ExportedFolder", options: argparse.Namespace) -> None:
    from bpelab_tui.report.markdown import setting_warnings

    contents, destination = exported.contents, exported.destination
    warnings = list(setting_warnings(contents))
    for warning in warnings:
        warn(warning)
    if destination.edited:
        warn(f"replaced {enumerated(destination.edited)}, changed since the earlier export")
    if destination.foreign:
        warn(f"replaced {enumerated(destination.foreign)}, which no earlier export had listed")
    if destination.stale:
        say(f"removed what was left of an earlier export: {enumerated(list(destination.stale))}")
    if not options.json:
        say(f"wrote {plural(len(contents.layout.names), 'file')} to {options.output}")
        return
    show_json(
        {
            "folder": destination.folder,
            "merges": contents.workspace.active.cursor,
            "files": contents.layout.names,
            "replaced": destination.replaced,
            "removed": list(destination.stale),
            "dictionary_sizes": contents.dictionary_sizes,
            "codes_origin": contents.codes_origin,
            "embedded": contents.embedded,
            "notes": [*warnings, *contents.notes],
        }
    )


def run(options: argparse.Namespace) -> None:
    """Read the workspace's files again, and export it."""
    from bpelab.storage.count_cache import CountCache
    from bpelab.workbench.corpus_loader import CorpusLoader
    from bpelab.workbench.folder.model_files import Running
    from bpelab.workbench.folder.writer import export_folder
    from bpelab.workbench.refresh import resume
    from bpelab_tui.report.files import report_files

    if options.output in (STDOUT, ""):
        raise argparse.ArgumentTypeError("--output must name a folder")
    saved = _read_workspace(options.workspace)
    plan = _plan(saved.folder_plan, options)
    with flags.cluster(options) as client, _meters(options.progress) as progress:
        workers = options.num_workers
        loader = CorpusLoader(CountCache(), client=client, progress=progress, workers=workers)
        workspace = resume(saved, loader)
        running = Running(progress, client, options.num_workers)
        exported = export_folder(workspace, plan, report_files, running, [options.workspace])
    _report(exported, options)
