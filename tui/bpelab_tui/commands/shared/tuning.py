"""What `thresholds` and `sizes` share."""

import argparse
from dataclasses import asdict

from bpelab.analysis.sizes import Rule
from bpelab.analysis.thresholds import Figures
from bpelab.analysis.tuner import Tuner
from bpelab.errors import BpeError, warn
from bpelab.formats.codes_files import read_codes
from bpelab.formats.vocabulary import read_vocabulary
from bpelab.schemes.base import Task
from bpelab.support.display import plural
from bpelab.tokenizer import Tokenizer
from bpelab_tui.commands import Parser
from bpelab_tui.commands.shared import flags
from bpelab_tui.commands.shared.console import columns, say, show, show_json
from bpelab_tui.commands.shared.corpora import read_corpus
from bpelab_tui.wording.tuning import FIGURES, SHARP_INFLATION, UNVERIFIED, misfit


def add_arguments(parser: Parser, what: str) -> None:
    add = parser.add_argument
    parser.is_intermixed = True
    flags.add_codes(parser)
    flags.add_codes_format(parser)
    add("corpus", nargs="?", metavar=flags.PATH, help="the training text")
    add("--vocabulary", metavar=flags.PATH, help="its vocabulary, which can stand in for it")
    add("--held-out", metavar=flags.PATH, help="a dev set, for the unknown rate")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--at", nargs="+", type=flags.count, metavar="N", help=f"the {what}s to show"
    )
    choice.add_argument(
        "--target-size",
        type=flags.count,
        metavar="N",
        help=f"show the {what} that gives the fewest tokens with at most N types",
    )
    flags.add_separator(parser, "-s")
    flags.add_encoding(parser)
    flags.add_json(parser)


def tuner_for(options: argparse.Namespace) -> Tuner:
    if not (options.corpus or options.vocabulary):
        raise argparse.ArgumentTypeError("name a corpus, or a vocabulary with --vocabulary")
    codes = read_codes(options.codes, format=options.codes_format)
    tokenizer = Tokenizer.of(codes, options.separator)
    tokenizer.require(Task.TUNE, options.codes)
    vocabulary = read_vocabulary(options.vocabulary) if options.vocabulary else None
    words, held_out = (read_corpus(path, options) for path in (options.corpus, options.held_out))
    try:
        tuner = Tuner(tokenizer, words, vocabulary, held_out)
    except BpeError as error:
        raise BpeError(error.reason, options.vocabulary) from error
    if tuner.misfit:
        warn(misfit(tuner.misfit))
    if words is None and not tuner.misfit and not options.json:
        say(UNVERIFIED)
    return tuner


def warn_of_growth(tuner: Tuner, rows: list[Figures], key: str) -> None:
    """Warn, in one line, of the rows whose threshold makes the text much longer.

    `key` is the field that varies. The row that passes the mark by least is the one named.
    """
    sharp: dict[Figures, float] = {}
    for row in rows:
        if row.filter_off:
            continue
        growth = row.tokens / max(tuner.figures(row.merges, None).tokens, 1) - 1
        if growth > SHARP_INFLATION:
            sharp[row] = growth
    if not sharp:
        return
    mildest = min(sharp, key=sharp.__getitem__)
    setting = f"a threshold of {mildest.threshold:,}"
    if key == "merges":
        setting += f" at {plural(mildest.merges, 'merge')}"
    message = f"{setting} makes the text {sharp[mildest]:.0%} longer, in tokens"
    if len(sharp) > 1:
        message += f", and {plural(len(sharp) - 1, 'other row')} as much or more"
    warn(message)


def report(rows: list[Figures], key: str, rules: list[Rule], as_json: bool) -> None:
    """`key` is the field that varies."""
    marks = [[rule.name for rule in rules if rule.value == getattr(row, key)] for row in rows]
    if as_json:
        show_json([{**asdict(row), "rules": names} for row, names in zip(rows, marks, strict=True)])
        return
    known = [figure for figure in FIGURES if getattr(rows[0], figure.field) is not None]
    table = [[key, *(figure.label for figure in known), ""]]
    for row, names in zip(rows, marks, strict=True):
        notes = [
            *names,
            *(["nothing passes: no filter"] if row.threshold and row.filter_off else []),
        ]
        table.append([f"{getattr(row, key):,}", *(f.show(row) for f in known), ", ".join(notes)])
    show(columns(table, ">" * (len(known) + 1) + "<"))
    verdicts = ("no setting qualifies" if r.value is None else f"{r.value:,}" for r in rules)
    show(["", *(f"{r.name} ({r.source}): {text}" for r, text in zip(rules, verdicts, strict=True))])
