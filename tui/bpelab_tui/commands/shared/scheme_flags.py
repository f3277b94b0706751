"""The flags that choose a scheme to learn, and the trainer that they make."""

import argparse
from typing import TYPE_CHECKING

from bpelab.schemes.trainers.registry import SENTENCEPIECE, SUBWORD_NMT, USUAL_SIZES
from bpelab_tui.commands.shared import flags, piece_flags

if TYPE_CHECKING:
    from bpelab.schemes.trainers.base import Trainer


def add_scheme(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    """Add --scheme and the flags of each scheme. Return the group of the general ones."""
    group = parser.add_argument_group("tokenizers with ids, from raw text")
    add = group.add_argument
    add(
        "--scheme",
        choices=(SUBWORD_NMT, *USUAL_SIZES),
        metavar="NAME",
        help="subword-nmt (the default), byte-level or sentencepiece",
    )
    add(
        "--vocab-size",
        type=flags.count,
        metavar="N",
        help="tokens in all, with the alphabet and special tokens (default: 30000 for byte-level, "
        "8000 for sentencepiece)",
    )
    add(
        "--pattern",
        type=flags.text,
        metavar="NAME|REGEX",
        help="how byte-level text is split: gpt2 (the default), cl100k, o200k, llama3, qwen2, "
        "tekken or a regular expression; also for a file of ranks that isn't well known",
    )
    add(
        "--special-tokens",
        nargs="+",
        action="extend",
        type=flags.text,
        metavar="TOKEN",
        help="tokens such as '<|endoftext|>', which get the first ids",
    )
    piece_flags.add_piece_flags(parser)
    return group


def refuse_flags(options: argparse.Namespace, names: str, reason: str) -> None:
    """Refuse the first of these flags, which are separated by spaces, that was given."""
    for flag in names.split():
        value = getattr(options, flag.removeprefix("--").replace("-", "_"))
        if value is not None and value is not False:
            raise argparse.ArgumentTypeError(f"{flag} {reason}")


def check_piece_flags(options: argparse.Namespace) -> None:
    """Refuse SentencePiece's options unless a new model of that scheme is learned."""
    if options.extend:
        piece_flags.refuse_piece_flags(options, "can't change the model that --extend continues")
    if options.scheme != SENTENCEPIECE:
        piece_flags.refuse_piece_flags(options, f"needs --scheme {SENTENCEPIECE}")


def trainer_of(options: argparse.Namespace) -> "Trainer":
    """Return the trainer of a scheme with ids."""
    if options.scheme == SENTENCEPIECE:
        refuse_flags(options, "--pattern", "needs --scheme byte-level")
        return piece_flags.piece_trainer(options)
    from bpelab.schemes.trainers.byte_level import ByteLevelTrainer

    pattern = "gpt2" if options.pattern is None else options.pattern
    return ByteLevelTrainer(pattern, tuple(options.special_tokens or ()))
