"""What the modules share as commands: their parsers' common parts, and one-line errors."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from typing import IO, Any, NamedTuple, NoReturn

from bpelab.codes import SEPARATOR
from bpelab.errors import BpeError, warnings_to
from bpelab.support.display import visible

_BAD_INPUT = 1
_BAD_USAGE = 2
_INTERRUPTED = 130


class FileTypes(NamedTuple):
    """The argparse types of the flags that name files."""

    readable: Callable[[str], object]
    writable: Callable[[str], object]


def _open(path: str, mode: str) -> IO[str]:
    if path == "-":
        return sys.stdin if mode == "r" else sys.stdout
    return open(path, mode, encoding="utf-8", newline="")


# Callers of `create_parser` expect open files. A command takes paths, so that an output is not
# emptied before its replacement is whole.
OPEN_FILES = FileTypes(partial(_open, mode="r"), partial(_open, mode="w"))
PATHS = FileTypes(str, str)

AddArguments = Callable[[argparse.ArgumentParser, FileTypes], None]


def add_input_and_output(parser: argparse.ArgumentParser, files: FileTypes) -> None:
    """Add `--input` and `--output`, which are the standard streams unless given."""
    parser.add_argument(
        "--input",
        "-i",
        type=files.readable,
        default="-" if files is PATHS else sys.stdin,
        metavar="PATH",
        help="the text (default: standard input)",
    )
    parser.add_argument(
        "--output",
        "-o",
        type=files.writable,
        default="-" if files is PATHS else sys.stdout,
        metavar="PATH",
        help="where to write (default: standard output)",
    )


def add_separator(parser: argparse.ArgumentParser, *short: str) -> None:
    """Add `--separator`."""
    parser.add_argument(
        "--separator",
        *short,
        default=SEPARATOR,
        metavar="TEXT",
        help="marks a cut (default: %(default)s)",
    )


def add_workers(parser: argparse.ArgumentParser) -> None:
    """Add `--num-workers`."""
    parser.add_argument(
        "--num-workers", type=int, default=1, metavar="N", help="accepted, as by subword-nmt"
    )


def new_parser(subparsers: Any, command: str, add: AddArguments) -> argparse.ArgumentParser:
    """Make a parser that opens the files it is given: on its own, or as one of `subparsers`."""
    parser: argparse.ArgumentParser
    parser = subparsers.add_parser(command) if subparsers else argparse.ArgumentParser()
    add(parser, OPEN_FILES)
    return parser


def log(line: str) -> None:
    """Write a line of subword-nmt's log. A terminal gets no control characters."""
    is_terminal = hasattr(sys.stderr, "isatty") and sys.stderr.isatty()
    print(visible(line) if is_terminal else line, file=sys.stderr)


def _say(message: str) -> None:
    print(visible(f"bpelab: {message}"), file=sys.stderr)


class CommandParser(argparse.ArgumentParser):
    """A parser that reports bad usage in one line."""

    def error(self, message: str) -> NoReturn:
        """Say what is wrong with the arguments, and exit."""
        _say(f"{message} (see --help)")
        raise SystemExit(_BAD_USAGE)


def run_reporting_errors(work: Callable[[], None]) -> None:
    """Do a command's work. A warning becomes one line; an error, one line and an exit status."""
    try:
        with warnings_to(lambda message: _say(f"warning: {message}")):
            work()
    except BrokenPipeError:
        return  # the reader has all that it wants
    except KeyboardInterrupt:
        raise SystemExit(_INTERRUPTED) from None
    except (BpeError, OSError) as error:
        _say(str(error))
        raise SystemExit(_BAD_INPUT) from None
    except MemoryError:
        _say("out of memory")
        raise SystemExit(_BAD_INPUT) from None


def run_module(module: str, add: AddArguments, run: Callable[[argparse.Namespace], None]) -> None:
    """Run a module as `python -m` does, with the process's arguments."""
    parser = CommandParser(prog=f"python -m bpelab.compat.{module}")
    add(parser, PATHS)
    run_reporting_errors(partial(run, parser.parse_args()))
