"""The exact types and tokens that each merge count gives, without applying it.

Several corpora are languages. Each is filtered by its own vocabulary, and they share the types.
For a tokenizer with ids, each row is what `prune` gives at that row's vocabulary size.
"""

import argparse

from bpelab.errors import BpeError, warn
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags, tuning
from bpelab_tui.commands.shared.tuning_report import Report
from bpelab_tui.wording.tuning import out_of_reach, plain_reading

EXAMPLE = """\
bpelab sizes -c codes train.en --at 8000 16000 32000
bpelab sizes -c codes train.en train.ta --vocabulary-threshold 10/off --target-size 8000
bpelab sizes -c tokenizer.json train.txt --held-out dev.txt --width 768"""
_USUAL = (0, 10, 100, 200, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, 64_000)


def _thresholds(value: str) -> tuple[int | None, ...]:
    return tuple(map(tuning.threshold, value.split("/")))


def add_arguments(parser: Parser) -> None:
    """Add the command's flags."""
    tuning.add_arguments(parser, "merge count", flags.count)
    parser.add_argument(
        "--vocabulary-threshold",
        type=_thresholds,
        default=(None,),
        metavar="N",
        help="filter at N, or each language at its own, as in 10/10/off; "
        "the vocabularies are rebuilt for each merge count",
    )
    parser.add_argument(
        "--cut",
        action="store_true",
        help="for a tokenizer with ids: keep its first merges, not those that the text needs most",
    )


def run(options: argparse.Namespace) -> None:
    """Print the figures at each merge count."""
    files, thresholds = tuning.language_files(options), options.vocabulary_threshold
    if len(thresholds) == 1:
        thresholds *= len(files.names)
    elif len(thresholds) != len(files.names):
        raise argparse.ArgumentTypeError("give one threshold, or one for each language")
    tokenizer, pipeline = tuning.read_tokenizer(options)
    if pipeline:
        from bpelab_tui.commands.shared.id_report import show_sizes

        show_sizes(options, pipeline, files, thresholds)
        return
    languages = tuning.read_languages(options, tokenizer, files)
    joint = languages.joint
    rules = joint.merge_rules
    marked = (rule.value for rule in rules if rule.value is not None)
    points = options.at or sorted({joint.merges, *marked, *(k for k in _USUAL if k < joint.merges)})
    if options.target_size is not None:
        if (found := joint.merges_for(options.target_size, thresholds)) is None:
            types = joint.types_by_merges(thresholds)
            raise BpeError(out_of_reach("merge count", options.target_size, types))
        points = [found]
    if max(points) > joint.merges:
        warn(f"the table has only {joint.merges:,} merges")
    last = min(points[-1], joint.merges)
    reading = f"At {last:,} merges with the filter off: {plain_reading(joint.last_merges(last))}"
    Report(languages, [(merges, thresholds) for merges in points], "merges", rules).show(
        options, reading
    )
