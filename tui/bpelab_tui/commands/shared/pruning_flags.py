"""The flags that `prune`, `thresholds` and `sizes` take for a tokeniser with ids."""

import argparse
from typing import get_args

from bpelab.analysis.queries import IdRule
from bpelab_tui.commands.shared import flags

_NAMES = ("rule", "keep", "keep_file", "keep_text", "width", "whole", "cut", "cluster")


def add_arguments(parser: argparse._ActionsContainer) -> None:
    """Add the rule, the tokens to keep, the embeddings' width, and how the texts are counted."""
    add = parser.add_argument
    add(
        "--rule",
        choices=get_args(IdRule),
        help="prune takes rare tokens out (the default); split is SentencePiece's own threshold, "
        "which keeps the ids, and is implied by --vocabulary",
    )
    add(
        "--keep",
        action="append",
        default=[],
        type=flags.text,
        metavar="TOKEN",
        help="keep this token, given as its text or as its file spells it; repeat it for more",
    )
    for flag, what in [("file", "that it lists, one a line"), ("text", "of this text")]:
        add(
            f"--keep-{flag}",
            action="append",
            default=[],
            metavar=flags.PATH,
            help=f"keep all the tokens {what}",
        )
    add("--width", type=flags.count, metavar="D", help="show the parameters saved at this width")
    add("--whole", action="store_true", help="each file is one document, and not each line")
    flags.add_workers(parser)


def given(options: argparse.Namespace) -> list[str]:
    """Those of the flags that were given, and that would be ignored for codes."""
    return [f"--{name.replace('_', '-')}" for name in _NAMES if getattr(options, name, None)]
