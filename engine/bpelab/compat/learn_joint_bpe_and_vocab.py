"""`subword_nmt.learn_joint_bpe_and_vocab`: codes for several texts, and their vocabularies."""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from bpelab.compat import _command
from bpelab.compat._learning import add_learning_flags, learn_with
from bpelab.corpus.counting import count_words
from bpelab.errors import BpeError, os_errors
from bpelab.formats import merge_list
from bpelab.formats.vocabularies.vocabulary import render_vocabulary
from bpelab.io.atomic import writing
from bpelab.io.overwrite import refuse_overwriting, refuse_shared_outputs
from bpelab.segmenter import vocabulary_of
from bpelab.tokenizer import Tokenizer
from bpelab.words import combine

__all__ = ["create_parser", "learn_joint_bpe_and_vocab"]


def _check_paths(inputs: Sequence[str], codes: str, vocabularies: Sequence[str]) -> None:
    if len(inputs) != len(vocabularies):
        raise BpeError("the number of input files and vocabulary files must match")
    refuse_overwriting([codes, *vocabularies], inputs)
    refuse_shared_outputs([codes, *vocabularies])


def _learn(options: argparse.Namespace, inputs: Sequence[str]) -> list[str]:
    """Return the text of the codes, and then that of each input's vocabulary."""
    languages = [count_words(path) for path in inputs]
    codes = learn_with(options, combine(languages))
    tokenizer = Tokenizer.of(codes, options.separator)
    vocabularies = [render_vocabulary(vocabulary_of(words, tokenizer)) for words in languages]
    return [merge_list.render(codes), *vocabularies]


def learn_joint_bpe_and_vocab(args: argparse.Namespace) -> None:
    """Learn codes on all of `args.input`, and write each input's vocabulary to `args.vocab`.

    `args` is what `create_parser` gives. As in subword-nmt, only its files' names are used.
    """
    inputs = [file.name for file in args.input]
    vocabularies = [file.name for file in args.vocab]
    _check_paths(inputs, args.output.name, vocabularies)
    outputs = [args.output.name, *vocabularies]
    for path, text in zip(outputs, _learn(args, inputs), strict=True):
        # Written in place: the caller holds the file open, and may read it through that handle.
        with os_errors("write", path), open(path, "wb") as file:
            file.write(text.encode())


def _add_arguments(parser: argparse.ArgumentParser, files: _command.FileTypes) -> None:
    add = parser.add_argument
    required: dict[str, Any] = {"required": True, "metavar": "PATH"}
    add("--input", "-i", type=files.readable, nargs="+", help="a text a language", **required)
    add("--output", "-o", type=files.writable, help="the codes", **required)
    add(
        "--write-vocabulary",
        type=files.writable,
        nargs="+",
        dest="vocab",
        help="one vocabulary for each input",
        **required,
    )
    _command.add_separator(parser)
    add_learning_flags(parser)


def create_parser(subparsers: Any = None) -> argparse.ArgumentParser:
    """Make the parser of `learn-joint-bpe-and-vocab`."""
    return _command.new_parser(subparsers, "learn-joint-bpe-and-vocab", _add_arguments)


def _run(options: argparse.Namespace) -> None:
    _check_paths(options.input, options.output, options.vocab)
    with ExitStack() as stack:
        writers = [stack.enter_context(writing(path)) for path in (options.output, *options.vocab)]
        for write, text in zip(writers, _learn(options, options.input), strict=True):
            write(text.encode(errors="surrogateescape"))


if __name__ == "__main__":
    _command.run_module("learn_joint_bpe_and_vocab", _add_arguments, _run)
