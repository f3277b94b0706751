"""What `learn_bpe` and `learn_joint_bpe_and_vocab` share: their flags, and the learning itself."""

import argparse

from bpelab.codes import END, Codes
from bpelab.compat import _command
from bpelab.training.log import learn_with_log
from bpelab.training.plan import LearningPlan
from bpelab.words import WordCounts


def add_learning_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say how much to learn, and what to log."""
    add = parser.add_argument
    add("--symbols", "-s", type=int, default=10_000, metavar="N", help="merges (default: 10000)")
    add("--min-frequency", type=int, default=2, metavar="N", help="stop at pairs rarer than N")
    add("--total-symbols", "-t", action="store_true", help="--symbols counts the characters too")
    add("--verbose", "-v", action="store_true", help="log each merge with its frequency")
    _command.add_workers(parser)


def learn_with(options: argparse.Namespace, words: WordCounts) -> Codes:
    """Learn as those flags say, with subword-nmt's log on standard error."""
    return learn_with_log(
        LearningPlan([words], END),
        Codes(),
        options.symbols,
        options.min_frequency,
        total_symbols=options.total_symbols,
        verbose=options.verbose,
        say=_command.log,
    )
