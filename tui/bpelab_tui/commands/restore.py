"""Undo apply-bpe: join each word's units again."""

import argparse

from bpelab.corpus.restoring import restore_files
from bpelab.io.atomic import writing
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags

EXAMPLE = "bpelab restore < translation.bpe > translation.tok"


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `restore`."""
    flags.add_input(parser)
    flags.add_output(parser, "the restored text")
    flags.add_separator(parser, "-s")
    flags.add_encoding(parser)
    flags.add_field(parser)


def run(options: argparse.Namespace) -> None:
    """Write the restored text."""
    with writing(options.output) as write:
        restore_files(options.input, write, options.separator, options.encoding, options.field)
