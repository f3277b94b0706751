"""Count a text's lines, tokens (running units) and types (distinct ones)."""

import argparse

from bpelab.words import counts_of, ending_with
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import show, show_json

EXAMPLE = "bpelab stats train.bpe"


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `stats`."""
    parser.add_argument(
        "files", nargs="*", default=["-"], metavar=flags.PATH, help="default: standard input"
    )
    flags.add_separator(parser, "-s")
    flags.add_json(parser)
    flags.add_reading(parser)


def run(options: argparse.Namespace) -> None:
    """Print the figures."""
    with flags.cluster(options) as client:
        counted = flags.count_inputs(options.files, options, client)
    units = counted.words
    counts = counts_of(units)
    inner_units = ending_with(units, options.separator) if options.separator else ()
    words = units.total - sum(counts[index] for index in inner_units)
    figures = {
        "lines": counted.lines,
        "tokens": units.total,
        "types": len(units),
        "words": words,
        "tokens_per_word": round(units.total / words, 4) if words else 0.0,
    }
    if options.json:
        show_json(figures)
    else:
        show(f"{name.replace('_', ' '):<16}{value:>14,}" for name, value in figures.items())
