"""The exact types and tokens that each merge count gives, without applying it."""

import argparse

from bpelab.errors import BpeError, warn
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, tuning
from bpelab_tui.wording.tuning import out_of_reach

EXAMPLE = """\
bpelab sizes -c codes train.en --at 8000 16000 32000
bpelab sizes -c codes train.en --target-size 16000 --json"""
_USUAL = (0, 10, 100, 200, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, 64_000)


def add_arguments(parser: Parser) -> None:
    tuning.add_arguments(parser, "merge count")
    parser.add_argument(
        "--vocabulary-threshold",
        type=flags.count,
        metavar="N",
        help="filter at N, with the vocabulary rebuilt for each merge count",
    )


def run(options: argparse.Namespace) -> None:
    tuner, threshold = tuning.tuner_for(options), options.vocabulary_threshold
    size, rules = len(tuner.codes), tuner.sizes.rules()
    marked = (rule.value for rule in rules if rule.value is not None)
    points = options.at or sorted({size, *marked, *(k for k in _USUAL if k < size)})
    if options.target_size is not None:
        if (found := tuner.merges_for(options.target_size, threshold)) is None:
            raise BpeError(out_of_reach("merge count", options.target_size))
        points = [found]
    if max(points) > size:
        warn(f"the table has only {size:,} merges")
    rows = [tuner.figures(merges, threshold) for merges in points]
    tuning.warn_of_growth(tuner, rows, "merges")
    tuning.report(rows, "merges", rules, options.json)
