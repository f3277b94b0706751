"""The check, before any command runs, that none of its outputs would replace one of its inputs.

Every argument that is shown as PATH is an input, except those that name outputs.
"""

import argparse
import os
from typing import Any

from bpelab.io.atomic import STDOUT
from bpelab.io.inputs import PLAIN
from bpelab.io.overwrite import is_in_place, refuse_overwriting, refuse_shared_outputs
from bpelab_tui.commands.shared import flags

_OUTPUTS = ("output", "output_dir", "write_vocabulary", "id_map", "parts")
# The input that a command's `--output` may replace, since the result is a new version of it.
_IN_PLACE = {
    "apply-bpe": "input",
    "restore": "input",
    "convert": "source",
    "learn-bpe": "extend",
    "learn-joint-bpe-and-vocab": "extend",
}
_WRITE_WHILE_READING = ("apply-bpe", "restore", "encode", "decode")


def _flattened(value: str | list[Any]) -> list[str]:
    """The paths of an option that takes one, several, or several each time it is given."""
    return [value] if isinstance(value, str) else [p for item in value for p in _flattened(item)]


def _paths(parser: argparse.ArgumentParser, options: argparse.Namespace) -> dict[str, list[str]]:
    """The paths that were given, by the name of their option."""
    paths = {}
    for action in parser._actions:
        value = getattr(options, action.dest, None)
        if action.metavar == flags.PATH and value:
            paths[action.dest] = _flattened(value)
    return paths


def _is_empty_stdout(path: str) -> bool:
    try:
        return path == STDOUT and os.fstat(1).st_size == 0
    except OSError:
        return False


def check_outputs(
    command: str, parser: argparse.ArgumentParser, options: argparse.Namespace
) -> None:
    """Raise BpeError if an output of `command` is one of its inputs, or another of its outputs."""
    inputs = _paths(parser, options)
    outputs = {option: inputs.pop(option) for option in _OUTPUTS if option in inputs}
    if "output_dir" in outputs:
        from bpelab.corpus.shards import shard_outputs

        # The shards' own inputs are checked as the shards are planned.
        shards = shard_outputs(inputs.pop("input"), options.output_dir)
        outputs = {"output_dir": list(shards.values())}
    refuse_shared_outputs(path for paths in outputs.values() for path in paths)
    for option, paths in outputs.items():
        protected = dict(inputs)
        replaceable = _IN_PLACE.get(command, "")
        if replaceable == "input" and options.field not in (None, PLAIN):
            replaceable = ""  # the records' other fields would be lost
        if option == "output" and is_in_place(options.output, inputs.get(replaceable, [])):
            del protected[replaceable]
        if command not in _WRITE_WHILE_READING:
            # In `learn-bpe -i folder > folder/codes` the new file is read while it is still empty.
            paths = [path for path in paths if not _is_empty_stdout(path)]
        refuse_overwriting(paths, (path for given in protected.values() for path in given))
