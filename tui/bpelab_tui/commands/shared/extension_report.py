"""The report of `learn-bpe --extend`, for codes and for tokenisers with ids."""

import argparse
from collections.abc import Sequence

from bpelab.analysis.savings import Savings, codes_savings
from bpelab.codes import Codes
from bpelab.io.stream import name_of
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab.training.balance import NO_BALANCE
from bpelab.words import WordCounts
from bpelab_tui.commands.shared import balancing
from bpelab_tui.commands.shared.console import columns, say
from bpelab_tui.wording.extension import savings_remarks, savings_table

_MOST_ROWS = 16  # for the inputs, and as many for the held-out texts


def _apart_if_few(paths: list[str]) -> list[list[str]]:
    return [[path] for path in paths] if len(paths) <= _MOST_ROWS else [paths]


def reported_inputs(options: argparse.Namespace) -> list[list[str]]:
    """The inputs of each row. Many inputs share one, unless they are balanced as languages."""
    if balancing.balance_of(options) == NO_BALANCE:
        return _apart_if_few(options.input)
    return balancing.language_inputs(options)


def held_out_inputs(options: argparse.Namespace) -> list[list[str]]:
    """The held-out texts of each row."""
    return _apart_if_few(options.held_out or [])


def _name(paths: list[str]) -> str:
    return name_of(paths[0]) if len(paths) == 1 else plural(len(paths), "input")


def say_savings(options: argparse.Namespace, found: Sequence[Savings]) -> None:
    """Print the figures of the `reported_inputs`, and then of the `held_out_inputs`."""
    names = [_name(paths) for paths in reported_inputs(options)]
    names += [f"{_name(paths)} (held out)" for paths in held_out_inputs(options)]
    texts = list(zip(names, found, strict=True))
    for line in [*columns(savings_table(texts), "<>>>>"), *savings_remarks(texts)]:
        say(line)


def say_codes_savings(
    options: argparse.Namespace, base: Codes, extended: Codes, texts: Sequence[WordCounts]
) -> None:
    """Segment the words of those texts with both tables, and print the figures."""
    before, after = Tokenizer.of(base), Tokenizer.of(extended)
    say_savings(options, [codes_savings(before, after, words) for words in texts])
