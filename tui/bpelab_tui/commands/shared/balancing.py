"""The flags that balance languages in learning, and what is said of the balance."""

import argparse
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bpelab.errors import BpeError, warn
from bpelab.io.stream import STDIN, name_of
from bpelab.training.balance import NO_BALANCE, Balance, check_balance
from bpelab.training.plan import LearningPlan
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import columns, say

if TYPE_CHECKING:
    from bpelab.training.languages import Standing


def positive_number(value: str) -> float:
    """Read an argument as a number above 0."""
    try:
        if 0 < float(value) < math.inf:
            return float(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{value}' is not a number above 0")


def add_balance(parser: argparse.ArgumentParser) -> None:
    """Add --weights, --temperature and --parity."""
    group = parser.add_argument_group("balancing, with one input for each language")
    add = group.add_mutually_exclusive_group().add_argument
    add(
        "--weights",
        nargs="+",
        type=positive_number,
        metavar="W",
        help="multiply each language's counts",
    )
    add(
        "--temperature",
        type=positive_number,
        metavar="T",
        help="give each language a share of its size to the power 1/T",
    )
    add(
        "--parity",
        nargs="+",
        metavar=flags.PATH,
        help="a parallel dev text for each language; the longest chooses each merge",
    )


def balance_of(options: argparse.Namespace) -> Balance:
    """Return the balance that the flags ask for, or refuse it if it doesn't fit the inputs."""
    weights = tuple(options.weights) if options.weights else None
    balance = Balance(weights, options.temperature, bool(options.parity))
    if balance == NO_BALANCE:
        return balance
    languages = len(options.input)
    if languages < 2:
        raise BpeError("balancing needs an input for each of two or more languages: -i A B")
    if options.parity and len(options.parity) != languages:
        given = len(options.parity)
        raise BpeError(f"--parity needs one dev text for each input: {given:,} for {languages:,}")
    if [*options.input, *(options.parity or ())].count(STDIN) > 1:
        raise BpeError("standard input can be only one of the texts")
    check_balance(balance, languages)
    return balance


def language_inputs(options: argparse.Namespace) -> list[list[str]]:
    """Return the inputs of each language. Without a balance, all the inputs are one text."""
    if balance_of(options) == NO_BALANCE:
        return [options.input]
    return [[path] for path in options.input]


def check_dev_texts(options: argparse.Namespace, sizes: Sequence[tuple[int, int]]) -> None:
    """Refuse an empty dev text, and warn of ones that aren't parallel.

    `sizes` has each one's distinct words and its lines.
    """
    names = [name_of(path) for path in options.parity or ()]
    for name, (words, _) in zip(names, sizes, strict=True):
        if not words:
            raise BpeError("this dev text has no words, so parity can't measure it", name)
    for name, (_, lines) in zip(names, sizes, strict=True):
        if lines != sizes[0][1]:
            warn(
                f"the dev texts seem not to be parallel: {names[0]} has {sizes[0][1]:,} lines and "
                f"{name} has {lines:,}. Parity evens out their whole lengths, so a longer text "
                "wins its language more merges"
            )
            return


def say_weights(options: argparse.Namespace, plan: LearningPlan) -> None:
    """Say which weights a temperature gives, and how the counts of --verbose are scaled."""
    if options.temperature is not None:
        weights = " ".join(f"{weight:.15g}" for weight in plan.weighting.weights)
        say(f"a temperature of {options.temperature:g} is --weights {weights}")
    if options.verbose and plan.weighting.scale > 1:
        say(f"the frequencies are {plan.weighting.scale:,} times the weighted counts")


def say_standing(options: argparse.Namespace, standing: "Standing") -> None:
    """Say how many merges each language chose, and how long its dev text has come out."""
    if not standing.lengths:
        return
    shortest = min(standing.lengths) or 1
    rows = [("language", "merges", "dev tokens", "to shortest")]
    for language, (path, length) in enumerate(zip(options.input, standing.lengths, strict=True)):
        chosen = standing.turns.count(language)
        rows.append((name_of(path), f"{chosen:,}", f"{length:,}", f"{length / shortest:.3f}"))
    for line in columns(rows, "<>>>"):
        say(line)
    for language in standing.held_back():
        warn(
            f"{name_of(options.input[language])} can't catch up: its dev text has "
            f"{standing.floors[language]:,} words, and no merge crosses a word. If the pattern "
            "cuts at vowel signs, as gpt2 and llama3 do, use o200k"
        )
