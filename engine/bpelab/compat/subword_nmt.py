"""`subword_nmt.subword_nmt`: the `subword-nmt` command, and the names that it imports."""

from functools import partial
from importlib import import_module

from bpelab.compat import _command
from bpelab.compat.apply_bpe import BPE, read_vocabulary
from bpelab.compat.get_vocab import get_vocab
from bpelab.compat.learn_bpe import learn_bpe
from bpelab.compat.learn_joint_bpe_and_vocab import learn_joint_bpe_and_vocab

__all__ = ["BPE", "get_vocab", "learn_bpe", "learn_joint_bpe_and_vocab", "main", "read_vocabulary"]

_COMMANDS = ("learn-bpe", "apply-bpe", "get-vocab", "learn-joint-bpe-and-vocab")


def main() -> None:
    """Run the command that `sys.argv` names."""
    parser = _command.CommandParser(prog="subword-nmt")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for command in _COMMANDS:
        module = import_module(f"bpelab.compat.{command.replace('-', '_')}")
        subparser = subparsers.add_parser(command)
        module._add_arguments(subparser, _command.PATHS)
        subparser.set_defaults(run=module._run)
    options = parser.parse_args()
    _command.run_reporting_errors(partial(options.run, options))


if __name__ == "__main__":
    main()
