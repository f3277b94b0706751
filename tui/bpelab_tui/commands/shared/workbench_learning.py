"""The workbench's flags for what it learns. They mean what they do for `learn-bpe`."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from bpelab.schemes.trainers.registry import SUBWORD_NMT, USUAL_SIZES
from bpelab.training.balance import Balance
from bpelab.training.learner import LearningLimits
from bpelab_tui.commands.shared import balancing, flags, scheme_flags
from bpelab_tui.commands.shared.scheme_flags import refuse_flags

if TYPE_CHECKING:
    from bpelab.workbench.roles import Request

_USUAL_SYMBOLS = 32_000
_NEW_FLAGS = "--scheme --vocab-size --special-tokens --extend --weights --temperature --parity"


def add_learning(parser: argparse.ArgumentParser) -> None:
    """Add the flags."""
    add = parser.add_argument_group("what the workbench learns").add_argument
    add(
        "--symbols", "-s", type=flags.count, metavar="N", help=f"merges (default: {_USUAL_SYMBOLS})"
    )
    add(
        "--min-frequency",
        type=flags.count,
        metavar="N",
        help="stop when no pair occurs this often (default: 2, and none for a tokenizer with ids)",
    )
    add("--textbook", action="store_true", help="learn with no word-end marker")
    add("--extend", metavar=flags.PATH, help="open this tokenizer, and learn on from it")
    scheme_flags.add_scheme(parser)
    balancing.add_balance(parser)


def _check(options: argparse.Namespace) -> None:
    scheme_flags.check_piece_flags(options)
    if options.resume:
        refuse_flags(options, _NEW_FLAGS, "can't go with --resume: s on Learn has the settings")
    if options.extend:
        refuse_flags(options, "--scheme --special-tokens", "can't change what --extend continues")
        refuse_flags(options, "--vocab-size", "is for a new tokenizer: -s counts the new merges")
    if options.parity and options.held_out:
        raise argparse.ArgumentTypeError("--parity names the held-out texts: drop --held-out")
    if options.scheme in (None, SUBWORD_NMT):
        reason = "needs --scheme byte-level or --scheme sentencepiece"
        refuse_flags(options, "--vocab-size --special-tokens", reason)
    else:
        refuse_flags(options, "--symbols", "is for merges: give this scheme a --vocab-size")
        refuse_flags(options, "--textbook", "is for subword-nmt's codes")


def with_learning(request: "Request", options: argparse.Namespace) -> "Request":
    """Add to a request what the flags say of learning. Refuse those that don't go together."""
    _check(options)
    limits = LearningLimits(_USUAL_SYMBOLS if options.symbols is None else options.symbols)
    if (least := options.min_frequency) is not None:
        limits = replace(limits, min_frequency=least)
        request = replace(request, min_frequency_with_ids=least)
    if options.scheme in USUAL_SIZES:
        from bpelab.training.sized_run import check_size

        trainer = scheme_flags.trainer_of(options)
        size = USUAL_SIZES[options.scheme] if options.vocab_size is None else options.vocab_size
        _ = trainer.reading  # which checks the options
        check_size(trainer, size)
        limits = replace(limits, vocab_size=size)
        request = replace(request, trainer=trainer, pattern=None)
    weights = tuple(options.weights) if options.weights else None
    balance = Balance(weights, options.temperature, bool(options.parity))
    return replace(request, limits=limits, extends=bool(options.extend), balance=balance)
