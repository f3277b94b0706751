"""Print a shell completion script, generated from the commands' own parsers."""

import argparse

import shtab

from bpelab.io.atomic import STDOUT, write_text
from bpelab_tui import commands
from bpelab_tui.commands import Parser, workbench
from bpelab_tui.commands.shared import flags

EXAMPLE = """\
bpelab completion bash > ~/.local/share/bash-completion/completions/bpelab
bpelab completion zsh > ~/.zfunc/_bpelab
bpelab completion fish > ~/.config/fish/completions/bpelab.fish"""


def add_arguments(parser: Parser) -> None:
    """Add the arguments of `completion`."""
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell")


def _whole_parser() -> Parser:
    root = Parser(prog="bpelab")
    workbench.add_options(root)
    choices = root.add_subparsers(dest="command", parser_class=Parser)
    parsers = [root]
    for name, summary in commands.SUMMARIES.items():
        parsers.append(choices.add_parser(name, help=summary))
        commands.load(name).add_arguments(parsers[-1])
    for parser in parsers:
        for action in parser._actions:
            if action.metavar == flags.PATH:
                action.complete = shtab.FILE  # type: ignore[attr-defined]
    return root


def run(options: argparse.Namespace) -> None:
    """Print the script."""
    write_text(STDOUT, shtab.complete(_whole_parser(), options.shell))
