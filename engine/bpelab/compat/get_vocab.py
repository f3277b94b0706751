"""`subword_nmt.get_vocab`: listing the units of a text with their counts."""

import argparse
from collections.abc import Iterable
from typing import IO, Any

from bpelab.compat import _command
from bpelab.compat.learn_bpe import get_vocabulary
from bpelab.formats.vocabularies.vocabulary import render_counts
from bpelab.io.atomic import writing
from bpelab.io.overwrite import refuse_overwriting
from bpelab.words import ranked

__all__ = ["create_parser", "get_vocab"]


def get_vocab(train_file: Iterable[str], vocab_file: IO[str]) -> None:
    """Write `unit count` lines by falling count, ties in order of first occurrence."""
    counts = get_vocabulary(train_file).most_common()
    vocab_file.write("".join(f"{unit} {count}\n" for unit, count in counts))
    if hasattr(vocab_file, "flush"):  # a parser's file is never closed by its caller
        vocab_file.flush()


_add_arguments = _command.add_input_and_output


def create_parser(subparsers: Any = None) -> argparse.ArgumentParser:
    """Make the parser of `get-vocab`."""
    return _command.new_parser(subparsers, "get-vocab", _add_arguments)


def _run(options: argparse.Namespace) -> None:
    from bpelab.corpus.counting import count_words

    refuse_overwriting([options.output], [options.input])
    with writing(options.output) as write:
        write(render_counts(ranked(count_words(options.input))))


if __name__ == "__main__":
    _command.run_module("get_vocab", _add_arguments, _run)
