"""Turn lines of ids or of pieces, or a NumPy array, back into text. Special tokens are kept."""

import argparse
from typing import get_args

from bpelab.corpus.decoding import DecodingJob, Form
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, id_flags, ids

EXAMPLE = """\
bpelab decode -c tokenizer.json < ids
bpelab decode -c joint.model --from pieces < output.sp"""


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `decode`."""
    id_flags.add_tokenizer(parser, "the tokenizer")
    flags.add_input(parser, help="files, folders or globs (default: standard input)")
    flags.add_outputs(parser, "the text")
    parser.add_argument(
        "--from",
        dest="form",
        choices=get_args(Form),
        default="ids",
        help="ids (the default), or tokens between spaces as `encode --to pieces` writes them",
    )
    flags.add_workers(parser)


def run(options: argparse.Namespace) -> None:
    """Decode the input into one output, or into one for each file."""
    job = DecodingJob(ids.tokenizer(options, options.input), options.form)
    ids.write_outputs(job, options, "decoding")
