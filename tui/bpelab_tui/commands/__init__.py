"""One module for each command, with `EXAMPLE`, `add_arguments` and `run`. Each loads when used."""

import argparse
import os
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn, Protocol

from bpelab_tui.commands.shared.console import STDOUT_DESCRIPTOR, say
from bpelab_tui.commands.shared.released_flags import RELEASES

BAD_USAGE = 2  # the exit status
_USUAL_COLUMNS = 80
_LEAST_HELP_WIDTH = 40
WORKBENCH = "workbench"
PIECE_FLAGS_TITLE = "with --scheme sentencepiece"
JOBS = {
    "learn and apply merges": {
        "learn-bpe": "learn codes, or a byte-level or SentencePiece tokenizer",
        "apply-bpe": "segment text with codes, as subword-nmt does",
        "restore": "undo apply-bpe",
        "get-vocab": "list the units of a text with their counts",
        "learn-joint-bpe-and-vocab": "learn on several texts, and write each one's vocabulary",
    },
    "run a language model's tokenizer": {
        "encode": "turn text into token ids",
        "decode": "turn token ids back into text",
    },
    "choose a vocabulary": {
        "sizes": "show the exact effect of each number of merges",
        "thresholds": "show the exact effect of each vocabulary threshold",
        "prune": "cut a tokenizer down to the tokens that a text needs",
    },
    "understand and compare": {
        "explain": "show why a text gets its tokens, merge by merge",
        "stats": "count the lines, tokens and types of a text",
        "check": "report what is odd or wrong in codes or a tokenizer",
        "compare": "compare the lengths that tokenizers give to your texts",
        "diff": "compare two lists of merges",
        "compress": "show BPE as string compression, step by step",
    },
    "write files for other tools": {
        "convert": "write codes, a tokenizer or a vocabulary in another format",
        "export": "write the folder for a training run, from a saved workspace",
    },
    "look after bpelab": {
        "cache": "show or clear the workbench's cache of word counts",
        "completion": "print a completion script for bash, zsh or fish",
    },
}
SUMMARIES = {name: summary for job in JOBS.values() for name, summary in job.items()}
NAMES = list(SUMMARIES)


class Command(Protocol):
    """What a command's module has. Its docstring is the description in --help."""

    EXAMPLE: str

    def add_arguments(self, parser: "Parser") -> None:
        """Add the command's arguments."""

    def run(self, options: argparse.Namespace) -> int | None:
        """Do the work, and return the exit status; None is success."""


def _help_width() -> int:
    """The width that argparse would choose. It asks `shutil`, whose import would slow every run."""
    columns = os.environ.get("COLUMNS", "")
    width = int(columns) if columns.isdecimal() else 0
    with suppress(OSError):
        width = width or os.get_terminal_size(STDOUT_DESCRIPTOR).columns
    return (width or _USUAL_COLUMNS) - 2


class _HelpFormatter(argparse.RawDescriptionHelpFormatter):
    """Lays out --help, and keeps the line breaks of a description."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=_help_width())


class Parser(argparse.ArgumentParser):
    """A parser whose released abbreviations keep their meaning, whatever flags are added."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(formatter_class=_HelpFormatter, **settings)
        self.inherited_flags = ""  # those of subword-nmt's command of the same name
        self.released_flags: list[str] = []  # those of each of our releases, oldest first
        self.is_intermixed = False
        self.command = ""  # the name of the command whose help it prints

    def format_help(self) -> str:
        """Lay out --help for the terminal's width. No other run pays for that."""
        from bpelab_tui.commands.shared import help_text

        if not self.command:
            return super().format_help()
        command, width = load(self.command), max(_help_width(), _LEAST_HELP_WIDTH)
        self.description = help_text.paragraphs(command.__doc__ or "", width)
        self.epilog = help_text.examples(command.EXAMPLE, width)
        if self.command == WORKBENCH:
            self.description += f"\n\n{help_text.command_list(JOBS, width)}"
            self._shorten_piece_flags()
        return super().format_help()

    def _shorten_piece_flags(self) -> None:
        """Replace the list of SentencePiece's twenty flags by a line that says where it is."""
        for group in self._action_groups:
            if group.title == PIECE_FLAGS_TITLE:
                group.description = "SentencePiece's options, as in 'bpelab learn-bpe --help'"
                group._group_actions = []  # noqa: SLF001 (argparse has no public way)

    def spell_out(self, argument: str, following: str = "--") -> str:
        """Replace an abbreviation by the flag that it stood for when it first worked.

        A newer flag may be spelled just so, if it takes a choice and the older one is a switch:
        `learn-bpe --to` is `--total-symbols` unless a value follows.
        """
        flag, equals, value = argument.partition("=")
        if not flag.startswith("--"):
            return argument
        if action := self._option_string_actions.get(flag):
            has_value = bool(equals) or following == "-" or not following.startswith("-")
            if has_value or not action.choices:
                return argument
        for flags in (self.inherited_flags, *self.released_flags):
            matches = [known for known in flags.split() if known.startswith(flag)]
            if len(matches) == 1 and flag != "--":
                return matches[0] + equals + value
        return argument

    def parse(self, arguments: Sequence[str]) -> argparse.Namespace:
        """Parse a command's arguments. Whatever follows `--` is taken as it is."""
        end = arguments.index("--") if "--" in arguments else len(arguments)
        spelled = [*map(self.spell_out, arguments[:end], [*arguments[1:], "--"]), *arguments[end:]]
        if self.is_intermixed and "--" not in arguments:
            return self.parse_intermixed_args(spelled)
        return self.parse_args(spelled)

    def error(self, message: str) -> NoReturn:
        """Say in one line what is wrong with the arguments, and exit."""
        say(f"{self.prog}: {message} (see '{self.prog} --help')")
        raise SystemExit(BAD_USAGE)


def load(name: str) -> Command:
    """Import a command's module."""
    return import_module(f"{__name__}.{name.replace('-', '_')}")


def configure(name: str, parser: Parser) -> None:
    """Give the parser a command's help and arguments."""
    parser.command = name
    parser.released_flags = [release[name] for release in RELEASES if name in release]
    load(name).add_arguments(parser)
