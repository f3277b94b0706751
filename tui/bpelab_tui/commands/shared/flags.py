"""The flags that several commands share, and what they lead to."""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from bpelab.codes import SEPARATOR
from bpelab.corpus.counting import (
    TAB_WARNING,
    CorpusCounts,
    ReadOptions,
    count_corpus,
    records_warning,
)
from bpelab.errors import warn
from bpelab.io.inputs import Inputs
from bpelab.words import MAX_COUNT, packed
from bpelab_tui.commands.shared.console import meter, say

if TYPE_CHECKING:
    from distributed import Client

PATH = "PATH"  # shell completion offers files for any argument with this name
ALL_MERGES = -1  # as subword-nmt spells it


def text(value: str) -> str:
    """Read an argument as UTF-8, whatever the locale made of it."""
    try:
        return os.fsencode(value).decode()
    except UnicodeError:
        if value.encode(errors="replace").decode() == value:
            return value
        raise argparse.ArgumentTypeError("this is not valid UTF-8") from None


def count(value: str) -> int:
    """Read an argument as a whole number of 0 or more, such as 32000 or 32,000."""
    digits = value.replace(",", "").replace("_", "")
    if not (digits.isascii() and digits.isdigit()) or int(digits) > MAX_COUNT:
        raise argparse.ArgumentTypeError(f"'{value}' is not a whole number of 0 or more")
    return int(digits)


def _probability(value: str) -> float:
    try:
        if 0 <= float(value) <= 1:
            return float(value)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{value}' is not a probability, from 0 to 1")


def add_input(parser: argparse.ArgumentParser, **settings: Any) -> None:
    """Add --input. `settings` are for `add_argument`."""
    settings.setdefault("help", "text: files, folders or globs (default: standard input)")
    parser.add_argument("--input", "-i", nargs="+", default=["-"], metavar=PATH, **settings)


def add_output(parser: argparse._ActionsContainer, what: str, **settings: Any) -> None:
    """Add --output, which is for `what`."""
    default = "" if settings.get("required") else " (default: standard output)"
    parser.add_argument(
        "--output", "-o", default="-", metavar=PATH, help=what + default, **settings
    )


def add_outputs(parser: argparse.ArgumentParser, what: str) -> None:
    """Add --output, which is for `what`, and --output-dir as the other choice."""
    outputs = parser.add_mutually_exclusive_group()
    add_output(outputs, what)
    outputs.add_argument(
        "--output-dir",
        metavar=PATH,
        help="write one output for each input here; a rerun skips the finished ones",
    )


def add_codes(parser: argparse.ArgumentParser) -> None:
    """Add --codes."""
    parser.add_argument("--codes", "-c", required=True, metavar=PATH, help="the merge table")


def add_codes_format(parser: argparse._ActionsContainer, note: str = "", **settings: Any) -> None:
    """Add --codes-format, whose value is for `read_codes(path, format=...)`."""
    from bpelab.formats.registry import FORMAT_BY_NAME

    parser.add_argument(
        "--codes-format",
        choices=tuple(FORMAT_BY_NAME),
        metavar="FORMAT",
        help=f"read the merge table as this, without guessing: {', '.join(FORMAT_BY_NAME)}{note}",
        **settings,
    )


def add_pattern(parser: argparse._ActionsContainer) -> None:
    """Add --pattern, whose value is for `read_table` or `read_pipeline`."""
    parser.add_argument(
        "--pattern",
        type=text,
        metavar="NAME|REGEX",
        help="how text is split, for tiktoken ranks: gpt2, cl100k, o200k, llama3, qwen2, tekken "
        "or a regular expression (default: a well-known file's own)",
    )


def add_merges(parser: argparse.ArgumentParser) -> None:
    """Add --merges."""
    parser.add_argument(
        "--merges",
        "-m",
        type=int,
        default=ALL_MERGES,
        metavar="K",
        help="use only the first K merges",
    )


def add_dropout(parser: argparse.ArgumentParser) -> None:
    """Add --dropout and --seed."""
    add = parser.add_argument
    add("--dropout", type=_probability, default=0.0, metavar="P", help="skip merges this often")
    add("--seed", type=int, metavar="N", help="make dropout repeatable")


def add_separator(parser: argparse._ActionsContainer, *short: str) -> None:
    """Add --separator, with its short flag if the command has one."""
    parser.add_argument(
        "--separator",
        *short,
        type=text,
        default=SEPARATOR,
        metavar="STR",
        help="what follows every unit of a word but the last (default: %(default)s)",
    )


def add_encoding(parser: argparse._ActionsContainer) -> None:
    """Add --encoding."""
    parser.add_argument("--encoding", metavar="NAME", help="the text's encoding (default: UTF-8)")


def add_field(parser: argparse._ActionsContainer) -> None:
    """Add --field."""
    parser.add_argument(
        "--field",
        type=text,
        metavar="NAME",
        help="where a corpus of records has its text: a JSONL key, a CSV, TSV or Parquet column, "
        "or a TMX language; ':lines' reads any text file as it is",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    """Add --json."""
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_limit(parser: argparse.ArgumentParser) -> None:
    """Add --limit."""
    parser.add_argument(
        "--limit", type=count, default=10, metavar="N", help="rows in each list (default: 10)"
    )


def add_cluster(parser: argparse._ActionsContainer) -> None:
    """Add --cluster and --dashboard."""
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS",
        help="work on a Dask cluster: 'local', or a running scheduler's address",
    )
    parser.add_argument(
        "--dashboard", action="store_true", help="with --cluster local: serve Dask's dashboard"
    )


def add_reading(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say how a corpus is read, and by how many threads or machines."""
    add_encoding(parser)
    add_field(parser)
    parser.add_argument(
        "--columns", action="store_true", help="tabs separate fields, and are not letters of a word"
    )
    add_workers(parser)


def add_workers(parser: argparse._ActionsContainer) -> None:
    """Add the flags for the threads or machines that do a pass, and for its progress."""
    parser.add_argument(
        "--num-workers",
        type=int,
        metavar="N",
        help="threads (default: all allowed cores); the output never depends on it",
    )
    parser.add_argument("--progress", action="store_true", help="log progress as plain lines")
    add_cluster(parser)


def reading(options: argparse.Namespace) -> ReadOptions:
    """Return how the corpus is to be read."""
    return ReadOptions(options.encoding, options.columns, field=options.field)


@contextmanager
def cluster(options: argparse.Namespace) -> Iterator["Client | None"]:
    """Connect to the cluster that --cluster names, or give None."""
    if not options.cluster:
        yield None
        return
    from bpelab.corpus.dask import connect

    workers = getattr(options, "num_workers", None)
    with connect(options.cluster, workers, options.dashboard) as client:
        if options.dashboard:
            say(f"dashboard: {client.dashboard_link}")
        yield client


def count_inputs(
    inputs: Inputs, options: argparse.Namespace, client: "Client | None"
) -> CorpusCounts:
    """Count the inputs' words and lines as the reading flags say, and show the progress."""
    with meter("counting", "MB", options.progress) as progress:
        counts = count_corpus(inputs, reading(options), options.num_workers, client, progress)
    if options.field is None and counts.heads and (warning := records_warning(counts.heads[0])):
        warn(warning)
    words, _ = packed(counts.words)
    if b"\t" in words:
        warn(TAB_WARNING)
    return counts
