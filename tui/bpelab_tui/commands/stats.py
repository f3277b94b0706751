"""Count a text's lines, tokens (running units) and types (distinct ones).

With -c, count the tokens that `encode` gives.
"""

import argparse

from bpelab.words import counts_of, ending_with
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, id_flags
from bpelab_tui.commands.shared.console import show, show_json

EXAMPLE = """\
bpelab stats train.bpe
bpelab stats -c tokenizer.json train.jsonl"""


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `stats`."""
    parser.add_argument(
        "files", nargs="*", default=["-"], metavar=flags.PATH, help="default: standard input"
    )
    flags.add_separator(parser, "-s")
    id_flags.add_tokenizer(parser, "count this tokenizer's tokens", required=False)
    id_flags.add_encoding_flags(parser)
    flags.add_json(parser)
    flags.add_reading(parser)


def _unit_figures(options: argparse.Namespace) -> dict[str, float]:
    """The figures of a text whose units stand between spaces."""
    if given := id_flags.given_encoding_flags(options):
        raise argparse.ArgumentTypeError(f"{given[0]} needs a tokenizer, named with -c")
    with flags.cluster(options) as client:
        counted = flags.count_inputs(options.files, options, client)
    units = counted.words
    counts = counts_of(units)
    inner_units = ending_with(units, options.separator) if options.separator else ()
    words = units.total - sum(counts[index] for index in inner_units)
    return {
        "lines": counted.lines,
        "tokens": units.total,
        "types": len(units),
        "words": words,
        "tokens_per_word": round(units.total / words, 4) if words else 0.0,
    }


def run(options: argparse.Namespace) -> None:
    """Print the figures."""
    if options.codes is None:
        figures = _unit_figures(options)
    else:
        from bpelab_tui.commands.shared.token_stats import token_figures

        figures = token_figures(options)
    if options.json:
        show_json(figures)
    else:
        show(f"{name.replace('_', ' '):<16}{value:>14,}" for name, value in figures.items())
