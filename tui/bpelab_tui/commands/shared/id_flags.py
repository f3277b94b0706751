"""The flags of the commands that run a tokeniser with ids."""

import argparse

from bpelab_tui.commands.shared import flags


def add_tokenizer(parser: argparse.ArgumentParser, purpose: str, required: bool = True) -> None:
    """Add --codes for a tokeniser with ids, and --pattern."""
    sources = "a file, a model's folder or hf:owner/name"
    parser.add_argument(
        "--codes", "-c", required=required, metavar=flags.PATH, help=f"{purpose}: {sources}"
    )
    flags.add_pattern(parser)


def add_no_special(parser: argparse.ArgumentParser) -> None:
    """Add --no-special."""
    parser.add_argument(
        "--no-special", action="store_true", help="special tokens in the text are ordinary text"
    )


def add_encoding_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say what the documents are, and how each is encoded."""
    add = parser.add_argument
    add("--whole", action="store_true", help="each file is one document, and not each line")
    add_no_special(parser)
    add("--template", action="store_true", help="add the post-processor's tokens, such as <s>")
    add("--eos", type=flags.text, metavar="TOKEN", help="end each document with this token")
    flags.add_dropout(parser)


def given_encoding_flags(options: argparse.Namespace) -> list[str]:
    """Those of `add_encoding_flags`, and --pattern, that were given and change a result."""
    names = ("pattern", "whole", "no_special", "template", "eos", "dropout")
    return [f"--{name.replace('_', '-')}" for name in names if getattr(options, name)]
