"""The `bpelab` command: choose a command, run it, and turn what goes wrong into one line."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from bpelab.errors import BpeError, warnings_to
from bpelab.support.limits import explain_shortage
from bpelab_tui import commands
from bpelab_tui.commands.shared.console import STDOUT_DESCRIPTOR, say
from bpelab_tui.commands.shared.memory import economise, require_room_for_workbench

BAD_INPUT = 1
INTERRUPTED = 130
_SIGNAL_STATUS = 128  # plus the signal's number, as shells report it
_LEAST_LIKENESS = 0.7  # of a mistyped command to the one that was meant, as `aply-bpe` has


def _suggest(word: str) -> None:
    """Exit with a suggestion if the first word is no file, and nearly a command."""
    if word.startswith("-") or os.path.lexists(word) or any(char in word for char in "./*?["):
        return
    from difflib import get_close_matches

    near = get_close_matches(word, commands.NAMES, n=1, cutoff=_LEAST_LIKENESS)
    near += [name for name in commands.NAMES if name.startswith(f"{word}-")]
    if near:
        say(f"bpelab: '{word}' is no command and no file. Did you mean '{near[0]}'?")
        raise SystemExit(commands.BAD_USAGE)


def _dispatch(arguments: list[str]) -> int:
    """Choose the command, parse its arguments, check its outputs, and run it."""
    # This brings much of the library, which loads faster once `run` has set the collector.
    from bpelab_tui.commands.shared.output_guard import check_outputs

    name = commands.WORKBENCH
    if arguments and arguments[0] in commands.NAMES:
        name = arguments.pop(0)
    elif arguments:
        _suggest(arguments[0])
    command = commands.load(name)
    parser = commands.Parser(prog="bpelab" if name == commands.WORKBENCH else f"bpelab {name}")
    commands.configure(name, parser)
    options = parser.parse(arguments)
    check_outputs(name, parser, options)
    if name == commands.WORKBENCH and os.isatty(STDOUT_DESCRIPTOR) and not options.version:
        require_room_for_workbench()
    try:
        return command.run(options) or 0
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))


def main(arguments: Sequence[str]) -> int:
    """Run the command that `arguments` name, and return its exit status."""
    warned: set[str] = set()

    def warn_once(message: str) -> None:
        if message not in warned:
            warned.add(message)
            say(f"bpelab: warning: {message}")

    try:
        with warnings_to(warn_once):
            return _dispatch(list(arguments))
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 0
    except BrokenPipeError:
        return 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except (BpeError, OSError) as error:
        say(f"bpelab: {error}")
    except Exception as error:
        shortage = explain_shortage(error)
        if shortage is None:
            raise
        say(f"bpelab: {shortage}")
    return BAD_INPUT


def run() -> NoReturn:
    """Run as the installed command: prepare the process, call `main`, and exit."""
    # Loading a table makes many small objects and no cycles; the collector would only rescan them.
    gc.set_threshold(200_000, 20, 20)
    economise()
    for number in (signal.SIGTERM, signal.SIGHUP):  # unwind, so that drafts and workers go too
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(_SIGNAL_STATUS + number))
    status = main(sys.argv[1:])
    if "distributed" in sys.modules:  # its processes are cleaned up at exit
        sys.exit(status)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    # Every file is closed. Freeing the tables, or waiting for a thread that reads a pipe, is waste.
    os._exit(status)
