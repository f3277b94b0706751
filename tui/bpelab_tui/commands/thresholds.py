"""The exact types and tokens that each vocabulary threshold gives, without applying it.

Several corpora are languages. Each is filtered by its own vocabulary, and they share the types.
For a tokenizer with ids, each row is what `prune` gives at that threshold.
"""

import argparse

from bpelab.analysis.rules import threshold_rules
from bpelab.errors import BpeError, warn
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, tuning
from bpelab_tui.commands.shared.tuning_report import Report
from bpelab_tui.wording.tuning import out_of_reach

EXAMPLE = """\
bpelab thresholds -c codes --vocabulary vocab.en --at off 10 50
bpelab thresholds -c codes train.en train.de --held-out dev.en dev.de --target-size 16000 --json
bpelab thresholds -c tokenizer.json train.txt --held-out dev.txt --width 768"""
_USUAL = (1, 2, 3, 5, 8, 10, 20, 50, 100, 200, 500, 1000)


def add_arguments(parser: Parser) -> None:
    """Add the command's flags."""
    tuning.add_arguments(parser, "threshold", tuning.threshold)
    flags.add_merges(parser)


def run(options: argparse.Namespace) -> None:
    """Print the figures at each threshold."""
    wanted = None if options.merges == -1 else max(options.merges, 0)
    files = tuning.language_files(options)
    tokenizer, pipeline = tuning.read_tokenizer(options)
    if pipeline:
        from bpelab_tui.commands.shared.id_report import show_thresholds

        show_thresholds(options, pipeline, files, wanted, _USUAL)
        return
    languages = tuning.read_languages(options, tokenizer, files, wanted)
    joint = languages.joint
    merges = joint.merges
    highest = joint.highest_count(merges)
    points: list[int | None] = [point for point in _USUAL if point <= max(highest, 1)]
    if options.at:
        points = options.at
    elif options.target_size is not None:
        if (found := joint.threshold_for(options.target_size, merges)) is None:
            _, types = joint.types_by_threshold(merges)
            raise BpeError(out_of_reach("threshold", options.target_size, types))
        points = [found]
    elif len(languages.names) > 1 or not options.json:
        points.insert(0, None)  # not in one corpus's JSON, whose readers expect a number there
    if max(point or 0 for point in points) > highest:
        warn(f"nothing passes a threshold over {highest:,}, so there the filter is off")
    settings = [(merges, joint.all_at(point)) for point in points]
    Report(languages, settings, "threshold", threshold_rules(highest)).show(options)
