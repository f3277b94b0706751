"""A workbench for byte-pair encoding, and a fast drop-in for subword-nmt.

With no command, bpelab opens the workbench. The files decide its screen:

  bpelab                      learn BPE on six words
  bpelab CORPUS...            watch merges being learned from your text
  bpelab TOKENIZER            see why a text gets its tokens
  bpelab TOKENIZER CORPUS...  choose a vocabulary for that text

A TOKENIZER is a codes file, a tokenizer.json, tiktoken ranks, a SentencePiece model or a model's
folder.

The commands need no terminal, and each has a --help of its own.
"""

import argparse
import gc
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import bpelab
from bpelab import kernels
from bpelab.codes import Convention
from bpelab.errors import BpeError
from bpelab.workbench.samples import SAMPLES
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import STDOUT_DESCRIPTOR, columns, say, show
from bpelab_tui.commands.shared.workbench_learning import add_learning, with_learning
from bpelab_tui.terminal import lean_import

if TYPE_CHECKING:
    from bpelab.workbench.roles import Request, Role
    from bpelab.workspace.model import Workspace

EXAMPLE = """\
bpelab --sample austen
bpelab -s 32000 train.en train.de --held-out dev.en dev.de
bpelab --scheme byte-level --vocab-size 8000 raw.txt
bpelab codes vocab.en"""
_ROLES: "dict[str, Role]" = {
    "codes": "codes",
    "corpus": "corpus",
    "vocabulary": "vocabulary",
    "held_out": "held-out",
}


def add_options(parser: Parser) -> None:
    """Add the workbench's flags, which shell completion takes without the files."""
    parser.add_argument(
        "--version", action="store_true", help="print the version and the kernels in use"
    )
    opening = parser.add_argument_group("what the workbench opens")
    add = opening.add_argument
    add(
        "--sample",
        choices=SAMPLES,
        metavar="NAME",
        help=f"a corpus that comes with bpelab: {', '.join(SAMPLES)}",
    )
    add("--resume", action="store_true", help="bring back the last workspace")
    for flag, description in {
        "--codes": "these files are codes or tokenizers",
        "--corpus": "these files are running text",
        "--vocabulary": "these files are vocabularies",
        "--held-out": "texts to measure on, in the order of the languages",
    }.items():
        add(flag, nargs="+", action="extend", default=[], metavar=flags.PATH, help=description)
    add(
        "--dict-input", action="store_true", help="`word count` files are corpora, not vocabularies"
    )
    flags.add_codes_format(opening)
    flags.add_separator(opening)
    flags.add_encoding(opening)
    flags.add_field(opening)
    add_learning(parser)
    running = parser.add_argument_group("how the workbench runs")
    add = running.add_argument
    add("--ascii", action="store_true", help="draw with ASCII only")
    add("--no-mouse", action="store_true", help="leave the mouse to the terminal, to select text")
    add("--no-cache", action="store_true", help="neither read nor keep cached word counts")
    flags.add_cluster(running)


def add_arguments(parser: Parser) -> None:
    """Add the workbench's files and flags."""
    parser.is_intermixed = True
    parser.usage = "bpelab [options] [PATH ...]\n       bpelab COMMAND [options]"
    parser.add_argument(
        "files", nargs="*", metavar=flags.PATH, help="files, folders or globs; - is standard input"
    )
    add_options(parser)


def request_of(options: argparse.Namespace) -> "Request":
    """Return what the arguments ask to have opened."""
    from bpelab.workbench.roles import TEXTBOOK, Request

    items: list[tuple[Role, str]] = [("codes", options.extend)] if options.extend else []
    items += [("auto", path) for path in options.files]
    flagged = [(role, path) for name, role in _ROLES.items() for path in getattr(options, name)]
    flagged += [("held-out", path) for path in options.parity or ()]
    samples: list[tuple[Role, str]] = [("sample", options.sample)] if options.sample else []
    # A parallel sample is no one file: it comes last, so that each file has its item's place.
    is_parallel = options.sample and SAMPLES[options.sample].languages
    items += [*flagged, *samples] if is_parallel else [*samples, *flagged]
    if options.resume and items:
        raise argparse.ArgumentTypeError("--resume takes no files")
    convention = Convention.TEXTBOOK if options.textbook else Convention.ATTACHED
    request = Request(
        tuple(items) or TEXTBOOK,
        convention=convention,
        separator=options.separator,
        encoding=options.encoding,
        dict_input=options.dict_input,
        codes_format=options.codes_format,
        field=options.field,
        pattern=options.pattern,
    )
    return with_learning(request, options)


def _summary(workspace: "Workspace") -> Iterator[str]:
    """Yield the lines that describe a workspace, for when there is no terminal."""
    from bpelab.analysis.summary import summarise
    from bpelab.support.display import visible
    from bpelab.tokenizer import Tokenizer
    from bpelab_tui.wording import workspaces as wording
    from bpelab_tui.wording.tokenizers import summary_rows

    for name, tokenizer in zip(workspace.tokenizer_names, workspace.tokenizers, strict=True):
        if tokenizer.is_blank:
            continue
        in_force = Tokenizer.of(tokenizer.codes.cut(tokenizer.cursor))
        if tokenizer.training:
            in_force = tokenizer.tokenizer()
        rows = summary_rows(in_force, summarise(in_force))
        if ahead := len(tokenizer.codes) - tokenizer.cursor:
            rows.append(("not in force", f"{ahead:,} more"))
        if in_force.pipeline:
            rows.append(("tokens", f"{len(in_force.pipeline.spellings):,}"))
            rows += [("note", visible(note)) for note in in_force.pipeline.notes]
        if tokenizer is workspace.active:
            rows += wording.setting_rows(workspace)
        yield name if tokenizer.label else "learned merges"
        yield from columns(rows, "<<", "  ")
    yield from wording.sources(workspace)


def run(options: argparse.Namespace) -> int:
    """Open the workbench or, with no terminal, print a summary of what it would open."""
    if options.version:
        show([f"bpelab {bpelab.__version__} ({kernels.active_name()} kernels)"])
        return 0
    if os.isatty(STDOUT_DESCRIPTOR):
        lean_import.defer_dataclass_methods()
    from bpelab.formats.model_folders import is_hub_name
    from bpelab.io.inputs import expand, total_size
    from bpelab.storage.count_cache import CountCache
    from bpelab.storage.state_folder import StateFolder
    from bpelab.workbench.corpus_loader import CorpusLoader
    from bpelab.workbench.opening import open_workspace

    request = request_of(options)
    # Whatever can be refused is refused here, before the terminal is taken over.
    kernels.active()
    paths = [path for role, path in request.items if role != "sample"]
    total_size(expand(path for path in paths if not is_hub_name(path)))
    saved = StateFolder().latest() if options.resume else None
    if options.resume and not saved:
        raise BpeError("there is no saved workspace to resume")
    is_piped = any(path == "-" for _, path in request.items)
    with flags.cluster(options) as client:
        loader = CorpusLoader(None if options.no_cache else CountCache(), client=client)
        can_draw = os.isatty(STDOUT_DESCRIPTOR) and os.environ.get("TERM") != "dumb"
        if not (can_draw and _attach_keyboard(is_piped)):
            if saved:
                from bpelab.workbench.refresh import resume

                workspace = resume(saved.workspace, loader)
            else:
                workspace = open_workspace(request, loader)
            show(_summary(workspace))
            say("bpelab: the workbench needs a terminal; over SSH, use `ssh -t HOST bpelab ...`")
            return 0
        os.environ.setdefault("TEXTUAL_FPS", "200")  # how soon a change is painted; read at import
        gc.disable()  # importing leaves no garbage to find
        lean_import.import_textual()
        from bpelab_tui.app import Workbench
        from bpelab_tui.state.app import Launch

        gc.freeze()  # what is loaded stays, so no collection need pause the screen to scan it
        gc.set_threshold(50_000, 20, 20)
        gc.enable()
        launch = Launch(request, loader, saved, options.ascii, not options.no_mouse)
        return Workbench(launch).run_in_terminal()


def _attach_keyboard(is_piped: bool) -> bool:
    """Make the terminal standard input; what was piped in stays readable as "-"."""
    from bpelab.io import stream

    if os.isatty(0):
        if is_piped:
            raise BpeError("'-' reads a pipe, as in `zcat corpus.gz | bpelab -`")
        return True
    try:
        terminal = os.open(os.ttyname(STDOUT_DESCRIPTOR), os.O_RDWR | os.O_NOCTTY)
    except OSError:
        try:
            terminal = os.open("/dev/tty", os.O_RDWR)
        except OSError:
            return False
    stream.move_standard_input()
    os.dup2(terminal, 0)
    os.close(terminal)
    return True
