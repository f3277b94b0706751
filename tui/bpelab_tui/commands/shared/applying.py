"""What the commands that apply merges share: --merges, and the vocabulary filter's flags."""

import argparse

from bpelab.codes import Codes
from bpelab.errors import warn
from bpelab.vocabulary import Vocabulary
from bpelab_tui.commands.shared import flags


def add_filter(parser: argparse.ArgumentParser) -> None:
    """Add --vocabulary and --vocabulary-threshold."""
    parser.add_argument(
        "--vocabulary", metavar=flags.PATH, help="split the units that this vocabulary lacks"
    )
    parser.add_argument(
        "--vocabulary-threshold",
        type=int,
        metavar="N",
        help="and those that it lists with a count under N",
    )


def filter_vocabulary(options: argparse.Namespace) -> Vocabulary | None:
    """Read --vocabulary, if it is given."""
    if not options.vocabulary:
        return None
    from bpelab.formats.vocabularies.vocabulary import read_vocabulary

    return read_vocabulary(options.vocabulary)


def merge_count(merges: int, total: int) -> int:
    """Return how many of a table's `total` merges --merges asks for."""
    if merges == flags.ALL_MERGES:
        return total
    if merges < 0:
        warn(f"--merges {merges} uses no merges at all; -1 uses every one")
    return max(merges, 0)


def first_merges(codes: Codes, merges: int) -> Codes:
    """Return the part of the codes that --merges asks for."""
    if merges == flags.ALL_MERGES:
        return codes
    return codes.cut(merge_count(merges, len(codes)))
