"""List the units of a text by falling count, as `unit count` lines."""

import argparse

from bpelab.formats.vocabulary import render_counts
from bpelab.io.atomic import writing
from bpelab.words import ranked
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags

EXAMPLE = "bpelab get-vocab < train.bpe > vocab"


def add_arguments(parser: Parser) -> None:
    parser.inherited_flags = "--input --output --help"
    flags.add_input(parser)
    flags.add_output(parser, "the vocabulary")
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    with writing(options.output) as write, flags.cluster(options) as client:
        write(render_counts(ranked(flags.census(options.input, options, client).words)))
