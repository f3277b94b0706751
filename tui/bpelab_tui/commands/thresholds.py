"""The exact types and tokens that each vocabulary threshold gives, without applying it."""

import argparse

from bpelab.analysis.sizes import threshold_rules
from bpelab.errors import BpeError, warn
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, tuning
from bpelab_tui.wording.tuning import out_of_reach

EXAMPLE = """\
bpelab thresholds -c codes --vocabulary vocab.en --at 1 10 50
bpelab thresholds -c codes train.en --held-out dev.en --target-size 16000 --json"""
_USUAL = (1, 2, 3, 5, 8, 10, 20, 50, 100, 200, 500, 1000)


def add_arguments(parser: Parser) -> None:
    tuning.add_arguments(parser, "threshold")
    flags.add_merges(parser)


def run(options: argparse.Namespace) -> None:
    tuner = tuning.tuner_for(options)
    curve = tuner.at(len(tuner.codes) if options.merges == -1 else max(options.merges, 0))
    points = options.at or [threshold for threshold in _USUAL if threshold <= max(curve.highest, 1)]
    if options.target_size is not None:
        if (found := curve.threshold_for(options.target_size)) is None:
            raise BpeError(out_of_reach("threshold", options.target_size))
        points = [found]
    if max(points) > curve.highest:
        warn(f"nothing passes a threshold over {curve.highest:,}, so there the filter is off")
    rows = [curve.figures(threshold) for threshold in points]
    tuning.warn_of_growth(tuner, rows, "threshold")
    tuning.report(rows, "threshold", threshold_rules(curve.highest), options.json)
