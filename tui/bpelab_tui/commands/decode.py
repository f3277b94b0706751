"""Turn lines of token ids, or a NumPy array of them, back into text. Special tokens are kept."""

import argparse

from bpelab.corpus.decoding import DecodingJob
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, id_flags, ids

EXAMPLE = "bpelab decode -c tokenizer.json < ids"


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `decode`."""
    id_flags.add_tokenizer(parser, "the tokenizer")
    flags.add_input(parser, help="ids: files, folders or globs (default: standard input)")
    flags.add_outputs(parser, "the text")
    flags.add_workers(parser)


def run(options: argparse.Namespace) -> None:
    """Decode the input into one output, or into one for each file."""
    ids.write_outputs(DecodingJob(ids.tokenizer(options, options.input)), options, "decoding")
