"""Turn text into token ids, a line for each line. In a pipe, each is answered as it comes."""

import argparse
import os
from typing import get_args

from bpelab.corpus.encoded_batches import BatchEncoder
from bpelab.corpus.encoding import EncodingJob, Form
from bpelab.errors import warn
from bpelab.io.atomic import STDOUT
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, id_flags, ids
from bpelab_tui.commands.shared.console import STDOUT_DESCRIPTOR

EXAMPLE = """\
bpelab encode -c tokenizer.json < text > ids
bpelab encode -c joint.model --to pieces < train.en > train.sp.en
bpelab encode -c gpt2.json -i train.jsonl --eos '<|endoftext|>' --to npy -o ids.npy"""


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `encode`."""
    id_flags.add_tokenizer(parser, "the tokenizer")
    flags.add_input(parser)
    flags.add_outputs(parser, "the ids")
    parser.add_argument(
        "--to",
        choices=get_args(Form),
        default="ids",
        help="a line of ids for each document (the default), a JSON list of its tokens, "
        "its tokens between spaces as spm_encode writes them, or one flat NumPy array",
    )
    id_flags.add_encoding_flags(parser)
    flags.add_field(parser)
    flags.add_encoding(parser)
    flags.add_workers(parser)


def run(options: argparse.Namespace) -> None:
    """Encode the input into one output, or into one for each file."""
    is_on_screen = options.output == STDOUT and os.isatty(STDOUT_DESCRIPTOR)
    if options.to == "npy" and is_on_screen and not options.output_dir:
        raise argparse.ArgumentTypeError("an array is not for a terminal: name a file with -o")
    if options.to != "npy" and options.output.lower().endswith(".npy"):
        warn(f"{options.output} will hold text: for a NumPy array, add --to npy")
    pipeline = ids.tokenizer(options, options.input)
    job = EncodingJob(
        BatchEncoder(pipeline),
        ids.documents(options),
        ids.encoding_options(options, pipeline),
        options.to,
        is_seeded=options.seed is not None,
    )
    ids.write_outputs(job, options, "encoding")
