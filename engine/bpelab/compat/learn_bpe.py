"""`subword_nmt.learn_bpe`: learning codes from text."""

import argparse
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import IO, Any

from bpelab.compat import _command
from bpelab.compat._files import counted_rows, name_of, read_text, stream_of, text_of
from bpelab.compat._learning import add_learning_flags, learn_with
from bpelab.errors import BpeError
from bpelab.formats import merge_list
from bpelab.formats.vocabularies.vocabulary import parse_word_counts
from bpelab.io.atomic import writing
from bpelab.io.overwrite import refuse_overwriting
from bpelab.words import WordCounts

__all__ = ["create_parser", "get_vocabulary", "learn_bpe"]

_BATCH_LINES = 10_000


def _parse_counts(text: str, name: str) -> Counter[str]:
    try:
        return Counter(dict(parse_word_counts(stream_of(text, name))))
    except BpeError:
        rows = counted_rows(text)
        if rows is None:
            raise
    counts: Counter[str] = Counter()
    for word, count in rows:
        counts[word] += count
    return counts


def get_vocabulary(
    fobj: Iterable[str], is_dict: bool = False, num_workers: int = 1
) -> Counter[str]:
    """Count the words of the lines. `num_workers` is accepted, and has no effect."""
    if is_dict:
        return _parse_counts(text_of(fobj), name_of(fobj))
    counts: Counter[str] = Counter()
    lines = iter(fobj)
    while batch := list(islice(lines, _BATCH_LINES)):
        if not counts:
            batch[0] = batch[0].removeprefix("\ufeff")
        text = " ".join([line.strip("\r\n ") for line in batch])
        counts.update(text.split(" "))
    del counts[""]
    return counts


def _split_at_line_feeds(counts: Counter[str]) -> Counter[str]:
    """Split the words that hold a line feed, since no codes file could hold their merges."""
    for word in [word for word in counts if "\n" in word]:
        count = counts.pop(word)
        for part in filter(None, word.split("\n")):
            counts[part] += count
    return counts


def learn_bpe(
    infile: Iterable[str],
    outfile: IO[str],
    num_symbols: int,
    min_frequency: int = 2,
    verbose: bool = False,
    is_dict: bool = False,
    total_symbols: bool = False,
    num_workers: int = 1,
) -> None:
    """Learn `num_symbols` merges from `infile`, and write the codes to `outfile`."""
    words = WordCounts.of(_split_at_line_feeds(get_vocabulary(infile, is_dict, num_workers)))
    options = argparse.Namespace(
        symbols=num_symbols,
        min_frequency=min_frequency,
        total_symbols=total_symbols,
        verbose=verbose,
    )
    outfile.write(merge_list.render(learn_with(options, words)))
    if hasattr(outfile, "flush"):  # a parser's file is never closed by its caller
        outfile.flush()


def _add_arguments(parser: argparse.ArgumentParser, files: _command.FileTypes) -> None:
    _command.add_input_and_output(parser, files)
    parser.add_argument("--dict-input", action="store_true", help="the input is `word count` lines")
    add_learning_flags(parser)


def create_parser(subparsers: Any = None) -> argparse.ArgumentParser:
    """Make the parser of `learn-bpe`."""
    return _command.new_parser(subparsers, "learn-bpe", _add_arguments)


def _read_words(options: argparse.Namespace) -> WordCounts:
    from bpelab.corpus.counting import count_words

    if not options.dict_input:
        return count_words(options.input)
    return WordCounts.of(_parse_counts(*read_text(options.input)))


def _run(options: argparse.Namespace) -> None:
    refuse_overwriting([options.output], [options.input])
    with writing(options.output) as write:
        write(merge_list.render(learn_with(options, _read_words(options))).encode())


if __name__ == "__main__":
    _command.run_module("learn_bpe", _add_arguments, _run)
